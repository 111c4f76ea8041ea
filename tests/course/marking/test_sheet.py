"""`priorkit mark --out` and `--from`."""

import csv
import io
from pathlib import Path

import openpyxl
import pytest
from nbformat.v4 import new_markdown_cell

from priorkit.course.marking.questions import alias
from tests.course import school
from tests.course.classroom import with_cell
from tests.course.marking.markers import Marker, comment, exported, feedback, handed_in, ids, score


class Sheet:
    def __init__(self, room):
        school.run("mark", "trio", "--out", "sheet.csv")
        with Path("sheet.csv").open(encoding="utf-8-sig", newline="") as file:
            self.rows = list(csv.DictReader(file))
        self._aliases = {student: alias(key) for student, key in ids(room).items()}

    def row(self, student, question="why"):
        wanted = self._aliases[student], question
        return next(row for row in self.rows if (row["Student"], row["Question"]) == wanted)

    def send(self, fails=False, above="", **dialect):
        text = io.StringIO()
        writer = csv.DictWriter(text, list(self.rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(self.rows)
        Path("back.csv").write_bytes((above + text.getvalue()).encode())
        return school.run("mark", "trio", "--from", "back.csv", fails=fails)


@pytest.mark.parametrize("saved", [{}, {"delimiter": ";", "above": "Week 1\r\n\r\n"}])
def test_the_round_trip(room, saved):
    sheet = Sheet(room)
    assert "The model answer." in sheet.rows[0]["Answer"] and "Quill" not in str(sheet.rows)
    assert sheet.rows[0]["B"] == "1.5 points: Weighs it against $n$."
    sheet.row("ada").update(A="X", B="1,5", Comment="- Très bien.\nReally.")
    sheet.row("bo").update(A="0")
    sheet.row("cy").update(C="x", Mark="1", Reason="Nearly the first.")
    sheet.row("ada", "again").update(Mark="4,5")
    sheet.rows.reverse()
    assert "Saved 4 rows" in sheet.send(**saved)
    assert [score(room, each) for each in ("ada", "bo", "cy")] == [2.5, 0, 1]
    assert (score(room, "ada", "again"), comment(room, "ada")) == (4.5, "- Très bien.\nReally.")
    assert "Nearly the first" in room.page("cy") and "✓ Names the prior" in feedback(room, "ada")
    assert "Saved 0 rows" in sheet.send(**saved)


def test_rows_left_alone_undo_nothing(room):
    marker = Marker(room, "ada")
    marker.tick(0)
    marker.act("comment", text="- Fine;=so\tfar", before="")
    sheet = Sheet(room)
    assert [sheet.row("ada")[name] for name in "ABC"] == ["x", "0", "0"]
    marker.tick(1)
    marker.act("comment", text="Better.", before="- Fine;=so\tfar")
    marker.reweigh(0.5, 1, 1.5)
    sheet.row("bo").update(C="x")
    assert "Saved 1 row;" in sheet.send()
    assert (score(room, "ada"), score(room, "bo"), comment(room, "ada")) == (1.5, 1.5, "Better.")


def test_stale_rows_are_refused_by_name_and_the_rest_saved(room):
    sheet = Sheet(room)
    for student in ("ada", "bo", "cy"):
        sheet.row(student).update(A="x")
    school.mark(room.course, "ada", "written-why", 3, "trio")
    room.hand_in("bo", handed_in(room, why="Another answer."))
    room.grade(students=["bo"])
    said = sheet.send(fails=True)
    assert "(ada), why: It has been marked 3 since" in said
    assert "(bo), why: The answer has changed" in said
    assert [score(room, each) for each in ("ada", "bo", "cy")] == [3, None, 1]
    marker = Marker(room, "cy")
    marker.save_rubric(marker.criteria[::-1])
    sheet.row("cy").update(B="x")
    assert "(cy), why: The criteria have changed" in sheet.send(fails=True)


def test_held_marks_and_misplaced_answers_are_settled_in_the_sheet(room):
    Marker(room, "ada").tick(0)
    room.hand_in("ada", handed_in(room, why="Another answer."))
    strayed = with_cell(handed_in(room), "closing", new_markdown_cell("It is all in the data."))
    room.hand_in("bo", strayed)
    room.grade(students=["ada", "bo"])
    sheet = Sheet(room)
    assert "It had 1. Mark it again." in sheet.row("ada")["Note"] and not sheet.row("ada")["A"]
    assert "It is all in the data." in sheet.row("bo")["Answer"]
    sheet.row("ada")["A"] = sheet.row("bo")["A"] = "x"
    assert "Saved 2 rows" in sheet.send()
    assert exported("ada")["why"] == exported("bo")["why"] == "1"


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"Mark": "3.5"}, "between 0 and 3"),
        ({"Mark": "2-Jan"}, "not a number"),
        ({"B": "1"}, "nor its worth of 1.5"),
        ({"A": "x", "Mark": "2"}, "Give a reason"),
        ({"A": "x", "Answer": "Somebody else's"}, "out of line"),
        ({"A": "x", "Check": ""}, "out of line"),
    ],
)
def test_a_doubtful_row_is_refused(room, cells, cause):
    sheet = Sheet(room)
    sheet.row("ada").update(cells)
    said = sheet.send(fails=True)
    assert "(ada), why: " in said and cause in said and score(room, "ada") is None


def test_rows_that_have_come_apart_give_nobody_anothers_mark(room):
    sheet = Sheet(room)
    ada, bo, cy = map(sheet.row, ("ada", "bo", "cy"))
    ada["Student"], bo["Student"] = bo["Student"], ada["Student"]
    ada["A"] = bo["B"] = cy["A"] = "x"
    sheet.rows.append(cy | {"B": "x"})
    said = sheet.send(fails=True)
    assert said.count("out of line") == said.count("marks the same answer differently") == 2
    shifted = ["", *(row["A"] for row in sheet.rows)]
    for row, text in zip(sheet.rows, shifted, strict=False):
        row["A"] = text
    assert "Nothing was saved" in sheet.send(fails=True)
    assert [score(room, each) for each in ("ada", "bo", "cy")] == [None] * 3


@pytest.mark.parametrize("slide", [lambda cells: [*cells, ""][1:], lambda cells: ["", *cells]])
def test_a_column_that_has_slid_under_the_last_question_is_noticed(room, slide):
    sheet = Sheet(room)
    sheet.rows.append(dict.fromkeys(sheet.rows[0], ""))
    sheet.rows[-3]["Mark"] = "1"
    last = sheet.rows[-4:]
    for row, text in zip(last, slide([row["Mark"] for row in last]), strict=False):
        row["Mark"] = text
    assert "Nothing was saved" in sheet.send(fails=True)


def test_cells_stay_text_and_a_workbook_makes_the_same_trip(room):
    assert Sheet(room).row("bo")["Answer"].startswith("'=1+1;'@x\n")
    assert "may hold marks" in school.run("mark", "trio", "--out", "sheet.csv", fails=True)
    school.run("mark", "trio", "--out", "sheet.xlsx")
    book = openpyxl.load_workbook("sheet.xlsx")
    (row,) = [row for row in book.active.rows if "<script>" in row[2].value][:1]
    assert row[2].data_type == "s" and row[2].value.startswith("=1+1;@x")
    row[4].value = 1.5
    book.save("sheet.xlsx")
    assert "Saved 1 row;" in school.run("mark", "trio", "--from", "sheet.xlsx")
    assert score(room, "bo") == 1.5
