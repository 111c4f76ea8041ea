"""Classical shrinkage rules for normal means of equal variance.

They work along the last axis, so each row of a matrix is a data set of its own. A pandas Series or
DataFrame comes back as one, with its labels.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

import priorkit as pk
from priorkit import toolkit

_RULES = ("james-stein", "positive-part", "strawderman")


def james_stein(
    x: ArrayLike, *, sd: float = 1, centre: float = 0, positive_part: bool = False
) -> pk.Values:
    """Shrink d >= 3 normal means towards a fixed `centre`, by (d - 2) sd^2 / |x - centre|^2.

    With `positive_part` the fraction is at most 1, so that no estimate crosses the centre.

    >>> james_stein([4, -2, 6, 2, -2], sd=2).tolist()
    [3.25, -1.625, 4.875, 1.625, -1.625]
    """
    values = _observations(x, 3, "James-Stein")
    gaps = values - toolkit.checked_number("centre", centre)
    return toolkit.labelled_like(x, _shrunk(values, gaps, sd, values.shape[-1] - 2, positive_part))


def lindley(x: ArrayLike, *, sd: float = 1, positive_part: bool = False) -> pk.Values:
    """Shrink n >= 4 normal means towards their average, by (n - 3) sd^2 / sum((x - average)^2).

    >>> lindley([1, 2, 4, 7, 11], sd=2).round(3).tolist()
    [1.485, 2.364, 4.121, 6.758, 10.273]
    """
    values = _observations(x, 4, "Lindley's rule")
    shrunk = _shrunk(values, _deviations(values), sd, values.shape[-1] - 3, positive_part)
    return toolkit.labelled_like(x, shrunk)


def grand_mean_bayes(
    x: ArrayLike, *, sd: float = 1, nu: float, lam: float, truncated: bool = True
) -> pk.Values:
    """Posterior means under a flat prior on the centre and B^(-nu/2 - 2) exp(-lam / 2B) on B.

    B = tau^2 + sd^2 is the marginal variance. `truncated=False` lets it fall below sd^2, which
    gives a simpler rule that can shrink past the average.

    >>> grand_mean_bayes([1, 2, 4, 7, 11], sd=2, nu=3, lam=2).round(3).tolist()
    [2.986, 3.489, 4.496, 6.007, 8.021]
    """
    values = _observations(x, 1, "this rule")
    gaps, sd = _deviations(values), _sd(sd)
    s = toolkit.checked_number("lam", lam, "zero or positive") / sd / sd
    zeta = _mean_shrinkage(
        _squares(gaps, sd), values.shape[-1] - 1, toolkit.checked_number("nu", nu) + 2, s, truncated
    )
    return toolkit.labelled_like(x, values - zeta * gaps)


def strawderman(x: ArrayLike, *, sd: float = 1, a: float = 0.5, centre: float = 0) -> pk.Values:
    """Posterior means when the shrinkage z = sd^2 / (sd^2 + tau^2) has density z^(-a) on (0, 1).

    The prior is proper for a < 1, and the rule is minimax for a >= 3 - d/2.

    >>> strawderman([10, 0, 0, 0, 0]).round(3).tolist()
    [9.4, 0.0, 0.0, 0.0, 0.0]
    """
    values = _observations(x, 1, "Strawderman's rule")
    gaps = values - toolkit.checked_number("centre", centre)
    squares = _squares(gaps, _sd(sd))
    zeta = _mean_shrinkage(squares, values.shape[-1], 2 - 2 * toolkit.checked_number("a", a), 0)
    return toolkit.labelled_like(x, values - zeta * gaps)


def mean_shrinkage(
    sum_of_squares: ArrayLike, d: int, *, k: float, s: float, truncated: bool = True
) -> pk.Values:
    """E[zeta | x] for d independent N(0, 1/zeta) observations, under the prior chi2_k / s.

    Unless the prior is `truncated` to (0, 1), this is (k + d) / (s + |x|^2), which can exceed 1.

    >>> round(mean_shrinkage(5, 10, k=2, s=2), 4)
    0.786
    """
    squares = toolkit.checked_numbers("sum_of_squares", sum_of_squares, "zero or positive")
    s = toolkit.checked_number("s", s, "zero or positive")
    mean = _mean_shrinkage(
        squares, toolkit.checked_count("d", d), toolkit.checked_number("k", k), s, truncated
    )
    return toolkit.labelled_like(sum_of_squares, mean) if squares.ndim else float(mean)


def shrinkage_risk(rule: str, d: int, norms: ArrayLike, *, a: float = 0.5) -> pk.Values:
    """The exact total squared-error risk of a rule for X ~ N_d(theta, I), at |theta| = `norms`.

    `rule` is "james-stein", "positive-part" or "strawderman" (with its `a`). X itself has risk d.
    For any other rule, use `pk.simulate_risk`.

    >>> round(shrinkage_risk("james-stein", 10, 0), 6)
    2.0
    """
    from scipy import stats

    if rule not in _RULES:
        raise toolkit.wrong_argument("rule", f"one of {', '.join(_RULES)}", rule)
    d = toolkit.checked_count("d", d, 1 if rule == "strawderman" else 3)
    lengths = toolkit.as_numbers("norms", norms)
    if (outside := lengths[~((lengths >= 0) & (lengths <= 1e4))]).size:
        raise toolkit.wrong_argument("norms", "between 0 and 10,000", outside[0])
    # Integrate over |X|, whose sd is below 1, in two pieces that meet at the positive part's kink.
    signal = lengths.reshape(-1, 1) ** 2
    middle = np.sqrt(signal + d)
    low, high = np.maximum(middle - 9, 0), middle + 9
    kink = np.clip(np.sqrt(max(d - 2, 0)), low, high)
    nodes, weights = special.roots_sh_legendre(64)
    radius = np.hstack([low + (kink - low) * nodes, kink + (high - kink) * nodes])
    weights = 2 * radius * np.hstack([(kink - low) * weights, (high - kink) * weights])
    squares = np.maximum(radius**2, 1e-100)
    if rule == "strawderman":
        zeta = _mean_shrinkage(squares, d, 2 - 2 * toolkit.checked_number("a", a), 0)
    else:
        zeta = np.minimum((d - 2) / squares, 1 if rule == "positive-part" else np.inf)
    # E[zeta theta.X] is |theta|^2 times the mean of zeta with two more degrees of freedom.
    own, shifted = (stats.ncx2.pdf(squares, df, signal) for df in (d, d + 2))
    excess = zeta * ((zeta - 2) * squares * own + 2 * signal * shifted)
    risk = d + np.sum(weights * excess, axis=1)
    return risk.reshape(lengths.shape) if lengths.ndim else float(risk[0])


def _truncated_gamma_mean(shape: float, rate: pk.Array) -> pk.Array:
    """The mean of a Gamma that is cut off at 1."""
    # It is a ratio of incomplete gamma functions, which can underflow if rate < shape.
    high, low = np.maximum(rate, shape), np.minimum(rate, shape)
    direct = shape / high * special.gammainc(shape + 1, high) / special.gammainc(shape, high)
    # There, use the same ratio with the tiny common factor cancelled (Kummer's series).
    series = special.hyp1f1(1, shape + 2, low) / special.hyp1f1(1, shape + 1, low)
    return np.asarray(np.where(rate < shape, shape / (shape + 1) * series, direct))


def _mean_shrinkage(
    squares: pk.Array, d: int, k: float, s: float, truncated: bool = True
) -> pk.Array:
    if k + d <= 0:
        raise pk.ImproperError(
            "the posterior is improper: with so few observations, this prior leaves infinite mass "
            "on huge values of tau"
        )
    if truncated:
        mean = _truncated_gamma_mean((k + d) / 2, (s + squares) / 2)
        if np.isnan(mean).any():
            raise pk.AccuracyError(f"the mean shrinkage is out of reach when k + d is {k + d:g}")
        return mean
    if np.any(s + squares == 0):
        raise pk.ImproperError(
            "the posterior is improper: the observations do not scatter at all, and the prior is "
            "not truncated"
        )
    return (k + d) / (s + squares)


def _shrunk(
    values: pk.Array, gaps: pk.Array, sd: float, numerator: int, positive_part: bool
) -> pk.Array:
    squares = _squares(gaps, _sd(sd))
    if positive_part:
        squares = np.maximum(squares, numerator)
    elif np.any(squares == 0):
        raise pk.DataError(
            "every observation is at the centre, where the rule divides by zero: "
            "use positive_part=True"
        )
    return values - numerator / squares * gaps


def _squares(gaps: pk.Array, sd: float) -> pk.Array:
    return np.asarray(np.sum((gaps / sd) ** 2, axis=-1, keepdims=True))


def _deviations(values: pk.Array) -> pk.Array:
    # The shift is exact for equal values, whose mean might be rounded.
    shifted = values - values[..., :1]
    return np.asarray(shifted - shifted.mean(axis=-1, keepdims=True))


def _observations(x: ArrayLike, fewest: int, rule: str) -> pk.Array:
    values = np.atleast_1d(toolkit.as_numbers("the data", x, error=pk.DataError))
    pk.NormalMean(sd=1).validate(values.ravel())
    if (count := np.size(values, axis=-1)) < fewest:
        raise pk.DataError(f"{rule} needs at least {fewest} means, not {count}")
    return values


def _sd(sd: float) -> float:
    advice = "empirical_bayes and hierarchical_bayes take one for each mean, even 0 or infinity"
    if toolkit.as_numbers("sd", sd).ndim:
        raise pk.BayesError(f"sd must be one number, not several: for unequal variances, {advice}")
    if not 0 < (number := toolkit.as_number("sd", sd)) < np.inf:
        raise pk.BayesError(f"sd must be positive and finite, not {number:g}: {advice}")
    return number
