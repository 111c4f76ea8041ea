"""nbgrader's own commands and formgrader's buttons, made to use priorkit's grader.

Two files name the classes that do this. `nbgrader_config.py` calls `configure`. nbgrader carries on
without that file if it has an error, so `nbgrader_config.json` names them too, and they refuse.
"""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from priorkit.course import files
from priorkit.course.layout import Course, put_alembic_on_path
from priorkit.errors import PriorkitError

if TYPE_CHECKING:
    from traitlets.config import Config

GUARD_NAME = "nbgrader_config.json"
_CLASSES = {
    "Autograde": {"exporter_class": "priorkit.course.stock.converters.Autograder"},
    "GenerateFeedback": {"exporter_class": "priorkit.course.stock.converters.FeedbackWriter"},
    "ExportApp": {"plugin_class": "priorkit.course.stock.export.FinalMarks"},
}


def configure(config: "Config", config_file: str) -> None:
    """Point nbgrader at the folder of `config_file`, wherever that has been moved to."""
    put_alembic_on_path()
    config.CourseDirectory.root = str(Path(config_file).resolve().parent)
    for section, classes in _CLASSES.items():
        config[section].update(classes)
    config.ExchangeFactory.release_feedback = "priorkit.course.stock.exchange.ReleaseFeedback"
    if "nbgrader.server_extensions.formgrader" in sys.modules:
        from priorkit.course.stock.formgrader import show_refusals_without_tracebacks

        show_refusals_without_tracebacks()


def write_guard(course: Course) -> None:
    """Write `nbgrader_config.json`, keeping any other settings that it has."""
    path = course.root / GUARD_NAME
    try:
        settings = json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError as error:
        raise PriorkitError(f"{path} is not valid JSON: {error}. Mend or delete it.") from error
    wanted = settings | {name: _CLASSES[name] | settings.get(name, {}) for name in _CLASSES}
    if wanted != settings:
        files.write_text(path, json.dumps(wanted, indent=1) + "\n")
