"""Where a lab or a course keeps a unit's lesson."""

from contextlib import suppress
from pathlib import Path

from priorkit.course import files
from priorkit.errors import PriorkitError
from priorkit.teaching.explore import drop_sliders


def lesson_file(unit: str) -> str:
    """Not the assignment's name, so that the two can share a folder and differ as tabs."""
    return f"lessons/{unit}-lesson.ipynb"


def earlier_lesson_file(unit: str) -> str:
    """The name that priorkit 0.1 gave it."""
    return f"lessons/{unit}.ipynb"


def current_lesson(root: Path, unit: str) -> Path:
    """Where the lesson is now, or where it belongs if there is none."""
    old, new = root / earlier_lesson_file(unit), root / lesson_file(unit)
    return old if old.exists() and not new.exists() else new


def rename_earlier_lesson(root: Path, unit: str) -> bool:
    """Give a lesson its present name, unless that is taken. True if it was renamed."""
    old, new = current_lesson(root, unit), root / lesson_file(unit)
    if old == new:
        return False
    old.rename(new)
    if _checkpoint(old).exists() and not _checkpoint(new).exists():
        _checkpoint(old).rename(_checkpoint(new))
    with suppress(PriorkitError):  # A damaged file is the user's to mend, and stays as it is.
        saved, cleaned = files.read_notebook(new), files.read_notebook(new)
        drop_sliders(cleaned)
        if cleaned != saved:
            files.write_notebook(new, cleaned)
    return True


def _checkpoint(path: Path) -> Path:
    return path.parent / ".ipynb_checkpoints" / f"{path.stem}-checkpoint.ipynb"
