"""The empirical unit."""

from collections.abc import Iterator

import priorkit as pk


@pk.hookimpl
def priorkit_empirical_units() -> Iterator[pk.Unit]:
    yield pk.Unit(name="empirical", title="empirical")
