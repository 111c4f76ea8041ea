"""An instructor's own data: named columns of a CSV, as a spreadsheet saves it."""

import csv
import io
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import some

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+([eE][+-]?\d+)?")
_MAY_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[,.]\d{3}")
_SUMMARY = re.compile(r"\s*((grand |sub)?totals?|sum|average|mean):?\s*", re.IGNORECASE)
_GROUPING_SPACE = re.compile(r"(?<=\d)\s(?=\d{3}\b)")
_Row = tuple[int, list[str]]


def read_columns(file: str | Path, *names: str, text: Sequence[str] = ()) -> list[NDArray[Any]]:
    """The columns with these headings, as arrays, from a CSV beside the file that calls this.

    Columns hold numbers, apart from those also named in `text`. The separator may be a comma, a
    semicolon or a tab, and a title above the headings, empty rows and letter case do not matter.

    Raises:
        PriorkitError: A heading or a value is missing, or a value is not clearly a number.
    """
    if not names:
        raise TypeError('Name the columns to read, as in read_columns("trial.csv", "patients").')
    path = Path(sys._getframe(1).f_globals.get("__file__", "")).parent / file
    try:
        content = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise PriorkitError(f'{file} is not UTF-8 text. Save it as "CSV UTF-8".') from error
    except OSError as error:
        raise PriorkitError(f"{path} cannot be read: {error.strerror}.") from error
    separator, headings, rows = _table(str(file), content, names)
    columns = []
    for name in names:
        at = headings.index(_heading(name))
        cells = [(line, row[at].strip() if at < len(row) else "") for line, row in rows]
        words = np.array([cell for _, cell in cells])
        columns.append(words if name in text else _numbers(f"{file}, {name!r}", cells, separator))
    return columns


def _heading(text: str) -> str:
    return " ".join(text.replace("_", " ").casefold().split())


def _table(file: str, content: str, names: Sequence[str]) -> tuple[str, list[str], list[_Row]]:
    """The separator that shows these headings in one row, that row, and the rows below it."""
    wanted, found = {_heading(name) for name in names}, []
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(content), delimiter=separator, skipinitialspace=True)
        rows = [(reader.line_num, row) for row in reader if any(map(str.strip, row))]
        for at, (_, row) in enumerate(rows):
            if wanted <= set(headings := [_heading(cell) for cell in row]):
                found.append((separator, headings, rows[at + 1 :]))
                break
    if not found:
        raise PriorkitError(f"No row of {file} has the headings {some(map(repr, names))}.")
    separator, headings, rows = max(found, key=lambda table: len(table[1]))
    for name in (name for name in names if headings.count(_heading(name)) > 1):
        raise PriorkitError(f"{file} has two columns headed {name!r}. Rename one.")
    for line, _ in (each for each in rows if any(map(str.strip, each[1][len(headings) :]))):
        raise PriorkitError(f"{file}, line {line}, has more values than there are headings.")
    for line, _ in (each for each in rows[-2:] if any(map(_SUMMARY.fullmatch, each[1]))):
        raise PriorkitError(f"{file}, line {line}, is a total and not data. Delete that row.")
    if not rows:
        raise PriorkitError(f"{file} has no rows below its headings.")
    return separator, headings, rows


def _numbers(where: str, cells: Sequence[tuple[int, str]], separator: str) -> NDArray[Any]:
    cells = [
        (line, _GROUPING_SPACE.sub("", cell).replace("\N{MINUS SIGN}", "-")) for line, cell in cells
    ]
    # A comma is a decimal mark only if some value shows that it does not group thousands.
    commas = any(
        _DECIMAL_COMMA.fullmatch(c) and not _MAY_BE_THOUSANDS.fullmatch(c) for _, c in cells
    )
    points = any("." in cell and not _MAY_BE_THOUSANDS.fullmatch(cell) for _, cell in cells)
    values = []
    for line, cell in cells:
        unclear = "." in cell and (commas or (separator == ";" and not points))
        plain = cell.replace(",", ".") if commas else cell
        if unclear or not _PLAIN.fullmatch(plain):
            raise PriorkitError(
                f"{where}, line {line}: {repr(cell) if cell else 'an empty cell'} is not clearly a "
                "number. Write it like 1234.5, in a file with commas between the columns, or read "
                "the column as text."
            )
        values.append(float(plain))
    numbers = np.array(values)
    whole = (numbers == numbers.round()).all() and np.abs(numbers).max() < 2**53
    return numbers.astype(np.int64) if whole else numbers
