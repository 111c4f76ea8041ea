"""Exercises on maximum entropy."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

import priorkit as pk

Array = NDArray[np.float64]


def _faces(rng: np.random.Generator) -> NDArray[np.int64]:
    return np.sort(rng.choice(np.arange(1, 13), rng.integers(4, 8), replace=False))


def _loaded_dice(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for faces, end in ((np.arange(1, 7), -1), (_faces(rng), 0), (_faces(rng), -1)):
        mean = faces.mean() + rng.uniform(0.35, 0.7) * (faces[end] - faces.mean())
        yield {"faces": faces, "mean": round(mean, 2)}


def _extreme_means(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for end, beyond in ((0, 0), (-1, 0), (0, -0.5), (-1, 1)):
        faces = _faces(rng)
        yield {"faces": faces, "mean": float(faces[end] + beyond)}


def _tilts_in_a_straight_line(faces: Array, mean: float) -> Array:
    """Your probabilities have the right mean, but they rise in a straight line, which gives the
    least sum of squares and not the most entropy. It is their logarithms that are linear."""
    centred = faces - faces.mean()
    return np.asarray(1 / len(faces) + centred * (mean - faces.mean()) / (centred @ centred))


def _tilts_by_position(faces: Array, mean: float) -> Array:
    """Your probabilities change by a fixed ratio from each face to the next, which is right only
    for evenly spaced faces. The exponent involves the number on the face."""

    def tilted(eta: float) -> Array:
        weights = np.exp(eta * np.arange(len(faces)))
        return np.asarray(weights / weights.sum())

    return tilted(optimize.brentq(lambda eta: tilted(eta) @ faces - mean, -20, 20))


def _expects_a_finite_tilt(faces: Array, mean: float) -> Array:
    """No finite `eta` gives a mean at or beyond an end face, so the root finder has nothing to
    find. Deal with those cases before you call it."""

    def tilted(eta: float) -> Array:
        weights = np.exp(eta * faces)
        return np.asarray(weights / weights.sum())

    return tilted(optimize.brentq(lambda eta: tilted(eta) @ faces - mean, -10, 10))


@pk.exercise(
    title="The least committal loaded die",
    points=4,
    example={"faces": np.arange(1, 7), "mean": 4.5},
    cases=[
        pk.Cases("loaded dice", _loaded_dice, share=4),
        pk.Cases(
            "means at or beyond an end",
            _extreme_means,
            advice="No finite tilt reaches an end face. Settle these cases before you search.",
        ),
    ],
    compare=pk.Close(rtol=0, atol=2e-3),
    hints=[
        "Use one Lagrange multiplier for the total and one for the mean. What form must "
        "`log p` take?",
        "`p` is proportional to `exp(eta * faces)`, and its mean rises with `eta`. So "
        "`optimize.brentq` can find the one `eta` that fits.",
        "No finite `eta` gives a mean at an end face or beyond it. Settle those cases first: how "
        "many distributions have the largest face as their mean?",
    ],
    misconceptions=[_tilts_in_a_straight_line, _tilts_by_position, _expects_a_finite_tilt],
    curve=pk.Curve("mean", np.linspace(1.2, 5.8, 24), xlabel="mean", ylabel="P(six)", pick=5),
)
def max_entropy_die(faces: Array, mean: float) -> Array | str:
    r"""A die shows the numbers in `faces`, an increasing array of whole numbers from 1 to 12 that
    need not be evenly spaced. You know only that its long-run average is `mean`.

    Of all the distributions $p$ on the faces with that mean, find the one with the largest entropy
    $-\sum_i p_i \log p_i$. Return its probabilities as an array, in the order of `faces`.

    *Edge cases.* `mean` may equal the smallest or the largest face. If no distribution on the
    faces has that mean, return the text `"infeasible"`.
    """
    if not faces[0] <= mean <= faces[-1]:
        return "infeasible"
    if mean in (faces[0], faces[-1]):
        return np.where(faces == mean, 1.0, 0.0)

    def tilted(eta: float) -> Array:
        weights = np.exp(eta * faces)
        return np.asarray(weights / weights.sum())

    # The tilted mean rises with eta, so there is one root.
    return tilted(optimize.brentq(lambda eta: tilted(eta) @ faces - mean, -40, 40))


def _problem(rng: np.random.Generator, features: Array, base: Array) -> pk.Inputs:
    """Targets that a hump off the centre meets, so that they are feasible after rounding."""
    place = np.linspace(0, 1, len(base))
    hump = np.exp(-(((place - rng.choice([0.25, 0.75]) - rng.uniform(-0.08, 0.08)) / 0.25) ** 2))
    witness = (hump + 0.1) * (base > 0)
    targets = (features @ witness / witness.sum()).round(2)
    return {"features": features, "targets": targets, "base": base}


def _two_moments(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for size in (5, 7, 9):
        x = (np.arange(size) - rng.integers(2, size - 1)) / 2
        yield _problem(rng, np.array([x, x**2]), np.ones(size))


def _uneven_bases(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for count in (1, 2, 3):
        x = np.linspace(-2, 2, 9)
        features = np.array([x, np.abs(x), x > 0], dtype=np.float64)[:count]
        yield _problem(rng, features, rng.permutation(np.linspace(1, 9, 9)))


def _awkward_problems(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    x = np.linspace(-2, 2, 9)
    base = rng.integers(1, 6, 9).astype(float)
    base[rng.choice(np.arange(1, 8), 2, replace=False)] = 0
    yield _problem(rng, np.array([x, x**2]), base)
    for size in (6, 8):
        x = np.arange(1.0, size + 1) * rng.integers(10, 30) * 10
        yield _problem(rng, np.array([x, x**2]), np.ones(size))


def _divergence(p: Array, features: Array, targets: Array, base: Array) -> float:
    allowed = base > 0
    return float(special.rel_entr(np.maximum(p[allowed], 0), base[allowed]).sum())


def _broken_constraints(p: Array, features: Array, targets: Array, base: Array) -> float:
    misses = np.abs(features @ p - targets) / np.ptp(features, axis=1)
    return float(np.max([*misses, abs(p.sum() - 1), -p.min(), p[base == 0].sum()]))


def _explain_probabilities(p: Array, features: Array, targets: Array, base: Array) -> str:
    if not np.isfinite(p).all():
        return "Look for an `exp` that overflows, or a logarithm of a zero weight."
    if abs(p.sum() - 1) > 1e-4 or p.min() < -1e-4:
        return f"These are not probabilities: they sum to {p.sum():.5g}, and the least is {p.min():.3g}."
    if p[base == 0].sum() > 1e-4:
        return "An outcome whose weight is 0 must get probability 0."
    ranges = np.ptp(features, axis=1)
    misses = np.abs(features @ p - targets) / ranges
    if misses[row := misses.argmax()] <= 1e-4:
        return "These meet the targets, but others do so with more entropy."
    advice = " Optimisers stall on features this large: rescale them." * bool(ranges.max() > 1e3)
    return (
        f"Row {row} of `features` averages {features[row] @ p:.8g}, not {targets[row]:.8g}.{advice}"
    )


def _meets_one_constraint_at_a_time(features: Array, targets: Array, base: Array) -> Array:
    """You tilt for each constraint in turn, and each tilt spoils the ones before it. The
    multipliers have to be found together."""
    p = base / base.sum()
    for feature, target in zip(features, targets, strict=True):
        gap = (feature - target) / np.ptp(feature)
        eta = optimize.brentq(lambda eta, p, gap: p * np.exp(eta * gap) @ gap, -99, 99, (p, gap))
        p = p * np.exp(eta * gap) / (p @ np.exp(eta * gap))
    return np.asarray(p)


def _ignores_the_base(features: Array, targets: Array, base: Array) -> Array:
    """You meet the constraints, but stay as near as you can to the uniform distribution. The
    task is to stay near `base`, which must appear as a factor in `p`."""
    gaps = (features - targets[:, None]) / np.ptp(features, axis=1, keepdims=True)
    found = optimize.root(lambda eta: gaps @ special.softmax(eta @ gaps), np.zeros(len(gaps)))
    return np.asarray(special.softmax(found.x @ gaps))


def _uses_the_targets_as_multipliers(features: Array, targets: Array, base: Array) -> Array:
    """The form is right, but the multipliers are not the targets. They are unknowns, to be
    solved for so that the expectations come out at the targets."""
    return np.asarray(special.softmax(targets @ features + np.log(base)))


@pk.exercise(
    title="A maximum-entropy solver",
    points=8,
    example={
        "features": np.array([[-1.0, 0, 1, 2], [1, 0, 1, 4]]),
        "targets": np.array([0.5, 1.0]),
        "base": np.array([1.0, 2, 1, 1]),
    },
    cases=[
        pk.Cases("two moments and an even base", _two_moments, share=2),
        pk.Cases("any features and any base", _uneven_bases, share=2),
        pk.Cases("zero weights and huge features", _awkward_problems),
    ],
    compare=pk.Optimum(
        _divergence,
        _broken_constraints,
        tol=1e-3,
        slack=1e-4,
        wording="The check allows the total to miss 1 by 0.0001, each target to be missed by 0.0001 "
        "of its feature's range, and the entropy to fall 0.001 short of the largest.",
        explain=_explain_probabilities,
    ),
    hints=[
        "Lagrange multipliers show that `p` is proportional to `base * exp(eta @ features)`. That "
        "leaves `k` unknowns in place of `n`.",
        "The right `eta` minimises the convex function `log(sum(base * exp(eta @ features))) - "
        "eta @ targets`. Its gradient is the features' mean under `p`, less the targets, and its "
        "Hessian is their covariance.",
        "Shifting or rescaling a feature together with its target leaves `p` as it is. So "
        "subtract the target and divide by the range before you optimise.",
    ],
    misconceptions=[
        _meets_one_constraint_at_a_time,
        _ignores_the_base,
        _uses_the_targets_as_multipliers,
    ],
)
def max_entropy_solver(features: Array, targets: Array, base: Array) -> Array:
    r"""There are $n$ possible outcomes and $k$ facts about them. The array `features` has shape
    $(k, n)$, and its entry $T_{ji}$ is the value of the $j$th feature at outcome $i$. The array
    `targets` holds the $k$ expectations $t_j$. The array `base` holds $n$ weights $b_i$, which
    need not sum to 1. Return the array of $n$ probabilities $p_i$ that maximises the entropy
    relative to the base,

    $$-\sum_i p_i \log\frac{p_i}{b_i} \qquad\text{subject to}\qquad \sum_i p_i = 1, \quad
    \sum_i p_i T_{ji} = t_j \text{ for each } j.$$

    The targets can always be met with $p_i > 0$ wherever $b_i > 0$, and no feature is redundant.
    You may use `scipy.optimize`, or write Newton's method yourself.

    *Edge cases.* A weight may be 0, which rules that outcome out. A feature's values may run
    into the millions.
    """
    # In these units every target is 0 and every feature has range 1.
    gaps = (features - targets[:, None]) / np.ptp(features, axis=1, keepdims=True)

    # The answer is base * exp(eta @ gaps), normalised, at the eta that makes this total least.
    def total(eta: Array) -> float:
        return float(base @ np.exp(eta @ gaps))

    eta = np.zeros(len(gaps))
    for _ in range(100):
        p: Array = base * np.exp(eta @ gaps) / total(eta)
        miss = gaps @ p  # the gradient of log(total)
        if np.abs(miss).max() < 1e-8:
            break
        covariance = (gaps * p) @ gaps.T - np.outer(miss, miss)  # its Hessian
        step = np.linalg.solve(covariance, miss)
        while total(eta - step) > total(eta):  # Newton's step can overshoot
            step /= 2
        eta = eta - step
    return p


def _positive_intervals(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for mass in (0.8, 0.9, 0.95):
        low = round(rng.uniform(1, 3), 1)
        yield {"low": low, "high": round(low * rng.uniform(4, 9), 1), "mass": mass}


def _intervals_from_zero(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for mass in (0.8, 0.9, 0.95):
        yield {"low": 0.0, "high": round(rng.uniform(5, 30), 1), "mass": mass}


def _negative_entropy(answer: Array, low: float, high: float, mass: float) -> float:
    shape, rate = answer
    return -float(
        shape - math.log(rate) + math.lgamma(shape) + (1 - shape) * special.digamma(shape)
    )


def _missed_mass(answer: Array, low: float, high: float, mass: float) -> float:
    shape, rate = answer
    inside = special.gammainc(shape, rate * high) - special.gammainc(shape, rate * low)
    return abs(float(inside) - mass)


def _explain_gamma(answer: Array, low: float, high: float, mass: float) -> str:
    shape, rate = answer
    if not (0 < shape < math.inf and 0 < rate < math.inf):
        return "A Gamma's shape and rate are positive and finite."
    inside = special.gammainc(shape, rate * high) - special.gammainc(shape, rate * low)
    if abs(inside - mass) <= 1e-4:
        return "This Gamma has the right mass, but so has a wider one."
    return (
        f"This Gamma puts {inside:.5g} in the interval, not {mass:g}. If an optimiser gave it, "
        "see whether it reported success. Start it on the interval, and let it vary the "
        "parameters' logarithms."
    )


def _splits_the_tails_equally(low: float, high: float, mass: float) -> tuple[float, float]:
    """Your Gamma has the right mass inside, with equal tails. That is one candidate of many, and
    for a skewed family it is not the widest. Let the split between the tails vary."""
    ends = np.array([1 - mass, 1 + mass]) / 2
    shape = optimize.brentq(lambda a: special.gammaincinv(a, ends) @ [high, -low], 0.05, 1e4)
    return shape, special.gammaincinv(shape, ends[1]) / high


def _matches_a_normal(low: float, high: float, mass: float) -> tuple[float, float]:
    """You give the Gamma the mean and sd of the normal that fits the interval. A Gamma is skewed,
    so its mass inside is then off. Use the Gamma's own distribution function."""
    mean, sd = (low + high) / 2, (high - low) / 2 / special.ndtri((1 + mass) / 2)
    return (mean / sd) ** 2, mean / sd**2


