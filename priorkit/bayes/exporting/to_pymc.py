"""A distribution as a random variable of PyMC's, which is optional and is imported only here."""

from __future__ import annotations

import importlib
import math
from functools import partial
from typing import Any

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.discrete import Discrete
from priorkit.bayes.distributions.families import bounded, counts, joint, positive, symmetric
from priorkit.bayes.distributions.families.base import Family, joined
from priorkit.bayes.distributions.families.half_normal import HalfNormal
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.distributions.mixtures.mixture import Mixture
from priorkit.bayes.distributions.numerical import Truncated
from priorkit.bayes.distributions.several.independent import Independent
from priorkit.bayes.distributions.several.normal import MultivariateNormal, NormalCoefficients
from priorkit.bayes.distributions.tabulated import LogTable, Tabulated, tabulated
from priorkit.bayes.updating.predictive import BetaBinomial
from priorkit.errors import BayesError
from priorkit.toolkit.arrays import POSITIVE, REAL_LINE

# A longer mixture is quicker as a table.
_MOST_COMPONENTS = 50
# PyMC draws from a truncated distribution by rejection, and finds its mass by subtraction.
_LEAST_KEPT = 0.01

# This is the name of one of PyMC's distributions, and its arguments.
_Named = tuple[str, dict[str, Any]]


def _named(prior: Distribution) -> _Named | None:
    """PyMC's own name for it, and its parameters in PyMC's terms."""
    # Whether an integrated posterior is proper may be costly to ask, and it has no name anyway.
    if isinstance(prior, Family | joint.Dirichlet) and not prior.is_proper:
        names = {REAL_LINE: "Flat", POSITIVE: "HalfFlat"}
        is_flat = isinstance(prior, bounded.Flat) and prior.support() in names
        return (names[prior.support()], {}) if is_flat else None
    match prior:
        case bounded.Beta():
            return "Beta", {"alpha": prior.alpha, "beta": prior.beta}
        case bounded.Uniform():
            return "Uniform", {"lower": prior.low, "upper": prior.high}
        case positive.Exponential():
            return "Exponential", {"lam": prior.rate}
        case positive.Gamma():
            return "Gamma", {"alpha": prior.shape, "beta": prior.rate}
        case positive.InverseGamma():
            return "InverseGamma", {"alpha": prior.shape, "beta": prior.scale}
        case positive.LogNormal():
            return "LogNormal", {"mu": prior.mu, "sigma": prior.sigma}
        case positive.Pareto():
            return "Pareto", {"alpha": prior.shape, "m": prior.minimum}
        case HalfNormal():
            return "HalfNormal", {"sigma": prior.scale}
        case symmetric.Normal():
            return "Normal", {"mu": prior.mu, "sigma": prior.sd}
        case symmetric.Laplace():
            return "Laplace", {"mu": prior.loc, "b": prior.scale}
        case symmetric.Cauchy():
            return "Cauchy", {"alpha": prior.loc, "beta": prior.scale}
        case symmetric.StudentT():
            return "StudentT", {"nu": prior.df, "mu": prior.loc, "sigma": prior.scale}
        case counts.BinomialCount():
            return "Binomial", {"n": np.asarray(prior.n, dtype=int), "p": prior.p}
        case counts.PoissonCount():
            return "Poisson", {"mu": prior.mu}
        case counts.NegativeBinomialCount():
            return "NegativeBinomial", {"n": prior.successes, "p": prior.p}
        case BetaBinomial():
            return "BetaBinomial", {"n": int(prior.n), "alpha": prior.alpha, "beta": prior.beta}
        case joint.Dirichlet():
            return "Dirichlet", {"a": prior.alpha}
        case MultivariateNormal():
            return "MvNormal", {"mu": prior.mean(), "cov": prior.cov()}
    return None


def _doubles(parameters: dict[str, Any]) -> dict[str, Any]:
    # PyTensor would keep a plain 2.0 in single precision, and take its logarithm so.
    return {name: np.array(value) for name, value in parameters.items()}


def _built_from_parts(pm: Any, prior: Distribution) -> _Named | None:
    """A truncation or a mixture of one of PyMC's own families."""
    if isinstance(prior, Truncated) and prior.base.is_proper and (base := _named(prior.base)):
        if prior.base.probability(prior.low, prior.high) < _LEAST_KEPT:
            return None
        ends = zip(("lower", "upper"), prior.support(), strict=True)
        bounds = _doubles({name: end for name, end in ends if math.isfinite(end)})
        return "Truncated", {"dist": getattr(pm, base[0]).dist(**_doubles(base[1])), **bounds}
    if not isinstance(prior, Mixture) or not 1 < prior._count <= _MOST_COMPONENTS:
        return None
    parts: Any = prior.components
    alike = len({(type(part), part.support()) for part in parts}) == 1
    if alike and isinstance(parts[0], Family) and (array := _named(joined(parts))):
        components = getattr(pm, array[0]).dist(**_doubles(array[1]))
        return "Mixture", {"w": prior.weights, "comp_dists": components}
    return None


