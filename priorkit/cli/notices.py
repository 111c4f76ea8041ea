"""What every command that loads plugins says about broken ones."""

import click

from priorkit.registry import installed


def warn_of_broken_plugins() -> None:
    for problem in installed().problems:
        click.secho(f"Warning: {problem}", fg="yellow", err=True)
