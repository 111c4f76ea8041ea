"""The subjective unit."""

from collections.abc import Iterator

import priorkit as pk


@pk.hookimpl
def priorkit_subjective_units() -> Iterator[pk.Unit]:
    yield pk.Unit(name="subjective", title="subjective")
