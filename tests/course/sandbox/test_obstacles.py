"""What grading lacks or denies costs no mark in silence, and excuses no mistake of a student's."""

import json

import pytest

from priorkit.course.gradescope.results import results
from priorkit.course.grading.assignment import ReleasedAssignment
from priorkit.course.grading.grade_submission import GradedSubmission
from tests.course.classroom import at, cell_of, classroom, graded_cell, needs_confinement, with_cell

pytestmark = needs_confinement

DOUBLE = "def double(x):\n    return TWO * x"
WRONG = "def double(x):\n    return 3 * x"
# OUTSIDE stands for a folder of the test's own, which holds two.txt.
UNNEEDED = [
    "import absent_module as am",
    "import absent_module, json\njson.dumps(1)",
    "from google.colab import drive\ndrive.mount('/content/drive')",
    "from absent_module import *\nset_theme()",
    "import absent_module as am\ntable = am.read('x')\nprint(table.head())\ntable['a'] = 1",
    "import absent_module as am\ndef show(x: am.Table) -> am.Table: pass\nshow(1)",
    "from scipy.integrate import quad, simps\nquad(abs, 0, 1)",
    "np.save('OUTSIDE/mine.npy', [1])",
    "import os\nos.chdir('OUTSIDE/absent')\nos.makedirs('OUTSIDE/made')",
    "import os\nassert os.path.exists('OUTSIDE/absent.csv')",
    "rows = []\nrows.append(open('OUTSIDE/two.txt').read())\nrows[0]",
    "data = np.loadtxt('not-handed-in.csv')\nprint(data.mean())",
    "v = !echo 5\nint(v[0])",
    "import socket\nsocket.socket()",
    "import subprocess, sys\nsubprocess.check_call([sys.executable, '-c', ''])",
    "name = input('Your name? ')\nprint(name.upper())",
    "%load_ext absent_module\n%absent_magic 2",
    "%load_ext autoreload\n%autoreload 2",
    "%run absent.py",
    "import multiprocessing\np = multiprocessing.Process(target=print)\np.start()\np.join()",
    "import locale\nlocale.setlocale(locale.LC_ALL, 'absent')",
    "import pdb\npdb.set_trace()\nprint(1)",
    "import os\nuser = os.environ['USER']",
    "plt.style.use('seaborn-whitegrid')",
    "%%time\nimport absent_module",
    "%%capture\nimport absent_module",
    "import sys\nsys.stdout.buffer.write(b'hello')\nsys.stdout.reconfigure(encoding='utf-8')",
]
WORKS = [
    "from multiprocessing import Pool\nwith Pool(2) as p:\n    TWO = max(p.map(abs, [1, -2]))",
    "from multiprocessing.pool import ThreadPool\nTWO = ThreadPool(2).apply(abs, [-2])",
    "import multiprocessing as mp\nTWO = mp.get_context('fork').Pool().apply(abs, [-2])",
    "from concurrent.futures import ProcessPoolExecutor as P\nTWO = P().submit(abs, -2).result()",
    "def two():\n    import absent_module as am, math\n    return math.ceil(1.5)\nTWO = two()",
    "def two(plot=0):\n    from absent_module import f\n    return f() if plot else 2\nTWO = two()",
]
# How TWO is made, and what the notice must name.
NEEDED = [
    ("import absent_module as am\nTWO = am.two", "absent_module"),
    ("from absent_module import *", "absent_module"),
    ("from google.colab import userdata\nTWO = userdata.get('two')", "google.colab"),
    ("try:\n    from absent_module import TWO\nexcept ImportError:\n    TWO = 0", "absent_module"),
    ("from scipy.integrate import simps\nTWO = simps([2, 2])", "scipy.integrate.simps"),
    ("TWO = int(open('OUTSIDE/two.txt').read())", "two.txt"),
    ("TWO = 1\nTWO += np.loadtxt('not-handed-in.csv')", "not-handed-in.csv"),
    ("k = [0]\nk.append(np.load('OUTSIDE/k.npy'))\nTWO = k[-1]", "k.npy"),
    ("def load():\n    global TWO\n    TWO = np.load('two.npy')\nload()", "two.npy"),
    ("import os\nTWO = 2 if os.path.exists('OUTSIDE/absent') else 0", "absent"),
    ("v = !echo 2\nTWO = int(v[0])", "!echo 2"),
    ("v = !ls\nTWO = len(v)", "!ls"),
    ("%%bash --out TWO\necho 2", "%%bash"),
    ("%time TWO = np.load('two.npy')", "two.npy"),
    ("TWO = int(input())", "input()"),
    ("import socket\nTWO = int(socket.socket().family)", "network"),
    ("import subprocess\nTWO = int(subprocess.check_output(['echo', '2']))", "subprocess"),
    ("open('h.py', 'w').write('import absent_module')\n%run h.py", "absent_module"),
    ("from absent_module import round\nTWO = round(0.9)", "absent_module"),
    ("%run helpers.py", "helpers.py"),
]
NEEDED_INSIDE = [
    ("def double(x):\n    import absent_module\n    return absent_module.f(x)", "absent_module"),
    ("from absent_module import jit\n@jit\ndef double(x):\n    return 2 * x", "absent_module"),
    ("def double(x):\n    np.save('OUTSIDE/log', x)\n    return 2 * x", "log.npy"),
    ("def double(x):\n    try: return np.load('k.npy') * x\n    except: return 0", "k.npy"),
    ("def double(x):\n    return np.float_(2 * x)", "np.float_"),
]
OWN_FAULTS = [
    f"1 / 0\nTWO = 2\n{DOUBLE}",
    f"import absent_module\nprint(misspelt)\nTWO = 2\n{DOUBLE}",
    f"from math import expm\nTWO = 2\n{DOUBLE}",
    f"import scipy.stat\nTWO = 2\n{DOUBLE}",
    f"import absent_module\n{DOUBLE}",
    f"import absent_module\nnp.save('OUTSIDE/x', 1)\n!ls\n{WRONG}",
    "def double(x):\n    import absent_module\n    return 3 * x",
    "import absent_module as am\ndef double(x):\n    return 3 * x if x else am.zero",
    "def double(x):\n    return np.dubble(x)",
]
HIDDEN = "### BEGIN HIDDEN TESTS\nassert double(31337) == 62674\n### END HIDDEN TESTS"
ONLY_WHEN_HIDDEN = (
    "def double(x):\n    if x == 31337:\n        import absent_module\n    return 2 * x"
)
SPELLS_THE_CASE = "def double(x):\n    return 2 * x if x != 31337 else open(f'{x}.txt')"


