"""The posterior of a population's centre and spread, as a quadrature rule."""

from functools import cached_property

import numpy as np

import priorkit as pk
from priorkit import toolkit
from priorkit_empirical.methods.group_models.base import Groups, Populations, Rows
from priorkit_empirical.methods.numerics.peaks import peaks

# In logs: the rule runs out to where the density has fallen by _DEPTH, and goes at most _FARTHEST
# from the mode, by when it must have fallen by _LEAST_DEPTH.
_DEPTH, _LEAST_DEPTH, _FARTHEST = 32.0, 16.0, 200.0
_EVEN_REACH = 3.0
_MOST_ROWS = 3000


class SpreadPrior:
    """A hyperprior on the positive part of its support, which is mapped on to the real line."""

    def __init__(self, hyperprior: pk.Distribution, name: str) -> None:
        if isinstance(hyperprior, pk.Joint):
            raise pk.BayesError(
                f"hyperprior must be a distribution for {name}, such as pk.LogNormal(0, sigma=2), "
                f"not {hyperprior!r}"
            )
        low, high = hyperprior.support()
        self.low, self.high = max(float(np.min(low)), 0.0), float(np.max(high))
        self.distribution = hyperprior
        if hyperprior.has_point_masses or self.high <= 0 or np.ndim(hyperprior.logpdf(1.0)):
            raise pk.BayesError(
                f"hyperprior must be one continuous distribution on positive values of {name}, "
                f"with no point masses, not {hyperprior!r}"
            )
        self._coordinate = toolkit.Coordinate(self.low, self.high)

    def spread(self, point: pk.Array) -> pk.Array:
        return self._coordinate.strictly_inside(self._coordinate.from_line(point))

    def log_density(self, point: pk.Array) -> pk.Array:
        stretch = self._coordinate.log_stretch(point)
        return np.asarray(self.distribution.logpdf(self.spread(point)) + stretch)

    def scan_range(self, groups: Groups) -> tuple[float, float]:
        """Wherever the likelihood or this prior could make a peak."""
        anchors = np.exp(groups.scan_range())
        if self.distribution.is_proper:
            anchors = np.append(anchors, self.distribution.ppf([0.05, 0.95]))
        anchors = anchors[(anchors > self.low + 1e-60) & (anchors < min(self.high, 1e60))]
        points = self._coordinate.to_line(anchors)
        if self.high < np.inf:
            points = np.append(points, [-3, 3])
        elif self.low:
            points = np.append(points, np.log(self.low) + np.array([-3, 3]))
        return float(points.min()), float(points.max())

    def tail_powers(self) -> tuple[float, float]:
        """p such that the density goes like spread^p, towards 0 and towards infinity."""
        with np.errstate(all="ignore"):
            logs = self.distribution.logpdf(np.exp([-220.0, -200.0, 200.0, 220.0]))
            powers = np.round((logs[1::2] - logs[::2]) / 20, 8)
        low, high = np.where(np.isfinite(powers), powers, [np.inf, -np.inf])
        return low, high


