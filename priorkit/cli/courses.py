"""Commands that make a course."""

from pathlib import Path

import click

from priorkit.cli.notices import warn_of_broken_plugins
from priorkit.registry import use_course
from priorkit.teaching.display import say

FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option(
    "--unit",
    "units",
    multiple=True,
    help="Add only this unit, which may be a private one. May be repeated.",
)
def init(folder: Path, units: tuple[str, ...]) -> None:
    """Make an nbgrader course in DIR, or rebuild it.

    Each public unit becomes a lesson and an assignment. Edit DIR/priorkit.toml to choose
    exercises, points, due dates and limits, then run this again. Your edits and marks are kept.
    """
    from priorkit.course.build.new_course import init_course

    use_course(folder)
    warn_of_broken_plugins()
    for note in init_course(folder, units or None) or ["Nothing needed rebuilding."]:
        say(note)
    say(f"To make what students get, run `priorkit handout` in {folder.resolve()}.")


@click.command()
@click.argument("folder", metavar="[DIR]", type=FOLDER, required=False)
@click.option(
    "--students",
    type=click.IntRange(1, 10_000),
    default=12,
    show_default=True,
    help="The size of the simulated class.",
)
@click.option("--unit", default="subjective", show_default=True, help="The assignment to grade.")
@click.option(
    "--copiers",
    type=click.IntRange(min=0),
    default=0,
    help="How many of them copy another's work, for the report to find.",
)
def demo(folder: Path | None, students: int, unit: str, copiers: int) -> None:
    """Make a course, simulate a class, and grade it.

    The course goes into DIR, which must be new or empty (by default ./priorkit-demo). The
    simulated students answer with the reference solutions and the known misconceptions.
    """
    from priorkit.course.demo.run import free_folder, run_demo

    warn_of_broken_plugins()
    for message in run_demo(folder or free_folder(), unit, students, copiers):
        say(message)


COMMANDS = [demo, init]
