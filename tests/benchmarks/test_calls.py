"""The benchmark of every call leaves out no public name."""

import importlib
import inspect
from functools import cached_property

import priorkit as pk
from tests.benchmarks.calls import CALLS

MODULES = ["priorkit.bayes"]
MODULES += [f"priorkit_{unit}" for unit in ("subjective", "objective", "empirical", "convenience")]


def public_names():
    """Functions, classes and methods. An inherited method goes by the first class that has it."""
    yield from ("prior", "compare")
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            found = getattr(module, name)
            if inspect.isfunction(found):
                yield name
            elif inspect.isclass(found) and found.__module__.startswith("priorkit"):
                if issubclass(found, Exception):
                    continue
                yield name
                bases = [b for b in (pk.Distribution, pk.Model, pk.Joint) if issubclass(found, b)]
                for method, _ in inspect.getmembers(found, inspect.isroutine):
                    own = not isinstance(inspect.getattr_static(found, method), cached_property)
                    if own and not method.startswith("_"):
                        owner = next(each for each in (*bases, found) if hasattr(each, method))
                        yield f"{owner.__name__}.{method}"


def test_every_public_name_is_timed():
    timed = {name for call in CALLS for name in call.names.split()}
    timed |= {name.partition(".")[0] for name in timed}
    public = set(public_names())
    assert {"Distribution.hdi", "Quantile.ppf", "robbins"} <= public
    assert sorted(public - timed) == [], "add a call in tests/benchmarks/calls"
    assert len({call.title for call in CALLS}) == len(CALLS)
