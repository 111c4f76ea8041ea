"""The four hooks, one for each source of priors.

A plugin is a module, named in the `priorkit` entry-point group, that implements any of them:

    import priorkit as pk

    @pk.hookimpl
    def priorkit_empirical_units():
        yield pk.Unit(name="power", title="Power priors", recipes=[...], exercises=[...])
"""

from collections.abc import Iterable

import pluggy

from priorkit.teaching.authoring.unit import Unit

hookspec = pluggy.HookspecMarker("priorkit")
hookimpl = pluggy.HookimplMarker("priorkit")

SOURCES = ("subjective", "objective", "empirical", "convenience")


@hookspec
def priorkit_subjective_units() -> Iterable[Unit]:
    """Yield units whose priors state what someone believes."""
    return ()


@hookspec
def priorkit_objective_units() -> Iterable[Unit]:
    """Yield units whose priors follow from the model by a formal rule."""
    return ()


@hookspec
def priorkit_empirical_units() -> Iterable[Unit]:
    """Yield units whose priors are learnt from related data, empirically or in a hierarchy."""
    return ()


@hookspec
def priorkit_convenience_units() -> Iterable[Unit]:
    """Yield units whose priors are chosen for tractability or by maximum entropy."""
    return ()
