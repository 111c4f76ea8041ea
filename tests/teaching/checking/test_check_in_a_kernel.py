"""What checks, progress and lessons show in a real kernel, as a student works out of order."""

import os

import pytest
from nbclient import NotebookClient
from nbgrader.utils import determine_grade

from priorkit.teaching.notebooks import cells

RIGHT = "def sample_mean(a, b, k, n):\n    return share(a + k, a + b + n)"
HELPER = "def share(part, whole):\n    return ONE * part / whole"
CHECK = 'pk.check(sample_mean, exercise="sample_mean", points=4)'
PROGRESS = "pk.progress(sample_mean=4)"
SWALLOWS = """\
def sample_mean(a, b, k, n):
    while True:
        try: os.kill(os.getpid(), signal.SIGINT); sum(range(1000))
        except: pass"""
TOTAL, NO_TOTAL = "1 of 1 exercises solved: 4 of 4 points", "run the checks again"


@pytest.fixture
def run(sample_plugin):
    """Runs one cell in a lasting kernel, and returns its outputs."""
    client = NotebookClient(cells.notebook([]), allow_errors=True, timeout=120)

    def run_cell(source):
        client.nb.cells.append(cells.code(f"cell-{len(client.nb.cells)}", source))
        return client.execute_cell(client.nb.cells[-1], len(client.nb.cells) - 1).outputs

    with client.setup_kernel(env={k: v for k, v in os.environ.items() if k != "MPLBACKEND"}):
        run_cell("import functools, os, signal, time\nimport numpy as np\nimport priorkit as pk")
        yield run_cell


def text(outputs):
    parts = [
        each.get("text") or "\n".join(each.get("traceback", [])) or each.data["text/plain"]
        for each in outputs
    ]
    return " ".join(" ".join(parts).split())


def test_checks_and_progress_follow_the_notebook_as_it_now_is(run):
    assert NO_TOTAL in text(run(PROGRESS))
    assert "points" not in text(run(PROGRESS))
    run(f"ONE = 1.0\n{HELPER}\n{RIGHT}")
    assert text(run(CHECK)) == "✓ Correct: sample_mean, 4 of 4 points"
    run(f"score = {CHECK}")
    assert text(run("score")) == "4.0"
    assert text(run("isinstance(score, float), score / 8")) == "(True, 0.5)"

    changes = {
        RIGHT.replace("a + k", "k"): RIGHT,
        RIGHT.replace("):", ")"): RIGHT,
        HELPER.replace("/", "*"): HELPER,
        "ONE = 2.0": "ONE = 1.0",
        "sample_mean = 0.5": "# With a comment, it is still the same code.\n" + RIGHT,
    }
    for change, undo in changes.items():
        run(change)
        shown = text(run(f"{PROGRESS}\nprint(pk.solved('sample_mean'))"))
        assert NO_TOTAL in shown, change
        assert shown.endswith("Changed since its check ? / 4 False")
        run(undo)
        assert TOTAL in text(run(PROGRESS)), undo

    for wrapper in ("functools.cache", "np.vectorize"):
        run(f"@{wrapper}\n{RIGHT}\n{CHECK}")
        assert TOTAL in text(run(PROGRESS))
        run(HELPER.replace("/", "*"))
        assert NO_TOTAL in text(run(PROGRESS))
        run(HELPER)

    counting = RIGHT.replace(":", ":\n    global calls\n    calls += HUGE > 0")
    run(f"calls, HUGE = 0, 10**5000\n{counting}\n{CHECK}\nsample_mean(1, 1, 1, 1)")
    assert TOTAL in text(run(PROGRESS))

    run("\n\n" + RIGHT.replace("+ n)", "+ n"))
    shown = text(run(CHECK))
    assert shown.startswith("✗ Syntax error: sample_mean, 0 of 4 points")
    assert "line 4: return share(a + k, a + b + n" in shown
    assert "0 of 1 exercises solved: 0 of 4 points" in text(run(PROGRESS))

    run(f"{RIGHT}\n{CHECK}")
    run(SWALLOWS)
    outputs = run(CHECK)
    assert "interrupted at your line 3" in text(outputs)
    assert ".py" not in text(outputs)
    assert outputs[-1].output_type == "error"  # which is what stops Run All
    assert NO_TOTAL in text(run(PROGRESS))

    for slow in ("while True: pass", "time.sleep(0.1)"):
        run(f"def sample_mean(a, b, k, n):\n    {slow}\n    return (a + k) / (a + b + n)")
        shown = text(run("pk.check(sample_mean, seconds=0.6)"))
        assert shown.startswith("✗ Too slow: sample_mean, 0 of 4 points")
        assert ("stopped after 0.2 s" in shown) == ("while" in slow)

    run(RIGHT + " * (n > 0)\nget_ipython().ast_node_interactivity = 'none'")
    run("os.environ['NBGRADER_EXECUTION'] = 'validate'")
    (warning,) = [each for each in run(CHECK) if each.get("name") == "stderr"]
    assert "3 of 4 points" in warning.text
    run("os.environ['NBGRADER_EXECUTION'] = 'autograde'")
    marked = cells.code("check", CHECK, nbgrader={"grade": True, "points": 4})
    marked.outputs = run(CHECK)
    assert determine_grade(marked) == (3, 4)


def test_a_students_own_plot_shows_after_an_example(run):
    run("import matplotlib.pyplot as plt\ndef line(slope=2):\n    plt.plot([0, slope])")
    assert "Shown for slope = 2." in text(run("pk.explore(line, slope=(0, 5, 1))"))
    assert "image/png" in run("plt.plot([1, 2, 3]);")[-1].data
    assert text(run("plt.rcParams['axes.spines.top']")) == "True"
