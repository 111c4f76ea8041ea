"""The benchmark of every call leaves out no public name."""

import importlib
import inspect
from functools import cached_property

import priorkit as pk
from tests.benchmarks.calls import CALLS

MODULES = ["priorkit.bayes"]
MODULES += [f"priorkit_{unit}" for unit in ("subjective", "objective", "empirical", "convenience")]


def public_objects():
    found = {"prior": pk.prior, "compare": pk.compare}
    for module in map(importlib.import_module, MODULES):
        found |= {name: getattr(module, name) for name in module.__all__}
    return found


def public_names():
    """Functions, classes and methods. An inherited method goes by the first class that has it."""
    objects = public_objects()
    for name, found in objects.items():
        if inspect.isfunction(found):
            yield name
        elif is_own_class(found):
            yield name
            bases = [base for base in reversed(found.__mro__) if base.__name__ in objects]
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
