"""Commands for plugin authors."""

import re
import shlex
import textwrap
from pathlib import Path

import click

from priorkit.errors import PriorkitError
from priorkit.hookspecs import SOURCES
from priorkit.registry import installed, use_course_here
from priorkit.teaching.verify.units import DEFAULT_SEEDS, faults
from priorkit.toolkit.wording import counted

_source_option = click.option(
    "--source",
    type=click.Choice(SOURCES, case_sensitive=False),
    default=SOURCES[0],
    show_default=True,
    help="Where the unit's priors come from, which decides the hook.",
)


@click.command("new-unit")
@click.argument("name")
@_source_option
def new_unit(name: str, source: str) -> None:
    """Start questions of your own, in the one file units/NAME.py of this course.

    It has a question of each kind, and works as it stands, with nothing to install. It is
    private, and is not released until you list it. Nothing is ever overwritten.
    """
    from priorkit.course.layout import Course
    from priorkit.course.settings import FILE_NAME
    from priorkit.scaffold import scaffold_unit

    root = Course.here().root
    if not (root / FILE_NAME).is_file():
        raise PriorkitError(f"This course has no {FILE_NAME} yet. Run `priorkit init .` first.")
    made = scaffold_unit(root, name, source=source)
    click.echo(
        f"Made {made.file}. Put your own questions in it. Then check it, and release it:\n\n"
        f"    priorkit verify {made.unit}\n"
        f"    priorkit init . --unit {made.unit}"
    )


@click.command("new-plugin")
@click.argument("name")
@_source_option
@click.option("--private", is_flag=True, help="Keep the solutions off students' machines.")
def new_plugin(name: str, source: str, private: bool) -> None:
    """Start a plugin of your own in ./priorkit-NAME.

    It has one recipe, one worked example, one exercise and a test, and works as it stands.
    Nothing is ever overwritten.
    """
    from priorkit.scaffold import scaffold

    made = scaffold(Path(), name, source=source, private=private)
    # Without the "./", pip would look for a package of that name in its index.
    folder = shlex.quote(f"./{made.distribution}")
    kind = "private unit" if private else "unit"
    click.echo(
        f"Made {folder}, with the {kind} {made.unit!r}. Next:\n\n"
        f"    python -m pip install -e {folder}\n"
        f"    priorkit verify {made.unit}\n\n"
        f"Then edit {Path(made.distribution, 'src', made.package)}."
    )


@click.command()
@click.argument("unit", required=False)
@click.option(
    "--seeds",
    type=click.IntRange(min=1),
    default=DEFAULT_SEEDS,
    show_default=True,
    help="How many sets of fresh cases to try for each exercise.",
)
def verify(unit: str | None, seeds: int) -> None:
    """Prove UNIT sound, or every installed unit and those of the course that you are in.

    Each reference must run on its own and score 100%, each misconception must fail and be
    diagnosed as itself, and memorised answers must earn nothing. Examples and recipes must run.
    Exits with 1 if there is any fault, or if any plugin fails to load.
    """
    import matplotlib

    matplotlib.use("agg")
    use_course_here()
    registry = installed()
    checked = unsound = 0
    for provided in registry.units if unit is None else [registry.unit(unit)]:
        origin = provided.plugin if provided.in_course else provided.distribution
        click.secho(f"{provided.unit.name} (from {origin})", bold=True)
        for part in [provided.unit, *provided.unit.parts]:
            found = faults(part, provided.unit, seeds)
            kind = re.findall("[A-Z][a-z]*", type(part).__name__)[0].lower()
            _show(f"{kind:<8}  {part.name}", found)
            checked, unsound = checked + 1, unsound + bool(found)
    # Another draft in the course is no fault of the unit that was asked about.
    problems = [each for each in registry.problems if unit is None or not each.in_course]
    if problems:
        click.secho("Plugins that do not load", bold=True)
    for problem in problems:
        _show(f"plugin    {problem.plugin}", [str(problem)])
    broken = len({problem.plugin for problem in problems})
    summary = f"{checked - unsound} of {checked} parts sound, over {counted(seeds, 'seed')}."
    if broken:
        summary += f" {counted(broken, 'broken plugin')}."
    click.echo(f"\n{summary}")
    if unsound or broken:
        raise click.exceptions.Exit(1)


def _show(label: str, found: list[str]) -> None:
    mark = click.style("FAULT", fg="red") if found else click.style("ok   ", fg="green")
    click.echo(f"  {mark}  {label}")
    for fault in found:
        advice, *evidence = fault.splitlines()
        click.echo(
            textwrap.fill(advice, 96, initial_indent=" " * 9 + "- ", subsequent_indent=" " * 11)
        )
        for line in evidence:
            click.echo(" " * 11 + line)


COMMANDS = [new_unit, new_plugin, verify]
