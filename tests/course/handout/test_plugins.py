"""However a plugin is laid out, students get its library and recipes, and none of its tasks."""

import importlib
import sys
import textwrap

import numpy as np
import pytest

from priorkit.course.handout import comparators
from priorkit.course.handout.plugin_code import PluginCode
from priorkit.course.handout.secrets import Secrets
from priorkit.course.handout.students_wheel import wheel_contents
from priorkit.errors import PriorkitError
from priorkit.registry import installed
from priorkit.teaching.judging.released_keys import pack, unpack

TASKS = '''
import priorkit as pk

def _helper_of_a_mistake(x):
    return x + 4141

def mistake_adds(x):
    """That adds."""
    return _helper_of_a_mistake(x)

@pk.exercise(title="T", points=1, example={"x": 1}, hints=[],
             cases=[pk.Cases("all", lambda rng: [{"x": 2.0}])])
def triple(x):
    """Triple it."""
    return x * 4242

WHY = pk.Question("why", "Why", "Why?", [(1, "Says 4343.")], "Because 4444. " * 9)
'''
RECIPE = """
def _centred(worth):
    return lambda model, data: pk.Beta(worth, worth)

RECIPES = []
for worth in (3, 5):
    RECIPES.append(pk.Recipe(f"worth-{worth}", "Centred.", _centred(worth)))
"""
HOOK = """
@pk.hookimpl
def priorkit_subjective_units():
    {}
    yield pk.Unit(name="odd", title="Odd", recipes=RECIPES, exercises=[triple], questions=[WHY])
"""
PLUGIN = "import priorkit as pk\n" + RECIPE
LAYOUTS = {
    "one file": {"priorkit_odd.py": TASKS + RECIPE + HOOK.format("")},
    "a star import": {
        "priorkit_odd/__init__.py": "from .tasks import *\n" + PLUGIN + HOOK.format(""),
        "priorkit_odd/tasks.py": TASKS,
    },
    "imports in the hook": {
        "priorkit_odd/__init__.py": PLUGIN + HOOK.format("from .tasks import WHY, triple"),
        "priorkit_odd/tasks.py": TASKS,
        "priorkit_odd/tests/test_it.py": "SECOND_SOLUTION = 4242",
    },
    "tasks in the hook": {
        "priorkit_odd.py": PLUGIN
        + HOOK.format(textwrap.indent(TASKS, "    ").replace("    import priorkit as pk", ""))
    },
    "a second package": {
        "priorkit_odd.py": TASKS + "from odd_recipes import RECIPES\n" + HOOK.format(""),
        "odd_recipes.py": PLUGIN,
    },
}


@pytest.fixture
def install(add_plugin):
    """Installs these files as the plugin, and gives its unit and an empty `PluginCode`."""

    def install(layout):
        site = add_plugin("odd", "").parent
        (site / "priorkit_odd.py").unlink()
        for name, text in layout.items():
            (site / name).parent.mkdir(parents=True, exist_ok=True)
            (site / name).write_text(text)
        importlib.invalidate_caches()
        plugin = installed().unit("odd")
        return plugin, PluginCode([plugin], Secrets([plugin.unit]))

    yield install
    forget()


def forget():
    for name in [name for name in sys.modules if name.startswith(("priorkit_odd", "odd_"))]:
        del sys.modules[name]


def share_of(plugin, code):
    contents = wheel_contents([plugin], code)
    return {name: text for name, text in contents.items() if not name.startswith("priorkit/")}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_recipes_are_kept_and_tasks_are_not(layout, install, tmp_path, monkeypatch):
    share = share_of(*install(LAYOUTS[layout]))
    assert [n for n in (b"4141", b"4242", b"4343", b"4444") if n in b"".join(share.values())] == []
    for name, content in share.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    forget()
    monkeypatch.syspath_prepend(tmp_path)
    (unit,) = importlib.import_module("priorkit_odd").priorkit_subjective_units()
    assert [each.build(None, None).var() for each in unit.recipes] == [1 / 28, 1 / 44]
    assert unit.tasks == []


def test_only_the_data_that_students_code_names_is_kept(install):
    reading = "from importlib.resources import files\nFOLDER = files(__package__) / 'data'\n"
    layout = LAYOUTS["imports in the hook"] | {
        "priorkit_odd/datasets.py": reading,
        "priorkit_odd/tasks.py": TASKS + "KEY = 'data/key.csv'",
        "priorkit_odd/data/trial.csv": "1",
        "priorkit_odd/data/key.csv": "2",
        "priorkit_odd/notes.md": "3",
    }
    kept = {name for name in share_of(*install(layout)) if name.startswith("priorkit_odd/")}
    assert kept == {f"priorkit_odd/{n}" for n in ("__init__.py", "datasets.py", "data/trial.csv")}


@pytest.mark.parametrize(
    ("use", "named"),
    [("triple(1)", "the solution of triple"), ("mistake_adds(1)", "a misconception of triple")],
)
def test_a_recipe_that_needs_a_secret_is_refused(use, named, install):
    source = TASKS + RECIPE.replace("Beta(worth,", f"Beta({use},") + HOOK.format("")
    with pytest.raises(PriorkitError, match=f"priorkit_odd.py, that would take {named}"):
        share_of(*install({"priorkit_odd.py": source}))


def test_a_model_answer_in_the_library_is_refused(install):
    layout = LAYOUTS["imports in the hook"] | {"priorkit_odd/methods.py": "# Because 4444.\n" * 9}
    with pytest.raises(PriorkitError, match=r"methods\.py .* holds the model answer of why"):
        share_of(*install(layout))


OWN_COMPARATOR = """
import numpy as np

class Near(pk.Comparator):
    def __init__(self, reach):
        self.reach = reach
    def accepts(self, got, expected, inputs):
        return np.abs(got - expected) < self.reach
    def standard(self):
        return "Near enough."
"""


def with_comparator(comparator):
    tasks = TASKS.replace("\n\n", f"\n{OWN_COMPARATOR}\n", 1)
    source = tasks.replace("hints=[]", f"hints=[], compare={comparator}")
    return {"priorkit_odd.py": source + RECIPE + HOOK.format("")}


@pytest.mark.parametrize(
    "comparator",
    ["Near(2)", "pk.Optimum(lambda got, x: np.abs(got - 8484), lambda got, x: -got, tol=2)"],
)
def test_a_comparator_of_the_plugins_own_travels_in_the_key(comparator, install):
    plugin, code = install(with_comparator(comparator))
    (practice,) = unpack(pack([comparators.without_its_plugin(plugin.unit.exercises[0], code)]))
    forget()
    compare = practice.key.groups[0].compare
    passes = [compare.accepts(np.array(y), np.array(8484.0), {"x": 2}) for y in (8485.0, 8487.0)]
    assert passes == [True, False]
    assert "4242" not in repr(compare)


def test_a_comparator_that_calls_the_solution_is_refused(install):
    plugin, code = install(with_comparator("pk.Optimum(lambda got, x: abs(got - triple(x)))"))
    with pytest.raises(PriorkitError, match=r"comparator of triple .* the solution of triple"):
        comparators.without_its_plugin(plugin.unit.exercises[0], code)
