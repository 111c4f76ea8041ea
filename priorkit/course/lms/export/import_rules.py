"""What Canvas and Moodle ask of a file that they import, and what they will skip in it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from priorkit.course.lms.export.csv_file import Table
from priorkit.course.lms.export.sheet import GradeSheet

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
    else:
        # Canvas sees semicolons only if they split the first three lines alike.
        widths = {len(row.raw) for row in table.rows[:3] if row.ending or not row.is_blank}
        taken = table.delimiter == "," or (table.delimiter == ";" and len(widths) == 1)
    return table if taken else table.with_commas()


def advice_on_importing(sheet: GradeSheet, written: Table) -> Iterator[str]:
    lms = sheet.layout.title()
    if len(written.rows) < len(sheet.table.rows):
        yield f"The lines above the header are left out, as {lms} rejects them."
    if written.delimiter != sheet.table.delimiter:
        yield f"The cells are now separated by commas, which {lms} can read."
    yield from _on_canvas(sheet) if sheet.layout == "canvas" else _on_moodle(sheet, written)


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