def _table_logp(pt: Any, table: LogTable, log_total: float, value: Any) -> Any:
    """What `LogTable` works out, as an expression that PyMC can differentiate."""
    line, edges = table.line, pt.constant(table.edges)
    low, high, centre, scale = np.array([line.low, line.high, line.centre, line.scale])
    x = pt.clip(value, math.nextafter(low, high), math.nextafter(high, low))
    if (low, high) == REAL_LINE:
        u = pt.arcsinh((x - centre) / scale)
    else:
        u = pt.log(x - low) if math.isfinite(low) else math.log(scale)
        u -= pt.log(high - x) if math.isfinite(high) else math.log(scale)
    inside = pt.clip(u, edges[0], edges[-1])
    row = pt.sum(inside[..., None] > edges[1:-1], axis=-1)
    t = (2 * inside - edges[row] - edges[row + 1]) / (edges[row + 1] - edges[row])
    powers = pt.constant(table.powers.T)[row]
    logs = powers[..., -1]
    for degree in range(len(table.powers) - 2, -1, -1):
        logs = logs * t + powers[..., degree]
    logs += (u - inside) * pt.switch(u > inside, *table.outer_slopes[::-1])
    return pt.switch((value >= low) & (value <= high), logs - np.float64(log_total), -np.inf)


def _from_table(pm: Any, prior: Distribution, name: str, options: dict[str, Any]) -> Any:
    pt = importlib.import_module("pytensor.tensor")
    density = prior if isinstance(prior, Tabulated) else tabulated(prior)
    low, high = density.support()
    log_total = density._integral.log_size if density.is_proper else 0.0
    start = density.median() if density.is_proper else density._logs.line.from_line(0)
    if (low, high) != REAL_LINE:
        ends = [np.float64(end) if math.isfinite(end) else None for end in (low, high)]
        options = {"default_transform": pm.distributions.transforms.Interval(*ends), **options}
    return pm.CustomDist(
        name,
        logp=partial(_table_logp, pt, density._logs, log_total),
        random=lambda rng=None, size=None: density.rvs(size, rng),
        support_point=lambda rv, size: pt.zeros_like(rv) + np.float64(start),
        **options,
    )


def _coefficients(pm: Any, prior: NormalCoefficients, name: str) -> Any:
    """The sd of the noise, and the coefficients as standard normals that it scales."""
    squares, sd = prior._squares, to_pymc(prior._marginal(prior._count - 1), f"{name}_sd", {})
    ratio = (np.float64(squares.unit) / sd) ** 2
    precisions = squares.fixed_shares + ratio * squares.scaled_shares
    pulls = squares.conflicts * np.sqrt(squares.fixed_shares * squares.scaled_shares)
    scores = pm.Normal(f"{name}_scores", shape=squares.count)
    steps = (1 - ratio) * pulls / precisions + scores / precisions**0.5
    return pm.math.concatenate([squares.centre + pm.math.dot(squares.basis, steps), sd[None]])


def _of_several(pm: Any, prior: Joint, name: str, options: dict[str, Any]) -> Any:
    if isinstance(prior, Independent):
        keys = prior._labels or range(len(prior.parts))
        parts = [
            to_pymc(part, f"{name}_{key}", {}) for key, part in zip(keys, prior.parts, strict=True)
        ]
        return pm.Deterministic(name, pm.math.stack(parts), **options)
    if (
        isinstance(prior, NormalCoefficients)
        and prior.sd is not None
        and prior._squares.rank == prior._squares.count
    ):
        return pm.Deterministic(name, _coefficients(pm, prior, name), **options)
    if isinstance(prior, joint.NormalGamma) and prior.is_proper:
        precision = positive.Gamma(prior.shape, rate=prior.rate).to_pymc(f"{name}_precision")
        mean = pm.Normal(
            f"{name}_mean", np.float64(prior.mu), tau=np.float64(prior.kappa) * precision
        )
        return pm.Deterministic(name, pm.math.stack([mean, precision]), **options)
    raise BayesError(
        f"{prior!r} has no form in PyMC: give PyMC the prior that it came from, and the likelihood"
    )


@np.errstate(all="ignore")
def to_pymc(prior: Distribution, name: str, options: dict[str, Any]) -> Any:
    try:
        pm = importlib.import_module("pymc")
    except ImportError:
        raise ImportError("to_pymc() needs PyMC: pip install pymc") from None
    if pm.Model.get_context(error_if_none=False) is None:
        raise BayesError("to_pymc() adds a variable to a model: call it inside `with pm.Model():`")
    if named := _named(prior):
        return getattr(pm, named[0])(name, **_doubles(named[1]), **options)
    if named := _built_from_parts(pm, prior):
        return getattr(pm, named[0])(name, **named[1], **options)
    if isinstance(prior, Joint):
        return _of_several(pm, prior, name, options)
    if prior._batch_shape:
        labels = prior._labels or range(math.prod(prior._batch_shape))
        members = zip(labels, prior._all_members(), strict=True)
        stack = pm.math.stack([to_pymc(each, f"{name}_{label}", {}) for label, each in members])
        return pm.Deterministic(name, stack.reshape(prior._batch_shape), **options)
    if prior.is_discrete:
        points: Any = prior._as_discrete() if isinstance(prior, Mixture) else prior
        listed = Discrete.from_log_weights(*points._atoms())
        index = pm.Categorical(f"{name}_index", p=listed.probabilities, **options)
        return pm.Deterministic(
            name, pm.math.constant(listed.values)[index], dims=options.get("dims")
        )
    if prior.has_point_masses:
        raise BayesError(
            "PyMC has no variable that mixes point masses with a density: give it a Bernoulli "
            "for which part holds, and each of the components"
        )
    if prior._is_sampled:
        raise BayesError(
            f"{prior!r} is too rough for PyMC's gradients: pk.approximate(draws, family, "
            "components=3) gives a smooth one"
        )
    return _from_table(pm, prior, name, options)
