"""Commands of an instructor's week: submissions in, the class on one page, and marks out."""

import math
from pathlib import Path
from typing import Literal

import click

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("unit")
@click.argument("source", metavar="FILE", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--layout",
    type=click.Choice(["canvas", "moodle", "folder"], case_sensitive=False),
    help="How the files are named, if priorkit cannot tell.",
)
@click.option(
    "--force", is_flag=True, help="Take the files even if they seem older, or of another unit."
)
def collect(
    unit: str, source: Path, layout: Literal["canvas", "moodle", "folder"] | None, force: bool
) -> None:
    """Put a download of submissions into submitted/.

    FILE is the zip from Canvas or Moodle, a folder of notebooks named by student, or one such
    notebook. New students join the roster. Collect again whenever more work arrives: only what is
    new changes, and earlier versions are kept in earlier/.
    """
    from priorkit.course.layout import Course
    from priorkit.course.lms.collect.into_course import collect

    click.echo(collect(Course.here(), unit, source, layout=layout, force=force).text())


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
@click.option("--out", type=FILE, required=True, help="The CSV file to write.")
@click.option(
    "--into",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Your Canvas gradebook or Moodle grading worksheet, to copy with the marks filled in.",
)
@click.option("--column", metavar="TITLE", help="The column to fill, by title or Canvas number.")
@click.option("--out-of", type=float, metavar="POINTS", help="Scale the marks to this maximum.")
@click.option(
    "--unmarked-as-zero",
    is_flag=True,
    help="Count written answers that are not marked as 0, rather than hold back the mark.",
)
def export(
    unit: str,
    out: Path,
    into: Path | None,
    column: str | None,
    out_of: float | None,
    unmarked_as_zero: bool,
) -> None:
    """Write the marks as CSV, or fill in the gradebook of Canvas or Moodle.

    Manual marks and late penalties count as they stand now. Anyone who is unmatched, unmarked,
    held back or hit by a grader error is listed and gets no mark, never a zero.
    """
    if column is not None and into is None:
        raise click.UsageError("--column chooses a column of the file given with --into.")
    if out_of is not None and not (math.isfinite(out_of) and 0 < out_of <= 1e6):
        raise click.BadParameter("must be above 0 and at most a million", param_hint="--out-of")

    from priorkit.course.layout import Course
    from priorkit.course.lms.export.command import export

    summary = export(
        Course.here(),
        unit,
        out,
        into=into,
        column=column,
        out_of=out_of,
        unmarked_as_zero=unmarked_as_zero,
    )
    click.echo(summary.text())


COMMANDS = [collect, report, export]
