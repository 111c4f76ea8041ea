"""The `priorkit` command. Each subcommand imports what it needs when it runs, to start quickly."""

import io
import os
import sys
from pathlib import Path
from typing import Any

import click

from priorkit.cli import authoring, courses, grading, handout, lms, marking, studying
from priorkit.cli.late_imports import lighten_nbgrader
from priorkit.course import names
from priorkit.errors import PriorkitError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except PriorkitError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            raise click.ClickException(f"{error}{_advice_on(error)}") from error


def _advice_on(error: OSError) -> str:
    """Windows reports a path that is too long as one that does not exist."""
    paths = filter(None, (error.filename, error.filename2))
    if any(len(str(Path(str(each)).absolute())) > names.LONGEST_PATH for each in paths):
        return (
            f"\nThat path is longer than the {names.LONGEST_PATH} characters that this system "
            "allows. Move the course to a folder with a shorter path, and run this again."
        )
    return ""


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="priorkit", prog_name="priorkit")
def main() -> None:
    """Learn, teach and grade where Bayesian priors come from.

    Students start with `priorkit lab`. Instructors start with `priorkit demo`, then
    `priorkit init DIR`, and run the other course commands inside DIR.
    """
    lighten_nbgrader()
    # Windows gives a pipe or a file an encoding that cannot hold every student's name.
    encoding = "utf-8" if os.name == "nt" else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="replace")


for _module in (studying, courses, handout, lms, grading, marking, authoring):
    for _command in _module.COMMANDS:
        main.add_command(_command)
