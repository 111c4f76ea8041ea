"""A course in which nbgrader runs the notebooks itself, to compare with."""

from priorkit.course.build.configuration import GUARD_NAME
from priorkit.course.layout import CONFIG_NAME


def leave_to_unmodified_nbgrader(root):
    (root / GUARD_NAME).unlink()
    (root / CONFIG_NAME).write_text("c = get_config()\n", encoding="utf-8")