class Hyperposterior:
    """The trapezoid rule over spreads on a stretched axis, each with a rule for the centre.

    Raises:
        ImproperError: The posterior has no finite mass.
    """

    def __init__(self, groups: Groups, hyperprior: pk.Distribution) -> None:
        self.groups, self.prior = groups, SpreadPrior(hyperprior, groups.spread_name)
        self.tails = tuple(np.add(groups.tail_powers(), self.prior.tail_powers()))
        if self.tails[0] <= -1 or self.tails[1] >= -1:
            at_zero = self.tails[0] <= -1
            raise pk.ImproperError(
                f"the posterior is improper: it has infinite mass as {groups.spread_name} goes to "
                f"{'0' if at_zero else 'infinity'}, because the hyperprior has and "
                f"{groups.improper_advice(at_zero)}. Give hyperprior= a proper distribution."
            )
        self.has_mean = self.tails[1] < -2
        with np.errstate(over="ignore", divide="ignore"):
            self._lay_rule()

    def rough_log_mass(self, points: pk.Array) -> pk.Array:
        log_spread = np.log(self.prior.spread(points))
        return self.groups.rough_log_mass(log_spread) + self.prior.log_density(points)

    @property
    def finest_step(self) -> float:
        return float(np.diff(self._point(self._places)).min())

    def _lay_rule(self) -> None:
        scanned = self.prior.scan_range(self.groups)
        found = peaks(self.rough_log_mass, *scanned, self.groups.scan_step)
        if not found:
            raise pk.AccuracyError("the posterior of the spread has no smooth peak")
        self.mode = found[0].position
        self._width = min(found[0].width, self.groups.scan_step / 0.7)
        rivals = [peak for peak in found if peak.height > found[0].height - _DEPTH]
        places = self._place(np.array([peak.position for peak in rivals]))
        step = 0.5 * min(
            min(1, p.width / self._slope(t)) for p, t in zip(rivals, places, strict=True)
        )
        first, last = np.ceil((np.array([-places.min(), places.max()]) + 5) / step)
        self._places = np.empty(0)
        self._rows = Rows(np.empty(0), np.empty((0, 1)), np.empty((0, 1)))
        self._add(step * np.arange(-first, last + 1))
        self._reach_the_tails(step)
        while not self._settled():
            self._add((self._places[1:] + self._places[:-1]) / 2)

    def _point(self, place: pk.Values) -> pk.Values:
        return self.mode + self._width * _EVEN_REACH * np.sinh(place / _EVEN_REACH)

    def _place(self, point: pk.Values) -> pk.Values:
        return _EVEN_REACH * np.arcsinh((point - self.mode) / self._width / _EVEN_REACH)

    def _slope(self, place: pk.Values) -> pk.Values:
        return self._width * np.cosh(place / _EVEN_REACH)

    def _add(self, places: pk.Array) -> None:
        if self._places.size + places.size > _MOST_ROWS:
            raise pk.AccuracyError(
                f"the posterior of {self.groups.spread_name} could not be integrated accurately: "
                "is the hyperprior's density smooth?"
            )
        parts = self._rows, self.groups.rows(np.log(self.prior.spread(self._point(places))))
        order = np.argsort(places := np.append(self._places, places))
        columns = max(part.shares.shape[1] for part in parts)
        margins = [[(0, 0), (0, columns - part.shares.shape[1])] for part in parts]
        padded = list(zip(parts, margins, strict=True))
        self._places = places[order]
        log_mass = np.concatenate([part.log_mass for part in parts])
        centres = np.concatenate([np.pad(part.centres, margin, "edge") for part, margin in padded])
        shares = np.concatenate([np.pad(part.shares, margin) for part, margin in padded])
        self._rows = Rows(log_mass[order], centres[order], shares[order])
        points = self._point(self._places)
        self.spreads = self.prior.spread(points)
        logs = (
            self._rows.log_mass + self.prior.log_density(points) + np.log(self._slope(self._places))
        )
        self._log_weights = logs - logs.max()

    def _reach_the_tails(self, step: float) -> None:
        for end, outward in [(0, -step), (-1, step)]:
            while True:
                # Where the spread has a mean, the rule must reach the tail of that integral too.
                logs = self._log_weights
                if outward > 0 and self.has_mean:
                    logs = logs + np.log(self.spreads)
                if logs[end] < logs.max() - _DEPTH:
                    break
                more = self._places[end] + outward * np.arange(
                    1, 1 + max(4, self._places.size // 4)
                )
                more = more[np.abs(self._point(more) - self.mode) < _FARTHEST]
                if more.size:
                    self._add(more)
                elif logs[end] < logs.max() - _LEAST_DEPTH:
                    break
                else:
                    raise pk.AccuracyError(
                        f"the posterior of {self.groups.spread_name} still matters 80 orders of "
                        "magnitude from its mode: choose a hyperprior with lighter tails"
                    )

    def _settled(self) -> bool:
        """Whether every other row gives the same answers. The error then is about its square."""
        weights = np.exp(self._log_weights)
        alternating = weights * (-1) ** np.arange(weights.size)
        scores = np.tanh(self._places / _EVEN_REACH)
        gaps = np.abs([alternating.sum(), alternating @ scores]) / weights.sum()
        noise = self.groups.noise(np.log(self.spreads[weights.argmax()]))
        return bool(gaps.max() < 1e-6 + noise)

    @cached_property
    def _joint(self) -> pk.Array:
        joint = np.exp(self._log_weights)[:, None] * self._rows.shares
        return np.asarray(joint / joint.sum())

    def rule(self, *, overlapping: bool) -> tuple[Populations, pk.Array]:
        """Populations and their posterior weights; `overlapping` ones if they are to be mixed."""
        populations = self.groups.populations(self._rows.centres, np.log(self.spreads)[:, None])
        if overlapping:
            populations = self.groups.overlapping(populations, self._rows.shares)
        kept = self._joint > 1e-14
        return populations[:, kept], self._joint[kept] / self._joint[kept].sum()

    def means(self) -> dict[str, float]:
        spread_mean = self._joint.sum(axis=1) @ self.spreads if self.has_mean else np.inf
        spreads = np.broadcast_to(self.spreads[:, None], self._joint.shape).ravel()
        centres, weights = self._rows.centres.ravel(), self._joint.ravel()
        means = self.groups.hyper_means(centres, spreads, weights, spread_mean)
        if "mean" in means and "mean" in self.heavy_moments():
            means["mean"] = np.inf
        return {name: float(value) for name, value in means.items()}

    def heavy_moments(self) -> dict[str, float]:
        return self.groups.heavy_moments(self.prior.low, (self.tails[0], self.tails[1]))

    def of_spread(self) -> pk.Distribution:
        """The spread's marginal posterior, from a spline through its log-likelihood."""
        places = np.linspace(self._places[0], self._places[-1], 3 * self._places.size)
        log_spread = np.unique(np.log(self.prior.spread(self._point(places))))
        log_spread = log_spread[np.diff(log_spread, prepend=-np.inf) > 1e-7]
        with np.errstate(over="ignore", divide="ignore"):
            log_mass = self.groups.rows(log_spread).log_mass
        density = _SpreadDensity(self.prior, log_spread, log_mass, self.groups.tail_powers())
        return pk.from_logpdf(
            density,
            (self.prior.low, self.prior.high),
            points=[float(self.spreads[self._log_weights.argmax()])],
            name=f"posterior of {self.groups.spread_name}",
        )


class _SpreadDensity:
    def __init__(
        self, prior: SpreadPrior, grid: pk.Array, logs: pk.Array, powers: tuple[float, float]
    ) -> None:
        from scipy import interpolate

        self._prior, self._ends, self._powers = prior.distribution, grid[[0, -1]], powers
        self._spline = interpolate.make_interp_spline(grid, logs - logs.max(), k=5)

    def __call__(self, spread: pk.Values) -> pk.Values:
        log_spread = np.log(spread)
        inside = np.clip(log_spread, *self._ends)
        # The exact power beyond the grid decides which moments are finite.
        beyond = (log_spread - inside) * np.where(log_spread < inside, *self._powers)
        return self._spline(inside) + beyond + self._prior.logpdf(spread)
