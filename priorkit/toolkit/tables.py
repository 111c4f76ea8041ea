"""The same rows of text as a table for a terminal, or as one for a notebook.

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


def text_table(rows: Iterable[Row], headings: Row = (), *, right_from: int | None = None) -> str:
    """The rows in columns that line up.

    >>> print(text_table([["flat", "0.36"], ["mine", "12.50"]], ["prior", "mean"], right_from=1))
    prior   mean
    flat    0.36
    mine   12.50
    """
    lines = [headings, *rows] if headings else list(rows)
    widths = [0] * max(map(len, lines), default=0)
    for row in lines:
        for column, cell in enumerate(row):
            if not _spans(row, column, len(widths)):
                widths[column] = max(widths[column], len(cell))

    def padded(row: Row, column: int) -> str:
        right = _is_right(column, right_from) and not _spans(row, column, len(widths))
        return row[column].rjust(widths[column]) if right else row[column].ljust(widths[column])

    return "\n".join("  ".join(padded(row, i) for i in range(len(row))).rstrip() for row in lines)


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
