"""The information that a mixture lacks because nobody knows which component applies.

On the logit, log or identity scale, a mixture's local information (minus the second derivative of
its log density) is the average of its components', less the variance of their slopes.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import special

import priorkit as pk

# At one point: each component's log density and its slope, and one observation's log information.
_Local = Callable[[float], tuple[pk.Values, pk.Values, float]]
_LANDMARKS = np.array([-30, -10, -4, -1.5, 0, 1.5, 4, 10, 30])


def information_lost(weights: pk.Array, parts: Sequence[Any], model: pk.Model) -> float:
    """The prior mean of that variance, in observations. `parts` are conjugate to `model`."""
    from scipy.integrate import quad

    first, second = np.array([list(part.parameters.values()) for part in parts]).T
    if isinstance(model, pk.NormalMean):
        first = first - first[np.argmin(second)]  # so that a far origin costs no digits
        local, centres, spreads = _normals(first, second, float(np.max(model.sd))), first, second
    elif isinstance(model, pk.Binomial | pk.NegativeBinomial):
        if _diverges(first) or _diverges(second):
            return math.inf
        local, centres = _betas(first, second), np.log(first / second)
        spreads = np.sqrt(1 / first + 1 / second)
    else:
        if isinstance(model, pk.Poisson) and _diverges(first):
            return math.inf
        local, centres, spreads = _gammas(first, second, model), np.log(first / second), first**-0.5
    j, k = np.triu_indices(len(parts), 1)

    def integrand(eta: float) -> float:
        logs, slopes, log_information = local(eta)
        logs = logs + np.log(weights)
        pairs = logs[j] + logs[k] - np.logaddexp.reduce(logs) - log_information
        return float(np.nansum(np.exp(pairs + 2 * np.log(np.abs(slopes[j] - slopes[k])))))

    cuts = [-math.inf, *np.unique(centres + np.outer(_LANDMARKS, spreads)), math.inf]
    with np.errstate(all="ignore"):
        pieces = [
            quad(integrand, *ends, epsabs=1e-12, full_output=1)[:2] for ends in pairwise(cuts)
        ]
    lost, error = np.sum(pieces, axis=0)
    if not error <= 1e-6 * lost + 1e-9:
        raise pk.AccuracyError('"elir" could not be integrated for this mixture: use "moments"')
    return float(lost)


def _diverges(shapes: pk.Array) -> bool:
    """Next to 0 the integrand goes as theta ** (s - 2), for the second smallest shape s."""
    return bool(np.sum(np.unique(shapes) <= 1) > 1)


def _normals(means: pk.Array, sds: pk.Array, noise: float) -> _Local:
    def local(eta: float) -> tuple[pk.Values, pk.Values, float]:
        z = (eta - means) / sds
        return -z * z / 2 - np.log(sds * math.sqrt(math.tau)), -z / sds, -2 * math.log(noise)

    return local


def _betas(alphas: pk.Array, betas: pk.Array) -> _Local:
    constants = special.betaln(alphas, betas)

    def local(eta: float) -> tuple[pk.Values, pk.Values, float]:
        log_p, log_q = special.log_expit(eta), special.log_expit(-eta)
        slopes = alphas * math.exp(log_q) - betas * math.exp(log_p)
        return alphas * log_p + betas * log_q - constants, slopes, log_p + log_q

    return local


def _gammas(shapes: pk.Array, rates: pk.Array, model: pk.Model) -> _Local:
    constants = shapes * np.log(rates) - special.gammaln(shapes)
    steady = math.log(0.5) if isinstance(model, pk.NormalPrecision) else 0.0

    def local(eta: float) -> tuple[pk.Values, pk.Values, float]:
        expected = rates * np.exp(eta)
        log_information = eta if isinstance(model, pk.Poisson) else steady
        return constants + shapes * eta - expected, shapes - expected, log_information

    return local
