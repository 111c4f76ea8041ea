"""Rows of text to and from a CSV file or an Excel workbook. No cell is ever a formula."""

import csv
import io
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

from priorkit.course import files
from priorkit.course.lms.export.plain_csv import formula_safe
from priorkit.errors import PriorkitError

Rows = Sequence[Sequence[str]]
MAX_MB = 100
_DELIMITERS = ",;\t|"
_GUARD = re.compile(r"""(^|;)'(?=[" ]*[=+\-@＝＋－＠])""", re.MULTILINE)
_WIDTHS = {"Student": 13, "Question": 16, "Answer": 80, "Mark": 8, "Comment": 40, "Check": 10}
_OTHER_WIDTH, _LINE_HEIGHT, _MAX_HEIGHT = 18, 15, 409


def as_text(cell: str) -> str:
    """A spreadsheet that expects another separator starts a new row at each line of a cell."""
    return "\n".join(map(formula_safe, cell.replace("\t", "    ").splitlines()))


def as_written(cell: str) -> str:
    """Undo `as_text`."""
    return _GUARD.sub(r"\1", cell)


def write_rows(path: Path, rows: Rows, guides: Sequence[int]) -> None:
    """`guides` are the places of the rows that say how to mark."""
    suffix = path.suffix.lower()
    if suffix not in (".xlsx", ".csv"):
        raise PriorkitError(f"Give --out a name like {path.stem}.xlsx or {path.stem}.csv.")
    with files.replacing(path) as partial:
        if suffix == ".xlsx":
            _write_workbook(partial, rows, guides)
        else:
            # Excel needs the byte-order mark to show accents.
            with partial.open("w", encoding="utf-8-sig", newline="") as file:
                csv.writer(file).writerows(list(map(as_text, row)) for row in rows)


def _write_workbook(path: Path, rows: Rows, guides: Sequence[int]) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font, PatternFill

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Marks", "C2"
    widths = [_WIDTHS.get(name, _OTHER_WIDTH) for name in rows[0]]
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)
    shaded = PatternFill("solid", fgColor="E3EEF7")
    for place, row in enumerate(rows):
        for column, text in enumerate(row, 1):
            cell = sheet.cell(place + 1, column, as_written(as_text(text)) or None)
            cell.data_type, cell.number_format, cell.alignment = "s", "@", wrapped
            if place == 0:
                cell.font = bold
                sheet.column_dimensions[cell.column_letter].width = widths[column - 1]
            if place == 0 or place in guides:
                cell.fill = shaded
        lines = max(
            sum(len(line) // width + 1 for line in text.split("\n"))
            for text, width in zip(row[:-1], widths, strict=False)
        )
        sheet.row_dimensions[place + 1].height = min(_LINE_HEIGHT * (lines + 1), _MAX_HEIGHT)
    book.save(path)


def readings(path: Path) -> list[Rows]:
    """The tables that a file may be: each sheet of a workbook, or text by each separator."""
    if path.stat().st_size > MAX_MB * 2**20:
        raise PriorkitError(f"{path} is larger than the limit of {MAX_MB} MB.")
    if path.suffix.lower() == ".xlsx":
        return _read_workbook(path)
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise PriorkitError(f'{path} is not UTF-8. Save it as "CSV UTF-8" or .xlsx.') from error
    csv.field_size_limit(MAX_MB * 2**20)
    return [
        list(csv.reader(io.StringIO(text, newline=""), delimiter=each, skipinitialspace=True))
        for each in _DELIMITERS
    ]


def _read_workbook(path: Path) -> list[Rows]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_MB * 2**20:
                raise PriorkitError(f"{path} unpacks to more than the limit of {MAX_MB} MB.")
        book = load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # A formatted column claims a million rows.
        return [
            [["" if value is None else str(value) for value in row] for row in sheet.values]
            for sheet in book.worksheets
        ]
    except (zipfile.BadZipFile, KeyError, SyntaxError, ValueError) as error:
        raise PriorkitError(f"{path} is not an Excel workbook ({error}).") from error
