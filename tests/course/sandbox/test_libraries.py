"""A library that the host loads late behaves as if it had been there from the start."""

import pytest

from tests.course.classroom import FULL, classroom, needs_confinement, with_cell

pytestmark = needs_confinement

LOADED = "import sys; print([each in sys.modules for each in ('matplotlib', 'scipy.stats')])"
COUNTS = "open('runs', 'a').write('x'); print(open('runs').read(), _oh)"
REHEARSED = "print({'answer', 'area', 'prior', 'rng'} & set(dir()), In[1].split()[0], _oh)"
NUMPY_TOOLS = """
import sys
print("numpy.f2py.f2py2e" in sys.modules, callable(np.f2py.run_main))
from numpy.testing import assert_allclose
from scipy import spatial
print("scipy.spatial" in sys.modules, spatial.distance.cityblock([0, 0], [3, 4]))
"""
ONLY_ON_SECRETS = """

def double(x):
    return 2 * (stats.norm(x).mean() if FINISHED else x)
FINISHED = False
"""


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    """They are graded in this order, by one host."""
    with classroom(tmp_path_factory.mktemp("libraries")) as room:
        room.hand_in("a-plain", with_cell(room.worked(), "setup", LOADED))
        smooths = "import sys; print('scipy.interpolate' in sys.modules); import scipy.interpolate"
        room.hand_in("a-smooths", with_cell(room.worked(), "setup", smooths))
        late = with_cell(room.worked(double=ONLY_ON_SECRETS), "closing", "FINISHED = True")
        room.hand_in("b-late", late)
        catches = "try:\n    plt.plot([1, 2])\nexcept BaseException:\n    print('failed')"
        room.hand_in("c-plots", with_cell(room.worked(), "setup", f"{COUNTS}\n{catches}"))
        room.hand_in("d-plain", with_cell(room.worked(), "setup", LOADED))
        asks = "import os\nfor n in range(3, 20):\n    try: os.write(n, b'want matplotlib\\n')"
        asks += "\n    except OSError: pass"
        room.hand_in("e-asks-again", with_cell(room.worked(), "setup", asks))
        room.hand_in("f-looks", with_cell(room.worked(), "setup", REHEARSED))
        room.hand_in("0-tools", with_cell(room.worked(), "setup", NUMPY_TOOLS))
        colours = "import sys; print('stack_data' in sys.modules, _i)"
        room.hand_in(
            "h-fails", with_cell(with_cell(room.worked(), "setup", colours), "setup", "1/0")
        )
        room.hand_in("i-bad-label", with_cell(room.worked(), "setup", r"plt.title(r'$\nope$');"))
        room.hand_in("i-unshown", with_cell(room.worked(), "setup", "plt.plot([1, 2]);"))
        room.grade(jobs=1)
        yield room


def test_nothing_is_loaded_until_a_notebook_uses_it(room):
    assert room.printed("a-plain") == "[False, False]\n"
    assert room.printed("d-plain") == "[True, True]\n"


def test_the_first_to_use_one_starts_afresh_and_notices_nothing(room):
    assert room.printed("a-smooths") == "True\n"
    assert room.printed("c-plots") == "x {}\n"
    assert "data:image/png" in room.page("c-plots")
    for student in ("b-late", "c-plots"):
        assert room.marks(student) == FULL and room.record(student).attention == ()


def test_what_the_host_ran_beforehand_leaves_no_trace(room):
    assert room.printed("f-looks") == "set() import {}\n"


def test_a_part_of_a_library_that_was_put_off_loads_when_it_is_used(room):
    assert room.printed("0-tools") == "False True\nFalse 7\n"


def test_an_error_loads_nothing_to_colour_its_traceback(room):
    assert room.printed("h-fails") == "False 1/0\n"
    assert "ZeroDivisionError" in room.page("h-fails")


def test_a_figure_is_drawn_once_its_cell_ends(room):
    assert room.page("i-unshown").count("data:image/png") == 1
    outputs = [
        out for cell in room.autograded("i-bad-label").cells for out in cell.get("outputs", [])
    ]
    assert [out.ename for out in outputs if out.output_type == "error"] == ["ValueError"]


def test_a_notebook_cannot_ask_for_ever(room):
    assert "stopped Python" in room.record("e-asks-again").attention[0]
