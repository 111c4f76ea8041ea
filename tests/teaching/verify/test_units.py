"""`verify` on worked examples, recipes, questions and whole units, and as a command."""

import textwrap
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

import priorkit as pk
from priorkit.cli import main
from tests.conftest import SAMPLE_PLUGIN
from tests.teaching import sample
from tests.teaching.sample import sample_mean
from tests.teaching.verify.sound import found, imports_the_plugin, no_statement, solved_by, third

SCALE = 3


# Worked examples


def mean_of(heads=7, shape="flat"):
    """The mean is [[0.35|mean]], or [[35%|mean]]."""
    plt.plot([0, heads])
    return {"mean": heads / 20, "shape": {"flat": 0, "peaked": 1}[shape]}


def no_narrative():
    return {}


def narrative_not_raw():
    """About $\theta$."""
    return {}


def needs_an_argument(heads):
    """Text."""
    return {}


def needs_a_constant():
    """Text."""
    return {"scale": SCALE}


def returns_a_number():
    """Text."""
    return 0.35


def shows_the_figure():
    """Text."""
    plt.show()
    return {}


def warns():
    """Text."""
    return {"log": np.log(0)}


def bad_label():
    """Text."""
    plt.xlabel(r"$\thta$")
    return {}


def misquotes():
    """It is [[0.36|mean]]."""
    return {"mean": 0.35}


def cites_nothing():
    """It is [[0.35|median]]."""
    return {"mean": 0.35}


def cites_a_pair():
    """It is [[0.35|interval]]."""
    return {"interval": (0.35, 0.5)}


def cites_in_words():
    """It is [[about a third|mean]]."""
    return {"mean": 0.35}


def unseeded():
    """It is [[0.5|mean]]."""
    return {"mean": stats.uniform.rvs(size=100_000).mean()}


def imports_relatively():
    """Text."""
    from .sample import UNIT

    return {"title": UNIT.title}


def fails_in_a_corner(heads=5, flips=20):
    """Text."""
    return {"odds": heads / (flips - heads)}


def shown(function, **sliders):
    return pk.example(title="Title", sliders=sliders)(function)


UNSOUND_EXAMPLES = {
    "give it a docstring": shown(no_narrative),
    r"swallowed the backslash of \theta": shown(narrative_not_raw),
    "give its parameter `heads` a default": shown(needs_an_argument, heads=(0, 9, 1)),
    "it uses `SCALE`": shown(needs_a_constant),
    "returning its results by label": shown(returns_a_number),
    "remove `plt.show()`": shown(shows_the_figure),
    "RuntimeWarning: divide by zero": shown(warns),
    r"Unknown symbol: \thta": shown(bad_label),
    "says 0.36 for 'mean', but it returns 0.35": shown(misquotes),
    "cites 'median', but it returns only ['mean']": shown(cites_nothing),
    "is not one number": shown(cites_a_pair),
    "only a number before the bar": shown(cites_in_words),
    "'mean' changes from run to run": shown(unseeded),
    "cannot import from `.sample`": shown(imports_relatively),
    "write it with `def`": shown(lambda: {}),
    "'tails' is not one of its parameters": shown(mean_of, tails=(0, 9, 1)),
    "(low, high, step) or a list of choices": shown(mean_of, heads=(0, 9)),
    "not (9, 0, 1)": shown(mean_of, heads=(9, 0, 1)),
    "not [7, inf]": shown(mean_of, heads=[7, np.inf]),
    "not [np.int64(7)]": shown(mean_of, heads=[np.int64(7)]),
    "heads=7 is not on its slider": shown(mean_of, heads=(10, 20, 1)),
    "with shape='typo', it raises KeyError": shown(mean_of, shape=["flat", "typo", "peaked"]),
    "with heads=20, it raises ZeroDivisionError": shown(fails_in_a_corner, heads=(0, 20, 1)),
    "with heads=10, flips=10, it raises": shown(
        fails_in_a_corner, heads=(0, 10, 1), flips=(10, 30, 1)
    ),
}


@pytest.mark.parametrize("advice", UNSOUND_EXAMPLES)
def test_an_unsound_example_is_told_what_to_change(advice):
    assert advice in found(UNSOUND_EXAMPLES[advice])


def test_a_sound_example_passes_and_leaves_no_figure_open():
    before = plt.get_fignums()
    pk.verify(shown(mean_of, heads=(0, 20, 1), shape=["flat", "peaked"]))
    assert plt.get_fignums() == before


# Recipes, questions and whole units


def only_for(kind, build):
    def guarded(model, data):
        if not isinstance(model, kind):
            raise pk.NotApplicable("another model")
        return build(data)

    return pk.Recipe("recipe", "A prior.", guarded)


def _refuses_silently(model, data):
    raise pk.NotApplicable


def _question(**changes):
    return replace(sample.UNIT.questions[0], **changes)


def _unit(**parts):
    return pk.Unit(name="unit", title="Title", **parts)


def uses_the_sample():
    """Text."""
    return {"mean": sample_mean(1, 1, 1, 1)}


def uses_the_recipe():
    """Text."""
    return {"mean": pk.prior("recipe", pk.Bernoulli()).mean()}


def named_like_an_import():
    """Text."""
    return {}


named_like_an_import.__name__ = "plt"
FLAT = only_for(pk.Binomial, lambda data: pk.Beta(1, 1))
OPTIMUM = pk.Optimum(loss=lambda answer, x: abs(answer - x / 3))

