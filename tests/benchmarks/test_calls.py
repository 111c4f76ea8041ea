"""The benchmark of every call leaves out no public name."""

import inspect
from functools import cached_property

from tests.benchmarks.calls import CALLS
from tests.test_public_surface import LIBRARY


def public_names():
    """Functions, classes and methods. An inherited method goes by the first class that has it."""
    for name, found in LIBRARY.items():
        if inspect.isfunction(found):
            yield name
        elif is_own_class(found):
            yield name
            bases = [base for base in reversed(found.__mro__) if base.__name__ in LIBRARY]
            for method in methods_of(found):
                owner = next(base for base in bases if hasattr(base, method))
                yield f"{owner.__name__}.{method}"


def is_own_class(found):
    own = inspect.isclass(found) and found.__module__.startswith("priorkit")
    return own and not issubclass(found, Exception)


def methods_of(kind):
    for name, member in inspect.getmembers(kind, inspect.isroutine):
        if not name.startswith("_") and not isinstance(member, cached_property):
            yield name


def test_every_public_name_is_timed():
    timed = {name for call in CALLS for name in call.names.split()}
    timed |= {name.partition(".")[0] for name in timed}
    public = set(public_names())
    assert {"Distribution.hdi", "Quantile.ppf", "robbins"} <= public
    assert sorted(public - timed) == [], "add a call in tests/benchmarks/calls"
    assert len({call.title for call in CALLS}) == len(CALLS)
