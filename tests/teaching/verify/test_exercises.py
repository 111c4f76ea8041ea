"""`verify` passes what is sound, and names each way in which an exercise can be unsound."""

import functools
import itertools
from dataclasses import replace

import numpy as np
import pytest

import priorkit as pk
from priorkit.teaching.authoring.exercise import Misconception
from priorkit.teaching.notebooks.listings import as_answer, standalone
from tests.teaching import sample
from tests.teaching.verify.sound import (
    doubles,
    found,
    imports_the_plugin,
    no_statement,
    numbers,
    solved_by,
    third,
)

SCALE = 3
CALLS = itertools.count()


def mistaken_by(*functions):
    return replace(third, misconceptions=tuple(map(Misconception, functions)))


def drawn_by(draw):
    return replace(third, cases=(*third.cases, pk.Cases("others", draw)))


def not_raw(x):
    """Return $\beta / 3$."""
    return x / 3


def keyword_only(*, x):
    """A third."""
    return x / 3


def uses_a_constant(x):
    """A third."""
    return x / SCALE


def uses_a_helper_out_of_reach(x):
    """A third."""
    return x / 3 if x > 0 else doubles(x)


def uses_priorkit(x):
    """A third."""
    return x * pk.Beta(1, 2).mean()


def uses_global_randomness(x):
    """A third."""
    return x / 3 + np.random.default_rng().normal()


def returns_nothing(x):
    """A third."""
    print(x / 3)


def overflows(x):
    """A third."""
    return np.exp(1000 * x) / np.exp(1000 * x) * x / 3


def diverges(x):
    """A third."""
    return np.exp(1000 * x)


def diverges_as_stated(x):
    r"""A third, or $\infty$ above 8.9."""
    return np.inf if x > 8.9 else x / 3


def tiny(x):
    """A tiny number."""
    return x * 1e-30


def sum(x):
    """A third."""
    return x / 3


def fails_on_some_seeds(x):
    """A third."""
    if x > 8.9:
        raise ValueError("too big")
    return x / 3


def _is_right(x):
    """Not wrong at all."""
    return x * (1 / 3)


def _is_rarely_wrong(x):
    """Wrong above 3."""
    return x / 3 + (x > 3)


def _adds_itself(x):
    """The same as doubling."""
    return x + x


def _has_no_sentence(x):
    return x


def _renames(y):
    """Wrong."""
    return y


def _always_raises(x):
    """Wrong."""
    return x.mean()


def _prints(x):
    """Wrong."""
    print(x)


def _borrows(x):
    """Wrong."""
    return pk.Beta(x, 1).mean()


def _guesses(x):
    """Wrong."""
    return np.random.default_rng().normal()


def _speaks_latex(x):
    r"""That is $\theta$ itself."""
    return x


class Broken(pk.Close):
    def accepts(self, got, expected, inputs):
        return inputs["y"]


def _returns():
    """Use it."""
    return third(3)


def _needs_a_constant():
    """Use it."""
    print(third(SCALE))


def _divides_by_zero():
    """Use it."""
    print(1 / third(0))


def _is_not_introduced():
    print(third(3))


def curve(vary="x", **options):
    return pk.Curve(vary, np.arange(1, 5), xlabel="x", ylabel="y", **options)


def pair(x):
    """A third, and `x`."""
    return x / 3, x


