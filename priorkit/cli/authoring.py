"""Commands for plugin authors."""

import shlex
import textwrap
from pathlib import Path

import click

from priorkit.hookspecs import SOURCES
from priorkit.registry import installed
from priorkit.teaching.verify.units import DEFAULT_SEEDS, faults
from priorkit.toolkit.wording import counted


@click.command("new-plugin")
@click.argument("name")
@click.option(
    "--source",
    type=click.Choice(SOURCES, case_sensitive=False),
    default=SOURCES[0],
    show_default=True,
    help="Where the unit's priors come from, which decides the hook.",
)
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
    """Prove UNIT sound, or every installed unit.

    Each reference must run on its own and score 100%, each misconception must fail and be
    diagnosed as itself, and memorised answers must earn nothing. Examples and recipes must run.
    Exits with 1 if there is any fault, or if any plugin fails to load.
    """
    import matplotlib

    matplotlib.use("agg")
    registry = installed()
    checked = unsound = 0
    for provided in registry.units if unit is None else [registry.unit(unit)]:
        click.secho(f"{provided.unit.name} (from {provided.distribution})", bold=True)
        for part in [provided.unit, *provided.unit.parts]:
            found = faults(part, provided.unit, seeds)
            _show(f"{type(part).__name__.lower():<8}  {part.name}", found)
            checked, unsound = checked + 1, unsound + bool(found)
    if registry.problems:
        click.secho("Plugins that do not load", bold=True)
    for problem in registry.problems:
        _show(f"plugin    {problem.plugin}", [str(problem)])
    broken = len({problem.plugin for problem in registry.problems})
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


COMMANDS = [new_plugin, verify]
