"""A course in which nbgrader runs the notebooks itself, to compare with."""

import sys

from priorkit.course.build.configuration import GUARD_NAME
from priorkit.course.layout import CONFIG_NAME


def leave_to_unmodified_nbgrader(root):
    (root / GUARD_NAME).unlink()
    (root / CONFIG_NAME).write_text("c = get_config()\n", encoding="utf-8")


# `python -m nbgrader`, without an optional package that jsonschema spends a second importing.
NBGRADER = [
    sys.executable,
    "-c",
    "import runpy, sys; sys.modules['rfc3987_syntax'] = None; "
    "runpy.run_module('nbgrader', run_name='__main__', alter_sys=True)",
]
