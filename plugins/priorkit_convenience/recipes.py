"""The priors that this unit offers to `pk.prior` and `pk.compare`."""

import math
from typing import Any

import numpy as np

import priorkit as pk


def _max_entropy(model: Any, data: Any) -> pk.Distribution:
    if isinstance(model, pk.Multinomial):
        if data is None:
            raise pk.NotApplicable("it needs the counts, to know how many categories there are")
        return pk.Dirichlet(np.ones(model.validate(data).shape[-1]))
    if model.dimension != 1 or not math.isfinite(model.support[1] - model.support[0]):
        raise pk.NotApplicable(
            "on an unbounded range, entropy has no maximiser until you state a mean or an sd"
        )
    return pk.Beta(1, 1) if model.support == (0, 1) else pk.Uniform(*model.support)


def _weak_conjugate(model: Any, data: Any) -> pk.Distribution:
    """A small imaginary sample. Where a unit would have to be assumed, the data supply it."""
    if isinstance(model, pk.Binomial | pk.NegativeBinomial):
        return pk.Beta(2, 2)
    if isinstance(model, pk.CustomModel):
        raise pk.NotApplicable("no conjugate family is known for a custom model")
    if isinstance(model, pk.UniformUpper | pk.UniformEndpoints):
        raise pk.NotApplicable("its conjugate prior needs a bound known before the data")
    if data is None or not (x := model.validate(data)).size:
        raise pk.NotApplicable("it is shaped to fit the data, and none were given")

    if isinstance(model, pk.Multinomial):
        return pk.Dirichlet(np.full(x.shape[-1], 4 / x.shape[-1]))
    if isinstance(model, pk.Poisson):
        exposure = np.broadcast_to(model.exposure, x.shape).sum()
        return pk.Gamma(0.5, rate=0.5 * exposure / _positive(x.sum(), "events"))
    if isinstance(model, pk.ExponentialRate):
        return pk.Gamma(1, rate=_positive(x.mean(), "time"))
    if isinstance(model, pk.NormalMean):
        least = _noise(model).min()
        weights = np.broadcast_to((least / model.sd) ** 2, x.shape)
        sd = least / math.sqrt(weights[weights > 0].mean())
        return pk.Normal(np.average(x, weights=weights), sd=sd)
    if isinstance(model, pk.NormalMeanPrecision):
        return pk.NormalGamma(x.mean(), kappa=1, shape=0.5, rate=_positive(x.var(), "spread") / 2)
    if isinstance(model, pk.NormalPrecision | pk.NormalVariance | pk.NormalScale):
        half_square = _positive(np.mean((x - model.mean) ** 2), "spread") / 2
        if isinstance(model, pk.NormalPrecision):
            return pk.Gamma(0.5, rate=half_square)
        variance = pk.InverseGamma(0.5, scale=half_square)
        return variance if isinstance(model, pk.NormalVariance) else variance.transform("sqrt")
    raise pk.NotApplicable(f"no conjugate family is known for {model!r}")


def _positive(amount: float, what: str) -> float:
    if not amount > 0:
        raise pk.NotApplicable(f"it takes its scale from the data, which show no {what}")
    return float(amount)


def _noise(model: pk.NormalMean) -> pk.Array:
    """The sds of the observations that say something."""
    sds = np.atleast_1d(model.sd)
    if not 0 < sds.min() < math.inf:
        raise pk.NotApplicable("it takes its scale from the sd, which here is 0 or infinite")
    return np.asarray(sds[sds < math.inf])


def _heavy_tailed(model: Any, data: Any) -> pk.Distribution:
    if not isinstance(model, pk.NormalMean):
        raise pk.NotApplicable("it is for a normal mean, where the known sd supplies a scale")
    return pk.Cauchy(0, scale=float(np.median(_noise(model))))


RECIPES = [
    pk.Recipe(
        "max-entropy",
        "The largest entropy on a bounded range, with nothing else known: uniform.",
        _max_entropy,
    ),
    pk.Recipe(
        "weak-conjugate",
        "A small imaginary sample: Beta(2, 2) for a chance, and otherwise centred on the data.",
        _weak_conjugate,
    ),
    pk.Recipe(
        "heavy-tailed",
        "A Cauchy at 0 with the noise's scale: it shrinks a small effect and leaves a large one.",
        _heavy_tailed,
    ),
]
