"""The expected local information ratio of a mixture of conjugate priors.

On the logit, log or identity scale, a mixture's local information (minus the second derivative of
its log density) is the average of its components', less the variance of their slopes. That variance
is the information that is lost because nobody knows which component applies.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import special

import priorkit as pk
from priorkit import toolkit

# For a column of points: each component's log density and its slope, and one observation's log
# information.
_Local = Callable[[pk.Array], tuple[pk.Values, pk.Values, pk.Values]]
_LANDMARKS = np.array([-30, -10, -4, 0, 4, 10, 30])
_RULES = [special.roots_sh_legendre(order) for order in (7, 11)]
_BLOCK = 30_000
_MOST_HALVINGS = 30


class ConjugateMixture:
    """Weighted `parts` that are conjugate to `model`, and are worth `sizes` observations."""

    def __init__(
        self, weights: pk.Array, parts: Sequence[Any], sizes: pk.Array, model: pk.Model
    ) -> None:
        self._weights, self._sizes = weights, sizes
        first, second = np.array([list(part.parameters.values()) for part in parts]).T
        self._to_scale: Callable[[pk.Array], pk.Array]
        if isinstance(model, pk.NormalMean):
            origin = first[np.argmin(second)]  # so that a far one costs no digits
            self._local = _normals(first - origin, second, float(np.max(model.sd)))
            self._to_scale, self.diverges = lambda theta: theta - origin, False
            centres, spreads = first - origin, second
        elif isinstance(model, pk.Binomial | pk.NegativeBinomial):
            self._local, self._to_scale = _betas(first, second), special.logit
            self.diverges = _diverges(first) or _diverges(second)
            centres, spreads = np.log(first / second), np.sqrt(1 / first + 1 / second)
        else:
            self._local, self._to_scale = _gammas(first, second, model), np.log
            self.diverges = isinstance(model, pk.Poisson) and _diverges(first)
            centres, spreads = np.log(first / second), first**-0.5
        self._cuts = _cuts(centres, spreads)

    def elir(self) -> float:
        if self.diverges:
            return -math.inf
        average = float(self._weights @ self._sizes)
        return average + self._integral(np.zeros(len(self._sizes)), self._cuts, average)

    def elir_between(self, low: float, high: float, mass: float) -> float:
        """The average of the ratio over an interval of the parameter that holds this `mass`."""
        with np.errstate(divide="ignore"):
            ends = self._to_scale(np.array([low, high]))
        if not np.isfinite(ends).all():
            return -math.inf
        return self._integral(self._sizes, np.unique(self._cuts.clip(*ends)), 1.0) / mass

    @np.errstate(all="ignore")
    def _ratio(self, eta: pk.Array, sizes: pk.Array) -> pk.Array:
        """The density times the local information ratio, were the components worth `sizes`."""
        logs, slopes, log_information = self._local(eta[:, None])
        logs = logs + np.log(self._weights)
        # Measured from the leading component, the others keep their digits however rare they are.
        leader = logs.argmax(axis=1, keepdims=True)
        top = np.take_along_axis(logs, leader, 1)
        gaps, shares = slopes - np.take_along_axis(slopes, leader, 1), np.exp(logs - top)
        gaps -= (shares * gaps).sum(axis=1, keepdims=True) / shares.sum(axis=1, keepdims=True)
        lost = np.exp(logs - log_information + 2 * np.log(np.abs(gaps)))
        kept = np.nan_to_num(np.exp(top[:, 0]) * (shares @ sizes))
        return np.asarray(kept - np.nansum(lost, axis=1))

    def _integral(self, sizes: pk.Array, cuts: pk.Array, scale: float) -> float:
        """The integral of `_ratio`, by halving each panel until two of Gauss's rules agree."""
        lows, widths, total = cuts[:-1], np.diff(cuts), 0.0
        for _ in range(_MOST_HALVINGS):
            estimates = []
            for nodes, weights in _RULES:
                eta = (lows[:, None] + widths[:, None] * nodes).ravel()
                blocks = np.array_split(eta, min(eta.size, eta.size * sizes.size // _BLOCK + 1))
                values = np.concatenate([self._ratio(block, sizes) for block in blocks])
                estimates.append(widths * (values.reshape(len(lows), -1) @ weights))
            rough, fine = estimates
            settled = np.abs(fine - rough) <= 1e-8 * np.abs(fine) + 1e-10 * scale
            total += fine[settled].sum()
            if settled.all():
                return float(total)
            if len(lows) > 20 * len(cuts):
                break
            lows, widths = lows[~settled], widths[~settled] / 2
            lows, widths = np.append(lows, lows + widths), np.tile(widths, 2)
        raise pk.AccuracyError('"elir" could not be integrated for this mixture: use "moments"')


def _cuts(centres: pk.Array, spreads: pk.Array) -> pk.Array:
    """Edges of panels that no component can hide in. Components that overlap share them."""
    marks = centres + np.outer(_LANDMARKS, spreads)
    needs = np.outer(np.maximum(np.abs(_LANDMARKS) / 2, 3), spreads)
    kept = toolkit.spaced_out(zip(marks.ravel().tolist(), needs.ravel().tolist(), strict=True))
    # A shape just above 1 leaves a tail that dies away very slowly.
    beyond = np.ptp(marks) * 8.0 ** np.arange(-1, 11)
    return np.concatenate([kept[0] - beyond[::-1], kept, marks.max() + beyond])


def _diverges(shapes: pk.Array) -> bool:
    """Next to 0 the integrand goes as theta ** (s - 2), for the second smallest shape s."""
    return bool(np.sum(np.unique(shapes) <= 1) > 1)


def _normals(means: pk.Array, sds: pk.Array, noise: float) -> _Local:
    def local(eta: pk.Array) -> tuple[pk.Values, pk.Values, pk.Values]:
        z = (eta - means) / sds
        return -z * z / 2 - np.log(sds * math.sqrt(math.tau)), -z / sds, -2 * math.log(noise)

    return local


def _betas(alphas: pk.Array, betas: pk.Array) -> _Local:
    constants = special.betaln(alphas, betas)

    def local(eta: pk.Array) -> tuple[pk.Values, pk.Values, pk.Values]:
        log_p, log_q = special.log_expit(eta), special.log_expit(-eta)
        slopes = alphas * np.exp(log_q) - betas * np.exp(log_p)
        return alphas * log_p + betas * log_q - constants, slopes, log_p + log_q

    return local


def _gammas(shapes: pk.Array, rates: pk.Array, model: pk.Model) -> _Local:
    constants = shapes * np.log(rates) - special.gammaln(shapes)
    steady = math.log(0.5) if isinstance(model, pk.NormalPrecision) else 0.0

    def local(eta: pk.Array) -> tuple[pk.Values, pk.Values, pk.Values]:
        expected = rates * np.exp(eta)
        log_information = eta if isinstance(model, pk.Poisson) else steady
        return constants + shapes * eta - expected, shapes - expected, log_information

    return local
