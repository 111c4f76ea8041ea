"""A CSV file that can be changed cell by cell, leaving every other byte as it was.

The `csv` module forgets how each cell was quoted and each line ended, so cells are found here.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from priorkit.errors import PriorkitError

MAX_MB = 50
DELIMITERS = ",;\t|"
_BOM = "\ufeff"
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

    def with_column(self, column: int, values: Mapping[int, str]) -> bytes:
        """The file with one column's cells replaced, given by their rows' lines."""
        lines = [self.bom]
        for row in self.rows:
            raw = row.raw
            if row.line in values:
                raw = [*raw, *[""] * (column + 1 - len(raw))]
                value = values[row.line]
                quoted = self.delimiter in value or raw[column].lstrip().startswith('"')
                raw[column] = f'"{value}"' if quoted else value
            lines += [self.delimiter.join(raw), row.ending]
        return "".join(lines).encode("utf-8", "surrogateescape")


def _between_commas(spelled: str) -> str:
    if _QUOTED.fullmatch(spelled.strip()):
        return spelled.strip()
    return '"' + spelled.replace('"', '""') + '"' if re.search('[,"]', spelled) else spelled


def read_text(path: Path) -> str:
    """Bytes that are not UTF-8 pass through unchanged, so a legacy encoding survives."""
    if path.stat().st_size > MAX_MB * 2**20:
        raise PriorkitError(f"{path} is larger than the limit of {MAX_MB} MB.")
    text = path.read_bytes().decode("utf-8", "surrogateescape")
    if "\0" in text:
        raise PriorkitError(
            f'{path} is a workbook or UTF-16 text, which no LMS imports. Save it as "CSV UTF-8".'
        )
    return text
