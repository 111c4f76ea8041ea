"""From `source/` to `release/` and the gradebook, by nbgrader, never at the cost of a mark."""

import logging
import logging.handlers
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.api import Assignment, Grade, Gradebook, GradeCell
from nbgrader.converters import GenerateAssignment, NbGraderException

from priorkit.course import files
from priorkit.course.layout import Course
from priorkit.course.settings import FILE_NAME, AssignmentSettings
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import counted


def _stored(gradebook: Gradebook, name: str) -> Assignment | None:
    return next((each for each in gradebook.assignments if each.name == name), None)


def refuse_lost_marks(course: Course, name: str, source: NotebookNode) -> None:
    """Once there are marks, the cells must stay, and so must the worth of any marked by hand."""
    grading = [cell.metadata.get("nbgrader", {}) for cell in source.cells]
    kinds = ("grade", "solution", "locked", "task")
    wanted = {each.get("grade_id", ""): each for each in grading if any(map(each.get, kinds))}
    with course.gradebook() as gradebook:
        stored = _stored(gradebook, name)
        if stored is None or not stored.num_submissions:
            return
        marked = f"{name!r} already has marks for {counted(stored.num_submissions, 'submission')}"
        for notebook in (each for each in stored.notebooks if each.name == name):
            changed = wanted.keys() ^ {cell.name for cell in notebook.source_cells}
            if changed:
                raise PriorkitError(
                    f"{marked}, which adding or removing cells ({', '.join(sorted(changed))}) "
                    f"would lose. Undo that, or list a new assignment in {FILE_NAME}. "
                    "Nothing was changed."
                )
            for cell in notebook.grade_cells:
                by_hand = gradebook.db.query(Grade).filter(
                    Grade.cell_id == cell.id, Grade.manual_score.is_not(None)
                )
                if wanted[cell.name].get("points") != cell.max_score and by_hand.count():
                    raise PriorkitError(
                        f"{marked}, and {cell.name} was marked by hand out of {cell.max_score:g}. "
                        "Changing its points would lose what those marks mean. Nothing was changed."
                    )


def refuse_stray_solutions(course: Course, name: str) -> None:
    """nbgrader hands out every support file as it is, backups and exports of the source too."""
    for path in course.support_files(name).values():
        if b"BEGIN SOLUTION" in path.read_bytes():
            raise PriorkitError(
                f"{path} holds solutions, and would be released as it is. Move it out of that "
                "folder. Nothing was changed."
            )


def release(course: Course, assignment: AssignmentSettings) -> Iterator[str]:
    """Release an assignment again if its source has changed, and say what was done."""
    name, path = assignment.name, course.state / "released.json"
    state = files.read_state(path)
    last = state.setdefault("assignments", {}).setdefault(name, {})
    source, target = course.folder("source", name), course.folder("release", name)
    with course.gradebook() as gradebook:
        stored = _stored(gradebook, name)
        known = bool(stored and stored.notebooks)
        _rescale(gradebook, last.pop("marks", {}))  # An interrupted run may have left these.
        stale = not known or not target.exists() or last.get("source") != _digest(source)
        if stale:
            # nbgrader forgets what the marks were out of, so note that first.
            last["marks"] = _marks(gradebook, stored) if stored else {}
            files.write_state(path, state)
    if stale:
        kept = _generate(course, name, keep_old=last.get("release") != _digest(target))
        last.update(source=_digest(source), release=_digest(target))
        yield f"Released {name}." + (f" Its earlier release is kept in {kept}." if kept else "")

    # Set only when the file changes, so that a date set in formgrader stays.
    due = assignment.due and assignment.due.isoformat()
    with course.gradebook() as gradebook:
        stored = gradebook.find_assignment(name)
        if due != last.get("due") or (due and not known):
            stored.duedate, last["due"] = assignment.due, due
            yield f"{name} is due at {assignment.due} UTC." if due else f"{name} has no due date."
        gradebook.db.commit()
        _rescale(gradebook, last.pop("marks", {}))
    files.write_state(path, state)


def _marks(gradebook: Gradebook, assignment: Assignment) -> dict[str, Any]:
    """For each graded cell's id: its points, and the automatic marks by their ids."""
    scores = gradebook.db.query(Grade.id, Grade.auto_score).filter(Grade.auto_score > 0)
    return {
        cell.id: (cell.max_score, dict(scores.filter(Grade.cell_id == cell.id).all()))
        for notebook in assignment.notebooks
        for cell in notebook.grade_cells
    }


def _rescale(gradebook: Gradebook, marks: dict[str, Any]) -> None:
    """Put `marks` on their cells' present scale. Doing so twice changes nothing more."""
    for cell_id, (points, scores) in marks.items():
        cell = gradebook.db.get(GradeCell, cell_id)
        if cell is None or points in (0, cell.max_score):
            continue
        for grade in gradebook.db.query(Grade).filter(Grade.cell_id == cell_id):
            if grade.id in scores and grade.auto_score == scores[grade.id]:
                grade.auto_score = round(grade.auto_score * cell.max_score / points, 2)
    gradebook.db.commit()


def _digest(folder: Path) -> str:
    paths = (each for each in sorted(folder.rglob("*")) if ".ipynb_checkpoints" not in each.parts)
    return files.digest(files.by_name(folder, filter(Path.is_file, paths)))


def _generate(course: Course, name: str, keep_old: bool) -> Path | None:
    """Run nbgrader's converter. It deletes the old release, so that is copied first."""
    target = course.folder("release", name)
    if not target.exists():
        _convert(course, name)
        return None
    (course.state / "replaced").mkdir(exist_ok=True)
    old = Path(tempfile.mkdtemp(prefix=f"{name}-", dir=course.state / "replaced"))
    shutil.copytree(target, old, dirs_exist_ok=True)
    try:
        _convert(course, name)
    except BaseException:
        shutil.copytree(old, target, dirs_exist_ok=True)
        raise
    if keep_old:
        return old.relative_to(course.root)
    shutil.rmtree(old)
    return None


def _convert(course: Course, name: str) -> None:
    errors = logging.handlers.BufferingHandler(capacity=1000)
    log = logging.Logger("nbgrader", logging.ERROR)
    log.addHandler(errors)
    directory: Any = type(course.directory)(config=course.config, assignment_id=name)
    try:
        GenerateAssignment(directory, config=course.config, force=True, log=log).start()
    except NbGraderException as error:
        # nbgrader logs the cause, often as a whole traceback, and raises only "see the log".
        logged = errors.buffer[0].getMessage() if errors.buffer else str(error)
        cause = re.split(r"(?m)^[\w.]+(?:Error|Exception): ", logged)[-1].strip().splitlines()[:3]
        raise PriorkitError(f"nbgrader could not release {name}: " + "\n".join(cause)) from error
