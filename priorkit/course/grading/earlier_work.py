"""Find which answers the gradebook's marks are about, where no record says so.

That is so after nbgrader's own grading, and for a record of version 1. No code is run.
"""

from dataclasses import replace
from pathlib import Path

from priorkit.course import records
from priorkit.course.grading.answers import Work
from priorkit.course.grading.assignment import Assignment
from priorkit.course.grading.ledger import Entry
from priorkit.course.grading.repair import repair
from priorkit.course.grading.submission import EXCHANGE_FILES, open_submission
from priorkit.course.layout import Course
from priorkit.course.lms.receipts import earlier_versions
from priorkit.course.marks import CellKey, Note, Version
from priorkit.course.records import Record


def work_digest(folder: Path) -> str:
    """It stays the same when only the time of arrival is corrected."""
    return records.digest(folder, but=EXCHANGE_FILES)


def with_notes(
    course: Course, assignment: Assignment, student: str, record: Record | None, entry: Entry
) -> Record:
    """The record that the last grading would have left."""
    submitted = course.folder("submitted", assignment.name, student)
    autograded = course.folder("autograded", assignment.name, student)
    if record is None:
        # With no trace of other work, the marks are taken to be for this.
        work = "" if autograded.exists() else work_digest(submitted)
        notes = _notes(assignment, autograded, entry)
        return Record(student, "", "", graded=True, work=work, notes=notes)
    kept = earlier_versions(course, assignment.name, student)
    # What was handed in is the better witness, as a graded notebook's HTML is rewritten.
    witness = next((each for each in [submitted, *kept] if _was_graded(each, record)), autograded)
    notes = _notes(assignment, witness, entry)
    # Version 1 flagged every mark after a resubmission, whether or not its answer had changed.
    flagged = [
        key for key, mark in entry.marks.items() if mark.hold and _is_written(assignment, key)
    ]
    versions = [_answers(assignment, each) for each in kept] if flagged else []
    for key in flagged:
        answers = {each.get(key, "") for each in versions}
        if len(answers) == 1:
            seen = Version("", answers.pop(), entry.marks[key].auto, held=False)
            notes[key] = replace(notes[key], seen=seen)
    return replace(record, work=work_digest(witness), notes=notes)


def _was_graded(folder: Path, record: Record) -> bool:
    return record.submission in (records.digest(folder), work_digest(folder))


def _is_written(assignment: Assignment, key: CellKey) -> bool:
    slots = (slot for paper in assignment.papers if paper.name == key[0] for slot in paper.slots)
    return any(slot.label == key[1] and slot.role != "test" for slot in slots)


def _notes(assignment: Assignment, folder: Path, entry: Entry) -> dict[CellKey, Note]:
    answers = _answers(assignment, folder)
    return {key: Note(answers.get(key, "")) for key in entry.marks}


def _answers(assignment: Assignment, folder: Path) -> dict[CellKey, str]:
    submission, found = open_submission(folder, assignment.papers), {}
    for paper, cells in submission.notebooks.items():
        work = Work(paper, repair(paper, cells, submission.editions[paper]).cells)
        found |= {(paper.name, s.label): work.digest(s) for s in paper.slots if s.graded}
    return found
