"""The command that gives marks by hand."""

from pathlib import Path

import click


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("unit")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="SHEET",
    help="Write the written answers to a spreadsheet, .xlsx or .csv, to be marked there.",
)
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="SHEET",
    help="Take the marks and comments from such a spreadsheet.",
)
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def mark(unit: str, out: Path | None, source: Path | None, options: tuple[str, ...]) -> None:
    """Mark the written answers of UNIT, and settle or overrule other marks.

    It opens a page with one question at a time, names hidden, and the rubric beside the answer.
    Each change is saved at once in the gradebook. OPTIONS go to Jupyter's server, such as
    --no-browser or --port=9000.
    """
    if out and source:
        raise click.UsageError("Give --out or --from, not both.")
    if options and (out or source or not options[0].startswith("-")):
        raise click.UsageError(f"Got an unexpected argument: {options[0]}")
    from priorkit.course.layout import Course
    from priorkit.course.marking import command
    from priorkit.course.marking.from_sheet import read_sheet
    from priorkit.course.marking.sheet import write_sheet

    desk = command.open_desk(Course.here(), unit)
    if out:
        click.echo(write_sheet(desk, out))
    elif source:
        summary = read_sheet(desk, source)
        click.echo(summary.text())
        click.echo(command.closing_words(desk))
        if summary.refused:
            raise SystemExit(1)
    else:
        command.serve(desk, options, click.echo)
        click.echo(command.closing_words(desk))


COMMANDS = [mark]