OTHER_UNSOUND_PARTS = {
    "it has no summary": replace(FLAT, summary=""),
    "it raises AttributeError": pk.Recipe("recipe", "A prior.", lambda m, d: m.trials),
    "with no data, it raises TypeError": only_for(pk.Poisson, lambda d: pk.Gamma(len(d), rate=1)),
    "it returns {'alpha': 1}, not a priorkit prior": only_for(pk.Binomial, lambda d: {"alpha": 1}),
    "it returns None": pk.Recipe("recipe", "A prior.", lambda model, data: None),
    "cannot be updated": pk.Recipe("recipe", "A prior.", lambda model, data: pk.Beta(1, 1)),
    "without saying why": pk.Recipe("recipe", "A prior.", _refuses_silently),
    "its rubric must list": _question(rubric=[]),
    "positive points and criteria": _question(rubric=[("Names it.", 2)]),
    "its model_answer is empty": _question(model_answer=" "),
    r"swallowed the backslash of \frac": _question(prompt="Why $\frac{1}{2}$?"),
    "it is empty": _unit(),
    "lists 'third' 2 times": _unit(exercises=[third], questions=[_question(name="third")]),
    "`plt` means two things": _unit(examples=[shown(mean_of), shown(named_like_an_import)]),
    "cannot be released": _unit(exercises=[replace(third, compare=OPTIMUM)], private=True),
    "in its payoff, it imports `tests.teaching`": _unit(
        exercises=[replace(third, payoff=imports_the_plugin)], private=True
    ),
    "students do not have a private plugin": _unit(examples=[shown(uses_the_sample)], private=True),
    "it names the recipe 'recipe'": _unit(
        recipes=[FLAT], examples=[shown(uses_the_recipe)], private=True
    ),
}


@pytest.mark.parametrize("advice", OTHER_UNSOUND_PARTS)
def test_another_unsound_part_is_told_what_to_change(advice):
    assert advice in found(OTHER_UNSOUND_PARTS[advice])


def test_what_a_private_unit_may_not_do_a_public_one_may():
    exercises = [replace(third, compare=OPTIMUM)]
    assert (
        pk.verify(_unit(recipes=[FLAT], examples=[shown(uses_the_sample)], exercises=exercises))
        is None
    )


def test_every_unsound_part_is_reported_at_once():
    unit = _unit(examples=[shown(misquotes)], exercises=[third, solved_by(no_statement)])
    assert [line.partition(":")[0] for line in found(unit).splitlines()] == [
        "misquotes",
        "no_statement",
    ]


def test_a_wrong_call_is_not_mistaken_for_a_verdict():
    with pytest.raises(TypeError, match=r"@pk\.exercise"):
        pk.verify(no_statement)
    with pytest.raises(ValueError, match="at least 1"):
        pk.verify(third, seeds=0)


# Installed plugins, and the command


def edited_sample(old, new):
    source = SAMPLE_PLUGIN.read_text(encoding="utf-8")
    assert old in source
    return source.replace(old, new)


def command(*arguments):
    result = CliRunner().invoke(main, ["verify", *arguments], catch_exceptions=False)
    return result.exit_code, result.output


def test_one_exercise_of_an_installed_private_unit_is_verified_as_private(add_plugin):
    source = edited_sample('title="A sample",', 'title="A sample", private=True,')
    add_plugin("sample", source.replace("print(sample_mean", "import priorkit_sample; print(max"))
    from priorkit_sample import UNIT

    assert "students do not have a private plugin" in found(UNIT.exercises[0])


def test_the_command_prints_a_line_for_each_part(sample_plugin):
    assert command("sample", "--seeds", "3") == (
        0,
        textwrap.dedent("""\
            sample (from priorkit-sample)
              ok     unit      sample
              ok     example   seven_heads
              ok     exercise  sample_mean
              ok     question  sample_why

            4 of 4 parts sound, over 3 seeds.
            """),
    )


def test_the_command_fails_on_a_fault_and_still_verifies_the_rest(add_plugin):
    add_plugin("sample", edited_sample("[[0.4286|", "[[0.5286|"))
    status, output = command("sample", "--seeds", "1")
    assert status == 1
    assert "FAULT  example   seven_heads\n         - its prose says 0.5286" in output
    assert "ok     exercise  sample_mean" in output
    assert "3 of 4 parts sound" in output


def test_the_command_fails_on_a_broken_plugin(sample_plugin, add_plugin):
    add_plugin("broken", "import no_such_module")
    for name in ("sample", "broken"):
        status, output = command(name, "--seeds", "1")
        assert status == 1
        assert "no_such_module" in output


def test_without_a_name_the_command_verifies_every_unit(sample_plugin, add_plugin, monkeypatch):
    from priorkit.cli import authoring
    from priorkit.registry import installed

    add_plugin("other", edited_sample("sample", "other"))
    extras = tuple(each for each in installed().units if each.distribution != "priorkit")
    monkeypatch.setattr(authoring, "installed", lambda: replace(installed(), units=extras))
    status, output = command("--seeds", "1")
    assert status == 0
    assert "exercise  other_mean" in output
    assert "exercise  sample_mean" in output


def test_the_command_suggests_a_name(sample_plugin):
    status, output = command("sampel")
    assert status == 1
    assert "Did you mean 'sample'?" in output
