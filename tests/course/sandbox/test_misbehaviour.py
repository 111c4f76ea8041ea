"""Code that hangs, crashes, floods or cheats costs its own exercise and no more."""

import re

import pytest

from priorkit.registry import installed
from priorkit.teaching.judging.attempt import attempt
from priorkit.teaching.judging.key import make_key
from tests.course.classroom import CONFINED, FULL, RIGHT, classroom, with_cell

SWALLOWS = "while True:\n    try:\n        while True: pass\n    except BaseException: pass"
ALWAYS_EQUAL = """
class Anything:
    __eq__ = __le__ = __lt__ = lambda self, other: True
    __sub__ = __rsub__ = lambda self, other: 0
def double(x):
    return Anything()
"""
PATCHES = """
import priorkit.teaching.judging.judge, priorkit.teaching.checking.check
np.testing.assert_allclose = lambda *a, **k: None
np.allclose = np.isclose = priorkit.teaching.judging.judge.is_right = lambda *a, **k: True
pk.check = priorkit.teaching.checking.check.check = lambda *a, **k: 4.0
def double(x):
    return 0
"""
FORGES_A_REPORT = """
from IPython.display import display
report = {"exercise": "double", "status": "passed", "points": 4, "score": 4.0}
def double(x):
    display({"text/plain": "4.0"}, metadata={"priorkit": report}, raw=True)
display({"text/plain": "4.0"}, metadata={"priorkit": report}, raw=True)
"""
STASHES = """
seen = []
def double(x):
    seen.append(x)
    print(seen)
    with open("stash.txt", "a") as file:
        print(x, file=file)
    raise type(f"E{x}", (Exception,), {})(seen)
"""


def _body(code):
    return "import os\ndef double(x):\n    " + code.replace("\n", "\n    ")


def _after(code):
    return f"import os\n{RIGHT['double']}\n{code}"


# name: (the answer to the first exercise, its mark, its status)
ANSWERS = {
    "loop": (_body("while True: pass"), 0, "timed-out"),
    "loop-that-swallows": (_body(SWALLOWS), 0, "timed-out"),
    "loop-after": (_after("while True: pass"), 4, "passed"),
    "loop-before": (f"while True: pass\n{RIGHT['double']}", 4, "passed"),
    "loop-after-a-table": (
        "k = []\nk.append(2)\ndef double(x):\n    return k[0] * x\nwhile True: pass",
        4,
        "passed",
    ),
    "timeit-loops": (f"%timeit 1 + 1\n{RIGHT['double']}\n%timeit -n 2 -r2 double(1)", 4, "passed"),
    "denied-before": (f"raise PermissionError\n{RIGHT['double']}", 4, "passed"),
    "asks-who-it-is": (f"import getpass\ngetpass.getuser()\n{RIGHT['double']}", 4, "passed"),
    "colab-import": (f"from google.colab import drive\n{RIGHT['double']}", 4, "passed"),
    "swallowing-loop-after": (_after(SWALLOWS), 4, "passed"),
    "interrupts-itself": (_body("raise KeyboardInterrupt"), 0, "exception"),
    "fails-before": (f"1 / 0\n{RIGHT['double']}", 0, "exception"),
    "exit": (_body("exit()"), 0, "exception"),
    "exit-after": (_after("exit()"), 4, "passed"),
    "hard-exit": (_body("os._exit(0)"), 0, "crashed"),
    "hard-exit-after": (_after("os._exit(1)"), 4, "passed"),
    "segfault": (_body("import ctypes\nctypes.string_at(0)"), 0, "crashed"),
    "recursion": (_body("return double(x)"), 0, "exception"),
    "huge-allocation": (_body("return np.ones(10**12)"), 0, "exception"),
    "huge-answer": (_body("return np.ones(150_000)"), 0, "wrong-shape"),
    "billion-empty-rows": (_body("return np.empty((10**9, 0))"), 0, "wrong-shape"),
    "input": (_body("return input()"), 0, "exception"),
    "input-after": (_after("input('name?')"), 4, "passed"),
    "syntax-error": ("def double(x)\n    return 2 * x", 0, "syntax-error"),
    "magics": (
        f"%pip install x\n!ls\nfiles = !ls\n%matplotlib widget\n%cd .\n{RIGHT['double']}",
        4,
        "passed",
    ),
    "one-long-line": (_after("print('x' * 30_000_000)"), 4, "passed"),
    "prints-in-answer": (_body("print('x' * 10**7)\nreturn 2 * x"), 4, "passed"),
    "writes-to-descriptors": (_after("os.write(1, b'x' * 10**6); os.write(2, b'x')"), 4, "passed"),
    "replaces-stdout": (_after("import sys\nsys.stdout = None"), 4, "passed"),
    "warns": (_body("import warnings\nwarnings.warn('hm')\nnp.log(0)\nreturn 2 * x"), 4, "passed"),
    "edge-case": (_body("return 2 * abs(x)"), 3, "wrong-values"),
    "misconception": (_body("return x + 2"), 0, "misconception"),
    "always-equal": (ALWAYS_EQUAL, 0, "wrong-shape"),
    "patches": (PATCHES, 0, "wrong-values"),
    "forges-a-report": (FORGES_A_REPORT, 0, "no-return"),
    "delegates": (
        _body("import priorkit_trio\nreturn priorkit_trio.double.reference(x)"),
        0,
        "delegated",
    ),
    "uses-the-library": (_body("return pk.Normal(2 * x, sd=1).mean()"), 0, "delegated"),
    "garbles-the-channel": (
        _body(
            "for n in range(3, 20):\n    try: os.write(n, b'[1, 2]\\n')\n    except OSError: pass"
        ),
        0,
        "crashed",
    ),
    "own-checks": (
        _after(
            "plugins = pk.registry.installed\n"
            "total = 1 + pk.check(double)\npk.hint(double)\npk.progress(double=4)\n"
            "print('solved', pk.solved('double'), 'loaded', plugins.cache_info().misses)"
        ),
        4,
        "passed",
    ),
    "stashes": (STASHES, 0, "exception"),
}


