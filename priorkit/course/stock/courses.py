"""The priorkit course that one of nbgrader's objects is working on."""

from pathlib import Path
from typing import Any

from traitlets import Bool, List, Unicode
from traitlets.config import Config, Configurable

from priorkit.course.layout import Course


class Priorkit(Configurable):
    """The settings `c.Priorkit.NAME` of `nbgrader_config.py`."""

    unconfined = Bool(
        False, help="Let students' code do whatever you can, as `priorkit grade --unconfined` does."
    ).tag(config=True)
    container = Bool(
        False, help="Always use Docker or Podman, as `priorkit grade --container` does."
    ).tag(config=True)
    left_to_nbgrader = List(
        Unicode(), help="Assignments of your own that nbgrader is to run itself, unconfined."
    ).tag(config=True)


def in_formgrader(step: Any) -> bool:
    while step is not None and type(step).__name__ != "FormgradeExtension":
        step = step.parent
    return step is not None


def course_of(step: Any, directory: Any) -> Course:
    """With the options of the command line, or of the program that made `step`."""
    root = Path(directory.root)
    if in_formgrader(step):
        # The server remembers settings that have since been taken out of the course's files.
        return Course(root)
    options = Config(CourseDirectory=directory.trait_values(config=True))
    overrides = step.config.copy()
    overrides.merge(options)
    return Course(root, overrides)
