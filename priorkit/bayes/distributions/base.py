"""What users can do with any distribution: update it, act on it, reshape it and show it.

This is the one module of `priorkit.bayes` that may import from the layers above it. Each such
method imports the function that does the work when it is called, and only hands over to it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from priorkit.bayes.distributions.probabilities import BaseDistribution
from priorkit.errors import BayesError, NotUniqueError
from priorkit.toolkit.arguments import checked, checked_interval, checked_number, wrong_argument
from priorkit.toolkit.arrays import Array, Interval, Values, floats, unwrap
from priorkit.toolkit.wording import show

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from priorkit.bayes.decisions.actions import Loss
    from priorkit.bayes.models.base import Model
    from priorkit.bayes.updating.bayes_rule import Derivation
    from priorkit.toolkit.explanations import Explanation


class Distribution(BaseDistribution):
    """A prior, a posterior or a predictive distribution.

    The methods that scipy.stats also has work as they do there. Those of an improper
    distribution raise `ImproperError`, apart from its density, which is known up to a constant.
    """

    # This says how `update` arrived at this distribution, if it did.
    derivation: Derivation | None = None

    @np.errstate(all="ignore")
    def logpmf(self, x: ArrayLike) -> Values:
        """log P(X = x), which is -inf wherever there is only a density."""
        self._require_proper("probabilities")
        points = floats(x)
        logs = self._log_point_mass(points)
        return unwrap(logs if self.is_discrete else np.where(np.isnan(points), np.nan, logs))

    def pmf(self, x: ArrayLike) -> Values:
        """P(X = x)."""
        return unwrap(np.exp(self.logpmf(x)))

    @np.errstate(all="ignore")
    def modes(self, *, local: bool = False) -> tuple[float, ...]:
        """Every point at which the density is highest, or with `local` every peak."""
        self._require_one_proper("modes")
        peaks = self._peaks()
        if not local and len(peaks) > 1:
            heights = self.logpdf([start / 2 + end / 2 for start, end in peaks])
            peaks = [p for p, h in zip(peaks, heights, strict=True) if h >= heights.max() - 1e-9]
        for start, end in peaks:
            if start != end:
                raise NotUniqueError(
                    f"{self!r} is flat on top: every value from {start:g} to {end:g} is a mode"
                )
        return tuple(float(start) for start, _ in peaks)

    def mode(self) -> Values:
        """The point at which the density is highest; see `modes` if there may be several."""
        if self._batch_shape:
            return self._for_each(lambda member: member.mode())
        modes = self.modes()
        if len(modes) > 1:
            raise NotUniqueError(f"{self!r} has {len(modes)} modes, {show(modes)}: use modes()")
        return modes[0]

    @np.errstate(all="ignore")
    def hdi(self, mass: float = 0.95) -> list[Interval]:
        """The smallest region with this much mass, as one (low, high) pair for each piece."""
        self._require_one_proper("highest-density region")
        if not 0 < checked_number("mass", mass) <= 1:
            raise wrong_argument("mass", "above 0 and at most 1", mass)
        pieces: list[Interval] = []
        for low, high in self._hdi(float(mass)):
            start, end = pieces[-1] if pieces else (low, -math.inf)
            # Components that meet at a point can leave a gap there of a few floats.
            if not self.is_discrete and low - end < 1e-13 * min(high - low, end - start):
                low = pieces.pop()[0]
            pieces.append((float(low), float(high)))
        return pieces

    @np.errstate(all="ignore")
    def expect(
        self, function: Callable[[Any], Any], *, points: Sequence[float] = (), search: bool = True
    ) -> Values:
        """E[function(X)], or ±inf if it diverges. `points` may name the function's jumps.

        If they name every narrow feature that it has, `search=False` saves looking for others.
        """
        if self._batch_shape:
            return self._for_each(
                lambda member: member.expect(function, points=points, search=search)
            )
        self._require_one_proper("expectations")
        anchors = np.ravel(checked("points", points)).tolist()
        value = self._expect_users(function, anchors, search=search)
        return float(self._warn_if_undefined(value, "expectation of this function"))

    def update(
        self, model: Model, data: Any, *, allow_improper: bool = False, paired: bool | None = None
    ) -> Distribution:
        """The posterior after seeing `data` from `model`.

        An improper posterior is an error, unless you allow it in order to update it again.
        Every member of an array of distributions sees all the data, or with `paired` its own part.

        >>> from priorkit import Beta, Binomial
        >>> Beta(2, 8).update(Binomial(n=10), 3)
        Beta(5, 15)
        """
        from priorkit.bayes.updating import arrays, bayes_rule

        if self._batch_shape:
            return arrays.update(self, model, data, paired, allow_improper=allow_improper)
        return bayes_rule.update(self, model, data, allow_improper=allow_improper)

    def log_marginal(self, model: Model, data: Any, *, paired: bool | None = None) -> Values:
        """The log marginal likelihood of `data` under this prior, all constants included."""
        from priorkit.bayes.updating import arrays, bayes_rule

        if self._batch_shape:
            return arrays.log_marginal(self, model, data, paired)
        return bayes_rule.log_marginal(self, model, data)

    def predictive(self, model: Model) -> Distribution:
        """The distribution of one new observation from `model`."""
        from priorkit.bayes.updating.predictive import predictive

        if self._batch_shape:
            return self._each_changed(lambda member: predictive(member, model))
        return predictive(self, model)

    def expected_loss(self, loss: Loss, action: float) -> float:
        """E[loss(action, theta)]."""
        from priorkit.bayes.decisions.actions import expected_loss

        return expected_loss(self, loss, action)

    def bayes_action(
        self, loss: Loss, *, bounds: Interval | None = None, actions: Sequence[Any] | None = None
    ) -> Values:
        """The action with the least expected `loss(action, theta)`, which need not be convex.

        It is any real number, or one within `bounds`, or one of the listed `actions`.
        """
        from priorkit.bayes.decisions.actions import bayes_action

        return bayes_action(self, loss, bounds, actions)

    def truncate(self, low: float = -math.inf, high: float = math.inf) -> Distribution:
        """This distribution given that the value lies in [low, high]."""
        if self._batch_shape:
            return self._each_changed(lambda member: member.truncate(low, high))
        low, high = checked_interval("a truncation", (low, high))
        start, end = self.support()
        if low <= start and end <= high:
            return self
        with np.errstate(all="ignore"):
            cut = self._truncate(low, high)
        if cut is None:
            raise BayesError(f"{self!r} has no mass between {low:g} and {high:g}")
        return cut

    def transform(
        self,
        forward: str | Callable[[Any], Any],
        inverse: Callable[[Any], Any] | None = None,
        *,
        log_jacobian: Callable[[Any], Any] | None = None,
    ) -> Distribution:
        """The distribution of `forward(theta)`, for a monotone function.

        These names stay exact in the far tails: "log", "exp", "logit", "expit", "odds", "sqrt",
        "square" and "reciprocal". For your own function, `inverse` and `log_jacobian`, which is
        log |d inverse / dy|, are found numerically if you leave them out.
        """
        from priorkit.bayes.distributions.transformed import transform

        if self._batch_shape:
            return self._each_changed(
                lambda member: transform(member, forward, inverse, log_jacobian)
            )
        return transform(self, forward, inverse, log_jacobian)

    def complement(self) -> Distribution:
        """The distribution of 1 - theta, which keeps digits that are lost next to 1."""
        return self.transform("complement")

    def explain(self) -> Explanation:
        """How this distribution came about, in your own numbers."""
        from priorkit.bayes.showing.explanation import explain

        return explain(self)

    def plot(
        self, ax: Axes | None = None, *, label: str | None = None, color: str | None = None
    ) -> Axes:
        """Draw it where its mass is: a posterior with its prior and likelihood.

        With a `label` or a `color` only the one curve is drawn, to be laid over others.
        """
        from priorkit.bayes.showing.plots import plot

        return plot(self, ax, label, color)

    def plot_grid(self, points: int = 400) -> Array:
        """About this many values, in order, at which to draw the density."""
        from priorkit.bayes.showing.plots import plot_grid

        return plot_grid([self], points)

    def to_scipy(self) -> Any:
        """The same distribution as a frozen scipy.stats distribution."""
        from priorkit.bayes.distributions.scipy_bridge import to_scipy

        self._require_proper("scipy equivalent")
        return to_scipy(self)

    def to_dict(self) -> dict[str, Any]:
        """The distribution as plain data, fit for JSON, which `from_dict` reads.

        One that rests on a function of yours is saved as a table of its density.

        >>> from priorkit import Beta
        >>> Beta(2, 8).to_dict()
        {'version': 1, 'kind': 'Beta', 'alpha': 2.0, 'beta': 8.0}
        """
        from priorkit.bayes.exporting.to_dict import to_dict

        return to_dict(self)

    def to_frame(self, mass: float = 0.95) -> Any:
        """A pandas DataFrame of the mean, sd, median and interval of each member or component.

        For a `Discrete` it is the probability of each value.
        """
        from priorkit.bayes.showing.frames import to_frame

        return to_frame(self, mass)

    def to_pymc(self, name: str, **options: Any) -> Any:
        """A variable with this prior, in the PyMC model whose `with` block you are in.

        The `options`, such as `shape=` and `dims=`, are passed on to PyMC.
        """
        from priorkit.bayes.exporting.to_pymc import to_pymc

        return to_pymc(self, name, options)

    # Arithmetic with a number shifts or scales the value, as in `100 * prior - 5`.

    # This makes numpy's numbers hand their arithmetic over too.
    __array_ufunc__ = None

    def _affine(self, slope: Any, intercept: Any) -> Distribution:
        from priorkit.bayes.distributions.affine import affine

        return affine(self, slope, intercept)

    def __add__(self, shift: float) -> Distribution:
        return self._affine(1, shift)

    def __sub__(self, shift: float) -> Distribution:
        return self._affine(1, -shift)

    def __rsub__(self, start: float) -> Distribution:
        return self._affine(-1, start)

    def __mul__(self, factor: float) -> Distribution:
        return self._affine(factor, 0)

    def __truediv__(self, divisor: float) -> Distribution:
        if isinstance(divisor, Distribution):
            return self._affine(divisor, 0)
        if checked_number("the divisor", divisor) == 0:
            raise BayesError("a distribution cannot be divided by 0")
        return self._affine(1 / divisor, 0)

    def __neg__(self) -> Distribution:
        return self._affine(-1, 0)

    __radd__ = __add__
    __rmul__ = __mul__

    # These serve an array of distributions.

    def _all_members(self) -> list[Any]:
        """Its members, in the order of its flattened shape."""
        raise NotImplementedError

    def _for_each(self, value: Callable[[Distribution], float]) -> Array:
        return floats([value(member) for member in self._all_members()]).reshape(self._batch_shape)

    def _each_changed(self, change: Callable[[Distribution], Distribution]) -> Distribution:
        from priorkit.bayes.distributions.arrays import array_of

        changed = [change(member) for member in self._all_members()]
        return array_of(changed, self._batch_shape)._with(_labels=self._labels)

    # A subclass overrides these where it knows better.

    @property
    def _is_sampled(self) -> bool:
        """Whether some of it is known only through draws, so that its density is rough."""
        return False

    def _log_point_mass(self, x: Array) -> Values:
        logs = self.logpdf(x)
        return logs if self.is_discrete else np.full(np.shape(logs), -np.inf)

    def _peaks(self) -> list[Interval]:
        """Each local maximum as (start, end), which differ only on a plateau."""
        from priorkit.bayes.distributions.regions import peaks

        return peaks(self)

    def _hdi(self, mass: float) -> list[Interval]:
        from priorkit.bayes.distributions.regions import highest_density_region

        return highest_density_region(self, mass)

    def _truncate(self, low: float, high: float) -> Distribution | None:
        """None if no mass is left."""
        from priorkit.bayes.distributions.numerical import reweighted

        return reweighted(self, None, (low, high))

    def _as_components(self) -> list[tuple[float, Distribution]]:
        """The components of a mixture that this stands for, each with its log weight."""
        from priorkit.bayes.updating.mixtures import members_of

        return members_of(self)

    # The rest serve `Joint`, which may not import from above itself.

    def _plot_pair(self: Any, indices: list[int], ax: Axes | None) -> Axes:
        from priorkit.bayes.showing.several import plot_pair

        return plot_pair(self, indices, ax)

    def _transform_jointly(self: Any, forward: Callable[[Any], Any]) -> Distribution:
        from priorkit.bayes.distributions.several.functions import transform

        return transform(self, forward)

    def _expect_jointly(self: Any, function: Callable[[Any], Any]) -> Values:
        from priorkit.bayes.distributions.several.functions import expect

        return expect(self, function)

    def _covariance_by_integration(self: Any) -> Array:
        from priorkit.bayes.distributions.several.functions import covariance

        return covariance(self)