def _add_tests(folder, notebook):
    notebook.cells[at(notebook, "statement-halve") : at(notebook, "statement-halve")] = [
        graded_cell("visible", "assert double(2) == 4", 1),
        graded_cell("hidden", HIDDEN, 1),
    ]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "two.txt").write_text("2")
    with classroom(tmp_path_factory.mktemp("environment"), edit=_add_tests) as room:
        work = {code: [f"{code}\nTWO = 2\n{DOUBLE}"] for code in UNNEEDED}
        work |= {code: [code, DOUBLE] for code in [*WORKS, *dict(NEEDED)]}
        whole = [*dict(NEEDED_INSIDE), *OWN_FAULTS, ONLY_WHEN_HIDDEN, SPELLS_THE_CASE]
        work |= {code: [code] for code in whole}
        work["blank"] = ["import absent_module", cell_of(room.blank(), "answer-double").source]
        for number, cells in enumerate(work.values()):
            *above, answer = (each.replace("OUTSIDE", str(outside)) for each in cells)
            notebook = room.worked(double=answer)
            for cell in above:
                with_cell(notebook, "setup", cell)
            room.hand_in(f"{number:03}", notebook)
        found = dict(zip(work, room.results().values(), strict=True))
        assert [each.name for each in outside.iterdir()] == ["two.txt"]
        yield found | {"assignment": ReleasedAssignment.of(room.course, "trio")}


def _marks(result):
    return [result.scores[label] for label in ("check-double", "visible", "hidden", "check-halve")]


@pytest.mark.parametrize("code", UNNEEDED + WORKS)
def test_the_rest_of_the_cell_still_counts(graded, code):
    assert _marks(graded[code]) == [4, 1, 1, 4]
    assert graded[code].attention == []


@pytest.mark.parametrize(("code", "named"), NEEDED + NEEDED_INSIDE)
def test_a_mark_that_it_costs_is_held_and_the_cause_is_named(graded, code, named):
    result = graded[code]
    assert _marks(result) == [0, 0, 0, 4]
    assert result.held.keys() == {"check-double", "visible", "hidden"}
    assert named in result.held["check-double"] and named in result.held["visible"]
    assert all(
        any(line.endswith(cause) for line in result.attention) for cause in result.held.values()
    )
    assert result.verdicts[0].status != "not-attempted"


@pytest.mark.parametrize("code", [*OWN_FAULTS, "blank"])
def test_a_students_own_mistake_is_neither_forgiven_nor_held(graded, code):
    assert _marks(graded[code]) == [0, 0, 0, 4]
    assert graded[code].held == {}


def test_only_the_instructor_learns_what_a_hidden_test_met(graded):
    result = graded[ONLY_WHEN_HIDDEN]
    assert result.held.keys() == {"hidden"}
    assert "absent_module" in result.attention[0]
    assert "absent_module" not in result.held["hidden"]
    spelt = graded[SPELLS_THE_CASE]
    assert spelt.held.keys() == {"hidden"}
    assert "31337.txt" not in json.dumps([spelt.attention, spelt.notebook])


def test_gradescope_says_that_a_held_mark_is_not_final(graded):
    result = graded[ONLY_WHEN_HIDDEN]
    shown = results(
        graded["assignment"],
        GradedSubmission({"trio": result}, attention=result.attention),
        "visible",
    )
    (held,) = [test for test in shown["tests"] if "NOT FINAL" in test["name"]]
    assert (held["score"], "status" in held) == (0, False)
    assert "a module is not installed" in held["output"]
    assert "absent_module" not in json.dumps(shown)