def _returns_the_scale(low: float, high: float, mass: float) -> tuple[float, float]:
    """You found the right Gamma, but return its scale, as scipy would. The rate is asked for."""

    def member(tail: float) -> tuple[float, float]:
        ends = np.array([tail, tail + mass])
        shape = optimize.brentq(lambda a: special.gammaincinv(a, ends) @ [high, -low], 0.05, 1e3)
        return shape, high / special.gammaincinv(shape, ends[1])

    def narrowness(tail: float) -> float:
        a, scale = member(tail)
        return -float(a + math.log(scale) + math.lgamma(a) + (1 - a) * special.digamma(a))

    return member(optimize.minimize_scalar(narrowness, bounds=(0, 1 - mass)).x)


@pk.exercise(
    title="The widest Gamma",
    points=6,
    example={"low": 1.0, "high": 10.0, "mass": 0.9},
    cases=[
        pk.Cases("intervals above zero", _positive_intervals, share=4),
        pk.Cases("intervals from zero", _intervals_from_zero),
    ],
    compare=pk.Optimum(
        _negative_entropy,
        _missed_mass,
        tol=1e-3,
        slack=1e-4,
        wording="Any Gamma passes whose probability inside is within 0.0001 of `mass`, and whose "
        "entropy is within 0.001 of the largest.",
        explain=_explain_gamma,
    ),
    hints=[
        "Two parameters and one constraint leave a curve of candidates. You can search along it, "
        "or give the constraint to `optimize.minimize` with `method='SLSQP'`. Start that from "
        "a Gamma whose mean is the middle of the interval, and keep the shape between 1 and 30",
        "To walk along the curve, choose the probability below `low`. That fixes two quantiles. "
        "Their ratio does not depend on the rate, so it gives the shape, and then either quantile "
        "gives the rate.",
        "When `low` is 0 there is no lower tail to choose. Search over the shape, with the rate "
        "that puts the right quantile at `high`.",
    ],
    misconceptions=[_splits_the_tails_equally, _matches_a_normal, _returns_the_scale],
    curve=pk.Curve("high", np.linspace(4, 12, 5), xlabel="upper end", ylabel="shape", pick=0),
)
def widest_gamma(low: float, high: float, mass: float) -> tuple[float, float]:
    r"""An engineer says that a failure rate lies between `low` and `high` with probability
    `mass`, and you want a Gamma prior because it is conjugate. Many Gammas put exactly that
    probability on the interval. Return the pair `(shape, rate)` of the one with the largest
    entropy.

    With shape $a$ and rate $r$, the density is proportional to $x^{a - 1}e^{-rx}$ and the entropy
    in nats is

    $$a - \log r + \log\Gamma(a) + (1 - a)\,\psi(a),$$

    where $\psi$ is `special.digamma`. `mass` is between 0.8 and 0.95, `high` is at most 30, and
    the best shape is between 1 and 30. If you use a general optimiser, let it vary the logarithms
    of the two parameters, and start it from a Gamma centred on the interval, or it can get lost.

    *Edge case.* `low` may be 0.
    """

    def entropy(shape: float, rate: float) -> float:
        unit_rate = shape + math.lgamma(shape) + (1 - shape) * special.digamma(shape)
        return float(unit_rate - math.log(rate))

    def with_shape(shape: float) -> tuple[float, float]:
        return shape, special.gammaincinv(shape, mass) / high

    def with_lower_tail(tail: float) -> tuple[float, float]:
        # The ratio of two quantiles does not depend on the rate, so it fixes the shape.
        def excess(shape: float) -> float:
            ratio = special.gammaincinv(shape, tail) / special.gammaincinv(shape, tail + mass)
            return float(ratio - low / high)

        shape = optimize.brentq(excess, 0.1, 1000)
        return shape, special.gammaincinv(shape, tail + mass) / high

    # Either way, one number picks out a Gamma that meets the constraint.
    if low == 0:
        best = optimize.minimize_scalar(lambda a: -entropy(*with_shape(a)), bounds=(0.5, 30))
        return with_shape(best.x)
    best = optimize.minimize_scalar(lambda p: -entropy(*with_lower_tail(p)), bounds=(0, 1 - mass))
    return with_lower_tail(best.x)
