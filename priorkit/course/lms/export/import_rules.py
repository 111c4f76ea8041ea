"""What each LMS asks of a file that it imports, and what it will skip in it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from priorkit.course.lms.csv_file import Table
from priorkit.course.lms.export.brightspace import LAST_HEADING
from priorkit.course.lms.export.numbers import decimal_mark
from priorkit.course.lms.export.sheet import GradeSheet
from priorkit.course.submissions.receipts import Layout

WHERE_TO_IMPORT: dict[Layout, str] = {
    "canvas": "in Grades, choose Import.",
    "moodle": "on the assignment's Submissions page, choose Upload grading worksheet.",
    "blackboard": "in the Grade Center, choose Work Offline and Upload; in Ultra's Gradebook, "
    "choose Upload Gradebook.",
    "brightspace": "in Grades, choose Import. Students see the marks at once.",
}
NO_COLUMN_FOR_COMMENTS: dict[Layout, str] = {
    "moodle": "The worksheet has no column for your comments. For one, switch on the feedback type "
    "Feedback comments, and download it again.",
    "blackboard": "The file has no column Feedback to Learner, so students get their marks alone. "
    "For one, download this assignment's column with its comments.",
}
_CANVAS_HEADINGS = re.compile(
    r"(Student|LastName\nFirstName)\nID\n"
    r"(SIS Login ID\n|SIS User ID\nSIS Login ID\n(Integration ID\n)?(Root Account\n)?)?Section\n"
)
_MOODLE_HEADINGS = ("Identifier", "Grade", "Last modified (grade)")
_MOODLE_SEPARATORS = {";": "Semicolon", "\t": "Tab"}
_MOODLE_BOX = (
    "Allow updating records that have been modified more recently in Moodle than in the spreadsheet"
)


def importable(sheet: GradeSheet) -> Table:
    """The sheet's table with its header first, and a separator that the LMS takes."""
    table = replace(sheet.table, rows=[e for e in sheet.table.rows if e.line >= sheet.header.line])
    if sheet.layout == "moodle":
        taken = table.delimiter in ",;\t"
    elif sheet.layout != "canvas":
        taken = table.delimiter in (",\t" if sheet.layout == "blackboard" else ",")
    else:
        # Canvas sees semicolons only if they split the first three lines alike.
        widths = {len(row.raw) for row in table.rows[:3] if row.ending or not row.is_blank}
        taken = table.delimiter == "," or (table.delimiter == ";" and len(widths) == 1)
    return table if taken else table.with_commas()


def encoded(sheet: GradeSheet, text: str) -> bytes:
    """Only Blackboard gets UTF-16 back, as that is what it exports."""
    if sheet.layout == "blackboard" and sheet.encoding != "utf-8":
        return text.encode(sheet.encoding)
    return text.encode("utf-8", "surrogateescape")


def advice_on_importing(sheet: GradeSheet, written: Table) -> Iterator[str]:
    lms = sheet.layout.title()
    if len(written.rows) < len(sheet.table.rows):
        yield f"The lines above the header are left out, as {lms} rejects them."
    if written.delimiter != sheet.table.delimiter:
        yield f"The cells are now separated by commas, which {lms} can read."
    if sheet.encoding != "utf-8" and sheet.layout != "blackboard":
        yield f"The file is now UTF-8, which {lms} can read."
    if sheet.layout == "canvas":
        yield from _on_canvas(sheet)
    elif sheet.layout == "moodle":
        yield from _on_moodle(sheet, written)
    else:
        yield from _on_blackboard_or_brightspace(sheet)


def _on_blackboard_or_brightspace(sheet: GradeSheet) -> Iterator[str]:
    lms = sheet.layout.title()
    cells = (cell for person in sheet.people for cell in person.row.cells)
    if sheet.table.delimiter == ";" or decimal_mark(cells) == ",":
        yield (
            f"The marks have decimal commas. If {lms} shows you decimal points, it may misread "
            "them: export the file again, and do not save it in a spreadsheet."
        )
    if sheet.layout == "brightspace" and LAST_HEADING not in sheet.header.headings:
        yield "Brightspace will reject this file unless its last column is End-of-Line Indicator."
    if sheet.layout == "blackboard" and not re.search(r"\|\s*[0-9]+$", sheet.heading):
        yield "The column's heading has lost its number, so Blackboard will make a new column."


def _on_canvas(sheet: GradeSheet) -> Iterator[str]:
    if not _CANVAS_HEADINGS.match("".join(f"{cell}\n" for cell in sheet.header.cells)):
        yield (
            "Canvas will reject this file unless its first columns are as it exported them: "
            "Student, ID, any SIS ids, and Section."
        )


def _on_moodle(sheet: GradeSheet, written: Table) -> Iterator[str]:
    if separator := _MOODLE_SEPARATORS.get(written.delimiter):
        yield f"On Moodle's upload form, choose the separator {separator}."
    headings = sheet.header.cells
    if "identifier" not in map(str.casefold, headings):
        yield (
            f'On Moodle\'s upload form, tick the box that in English is "{_MOODLE_BOX}". Moodle '
            "cannot read dates in this worksheet's language, so without it every mark that "
            "corrects an earlier one is skipped."
        )
    elif missing := [heading for heading in _MOODLE_HEADINGS if heading not in headings]:
        yield f"Moodle will reject this file unless it has a column headed {missing[0]!r}."
