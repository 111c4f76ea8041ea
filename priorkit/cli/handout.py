"""The command that gathers what students get."""

import click

from priorkit.cli.notices import warn_of_broken_plugins
from priorkit.teaching.display import say


@click.command()
@click.argument("units", metavar="[UNIT]...", nargs=-1)
def handout(units: tuple[str, ...]) -> None:
    """Write handout/: everything to post, and nothing secret.

    It holds the assignments that you name, or all of them, with the lessons that they need as
    notebooks and as web pages, and a small wheel that runs them in Colab or any Jupyter. It
    replaces the last handout.
    """
    from priorkit.course.handout.command import write_handout
    from priorkit.course.layout import Course

    course = Course.here()
    warn_of_broken_plugins()
    for note in write_handout(course, units):
        say(note)


COMMANDS = [handout]
