from xml.etree import ElementTree

from priorkit import toolkit

HEADINGS = ["prior", "mean", "sd"]
ROWS = [["flat", "0.36", "0.1"], ["<b>$x$", "has no posterior at all"]]


def test_a_remark_does_not_widen_the_columns_that_it_spans():
    assert toolkit.text_table(ROWS, HEADINGS, right_from=1).splitlines() == [
        "prior   mean   sd",
        "flat    0.36  0.1",
        "<b>$x$  has no posterior at all",
    ]
    assert toolkit.text_table([]) == ""


def test_cells_stay_text_in_html():
    table = ElementTree.fromstring(toolkit.html_table(ROWS, HEADINGS, right_from=1))
    assert [[cell.text for cell in row] for row in table.iter("tr")] == [HEADINGS, *ROWS]
    assert [cell.get("colspan") for cell in table.iter("td")] == [None] * 4 + ["2"]
    assert "mathjax_ignore" in table.get("class")


def test_a_bar_does_not_end_a_markdown_cell():
    assert toolkit.markdown_table([["a|b", "1"]], ["of", "n"]).splitlines() == [
        "| of   | n |",
        "| ---- | - |",
        r"| a\|b | 1 |",
    ]