UNSOUND_EXERCISES = {
    "give the reference a docstring": solved_by(no_statement),
    r"swallowed the backslash of \beta": solved_by(not_raw),
    "remove *, / and **": solved_by(keyword_only),
    "the reference uses `SCALE`": solved_by(uses_a_constant),
    "the reference uses `doubles`": solved_by(uses_a_helper_out_of_reach),
    "hands the work to priorkit": solved_by(uses_priorkit),
    "change from run to run": solved_by(uses_global_randomness),
    "returned None, not numbers or text": solved_by(returns_nothing),
    "returns NaN for overflows(x=": solved_by(overflows),
    "returns an infinity for diverges(x=": solved_by(diverges),
    "answers differ by more than the tolerance": solved_by(tiny),
    "replace the `sum` that notebooks need": solved_by(sum),
    "points must be a positive number": replace(third, points=0),
    "at least one hint": replace(third, hints=()),
    'hints=["...", "..."]': replace(third, hints=tuple("Divide.")),
    "use `backticks`, not LaTeX": replace(third, hints=(r"Divide $\theta$.",)),
    "example does not fit its signature": replace(third, example={"y": 1}),
    "list its cases as": replace(third, cases=()),
    "where draw(rng) yields inputs": replace(third, cases=(pk.Cases("list", [{"x": 1}]),)),
    '[pk.Cases("a name", draw)': replace(third, cases=(numbers,)),
    "each group of cases a name of its own": replace(third, cases=third.cases * 2),
    "a positive share": replace(third, cases=(pk.Cases("numbers", numbers, share=0),)),
    "with brackets": replace(third, compare=pk.Close),
    "if its 15th digit changes": replace(third, compare=pk.Close(rtol=0, atol=0)),
    "or tighten the comparator": replace(third, compare=pk.Close(atol=100)),
    "its comparator raised KeyError: 'y'": replace(third, compare=Broken()),
    "drew no cases": drawn_by(lambda rng: []),
    "'others' of third could not draw its cases": drawn_by(lambda rng: [{"y": 1}]),
    "'others' has only cases that students have seen": drawn_by(lambda rng: [{"x": 0}]),
    "draw only from the rng": drawn_by(lambda rng: [{"x": next(CALLS)}]),
    "pass a function as pk.Formula": replace(third, example={"x": np.sqrt}),
    "is_right earns full marks": mistaken_by(_is_right),
    "adds_itself is diagnosed as doubles": mistaken_by(doubles, _adds_itself),
    "two misconceptions are named doubles": mistaken_by(doubles, doubles),
    "has_no_sentence a docstring": mistaken_by(_has_no_sentence),
    "renames the parameters (x)": mistaken_by(_renames),
    "raises AttributeError on every case": mistaken_by(_always_raises),
    "prints is not recognised": mistaken_by(_prints),
    "borrows acts otherwise when typed into a notebook": mistaken_by(_borrows),
    "guesses acts otherwise": mistaken_by(_guesses),
    "shown as plain text": mistaken_by(_speaks_latex),
    "the misconception uses_a_constant uses `SCALE`": mistaken_by(uses_a_constant),
    "write each misconception with `def`": mistaken_by(lambda x: x),
    "with `def`, with the tutor's sentence": mistaken_by(functools.partial(doubles)),
    "its curve sets 'y'": replace(third, curve=curve("y")),
    "set `pick` or `at_once`": replace(solved_by(pair), curve=curve()),
    "the body must run as a cell": replace(third, payoff=_returns),
    "in its payoff, a notebook does not have `SCALE`": replace(third, payoff=_needs_a_constant),
    "at: print(1 / third(0))": replace(third, payoff=_divides_by_zero),
    "a docstring that introduces it": replace(third, payoff=_is_not_introduced),
}


@pytest.mark.parametrize("advice", UNSOUND_EXERCISES)
def test_an_unsound_exercise_is_told_what_to_change(advice):
    assert advice in found(UNSOUND_EXERCISES[advice])


@pytest.mark.parametrize(
    "subject",
    [
        sample.UNIT,
        third,
        solved_by(diverges_as_stated),
        replace(third, curve=curve(at_once=True)),
        replace(third, payoff=imports_the_plugin),
        replace(third, hints=("It costs $5, or $6.",)),
    ],
    ids=lambda subject: subject.name,
)
def test_what_is_sound_passes(subject):
    assert pk.verify(subject) is None


def test_a_fault_that_only_some_seeds_show_names_the_seed_and_the_call():
    pk.verify(solved_by(fails_on_some_seeds), seeds=1)
    message = found(solved_by(fails_on_some_seeds), seeds=200)
    assert "with seed" in message
    assert "raised ValueError (too big) on fails_on_some_seeds(x=8.9" in message


def test_a_misconception_that_some_seeds_miss_is_found():
    pk.verify(mistaken_by(_is_rarely_wrong), seeds=1)
    assert "earns full marks" in found(mistaken_by(_is_rarely_wrong), seeds=500)


def test_a_second_solution_must_pass():
    pk.verify(third, solutions={"third": _is_right})
    message = found(third, solutions={"third": lambda x: 0.3333 * x})
    assert "loosen the comparator" in message
    assert "Expected:" in message


def test_a_misspelt_name_among_the_solutions_is_a_fault():
    unit = pk.Unit(name="thirds", title="Thirds", exercises=[third])
    assert "thrid: `solutions` names it" in found(unit, solutions={"thrid": _is_right})


def _plus(x, extra):
    return quarter(x) + extra


def _adds_one(x):
    """That is one too many."""
    return _plus(x, 1)


def _scaled(x):
    return x * SCALE


def _reaches_a_constant(x):
    """That is three times it."""
    return _scaled(x)


def _borrows_another_solution(x):
    """That is a third."""
    return third(x)


@pk.exercise(
    title="A quarter",
    points=2,
    example={"x": 6},
    cases=[pk.Cases("numbers", numbers)],
    hints=["Divide."],
    misconceptions=[_adds_one],
)
def quarter(x):
    """Return a quarter of `x`."""
    return x / 4


def test_a_misconception_takes_its_helpers_and_the_solution_into_a_notebook():
    pk.verify(quarter, seeds=5)
    assert standalone(as_answer(_adds_one, quarter.reference), "quarter")(8) == 3


@pytest.mark.parametrize(
    ("mistake", "missing"), [(_reaches_a_constant, "SCALE"), (_borrows_another_solution, "third")]
)
def test_what_a_misconception_cannot_take_along_is_named(mistake, missing):
    exercise = replace(quarter, misconceptions=(Misconception(mistake),))
    assert f"uses `{missing}`, which a notebook does not have" in found(exercise)


def test_a_solution_may_not_call_a_helper_of_its_module():
    def calls_a_helper(x):
        """A third."""
        return _scaled(x) / 9

    assert "the reference uses `_scaled`" in found(solved_by(calls_a_helper))
