"""What a course's `nbgrader_config.py` sets up, so that nbgrader's own commands grade soundly."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING

from priorkit.course.layout import Course, put_alembic_on_path
from priorkit.course.settings import Limits
from priorkit.errors import PriorkitError
from priorkit.teaching.check import SEED_FILE_VARIABLE

if TYPE_CHECKING:
    from traitlets.config import Config

# nbgrader's own steps, with SaveAutoGrades replaced by one that does not fail open. It reads
# the outputs' metadata, so it comes before that can be cleared.
_AUTOGRADE_STEPS = [
    "nbgrader.preprocessors.Execute",
    "nbgrader.preprocessors.IgnorePattern",
    "nbgrader.preprocessors.LimitOutput",
    "priorkit.course.stock_marks.SaveReportedGrades",
    "nbconvert.preprocessors.ClearMetadataPreprocessor",
    "nbgrader.preprocessors.AssignLatePenalties",
    "nbgrader.preprocessors.CheckCellMetadata",
]


def configure(config: "Config", config_file: str) -> None:
    """Point nbgrader at the folder of `config_file`, wherever that has been moved to."""
    course = Course(Path(config_file).resolve().parent)
    course.seed()
    os.environ[SEED_FILE_VARIABLE] = str(course.seed_file)
    put_alembic_on_path()
    config.CourseDirectory.root = str(course.root)
    config.Autograde.autograde_preprocessors = list(_AUTOGRADE_STEPS)
    try:
        seconds = course.settings.limits.exercise_seconds
    except PriorkitError as error:
        # If this raised, nbgrader would drop the whole configuration and grade without it.
        seconds = Limits.notebook_seconds
        logging.getLogger(__name__).warning("%s\nMeanwhile a cell may take %g s.", error, seconds)
    config.Execute.timeout = max(1, round(seconds))
