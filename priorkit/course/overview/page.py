"""Write the page."""

import datetime as dt
import functools
import os
import re
from collections import Counter
from pathlib import Path
from urllib.parse import quote

import jinja2
from markupsafe import Markup, escape

from priorkit.course import files
from priorkit.course.layout import Course
from priorkit.course.lms.numbers import write_number
from priorkit.course.lms.standings import ClassMarks, Standing, read_standings
from priorkit.course.lms.text import counted, printable
from priorkit.course.overview import exercises
from priorkit.course.overview.attention import concerns
from priorkit.course.overview.scores import distribution
from priorkit.errors import PriorkitError

_HEADING = re.compile(r"#+ (?:[0-9]+\. )?(.+)")


def write_report(course: Course, assignment: str, out: Path | None = None) -> Path:
    """Write `out`, by default `reports/ASSIGNMENT.html`. Its links are relative to it."""
    out = out or course.root / "reports" / f"{assignment}.html"
    if out.suffix.lower() not in (".html", ".htm"):
        raise PriorkitError(f"The report is a web page: give --out a name like {out.stem}.html.")
    marks = read_standings(course, assignment)
    handed_in = [each for each in marks.standings if each.status != "no submission"]
    if not handed_in:
        raise PriorkitError(f"{assignment} has no submissions. Run `priorkit collect` first.")
    graded = [each for each in handed_in if each.marks and each.status != "unreadable"]
    results = exercises.exercises(marks, graded, _titles(course, assignment))
    folder = out.resolve().parent
    links = {each.student.id: _link(course, marks, each, folder) for each in handed_in}
    page = _environment().get_template("page.html.jinja")
    html = page.render(
        marks=marks,
        handed_in=handed_in,
        graded=graded,
        absent=[each for each in marks.standings if each.status == "no submission"],
        unmarked=[each for each in handed_in if each.status == "unmarked"],
        repaired=[each for each in handed_in if each.repairs],
        results=results,
        misconceptions=exercises.misconceptions(results),
        hardest=exercises.hardest(results),
        scores=distribution(marks, graded),
        concerns=concerns(marks),
        named=functools.partial(_named, links, _names(marks)),
        written=dt.datetime.now().astimezone(),
    )
    files.write_text(out, html.encode(errors="replace").decode())
    return out


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=write_number, counted=counted, prose=_prose, share=_share)
    environment.globals.update(OUTCOMES=exercises.OUTCOMES, outcome=exercises.outcome)
    return environment


def _prose(text: str) -> Markup:
    """Plain text, with `backticks` as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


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


def _link(course: Course, marks: ClassMarks, standing: Standing, page_folder: Path) -> str:
    """To the feedback, or to the submitted files where there is none for this work."""
    student = standing.student.id
    feedback = course.folder("feedback", marks.assignment, student)
    pages = (feedback / f"{name}.html" for name in sorted({cell.notebook for cell in marks.cells}))
    target = next(filter(Path.is_file, pages), None) if standing.marks else None
    target = target or course.folder("submitted", marks.assignment, student)
    try:
        return "./" + quote(os.fsencode(Path(os.path.relpath(target, page_folder)).as_posix()))
    except ValueError:  # on another Windows drive
        return target.as_uri()


def _names(marks: ClassMarks) -> dict[str, str]:
    """The name alone, unless two students share it or Canvas has run it together."""
    bearers = Counter(standing.student.name for standing in marks.standings)
    return {
        each.student.id: printable(
            each.student.name
            if each.student.first_name and bearers[each.student.name] == 1
            else each.label
        )
        for each in marks.standings
    }


def _named(links: dict[str, str], names: dict[str, str], standing: Standing) -> Markup:
    student = standing.student.id
    if student not in links:
        return Markup('<span class="name" dir="auto">{}</span>').format(names[student])
    return Markup('<a class="name" dir="auto" href="{}">{}</a>').format(
        links[student], names[student]
    )
