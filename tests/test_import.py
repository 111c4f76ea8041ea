"""Every student's first cell and every grading process pay for what `import priorkit` loads."""

import subprocess
import sys


def test_importing_priorkit_loads_no_notebook_machinery():
    command = [sys.executable, "-c", "import sys, priorkit; print(*sys.modules)"]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert not loaded & {"nbformat", "nbgrader", "IPython", "ipywidgets", "matplotlib"}
    assert not loaded & {"pluggy", "priorkit.teaching"}
