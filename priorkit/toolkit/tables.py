"""The same rows of text as a table for a terminal, for a notebook or for an `Explanation`.

Columns from `right_from` on are aligned right, as suits numbers. The last cell of a short row
spans the remaining columns, as suits a remark in place of those numbers.
"""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence

Row = Sequence[str]


def _spans(row: Row, column: int, columns: int) -> bool:
    return column == len(row) - 1 and len(row) < columns


def _is_right(column: int, right_from: int | None) -> bool:
    return right_from is not None and column >= right_from


def _padded(rows: Sequence[Row], right_from: int | None) -> list[list[str]]:
    widths = [0] * max(map(len, rows), default=0)
    for row in rows:
        for column, cell in enumerate(row):
            if not _spans(row, column, len(widths)):
                widths[column] = max(widths[column], len(cell))

    def padded(row: Row, column: int) -> str:
        right = _is_right(column, right_from) and not _spans(row, column, len(widths))
        return row[column].rjust(widths[column]) if right else row[column].ljust(widths[column])

    return [[padded(row, column) for column in range(len(row))] for row in rows]


def text_table(rows: Iterable[Row], headings: Row = (), *, right_from: int | None = None) -> str:
    """The rows in columns that line up.

    >>> print(text_table([["flat", "0.36"], ["mine", "12.50"]], ["prior", "mean"], right_from=1))
    prior   mean
    flat    0.36
    mine   12.50
    """
    lines = _padded([headings, *rows] if headings else list(rows), right_from)
    return "\n".join("  ".join(line).rstrip() for line in lines)


def markdown_table(rows: Iterable[Row], headings: Row) -> str:
    """The rows in Markdown, lined up so that they can be read as plain text too."""
    escaped = [[cell.replace("|", r"\|") for cell in row] for row in (headings, *rows)]
    lines = _padded(escaped, None)
    lines.insert(1, ["-" * len(cell) for cell in lines[0]])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def html_table(rows: Iterable[Row], headings: Row = (), *, right_from: int | None = None) -> str:
    """The rows in HTML. Every cell stays text: it is escaped, and MathJax passes it by."""
    body = list(rows)
    columns = max(map(len, [headings, *body]))

    def line(tag: str, row: Row) -> str:
        cells = []
        for column, cell in enumerate(row):
            spans = _spans(row, column, columns)
            span = f' colspan="{columns - column}"' if spans else ""
            side = "right" if _is_right(column, right_from) and not spans else "left"
            cells.append(f'<{tag}{span} style="text-align:{side}">{html.escape(cell)}</{tag}>')
        return f"<tr>{''.join(cells)}</tr>"

    head = f"<thead>{line('th', headings)}</thead>" if headings else ""
    return (
        '<table class="mathjax_ignore tex2jax_ignore" style="margin:0.6em 0">'
        f"{head}<tbody>{''.join(line('td', row) for row in body)}</tbody></table>"
    )
