"""Commands of an instructor's week: submissions in, the class on one page, and marks out."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from priorkit.course.submissions.receipts import Layout

FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
LAYOUTS = ["canvas", "moodle", "blackboard", "brightspace", "folder"]


@click.command()
@click.argument("unit")
@click.argument("source", metavar="FILE", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--roster",
    type=EXISTING_FILE,
    help="Your LMS's gradebook or a class list, for students' logins and emails. It is remembered.",
)
@click.option(
    "--groups",
    type=EXISTING_FILE,
    help="For group work: a CSV file with each member's group, and their name, id or email.",
)
@click.option(
    "--layout",
    type=click.Choice(LAYOUTS, case_sensitive=False),
    help="How the files are named, if priorkit cannot tell.",
)
@click.option(
    "--force", is_flag=True, help="Take the files even if they seem older, or of another unit."
)
def collect(
    unit: str,
    source: Path,
    roster: Path | None,
    groups: Path | None,
    layout: "Layout | None",
    force: bool,
) -> None:
    """Put a download of submissions into submitted/.

    FILE is the zip from Canvas, Moodle, Blackboard or Brightspace, a folder of notebooks named by
    student, or one such notebook. New students join the roster. Collect again whenever more work
    arrives: only what is new changes, and earlier versions are kept in earlier/.
    """
    from priorkit.course.layout import Course
    from priorkit.course.lms.collect.into_course import collect

    done = collect(
        Course.here(),
        unit,
        source,
        layout=layout,
        groups_file=groups,
        roster_file=roster,
        force=force,
    )
    click.echo(done.text())


@click.command()
@click.argument("unit")
@click.argument("student", required=False)
@click.option("--until", metavar="DATE", help='Year first: 2027-03-05, or "2027-03-05 17:00".')
@click.option("--cancel", is_flag=True, help="Take the student's extension back.")
def extend(unit: str, student: str | None, until: str | None, cancel: bool) -> None:
    """Give STUDENT a later due date, or list the extensions.

    STUDENT is an id, a name or an email. Their work need not have arrived yet. A date alone means
    the end of that day, in the due date's time zone. Extensions are kept out of Git.
    """
    if (until is not None) + cancel != (student is not None):
        raise click.UsageError("Give STUDENT with either --until DATE or --cancel.")

    from priorkit.course.layout import Course
    from priorkit.course.lms import extend

    if student is None:
        click.echo(extend.list_extensions(Course.here(), unit))
    elif until is None:
        click.echo(extend.cancel_extension(Course.here(), unit, student))
    else:
        click.echo(extend.grant_extension(Course.here(), unit, student, until))


@click.command()
@click.argument("unit")
@click.option("--out", type=FILE, help="Where to write the page.  [default: reports/UNIT.html]")
def report(unit: str, out: Path | None) -> None:
    """Show the class on one page: what to reteach, and who needs attention.

    The page is one HTML file that works offline. It names students, so keep it to yourself.
    """
    from priorkit.course.layout import Course
    from priorkit.course.report import write_report

    click.echo(f"Open {write_report(Course.here(), unit, out).resolve().as_uri()}")


@click.command()
@click.argument("unit")
@click.option("--out", type=FILE, help="The CSV file of marks to write.")
@click.option(
    "--into",
    type=EXISTING_FILE,
    help="Your LMS's gradebook or grading worksheet, to copy with the marks filled in.",
)
@click.option(
    "--feedback",
    type=FILE,
    metavar="ZIP",
    help="Write everyone's feedback as the one zip that Canvas, Moodle or Brightspace takes.",
)
@click.option(
    "--student",
    "students",
    multiple=True,
    metavar="ID",
    help="Put only this student's feedback in the zip. Repeat it for more.",
)
@click.option("--column", metavar="TITLE", help="The column to fill, by its title or number.")
@click.option("--out-of", type=float, metavar="POINTS", help="Scale the marks to this maximum.")
@click.option(
    "--unmarked-as-zero",
    is_flag=True,
    help="Count written answers that are not marked as 0, rather than hold back the mark.",
)
def export(
    unit: str,
    out: Path | None,
    into: Path | None,
    feedback: Path | None,
    students: tuple[str, ...],
    column: str | None,
    out_of: float | None,
    unmarked_as_zero: bool,
) -> None:
    """Write the marks as CSV or into your LMS's own file, and the feedback as one zip.

    Manual marks and late penalties count as they stand now. Anyone who is unmatched, unmarked,
    held back or hit by a grader error is listed and gets no mark, never a zero.
    """
    if out is None and (feedback is None or out_of is not None or unmarked_as_zero):
        raise click.UsageError("Say where to write the marks with --out, such as --out marks.csv.")
    if students and feedback is None:
        raise click.UsageError("--student chooses whose feedback goes in the zip of --feedback.")
    if column is not None and into is None:
        raise click.UsageError("--column chooses a column of the file given with --into.")
    if out_of is not None and not (math.isfinite(out_of) and 0 < out_of <= 1e6):
        raise click.BadParameter("must be above 0 and at most a million", param_hint="--out-of")

    from priorkit.course.layout import Course
    from priorkit.course.lms.export.command import Wanted, export

    wanted = Wanted(out, into, feedback, students, column, out_of, unmarked_as_zero)
    click.echo(export(Course.here(), unit, wanted).text())


COMMANDS = [collect, extend, report, export]
