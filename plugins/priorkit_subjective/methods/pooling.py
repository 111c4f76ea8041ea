"""One prior from several experts' priors."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set as AbstractSet
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import priorkit as pk
from priorkit import toolkit

Experts = Iterable[pk.Distribution] | Mapping[Any, pk.Distribution]
Weights = ArrayLike | Mapping[Any, float] | None


def linear_pool(experts: Experts, weights: Weights = None) -> pk.Mixture:
    """The weighted average of the experts' densities: one of them is right.

    `weights` may be in any unit, and are equal by default. Data shift the weights towards the
    experts who predicted them best. Experts and weights in dicts or Series are matched by name.

    >>> round(linear_pool([pk.Beta(2, 8), pk.Beta(6, 4)], weights=[3, 1]).mean(), 9)
    0.3
    """
    return pk.Mixture(*_panel(experts, weights))


def log_pool(experts: Experts, weights: Weights = None) -> pk.Distribution:
    """The weighted geometric mean of the experts' densities, normalised.

    `weights` may be in any unit, and are equal by default. Whatever one expert rules out, the pool
    rules out. Betas, Gammas, Normals, LogNormals and Dirichlets each pool to their own family.

    >>> log_pool([pk.Beta(2, 8), pk.Beta(6, 4)])
    Beta(4, 6)
    """
    everyone, shares = _panel(experts, weights)
    panel = [expert for expert, share in zip(everyone, shares, strict=True) if share > 0]
    shares = shares[shares > 0]
    if len(panel) == 1:
        return panel[0]
    if (pooled := _in_family(panel, shares)) is not None:
        return pooled
    if any(isinstance(expert, pk.Joint) for expert in panel):
        raise pk.BayesError(
            "of the priors on several parameters, only Dirichlets can be log-pooled"
        )
    if any(isinstance(expert, pk.Discrete) for expert in panel):
        return _on_points(panel, shares)
    if any(expert.has_point_masses for expert in panel):
        raise pk.BayesError(
            "a logarithmic pool needs priors that are all continuous, or all pk.Discrete: use "
            "linear_pool for these"
        )
    pooled = _on_interval(panel, shares)
    for expert in panel:
        if isinstance(expert, pk.Simulated) and pooled.probability(*_core(expert)) < 0.95:
            raise pk.AccuracyError(
                f"the pool lies where {expert!r} has few draws or none: simulate more, or fit a "
                "family to them"
            )
    return pooled


def _core(simulated: pk.Simulated) -> tuple[float, float]:
    """The range of all its draws but the outermost ten on each side."""
    return simulated.interval(max(1 - 20 / simulated.effective_draws, 0.5))


def _panel(experts: Experts, weights: Weights) -> tuple[list[pk.Distribution], pk.Array]:
    experts, weights = _by_name(experts, weights)
    listed = list(experts) if isinstance(experts, Iterable) else []
    if not listed:
        raise toolkit.wrong_argument("experts", "a list of priors", experts)
    panel = [pk.as_prior(expert, "each expert", single=True) for expert in listed]
    shares = toolkit.checked_shares("weights", np.ones(len(panel)) if weights is None else weights)
    if len(shares) != len(panel):
        raise pk.BayesError(f"{len(panel)} experts need {len(panel)} weights, not {len(shares)}")
    return panel, shares


def _by_name(experts: Any, weights: Any) -> tuple[Any, Any]:
    """The experts and their weights in one order, where dicts or Series give them names."""
    if isinstance(experts, AbstractSet) and weights is not None:
        raise pk.BayesError("a set of experts has no order to match the weights: give a list")
    if (names := _names(experts)) is None:
        return experts, weights
    if (owners := _names(weights)) is not None:
        amounts = toolkit.checked_list("weights", _unnamed(weights))
        weights = amounts[toolkit.positions(names, owners, ("the experts", "the weights"))]
    return _unnamed(experts), weights


def _names(values: Any) -> toolkit.Labels | None:
    return tuple(values) if isinstance(values, Mapping) else toolkit.labels_of(values)


def _unnamed(values: Any) -> Any:
    return list(values.values()) if isinstance(values, Mapping) else values


def _in_family(panel: Sequence[Any], shares: pk.Array) -> pk.Distribution | None:
    """In an exponential family, the pool averages the natural parameters."""

    def every(family: type) -> bool:
        return all(isinstance(expert, family) for expert in panel)

    def average(name: str, by: pk.Array = shares) -> pk.Values:
        return by @ np.array([getattr(expert, name) for expert in panel])

    def by_precision(name: str) -> tuple[float, float]:
        spreads = np.array([getattr(expert, name) for expert in panel])
        # The precisions are relative to the largest, so that none overflows.
        precisions = shares * (spreads.min() / spreads) ** 2
        return average("mu", precisions / precisions.sum()), spreads.min() / precisions.sum() ** 0.5

    if every(pk.Beta):
        return pk.Beta(average("alpha"), average("beta"))
    if every(pk.Gamma):
        return pk.Gamma(average("shape"), rate=average("rate"))
    if every(pk.Normal):
        mean, sd = by_precision("sd")
        return pk.Normal(mean, sd=sd)
    if every(pk.LogNormal):
        mu, sigma = by_precision("sigma")
        return pk.LogNormal(mu, sigma=sigma)
    if every(pk.Dirichlet):
        if len({len(expert.alpha) for expert in panel}) > 1:
            raise pk.BayesError("these Dirichlets have different numbers of categories")
        return _pooled_dirichlet(panel, shares)
    return None


def _pooled_dirichlet(panel: Sequence[pk.Dirichlet], shares: pk.Array) -> pk.Dirichlet:
    labels = next((expert.labels for expert in panel if expert.labels), None)
    names = "one expert's categories", "another's"
    alphas = [
        expert.alpha[toolkit.positions(labels, expert.labels, names)]
        if labels and expert.labels
        else expert.alpha
        for expert in panel
    ]
    return pk.Dirichlet(shares @ np.array(alphas), labels=labels)


def _log_density(panel: Sequence[pk.Distribution], shares: pk.Array, theta: pk.Array) -> pk.Values:
    return sum(share * expert.logpdf(theta) for expert, share in zip(panel, shares, strict=True))


def _no_common_ground() -> pk.InfeasibleError:
    return pk.InfeasibleError(
        "every value is ruled out by one expert or another, so there is no logarithmic pool: use "
        "linear_pool"
    )


def _on_points(panel: Sequence[pk.Distribution], shares: pk.Array) -> pk.Distribution:
    if not all(expert.is_discrete for expert in panel):
        raise pk.BayesError("a discrete prior and a continuous one have no logarithmic pool")
    values = next(expert.values for expert in panel if isinstance(expert, pk.Discrete))
    logs = _log_density(panel, shares, values)
    allowed = logs > -np.inf
    if not allowed.any():
        raise _no_common_ground()
    return pk.Discrete.from_log_weights(values[allowed], logs[allowed])


def _parts(prior: pk.Distribution) -> list[pk.Distribution]:
    if isinstance(prior, pk.Mixture):
        pairs = zip(prior.log_weights, prior.components, strict=True)
        return [part for log, each in pairs if log > -np.inf for part in _parts(each)]
    return [prior]


def _landmarks(panel: Sequence[pk.Distribution]) -> list[float]:
    """Where a prior may jump or have a narrow peak, which a search could miss."""
    parts = [part for expert in panel for part in _parts(expert)]
    quartiles = [part.ppf([0.5, 0.25, 0.75]).tolist() for part in parts if part.is_proper]
    # Each landmark costs a search of its own, so parts that overlap share one.
    medians: list[float] = []
    for median, first, third in sorted(quartiles):
        if not medians or median - medians[-1] > 2 * (third - first):
            medians.append(median)
    return [*medians, *(end for part in parts for end in part.support())]


def _on_interval(panel: Sequence[pk.Distribution], shares: pk.Array) -> pk.Distribution:
    lows, highs = zip(*(expert.support() for expert in panel), strict=True)
    low, high = max(lows), min(highs)
    points = sorted({at for at in _landmarks(panel) if low < at < high})
    log_density = partial(_log_density, tuple(panel), shares)
    # Between two landmarks each density is zero throughout or nowhere.
    ends = np.clip([low, *points, high], -1e150, 1e150)
    if not low < high or (points and np.isneginf(log_density(ends[:-1] / 2 + ends[1:] / 2)).all()):
        raise _no_common_ground()
    return pk.from_logpdf(log_density, (low, high), points=points, name="logarithmic pool")
