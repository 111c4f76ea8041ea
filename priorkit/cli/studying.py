"""Commands for students."""

import json
import os
import subprocess
import sys
from pathlib import Path

import click

from priorkit import catalogue
from priorkit.cli.notices import warn_of_broken_plugins
from priorkit.course.settings import Limits
from priorkit.registry import installed
from priorkit.teaching.display import say


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, metavar="[DIR] [JUPYTERLAB OPTIONS]")
@click.option("--no-open", is_flag=True, help="Only write the notebooks.")
def lab(arguments: tuple[str, ...], no_open: bool) -> None:
    """Write the course into DIR and open it in JupyterLab.

    DIR is ./priorkit-lab unless you name another. Your work is never overwritten: running this
    again only adds what is missing. Options such as --port=8890 go to JupyterLab.
    """
    from priorkit.course.lab import START_PAGE, write_lab

    named = bool(arguments) and not arguments[0].startswith("-")
    here_already = (Path.cwd() / START_PAGE).exists() and Path("assignments").is_dir()
    folder = Path(arguments[0] if named else "." if here_already else "priorkit-lab")
    warn_of_broken_plugins()
    for path in write_lab(folder):
        say(f"Wrote {path}")
    if no_open:
        return
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{START_PAGE}"]
    command += arguments[named:]
    os.chdir(folder)
    # The notebooks must run on this installation's kernel, not on another named python3.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    if os.name == "posix":  # JupyterLab takes this process's place, and so gets its signals
        os.execv(sys.executable, command)
    sys.exit(subprocess.call(command))


@click.command()
@click.argument("notebook", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the reports as JSON.")
@click.option(
    "--seconds",
    type=click.IntRange(min=1),
    default=Limits.exercise_seconds,
    show_default=True,
    help="The time allowed for each cell.",
)
def check(notebook: Path, as_json: bool, seconds: int) -> None:
    """Run NOTEBOOK afresh against the public cases.

    The exit status is 0 only if every exercise passes. The file is not changed.
    """
    from priorkit.course.rehearsal import rehearse

    warn_of_broken_plugins()
    result = rehearse(notebook, seconds)
    score = sum(report.score or 0.0 for report in result.reports)
    points = sum(report.points for report in result.reports)
    if as_json:
        exercises = [report.to_dict() for report in result.reports]
        totals = {"passed": result.passed, "score": round(score, 2), "points": points}
        click.echo(
            json.dumps({**totals, "exercises": exercises, "cell_errors": result.cell_errors})
        )
    else:
        for text in [*result.cell_errors, *(report.text() for report in result.reports)]:
            say(text)
        click.echo(f"\n{score:g} of {points:g} points on the public cases.")
    sys.exit(0 if result.passed else 1)


@click.command("list")
@click.option("--json", "style", flag_value="json", help="Print JSON.")
@click.option("--markdown", "style", flag_value="markdown", help="Print Markdown tables.")
def list_units(style: str | None) -> None:
    """Show the installed units and all that they hold."""
    registry = installed()
    warn_of_broken_plugins()
    if style == "json":
        problems = [{"plugin": each.plugin, "message": str(each)} for each in registry.problems]
        click.echo(json.dumps({"units": catalogue.as_data(registry.units), "problems": problems}))
    else:
        render = catalogue.as_markdown if style == "markdown" else catalogue.as_text
        say(render(registry.units))


COMMANDS = [lab, check, list_units]
