"""A CSV file that can be changed cell by cell, leaving every other byte as it was.

The `csv` module forgets how each cell was quoted and each line ended, so cells are found here.
"""

import codecs
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from priorkit.course.names import words
from priorkit.errors import PriorkitError

MAX_MB = 50
DELIMITERS = ",;\t|"
_BOM = "\ufeff"
# Blackboard's tab-separated download is UTF-16, and so is a spreadsheet's "Unicode Text".
_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')


@dataclass(frozen=True)
class Row:
    """`raw` holds the cells as they are spelled, quotes and all."""

    line: int
    raw: list[str]
    ending: str

    def __getitem__(self, column: int) -> str:
        text = self.raw[column].strip() if column < len(self.raw) else ""
        if len(text) > 1 and text[0] == text[-1] == '"':
            return text[1:-1].replace('""', '"').strip()
        return text

    @property
    def cells(self) -> list[str]:
        return [self[column] for column in range(len(self.raw))]

    @cached_property
    def headings(self) -> list[str]:
        """The cells without case, spaces or punctuation, to compare."""
        return ["".join(words(cell)) for cell in self.cells]

    @property
    def is_blank(self) -> bool:
        return not any(self[column] for column in range(len(self.raw)))


@dataclass(frozen=True)
class Table:
    bom: str
    delimiter: str
    rows: list[Row]

    @classmethod
    def parse(cls, text: str, delimiter: str) -> "Table":
        stop = re.escape(delimiter)
        cell = re.compile(rf"( *{_QUOTED.pattern} *|[^{stop}\r\n]*+)({stop}|\r*\n|\r|\Z)")
        bom = _BOM if text.startswith(_BOM) else ""
        rows, raw, line = [], [], 1
        for spelled, end in cell.findall(text, len(bom)):
            raw.append(spelled)
            if end != delimiter:
                rows.append(Row(line, raw, end))
                line += 1 + "".join(raw).count("\n")
                raw = []
        return cls(bom, delimiter, rows)

    def with_commas(self) -> "Table":
        rows = [replace(row, raw=list(map(_between_commas, row.raw))) for row in self.rows]
        return Table(self.bom, ",", rows)

    def with_cells(self, values: Mapping[int, Mapping[int, str]]) -> str:
        """The text with some cells replaced, given by their row's line and then their column."""
        lines = [self.bom]
        for row in self.rows:
            raw = row.raw
            for column, value in values.get(row.line, {}).items():
                raw = [*raw, *[""] * (column + 1 - len(raw))]
                needs_quotes = self.delimiter in value or re.search('["\r\n]', value)
                quoted = needs_quotes or raw[column].lstrip().startswith('"')
                raw[column] = _quoted(value) if quoted else value
            lines += [self.delimiter.join(raw), row.ending]
        return "".join(lines)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _between_commas(spelled: str) -> str:
    if _QUOTED.fullmatch(spelled.strip()):
        return spelled.strip()
    return _quoted(spelled) if re.search('[,"]', spelled) else spelled


def read_text(path: Path, megabytes: int = MAX_MB) -> tuple[str, str]:
    """The text and its encoding. Bytes that are not UTF-8 pass through unchanged."""
    if path.stat().st_size > megabytes * 2**20:
        raise PriorkitError(f"{path} is larger than the limit of {megabytes} MB.")
    data = path.read_bytes()
    encoding = _UTF_16.get(data[:2], "utf-8")
    text = data.decode(encoding, "surrogateescape" if encoding == "utf-8" else "replace")
    if "\0" in text:
        raise PriorkitError(f'{path} is a workbook, or is not text. Save it as "CSV UTF-8".')
    return text, encoding
