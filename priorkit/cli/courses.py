"""Commands that make a course."""

from pathlib import Path

import click

from priorkit.cli.notices import warn_of_broken_plugins

FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option("--unit", "units", multiple=True, help="Add only this unit. May be repeated.")
def init(folder: Path, units: tuple[str, ...]) -> None:
    """Make an nbgrader course in DIR, or rebuild it.

    Each installed unit becomes a lesson and an assignment. Edit DIR/priorkit.toml to choose
    exercises, points, due dates and limits, then run this again. Your edits and marks are kept.
    """
    from priorkit.course.build import init_course

    warn_of_broken_plugins()
    for note in init_course(folder, units or None) or ["Nothing needed rebuilding."]:
        click.echo(note)
    click.echo(f"Hand out the notebooks in {folder / 'release'} and {folder / 'lessons'}.")


COMMANDS = [init]
