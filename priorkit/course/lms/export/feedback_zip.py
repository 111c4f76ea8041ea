"""Every student's feedback in one zip, under the names by which their LMS hands it back."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import mode
from typing import Literal

from priorkit.course.gradebook.class_marks import ClassMarks, StudentResult
from priorkit.course.layout import Course
from priorkit.course.lms.export.match_rows import Matches
from priorkit.course.lms.export.sheet import GradeSheet
from priorkit.course.lms.export.summary import ExportSummary
from priorkit.course.names import file_name, look_like_groups
from priorkit.course.submissions.receipts import Layout
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import counted

ZIP_COMMENT = b"Feedback from priorkit"
WHERE_TO_UPLOAD: dict[Layout, str] = {
    "canvas": "on the assignment's page, choose Re-Upload Submissions. Each upload adds a comment "
    "for everyone in the zip, so choose latecomers next time with --student.",
    "moodle": "on the assignment's Submissions page, choose Upload multiple feedback files in a "
    "zip. It needs the feedback type Feedback files. Upload any worksheet first.",
    "brightspace": "on the assignment's Submissions page, choose Add Feedback Files, and then "
    "publish the feedback.",
}
_UNREACHED = "No feedback in the zip, so send it from feedback/ yourself"
_MISNAMED = "Canvas will show the feedback under a name that must be changed to end in .ipynb"


class _Unreachable(Exception):
    """The message says why the LMS cannot be told whose a file is."""


@dataclass(frozen=True)
class _Address:
    """`key` is all of `prefix` that the LMS goes by. `shown_as` is Canvas's name for the file."""

    key: str
    prefix: str
    shown_as: str = ""


def lms_of(marks: ClassMarks, sheet: GradeSheet | None) -> Layout:
    """Refuses one that takes no zip of feedback."""
    receipts = (each.receipt for each in marks.handed_in if each.receipt)
    sources: list[Layout] = [e.submitter.layout for e in receipts if e.submitter.layout != "folder"]
    lms: Layout = sheet.layout if sheet else mode(sources) if sources else "folder"
    if lms == "blackboard":
        raise PriorkitError(
            "Blackboard takes no zip of feedback, so leave out --feedback. Its own file can carry "
            "each student's lost marks and comments, and the pages are in feedback/."
        )
    if lms == "folder":
        raise PriorkitError(
            f"{marks.assignment} was not collected from Canvas, Moodle or Brightspace, so there "
            "are no names to return files under. Leave out --feedback; the pages are in feedback/."
        )
    return lms


