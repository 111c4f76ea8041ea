"""Averages over an integrated distribution of several parameters."""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from priorkit.bayes.integration.several.integral import AGREEMENT, JointIntegral
from priorkit.bayes.integration.several.peaks import survey
from priorkit.bayes.integration.several.target import Rule
from priorkit.bayes.likelihoods import log_product
from priorkit.errors import BayesError, ImproperError
from priorkit.toolkit.arrays import Array, Function


def _by_the_rules(
    integral: JointIntegral, rules: Sequence[Rule], function: Function
) -> float | None:
    """The average by the first two rules; None unless their points are enough for this function."""
    averages, sizes = [], []
    for rule in rules[:2]:
        values, weights = integral.target.values(rule.places), rule.weights
        terms = np.where(weights != 0, weights * function(values), 0)
        averages.append(float(terms.sum()))
        sizes.append(np.abs(terms).sum())
        outskirts = np.abs(terms[np.abs(weights) < 1e-10 * weights.max()]).sum()
        if not outskirts <= AGREEMENT * sizes[-1] < math.inf:
            return None
    agree = len(averages) > 1 and abs(averages[0] - averages[1]) <= AGREEMENT * sizes[0]
    return averages[0] if agree else None


def _scattered(integral: JointIntegral) -> Array:
    """Many values in and around the mass, between the points of its rule."""
    places = integral.cloud(30_000)
    noise = np.random.default_rng(1).standard_t(3, places.shape) / 3
    return integral.target.values(places + noise @ integral.survey.peaks.frames[0].T)


def _by_a_new_integral(integral: JointIntegral, log_function: Function) -> float:
    """The log of the average of a positive function, from its logs."""
    old, values = integral.target, _scattered(integral)
    logs = np.nan_to_num(log_function(values), nan=-np.inf, neginf=-np.inf)
    found = values[logs > -np.inf]
    peaks = old.values(integral.survey.peaks.places)
    starts = np.concatenate([found[:: len(found) // 8 + 1], values[[logs.argmax()]], peaks])
    target = dataclasses.replace(
        old,
        log_density=lambda x: log_product(old.log_density(x), log_function(x)),
        axes=tuple(dataclasses.replace(axis, may_be_improper=True) for axis in old.axes),
        starts=starts,
        effort=0,
    )
    try:
        if (seen := survey(target)) is None:
            return -math.inf
        return JointIntegral(target, seen).log_size - integral.log_size
    except ImproperError:
        return math.inf


def log_average(integral: JointIntegral, log_function: Function) -> float:
    """The log of the average of a model's probability, from its logs."""
    for rules in _ever_finer(integral):
        quick = _by_the_rules(integral, rules, lambda x: np.exp(log_function(x)))
        if quick and quick > 1e-290:
            return math.log(quick)
    return _by_a_new_integral(integral, log_function)


def _ever_finer(integral: JointIntegral) -> Iterator[Sequence[Rule]]:
    """In two dimensions, a few finer lattices cost far less than a new integral."""
    yield integral.rules
    if integral.count == 2:
        coarser = integral.rules[0]
        for finer in itertools.islice(integral.finer_lattices(), 2):
            yield finer, coarser
            coarser = finer


def average(integral: JointIntegral, function: Function) -> float:
    """E[function(theta)]: infinite if it diverges, and nan if it does so in both directions."""
    own = integral.target.values(integral.cloud(2000))
    typical = function(own)
    if np.isnan(typical).any():
        where = integral.target.shown(integral.target.places(own[np.isnan(typical).argmax()]))
        raise BayesError(f"the function is undefined at {where}, where there is mass")
    # The rules agree on a constant, even if a narrow feature lies between their points.
    is_level = (
        np.ptp(typical) == 0 and np.nanmax(np.abs(function(_scattered(integral)) - typical[0])) > 0
    )
    if not is_level and (quick := _by_the_rules(integral, integral.rules, function)) is not None:
        return quick
    if typical.min() == typical.max() != 0:
        return float(typical[0] + average(integral, lambda x: function(x) - typical[0]))
    # A function that changes sign is the difference of two smooth positive ones.
    ease = float(np.median(np.abs(typical))) if typical.min() < 0 < typical.max() else 0.0
    signs, total = set(np.sign(typical).tolist()), 0.0

    def log_part(x: Array, sign: int) -> Array:
        values = sign * function(x)
        if (values < 0).any():
            signs.add(-sign)
        size = np.hypot(values, ease) + np.abs(values)
        return np.log(np.where(values > 0, size, ease * ease / np.maximum(size, 1e-300)) / 2)

    first = 1 if typical.max() > 0 or typical.min() == 0 else -1
    for sign in (first, -first):
        if sign == first or sign in signs:
            total += sign * np.exp(_by_a_new_integral(integral, lambda x, s=sign: log_part(x, s)))  # type: ignore[misc]
    return float(total)
