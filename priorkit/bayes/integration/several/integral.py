"""The integral over two or three parameters, by whichever way checks out."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from priorkit.bayes.integration.several.lattice import Grid, Lattice, fill
from priorkit.bayes.integration.several.nested import Layout, Nested, Pass
from priorkit.bayes.integration.several.peaks import Survey, refuse_if_endless
from priorkit.bayes.integration.several.profile import Profile, profile_of_lattice, profile_of_pass
from priorkit.bayes.integration.several.target import Rule, Target
from priorkit.errors import AccuracyError
from priorkit.toolkit.arrays import EPS, Array, floats

# Two unrelated rules must agree this closely, and the finer one is then far better.
AGREEMENT = 4e-7
_FIRST_STEP, _REFINEMENT = 0.8, 0.74
_MOST_CELLS = {1: 2000, 2: 40_000, 3: 700_000}
# A density this many factors of e below its peak is 0 as a float.
_UNDERFLOW = 750.0


def moments(values: Array, weights: Array) -> tuple[Array, Array]:
    """The mean and the covariance, without the rounding that a large mean would bring."""
    heaviest = values[weights.argmax()]
    offset = weights @ (values - heaviest)
    gaps = values - heaviest - offset
    return heaviest + offset, (gaps.T * weights) @ gaps


class JointIntegral:
    """The total of a target, and two unrelated `rules` that agree on it, the better one first.

    If the total is known already, as after a change of variables, one rule that finds it will do.
    """

    rules: list[Rule]
    error: float

    @np.errstate(all="ignore")
    def __init__(self, target: Target, survey: Survey, log_size: float | None = None) -> None:
        self.target, self.survey, self.count = target, survey, len(target.axes)
        self._passes: list[Pass] = []
        refuse_if_endless(target, survey.peaks)
        if EPS * abs(survey.peaks.logs[0]) > AGREEMENT / 4:
            raise AccuracyError(
                f"could not integrate: the log density is about {survey.peaks.logs[0]:.1e}, so "
                "rounding hides its shape. Either prior and data are in extreme conflict, the "
                "likelihood is unbounded, or a formula needs centring"
            )
        if not self._by_lattices():
            self._by_lines(log_size)
        self.log_size = self.rules[0].log_size

    @cached_property
    def layout(self) -> Layout:
        return Layout.of(self.target, self.survey)

    @property
    def lattice(self) -> Lattice | None:
        return self.rules[0] if isinstance(self.rules[0], Lattice) else None

    def _lattices(
        self, step: float, seeds: Array, first: int, depth: float, length: float = 1.0
    ) -> Iterator[Lattice]:
        """Ever finer ones, for as long as they are affordable."""
        most = min(_MOST_CELLS[self.count], max(600_000_000 // self.target.cost, 40_000))
        grid = replace(Grid.around(self.survey.peaks, step, first), length=length)
        while True:
            allowed = most // 8 if grid.step == _FIRST_STEP else most
            if (lattice := fill(self.target, grid, seeds, depth, allowed)) is None:
                return
            yield lattice
            if len(lattice.keys) > most * _REFINEMENT**self.count:
                return
            seeds = lattice.heavy_places(depth)
            grid = replace(grid, step=grid.step * _REFINEMENT)

    def finer_lattices(self) -> Iterator[Lattice]:
        """For averaging a function that is sharper than the density."""
        if (lattice := self.lattice) is not None:
            self.target.effort = 0
            seeds = lattice.heavy_places(22.0)
            yield from self._lattices(lattice.grid.step * _REFINEMENT, seeds, 0, 30.0)

    def _by_lattices(self) -> bool:
        peaks, target = self.survey.peaks, self.target
        if not peaks.smooth.all() or peaks.distances(peaks.places).max() > 1e4:
            return False
        ball = np.indices([9] * self.count).reshape(self.count, -1).T * 1.4 - 5.6
        ball = ball[np.linalg.norm(ball, axis=1) < 6]
        near = (peaks.places[:, None] + ball @ peaks.frames.mT).reshape(-1, self.count)
        # Mass that the search saw elsewhere must be covered too, however low and wide it is.
        widths = self.count * np.log1p(peaks.distances(self.survey.places).min(axis=0))
        strays = self.survey.places[self.survey.logs + widths > peaks.logs.max() - 22]
        earlier, gaps = None, [math.inf, math.inf]
        for lattice in self._lattices(_FIRST_STEP, np.concatenate([near, strays]), 0, 22.0):
            mean, covariance = moments(target.values(lattice.places), lattice.weights)
            if earlier is not None:
                sds = np.sqrt(covariance.diagonal())
                gaps.append(max(
                    abs(lattice.log_size - earlier[0].log_size),
                    np.abs((mean - earlier[1]) / sds).max(),
                    np.abs((covariance - earlier[2]) / sds / sds[:, None]).max() / 2,
                ))  # fmt: skip
                if gaps[-1] < AGREEMENT:
                    self.rules, self.error = [lattice, earlier[0]], gaps[-1]
                    return not self._is_broken(lattice)
                if not gaps[-1] < min(gaps[-3] / 8, 0.3):
                    break
            earlier = lattice, mean, covariance
        return False

    def _is_broken(self, lattice: Lattice) -> bool:
        """Whether a kink or a cliff lies in the mass, so that lattices agree only by luck."""
        heavy = lattice.weights > 1e-9
        lows, highs = lattice.places[heavy].min(axis=0), lattice.places[heavy].max(axis=0)
        for axis, low, high in zip(self.target.axes, lows, highs, strict=True):
            anchors = axis.to_line(floats(axis.anchors))
            if ((anchors > low) & (anchors < high)).any():
                return True
        beside = lattice.keys[lattice.logs == -np.inf, None] + lattice.grid.neighbours(
            corners=False
        )
        return bool(len(beside) and lattice.weights[np.isin(lattice.keys, beside)].sum() > 1e-6)

    def _pass(self, index: int, depth: float = 40.0) -> Pass:
        self.target.effort = 0
        return Nested(self.layout, np.roll(np.arange(self.count), -index).tolist(), depth).run()

    def _by_lines(self, known: float | None) -> None:
        for _ in range(2):
            self._passes = [
                self._pass(index) for index in range(self.count if known is None else 1)
            ]
            self.rules = [each.rule for each in self._passes]
            sizes = [rule.log_size for rule in self.rules] + ([] if known is None else [known])
            self.error = float(np.ptp(sizes))
            if self.error < AGREEMENT:
                return
            seen = np.concatenate(
                [rule.places[np.abs(rule.weights) > 1e-13] for rule in self.rules]
            )
            self.layout = self.layout.covering(seen, wary=True)
        raise self._disagreement(self.error)

    def _disagreement(self, gap: float) -> AccuracyError:
        return AccuracyError(
            f"could not integrate: two ways of doing it differ by {min(gap, 1):.0e} of the total, "
            "so some thin ridge, spike or corner is seen by only one. Name such places with "
            "points=, or write the model in parameters that are less tightly tied"
        )

    def _checked_pass(self, index: int, depth: float = 40.0) -> Pass:
        done = self._pass(index, depth)
        if not (gap := abs(done.rule.log_size - self.log_size)) < AGREEMENT:
            raise self._disagreement(gap)
        return done

    @np.errstate(all="ignore")
    def profile(self, index: int, *, deep: bool = False) -> Profile:
        """One parameter's density; if `deep`, out to where it is too small for a float."""
        if deep:
            return profile_of_pass(self._checked_pass(index, _UNDERFLOW))
        if (lattice := self.lattice) is None:
            return profile_of_pass(self._passes[index])
        self.target.effort = 0
        # A shape so skewed that its total took a fine lattice takes far finer rows for a spline.
        is_skewed = self.count == 2 and lattice.grid.step < 0.4
        step = min(lattice.grid.step * 0.9, 0.14 if is_skewed else 0.42)
        seeds = lattice.places[lattice.weights > 0]
        with contextlib.suppress(AccuracyError):
            # Within a row it takes fewer points than the total did.
            length = 1.3 * lattice.grid.step / step if is_skewed else 1.0
            for finer in itertools.islice(self._lattices(step, seeds, index, 33.0, length), 3):
                profile = profile_of_lattice(finer, index, self.target.axes[index])
                if profile and abs(finer.log_size - self.log_size) < AGREEMENT:
                    return profile
        return profile_of_pass(self._checked_pass(index))

    @np.errstate(all="ignore")
    def pair(self, indices: list[int], values: Array) -> Array:
        """The log density of two of three parameters, at points that lie along the last axis."""
        order = [*indices, 3 - sum(indices)]
        pair = Target(lambda points: points, tuple(self.target.axes[i] for i in indices))
        places, logs = pair.places(values), np.full(values.shape[:-1], -np.inf)
        inside = np.isfinite(places).all(axis=-1)
        self.target.effort, given = 0, places[inside]
        if (lattice := self.lattice) is None or len(self.survey.peaks) > 1:
            logs[inside] = Nested(self.layout, order).integrals(given, np.zeros(len(given))).logs
        else:
            # Across one smooth hump, a short row of points is enough for a picture.
            mean, covariance = moments(lattice.places[:, order], lattice.weights)
            root = np.linalg.cholesky(covariance)
            middles = mean[2] + root[2, :2] @ np.linalg.solve(root[:2, :2], (given - mean[:2]).T)
            rows = np.repeat(np.column_stack([given, middles])[:, None], 11, axis=1)
            rows[..., 2] += 0.8 * root[2, 2] * np.arange(-5, 6)
            heights = self.target(rows[..., np.argsort(order)])
            logs[inside] = np.logaddexp.reduce(heights, axis=1) + math.log(0.8 * root[2, 2])
        return floats(np.where(inside, logs - pair.log_stretch(places) - self.log_size, -np.inf))

    @np.errstate(all="ignore")
    def draw(self, count: int, rng: np.random.Generator) -> Array:
        if (lattice := self.lattice) is not None:
            return self.target.values(lattice.draw(self.target, count, rng))
        first = self._passes[0]
        return self.target.values(first.nested.draw(first.outer, count, rng))

    def cloud(self, count: int) -> Array:
        """Some of the rule's own places, spread as the mass is."""
        rule = self.rules[0]
        below = np.cumsum(np.abs(rule.weights))
        levels = below[-1] * np.random.default_rng(0).random(count)
        return floats(rule.places[np.searchsorted(below, levels)])