class FeedbackZip:
    """`matches` are the rows of the LMS's file, if one was given."""

    def __init__(
        self, marks: ClassMarks, lms: Layout, matches: Matches | None, summary: ExportSummary
    ) -> None:
        self._marks, self._lms, self._matches, self._summary = marks, lms, matches, summary
        receipts = [each.receipt for each in marks.handed_in if each.receipt]
        self._in_groups = any(e.submitter.group and e.submitter.layout == lms for e in receipts)
        groups = self._in_groups or look_like_groups([each.submitter.name for each in receipts])
        if lms == "moodle" and groups and matches is None:
            raise PriorkitError(
                "Some versions of Moodle take a group's id for a student's. Give the worksheet "
                "with --into, so that no page can go to the wrong student."
            )

    def write(self, course: Course, path: Path, only: Collection[str]) -> str:
        """Write the feedback of everyone, or of `only` these students, and say how much that is."""
        from priorkit.course.feedback.returning import feedback_to_return  # It is slow to import.

        addresses, written = self._addresses(only), 0
        labels = {each.student.id: each.label for each in self._marks.results}
        form: Literal["page", "notebook"] = "notebook" if self._lms == "canvas" else "page"
        made = feedback_to_return(course, self._marks.assignment, list(addresses), form)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.comment = ZIP_COMMENT
            for student, feedback in made if addresses else ():
                if isinstance(feedback, str):
                    self._summary.add("No feedback could be made", f"{labels[student]}: {feedback}")
                    continue
                written += 1
                for address in addresses[student]:
                    for name, data in self._files(address, feedback):
                        archive.writestr(address.prefix + name, data)
        if not written:
            listed = "\n".join(self._summary.listed())
            raise PriorkitError(
                f"Nobody's feedback can be returned yet, so nothing was written.\n{listed}".strip()
            )
        return f"the feedback on {counted(written, 'submission')}"

    def _files(
        self, address: _Address, feedback: Mapping[str, bytes]
    ) -> Iterator[tuple[str, bytes]]:
        suffix = ".ipynb" if self._lms == "canvas" else ".html"
        named = {f"feedback-{_plain(name)}{suffix}": data for name, data in feedback.items()}
        if not address.shown_as.lower().endswith(".zip"):
            yield from named.items()
            return
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, data in named.items():
                archive.writestr(name, data)
        yield "feedback.zip", packed.getvalue()

    def _addresses(self, only: Collection[str]) -> dict[str, list[_Address]]:
        """By student. An address that two submissions claim is given to neither."""
        found = {each.student.id: list(self._reached(each)) for each in self._marks.handed_in}
        claims = Counter(
            e.key for each in found.values() for _, e in each if isinstance(e, _Address)
        )
        addresses: dict[str, list[_Address]] = {}
        for result in self._marks.handed_in:
            student = result.student.id
            if only and student not in only:
                continue
            if result.status != "marked":
                self._summary.withhold_feedback(result)
                continue
            for label, address in found[student]:
                if isinstance(address, str):
                    self._summary.add(_UNREACHED, f"{label}: {address}")
                elif claims[address.key] > 1:
                    self._summary.add(_UNREACHED, f"{label}: another submission has the same id")
                else:
                    addresses.setdefault(student, []).append(address)
                    if not (address.shown_as or ".zip").lower().endswith((".ipynb", ".zip")):
                        self._summary.add(_MISNAMED, f"{label}: {address.shown_as}")
        return addresses

    def _reached(self, result: StudentResult) -> Iterator[tuple[str, _Address | str]]:
        """Each one who should get this submission's feedback, with their address or why not."""
        is_group = bool(result.receipt and result.receipt.submitter.group)
        # The LMS passes a group's file on to its members.
        for each in [result] if is_group else result.by_student():
            try:
                yield each.label, self._address(each, is_own=each.student.id == result.student.id)
            except _Unreachable as reason:
                yield each.label, str(reason)

    def _address(self, result: StudentResult, is_own: bool) -> _Address:
        receipt, lms = result.receipt, self._lms.title()
        through_lms = is_own and receipt and receipt.submitter.layout == self._lms
        if self._lms == "moodle":
            number = self._moodle_id(result, bool(through_lms))
            name = _plain(result.student.name or result.student.id)
            return _Address(number, f"{name}_{number}_assignsubmission_file_/")
        if not (receipt and through_lms):
            who = "the work did not come through" if is_own else "a teammate uploaded the work to"
            raise _Unreachable(f"{who} {lms}")
        number = receipt.submitter.number
        if self._lms == "brightspace":
            return _Address(number, f"{receipt.reply_to}/")
        attachment, _, shown_as = (receipt.reply_to or f"{receipt.attachment}_").partition("_")
        if attachment == "0":
            raise _Unreachable("Canvas takes a file only in reply to a file")
        # Canvas goes by the first two numbers between underscores, so the name must have none.
        name = "" if receipt.submitter.anonymous else f"for-{_plain(result.student.id)}_"
        return _Address(number, f"{name}{number}_{attachment}_", shown_as)

    def _moodle_id(self, result: StudentResult, through_moodle: bool) -> str:
        submitter, matches = result.receipt.submitter if result.receipt else None, self._matches
        if matches and self._in_groups:
            if not (submitter and through_moodle and submitter.group and submitter.number):
                raise _Unreachable("Moodle has no group id for this work")
            if submitter.number in matches.numbers:
                raise _Unreachable(
                    f"Moodle may take the group's id, {submitter.number}, for a student's"
                )
            return submitter.number
        if matches:
            if rows := matches.rows.get(result.student.id):
                return rows[0].number
            raise _Unreachable("no row of the worksheet is certainly theirs")
        if submitter and through_moodle and submitter.number:
            return submitter.number
        raise _Unreachable("their id in Moodle is not known; give the worksheet with --into")


def _plain(name: str) -> str:
    """Both Canvas and Moodle split a name at its underscores."""
    return file_name(re.sub(r"[\W_]+", "-", name).strip("-") or "student")
