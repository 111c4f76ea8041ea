"""The convenience unit."""

from collections.abc import Iterator

import priorkit as pk


@pk.hookimpl
def priorkit_convenience_units() -> Iterator[pk.Unit]:
    yield pk.Unit(name="convenience", title="convenience")
