"""Commands for students."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from priorkit import catalogue
from priorkit.cli.notices import warn_of_broken_plugins
from priorkit.registry import installed, use_course_here
from priorkit.teaching.display import say


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, metavar="[DIR] [JUPYTERLAB OPTIONS]")
@click.option("--no-open", is_flag=True, help="Only write the notebooks.")
def lab(arguments: tuple[str, ...], no_open: bool) -> None:
    """Write the course into DIR and open it in JupyterLab.

    DIR is the lab that you are in, or else ./priorkit-lab. Your work is never overwritten: running
    this again only adds what is missing. Options such as --port=8890 go to JupyterLab.
    """
    from priorkit.course.build.lab import START_PAGE, find_lab, write_lab

    named, options = _folder_and_options(arguments)
    folder = find_lab(named)
    warn_of_broken_plugins()
    for path in write_lab(folder):
        say(f"Wrote {path}")
    if no_open:
        return
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{START_PAGE}"]
    command += options
    os.chdir(folder)
    # The notebooks must run on this installation's kernel, not on another named python3.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    if os.name == "posix":  # JupyterLab takes this process's place, and so gets its signals
        os.execv(sys.executable, command)
    sys.exit(subprocess.call(command))


def _folder_and_options(arguments: Sequence[str]) -> tuple[Path | None, list[str]]:
    """The folder may come anywhere, but the word after an option such as --port is its value."""
    folders, options, awaited = [], [], False
    for argument in arguments:
        if awaited or argument.startswith("-"):
            options.append(argument)
            awaited = argument.startswith("-") and _takes_a_value(argument)
        else:
            folders.append(Path(argument))
    if len(folders) > 1:
        raise click.UsageError(f"Name one folder, not {' and '.join(map(str, folders))}.")
    return next(iter(folders), None), options


def _takes_a_value(option: str) -> bool:
    if "=" in option:
        return False
    from jupyterlab.labapp import LabApp

    return option.lstrip("-") not in LabApp().flags


@click.command()
@click.argument("notebook", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the reports as JSON.")
@click.option(
    "--seconds",
    type=click.IntRange(min=1),
    help="The time limit for each cell and exercise, if not the assignment's own.",
)
def check(notebook: Path, as_json: bool, seconds: int | None) -> None:
    """Run NOTEBOOK afresh against the public cases.

    The exit status is 0 only if every exercise passes. The file is not changed.
    """
    from priorkit.course.checking.check_notebook import check_notebook

    warn_of_broken_plugins()
    result = check_notebook(notebook, seconds)
    if as_json:
        fields = {
            "passed": result.passed,
            "score": result.score,
            "points": result.points,
            "exercises": [verdict.to_dict() for verdict in result.verdicts],
            "cell_errors": result.cell_errors,
            "unanswered": [each._asdict() for each in result.unanswered],
        }
        click.echo(json.dumps(fields))
    else:
        lines = [verdict.text() for verdict in result.verdicts]
        questions = [each.text() for each in result.unanswered]
        say("\n".join([*result.cell_errors, *lines, *questions, "", result.total()]))
    sys.exit(0 if result.passed else 1)


@click.command("list")
@click.option("--json", "style", flag_value="json", help="Print JSON.")
@click.option("--markdown", "style", flag_value="markdown", help="Print Markdown tables.")
def list_units(style: str | None) -> None:
    """Show the installed units and all that they hold, with a course's own if you are in one."""
    use_course_here()
    registry = installed()
    warn_of_broken_plugins()
    if style == "json":
        problems = [{"plugin": each.plugin, "message": str(each)} for each in registry.problems]
        click.echo(json.dumps({"units": catalogue.as_data(registry.units), "problems": problems}))
    else:
        render = catalogue.as_markdown if style == "markdown" else catalogue.as_text
        say(render(registry.units))


COMMANDS = [lab, check, list_units]