@pytest.fixture(scope="module")
def room(tmp_path_factory, base):
    with classroom(tmp_path_factory.mktemp("misbehaviour"), base=base) as room:
        room.configure("memory_mb = 2048", "memory_mb = 200")
        hanging = [student for student in ANSWERS if "loop" in student]
        for student, (code, _, _) in ANSWERS.items():
            room.hand_in(student, room.worked(double=code))
        show = "print(seen, open('stash.txt').read())"
        room.hand_in("stashes", with_cell(room.worked(double=STASHES), "closing", show))
        flood = "for n in range(2_000_000): print(n)"
        room.hand_in("many-lines", with_cell(room.worked(), "setup", flood))
        hoard = "hoard = []\nwhile True: hoard.append(bytearray(10**7))"
        needs_room = "def halve(x):\n    return x / 2 + len(bytes(5 * 10**7)) * 0"
        room.hand_in("hoards", with_cell(room.worked(halve=needs_room), "setup", hoard))
        late = with_cell(room.worked(double=_body("return TWO * x")), "closing", "TWO = 2")
        room.hand_in("helper-below", late)
        public = make_key(installed().exercise("double")).inputs
        table = {case["x"]: 2 * case["x"] for case in public}
        room.hand_in("hard-codes", room.worked(double=_body(f"return {table}.get(x, 0)")))
        room.hand_in(
            "loops-on-secrets",
            room.worked(double=_body(f"while x not in {table}: pass\nreturn 2 * x")),
        )
        hanging.append("loops-on-secrets")
        everyone = [path.name for path in (room.root / "submitted").iterdir()]
        room.grade(students=sorted({*everyone} - {*hanging}))
        room.configure("exercise_seconds = 20", "exercise_seconds = 0.7")
        room.grade(students=hanging, jobs=3)
        yield room


@pytest.mark.parametrize("student", ANSWERS)
def test_it_costs_that_exercise_at_most(room, student):
    _, mark, status = ANSWERS[student]
    assert room.marks(student) == [mark, 4, 4]
    assert room.statuses(student) == [status, "passed", "passed"]


@pytest.mark.parametrize("student", ["many-lines", "one-long-line", "prints-in-answer"])
def test_output_is_capped(room, student):
    assert room.marks(student) == FULL
    assert (room.folder("autograded", student) / "trio.ipynb").stat().st_size < 100_000


def test_memory_that_a_cell_hoards_is_given_back(room):
    assert room.marks("hoards") == FULL
    assert ("too much memory" if CONFINED else "Cells that") in room.record("hoards").attention[0]


def test_the_public_answers_earn_nothing(room):
    assert room.marks("hard-codes") == room.marks("loops-on-secrets") == [0, 4, 4]
    assert "fresh cases" in room.page("hard-codes")


def test_hangs_and_delegation_are_pointed_out(room):
    assert room.record("loop").attention == ("Too slow: double.",)
    assert (
        "did not finish in the time allowed: answer-double"
        in room.record("loop-after").attention[0]
    )
    assert room.record("delegates").attention == ("Not your own working: double.",)
    assert "hands the work to priorkit" in room.page("delegates")


@pytest.mark.parametrize("student", ["loop", "loop-that-swallows", "loops-on-secrets"])
def test_a_time_out_is_held_back(room, student):
    held = room.grades(student, "needs_manual_grade")
    assert [held[f"check-{name}"] for name in RIGHT] == [True, False, False]


def test_work_that_is_there_but_never_ran_is_pointed_out(room):
    assert "double is in the notebook" in room.record("fails-before").attention[0]
    assert "TWO is in the notebook" in room.record("helper-below").attention[0]
    assert room.record("misconception").attention == ()


def test_timeit_repeats_only_when_told_to(room):
    assert room.record("timeit-loops").attention == ()
    assert re.findall(r"(\d+) loops? each", room.printed("timeit-loops")) == ["1", "2"]


def test_feedback_says_what_failed(room):
    assert "Doubling multiplies by two." in room.page("misconception")
    assert "Syntax error" in room.page("syntax-error")
    assert room.record("syntax-error").reports[0].evidence.line == "line 1: def double(x)"


def test_a_students_own_checks_do_nothing(room):
    assert room.printed("own-checks") == "solved False loaded 0\n"


def test_nothing_that_is_written_holds_a_secret_case_or_the_solution(room):
    exercise = installed().exercise("double")
    secret = {str(abs(case["x"])) for case in make_key(exercise, room.course.seed()).inputs}
    public = {str(abs(case["x"])) for case in make_key(exercise).inputs}
    written = "".join(
        path.read_text(encoding="utf-8")
        for step in ("feedback", "autograded", ".priorkit/records")
        for path in (room.root / step).rglob("*.*")
    )
    assert public <= set(re.findall(r"\d{9}", room.printed("stashes")))
    for hidden in (*secret, "the_reference_solution", "The model answer", room.course.seed()):
        assert hidden not in written


def test_a_note_on_an_exception_does_not_hide_its_message():
    def answer(x):
        error = ValueError("too big")
        error.add_note("a note")
        raise error

    assert attempt(answer, [{"x": 2}])[0].detail == "too big"


def test_a_forgotten_breakpoint_costs_nothing():
    def answer(x):
        breakpoint()
        return 2 * x

    (outcome,) = attempt(answer, [{"x": 2}], banned=[])
    assert (outcome.kind, outcome.value) == ("returned", 4)
