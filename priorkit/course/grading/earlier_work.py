"""Find which answers the gradebook's marks are about, where no record says so.

That is so after nbgrader's own grading, and for a record of version 1. No code is run.
"""

import json
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from priorkit.course import files
from priorkit.course.gradebook.marks import CellKey, Note, Version
from priorkit.course.gradebook.records import Record
from priorkit.course.gradebook.submission_marks import SubmissionMarks
from priorkit.course.grading.assignment import ReleasedAssignment
from priorkit.course.grading.graded_notebook import GradedNotebook
from priorkit.course.layout import Course
from priorkit.course.submissions.answers import Work
from priorkit.course.submissions.find_notebooks import open_submission
from priorkit.course.submissions.folders import earlier_versions, submission_digest, work_digest
from priorkit.course.submissions.repair import repair


def with_notes(
    course: Course,
    assignment: ReleasedAssignment,
    record: Record | None,
    stored: SubmissionMarks,
    results: Mapping[str, GradedNotebook],
) -> Record:
    """The record that the last grading would have left. `results` are of the new grading."""
    student = stored.student
    submitted = course.folder("submitted", assignment.name, student)
    autograded = course.folder("autograded", assignment.name, student)
    kept = earlier_versions(course, assignment.name, student)
    witness = record and next((f for f in [submitted, *kept] if _was_graded(f, record)), None)
    if witness:
        work, answers = work_digest(witness), _answers(assignment, witness)
    elif record or autograded.exists():
        work, answers = "", _answers_in_graded(assignment, autograded, results)
    else:
        # With no trace of other work, the marks are taken to be for this.
        work, answers = work_digest(submitted), {}
    notes = {key: Note(answers.get(key, "")) for key in stored.marks}
    if record is None:
        return Record(student, "", "", graded=True, work=work, notes=notes)
    before = kept[: kept.index(witness)] if witness in kept else kept
    for key, seen in _versions_marked(assignment, stored, before).items():
        notes[key] = replace(notes[key], seen=seen)
    return replace(record, work=work, notes=notes)


def _versions_marked(
    assignment: ReleasedAssignment, stored: SubmissionMarks, earlier: Sequence[Path]
) -> dict[CellKey, Version]:
    """Version 1 flagged every mark after a resubmission, whether or not its answer had changed.

    Where all the earlier submissions have the same answer, that is the one that was marked.
    """
    flagged = [key for key, mark in stored.marks.items() if mark.hold]
    versions = [_answers(assignment, folder) for folder in earlier] if flagged else []
    found = {}
    for key in flagged:
        answers = {each.get(key, "") for each in versions}
        if len(answers) == 1 and _is_written(assignment, key):
            found[key] = Version("", answers.pop(), stored.marks[key].auto, held=False)
    return found


def _was_graded(folder: Path, record: Record) -> bool:
    return record.submission in (submission_digest(folder), work_digest(folder))


def _is_written(assignment: ReleasedAssignment, key: CellKey) -> bool:
    originals = (
        each
        for released in assignment.notebooks
        if released.name == key[0]
        for each in released.cells
    )
    return any(each.label == key[1] and each.role != "test" for each in originals)


def _answers_in_graded(
    assignment: ReleasedAssignment, folder: Path, results: Mapping[str, GradedNotebook]
) -> dict[CellKey, str]:
    """Grading rewrites any HTML in an answer, so this compares one graded notebook with another."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, result in results.items():
            files.write_text(Path(scratch, f"{name}.ipynb"), json.dumps(result.notebook))
        now = _answers(assignment, Path(scratch))
    return {
        key: results[key[0]].answers[key[1]] if answer == now.get(key) else answer
        for key, answer in _answers(assignment, folder).items()
    }


def _answers(assignment: ReleasedAssignment, folder: Path) -> dict[CellKey, str]:
    submission = open_submission(folder, assignment.notebooks)
    found: dict[CellKey, str] = {}
    for released, cells in submission.notebooks.items():
        work = Work(released, repair(released, cells, submission.editions[released]).cells)
        found |= {(released.name, s.label): work.digest(s) for s in released.cells if s.graded}
    return found
