"""Fitting a prior to the ranges, the number and the labels of a model's parameters."""

from __future__ import annotations

import math

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.discrete import Discrete
from priorkit.bayes.distributions.families.bounded import Flat
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.distributions.several.independent import Independent
from priorkit.bayes.distributions.several.integrated import integrated, ranges_of
from priorkit.bayes.distributions.several.normal import NormalCoefficients, normal_coefficients
from priorkit.bayes.models.base import Model
from priorkit.errors import BayesError, DataError
from priorkit.toolkit.arrays import REAL_LINE, Interval
from priorkit.toolkit.labels import positions
from priorkit.toolkit.wording import counted, show, some


def cut_to_range(prior: Distribution, ends: Interval, name: str) -> Distribution:
    """The prior, cut to the range of its parameter if it is a little too wide."""
    (low, high), (start, end) = prior.support(), ends
    if start <= low and high <= end:
        return prior
    if prior.is_proper:
        inside = math.exp(prior._log_mass(start, end))
        if inside < (1 - 1e-12 if isinstance(prior, Discrete) else 0.499):
            raise BayesError(
                f"{prior!r} puts {100 * (1 - inside):.3g}% of its mass outside "
                f"({start:g}, {end:g}), where the {name} must lie. "
                f"If you mean it, use prior.truncate({start:g}, {end:g})"
            )
    return prior.truncate(start, end)


def _as_joint(prior: Distribution, model: Model, count: int) -> Joint:
    """One prior for every coefficient, and the default for a last parameter that is left out."""
    last = model._default_for_last
    if not isinstance(prior, Joint):
        is_flat = isinstance(prior, Flat) and prior.support() == REAL_LINE
        if not (is_flat or model._is_regression):
            raise BayesError(
                f"{model!r} has {counted(count, 'parameter')}, but {prior!r} describes one: give "
                "a prior for each, as in pk.Independent([..., ...])"
            )
        prior = Independent([prior] * (count - (last is not None)))
    if last is None or len(prior.names) != count - 1 or "sd" in (prior._labels or ()):
        return prior
    labels = prior._labels and (*prior._labels, "sd")
    if isinstance(prior, Independent):
        return prior._with(parts=(*prior.parts, last), _labels=labels)
    if isinstance(prior, NormalCoefficients) and prior.sd is None:
        name = f"{prior!r}, and 1 / sd"
        return normal_coefficients(prior._squares, last, _labels=labels, _name=name)
    return prior


def _refuse_misplaced(prior: Joint, model: Model) -> None:
    """Even where parameters go by position, an intercept or an sd is never taken for another."""
    if not model._is_regression or (prior._labels and model._theta_labels):
        return
    for name in ("intercept", "sd"):
        is_elsewhere = (
            name in prior.names
            and name in model._names
            and prior.names.index(name) != model._names.index(name)
        )
        is_missing = "intercept" in prior.names and (name in prior.names) != (name in model._names)
        if is_elsewhere or (is_missing and name == "sd"):
            raise DataError(
                f"the prior's parameters are {show(prior.names)}, but the model's are "
                f"{show(model._names)}"
            )


def matched_joint(given: Distribution, model: Model) -> Joint:
    """A prior for all the parameters of a model that has a list of ranges."""
    ranges, wanted = model._ranges, model._theta_labels
    assert ranges is not None
    given._require_single("update, or make one prior of them all with pk.Independent")
    prior = _as_joint(given, model, len(ranges))
    if len(prior.names) != len(ranges):
        which = some(model._names) or "one for each range"
        raise BayesError(
            f"{model!r} has {counted(len(ranges), 'parameter')} ({which}), but "
            f"{prior!r} describes {len(prior.names)}"
        )
    if wanted is None and set(prior._labels or ()) == set(model._names):
        wanted = model._names
    if wanted is not None and prior._labels not in (None, wanted):
        assert prior._labels is not None
        order = positions(wanted, prior._labels, ("the model", "the prior"))
        # A regression can put its own columns in the prior's order, if any sd stays last.
        can_follow = model._is_regression and model._theta_labels is not None
        if isinstance(prior, Independent):
            prior = prior._with(parts=tuple(prior.parts[i] for i in order), _labels=wanted)
        elif not can_follow or (model._default_for_last and order[-1] != len(order) - 1):
            raise DataError(
                f"the prior's parameters are in the order {show(prior._labels)}, but the model's "
                f"are {show(wanted)}"
            )
    _refuse_misplaced(prior, model)
    names = prior.names if prior._labels or not model._names else model._names
    if names != prior.names:
        prior = prior._with(_names=names)
    if isinstance(prior, Independent):
        parts = tuple(map(cut_to_range, prior.parts, ranges, names))
        return (
            prior
            if all(a is b for a, b in zip(parts, prior.parts, strict=True))
            else prior._with(parts=parts)
        )
    own = ranges_of(prior)
    within = tuple((max(a[0], b[0]), min(a[1], b[1])) for a, b in zip(own, ranges, strict=True))
    if within == own:
        return prior
    cut = None if np.any(np.diff(within) <= 0) else integrated(prior, _ranges=within)
    if cut is None or (
        prior._is_known_proper and cut._log_size - prior._log_size < math.log(0.249)
    ):
        raise BayesError(
            f"{prior!r} puts most of its mass outside the ranges of {model!r}, {show(ranges)}"
        )
    return cut
