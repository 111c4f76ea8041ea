"""`priorkit report`: write the class report, which is one web page."""

import datetime as dt
import difflib
import re
import tempfile
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from priorkit.course import files
from priorkit.course.feedback.catching_up import catch_feedback_up
from priorkit.course.gradebook.class_marks import ClassMarks, read_class_marks
from priorkit.course.gradebook.marks import write_number
from priorkit.course.layout import Course
from priorkit.course.lock import is_read_only
from priorkit.course.report import exercises
from priorkit.course.report.attention import concerns
from priorkit.course.report.copying import shared_work
from priorkit.course.report.links import Links
from priorkit.course.report.own_work import Given, read_own_work
from priorkit.course.report.scores import score_spread
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import counted

_MOST_QUOTED = 1500
_HEADING = re.compile(r"#+ (?:[0-9]+\. )?(.+)")


def write_report(course: Course, assignment: str, out: Path | None = None) -> Path:
    """Write `out`, whose links are relative to it.

    By default it is `reports/ASSIGNMENT.html`, or in a new folder if the course is read-only.
    """
    if out and out.suffix.lower() not in (".html", ".htm"):
        raise PriorkitError(f"The report is a web page: give --out a name like {out.stem}.html.")
    marks = read_class_marks(course, assignment)
    marks.require_submissions()
    refreshed = catch_feedback_up(course, marks)
    path = out or course.root / "reports" / f"{assignment}.html"
    try:
        files.write_text(path, _page(course, marks, refreshed, path))
    except OSError as error:
        if out or not is_read_only(error):
            raise
        path = Path(tempfile.mkdtemp(prefix="priorkit-report-")) / path.name
        files.write_text(path, _page(course, marks, refreshed, path))
    return path


def _page(
    course: Course,
    marks: ClassMarks,
    refreshed: str,
    path: Path,
) -> str:
    graded = [each for each in marks.handed_in if each.marks and each.status != "unreadable"]
    titles = _titles(course, marks.assignment)
    by_exercise = exercises.exercises(marks, graded, titles)
    given, students = Given.of(course, marks.assignment), {e.student.id: e for e in graded}
    work = {who: read_own_work(course, marks.assignment, who, given) for who in students}
    page = _environment().get_template("page.html.jinja")
    html = page.render(
        marks=marks,
        handed_in=marks.handed_in,
        graded=graded,
        absent=[each for each in marks.results if each.status == "no submission"],
        unmarked=[each for each in graded if any(map(each.awaits, marks.cells))],
        repaired=[each for each in marks.handed_in if each.repairs],
        by_exercise=by_exercise,
        misconceptions=exercises.misconceptions(by_exercise),
        hardest=exercises.hardest(by_exercise),
        scores=score_spread(marks, graded),
        concerns=concerns(marks),
        shared=shared_work(graded, work, given, titles),
        students=students,
        links=Links(course, marks, path),
        refreshed=refreshed,
        written=dt.datetime.now().astimezone(),
    )
    return html.encode(errors="replace").decode()


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=write_number, counted=counted, prose=_prose, share=_share)
    environment.filters.update(marked_against=_marked_against)
    environment.globals.update(KINDS=exercises.KINDS, kind_of_mark=exercises.kind_of_mark)
    return environment


def _prose(text: str) -> Markup:
    """Plain text, with `backticks` as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _marked_against(text: str, other: str) -> Markup:
    """The start of a student's text, with whatever the other's lacks marked."""
    own, theirs = (re.findall(r"\w+|\s+|.", each[:_MOST_QUOTED]) for each in (text, other))
    parts = []
    for change, start, end, _, _ in difflib.SequenceMatcher(None, own, theirs).get_opcodes():
        part = escape("".join(own[start:end]))
        differs = change != "equal" and part.strip()
        parts.append(Markup("<mark>{}</mark>").format(part) if differs else part)
    return Markup().join(parts) + (" …" if len(text) > _MOST_QUOTED else "")


def _share(part: float, whole: float) -> str:
    """Never "0%" for somebody, nor "100%" for less than all."""
    percent = 100 * part / whole
    return "<1%" if 0 < percent < 1 else ">99%" if 99 < percent < 100 else f"{percent:.0f}%"


def _titles(course: Course, assignment: str) -> dict[str, str]:
    """From the notebook that was handed out, so that no plugin is needed."""
    return {
        cell.id.removeprefix("statement-"): heading[1]
        for path in course.folder("release", assignment).glob("*.ipynb")
        for cell in files.read_notebook(path).cells
        if cell.get("id", "").startswith("statement-") and (heading := _HEADING.match(cell.source))
    }
