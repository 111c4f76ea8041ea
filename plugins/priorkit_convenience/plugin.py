"""The convenience unit."""

from collections.abc import Iterator

import priorkit as pk
from priorkit_convenience.exercises import EXERCISES


@pk.hookimpl
def priorkit_convenience_units() -> Iterator[pk.Unit]:
    yield pk.Unit(name="convenience", title="Convenient priors", exercises=EXERCISES)
