"""A mixture's components, checked and sorted into groups that are evaluated as one."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.families.base import Family, joined
from priorkit.bayes.distributions.mixtures.stack import stacked
from priorkit.bayes.distributions.scipy_bridge import as_distribution
from priorkit.errors import ImproperError
from priorkit.toolkit.arguments import normalised_logs, wrong_argument
from priorkit.toolkit.arrays import (
    Array,
    Values,
    read_only,
)
from priorkit.toolkit.special import log_sum_exp

# Fewer components of one family than this are quicker one at a time.
FEWEST_STACKED = 8

# This is a list of distributions, priorkit's or scipy's, or an array of distributions.
Components: TypeAlias = Iterable[Any] | Distribution


class Group(NamedTuple):
    """One component, or many that are evaluated as one, with their places among all."""

    log_weight: float
    part: Distribution
    places: Values


def _checked_components(components: Components) -> tuple[Distribution, ...]:
    parts: list[Any] = []
    if isinstance(components, Distribution):
        parts = components._all_members() if components._batch_shape else []
    elif hasattr(components, "__iter__") and not hasattr(components, "support"):
        parts = list(components)
    if not parts:
        raise wrong_argument("components", "a list of distributions", components)
    for place, part in enumerate(parts):
        if not isinstance(part, Distribution):
            parts[place] = part = as_distribution(part, "each component")
        part._require_single("place in a mixture")
        part.support()  # This refuses a distribution of several parameters.
        if not part.is_proper:
            raise ImproperError(f"{part!r} is improper, so its weight in a mixture means nothing")
    return tuple(parts)


def mixture_attributes(components: Components, weigh: Callable[[int], Array]) -> dict[str, Any]:
    """A mixture's attributes. A long array of distributions is not taken apart."""
    if isinstance(components, Family) and len(components._batch_shape) == 1:
        count = components._batch_shape[0]
        logs = read_only(weigh(count))
        if count >= FEWEST_STACKED and components.is_proper and logs.min() > -math.inf:
            group = Group(0.0, stacked(components, logs), np.arange(count))
            return {"_groups": [group], "log_weights": logs}
    parts = _checked_components(components)
    return {"components": parts, "log_weights": read_only(weigh(len(parts)))}


def grouped(components: Sequence[Distribution], logs: Array) -> list[Group]:
    """The components, with these log weights, as stacks where enough share a family."""
    kinds = defaultdict(list)
    for place, part in enumerate(components):
        stackable = isinstance(part, Family) and logs[place] > -math.inf
        kinds[(type(part), math.isinf(part.support()[0])) if stackable else None].append(place)
    groups: list[Group] = []
    for kind, places in kinds.items():
        parts: list[Any] = [components[place] for place in places]
        if kind is None or len(places) < FEWEST_STACKED:
            groups += map(Group, logs[places].tolist(), parts, np.array(places)[:, None])
        else:
            stack = stacked(joined(parts), normalised_logs(logs[places], len(places)))
            groups.append(Group(float(log_sum_exp(logs[places])), stack, np.array(places)))
    return groups
