"""The objective unit."""

from collections.abc import Iterator

import priorkit as pk


@pk.hookimpl
def priorkit_objective_units() -> Iterator[pk.Unit]:
    yield pk.Unit(name="objective", title="objective")
