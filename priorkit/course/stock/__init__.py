"""nbgrader's own commands and formgrader's buttons, made to use priorkit's grader.

Two files name the classes that do this. `nbgrader_config.py` calls `configure`. nbgrader carries on
without that file if it has an error, so `nbgrader_config.json` names them too, and they refuse.
"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from priorkit.course.build.configuration import NBGRADER_CLASSES
from priorkit.course.layout import put_alembic_on_path

if TYPE_CHECKING:
    from traitlets.config import Config


def configure(config: "Config", config_file: str) -> None:
    """Point nbgrader at the folder of `config_file`, wherever that has been moved to."""
    put_alembic_on_path()
    config.CourseDirectory.root = str(Path(config_file).resolve().parent)
    for section, classes in NBGRADER_CLASSES.items():
        config[section].update(classes)
    # Its place is after ClearSolutions, and before the cells' checksums are taken.
    config.GenerateAssignment.preprocessors.insert(4, "priorkit.course.build.blanks.KeepBlanks")
    config.ExchangeFactory.release_feedback = "priorkit.course.stock.exchange.ReleaseFeedback"
    if "nbgrader.server_extensions.formgrader" in sys.modules:
        from priorkit.course.stock.formgrader import show_refusals_without_tracebacks

        show_refusals_without_tracebacks()
