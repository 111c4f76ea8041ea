"""Exercises on a shopkeeper: turning her judgements into a prior, and her sales into an order."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import optimize, special

import priorkit as pk

Counts = NDArray[np.int64]
Loss = Callable[[Any, Any], Any]


def _judged(low: float, high: float, p_low: float, p_high: float) -> pk.Inputs:
    low, high = float(f"{low:.3g}"), float(f"{high:.3g}")
    return {"low": low, "high": high, "p_low": p_low, "p_high": p_high}


def _everyday_judgements(rng: Generator) -> Iterator[pk.Inputs]:
    for p_low, p_high, least, most in [
        (0.05, 0.95, 5, 9),
        (0.25, 0.75, 2, 3),
        (0.1, 0.9, 3, 5),
        (0.5, 0.9, 1.8, 2.4),
    ]:
        low = rng.uniform(3, 9)
        yield _judged(low, low * rng.uniform(least, most), p_low, p_high)


def _extreme_judgements(rng: Generator) -> Iterator[pk.Inputs]:
    rare, large, middling = rng.uniform(1, 9, 3) * [1e-7, 1e4, 1]
    yield _judged(rare, rare * rng.uniform(10, 50), 0.05, 0.95)
    yield _judged(large, large * rng.uniform(1.1, 1.2), 0.1, 0.9)
    yield _judged(middling, middling * rng.uniform(1000, 5000), 0.1, 0.9)


def _worse_miss(answer: pk.Array, low: float, high: float, p_low: float, p_high: float) -> float:
    shape, rate = answer
    fitted = special.gammainc(shape, rate * np.array([low, high]))
    return float(np.abs(fitted - [p_low, p_high]).max())


def _returns_the_scale(low: float, high: float, p_low: float, p_high: float) -> tuple[float, float]:
    """Your shape is right, but the second number is the scale, which is what scipy works with.
    The question asks for the rate."""

    def excess(shape: float) -> float:
        ratio = special.gammaincinv(shape, p_high) / special.gammaincinv(shape, p_low)
        return math.log(ratio * low / high)

    shape = math.exp(optimize.brentq(lambda t: excess(math.exp(t)), -3, 9, xtol=1e-6))
    return shape, low / special.gammaincinv(shape, p_low)


def _matches_a_normal(low: float, high: float, p_low: float, p_high: float) -> tuple[float, float]:
    """You fitted a normal distribution and gave the Gamma its mean and variance. A Gamma is
    skewed, so its quantiles then land elsewhere. Solve with the Gamma's own quantiles."""
    sd = (high - low) / (special.ndtri(p_high) - special.ndtri(p_low))
    mean = low - sd * special.ndtri(p_low)
    return (mean / sd) ** 2, mean / sd**2


@pk.exercise(
    title="A prior from two quantiles",
    points=6,
    example={"low": 10, "high": 40, "p_low": 0.05, "p_high": 0.95},
    cases=[
        pk.Cases("everyday judgements", _everyday_judgements, 3),
        pk.Cases("extreme judgements", _extreme_judgements),
    ],
    compare=pk.Optimum(_worse_miss, tol=2e-3),
    hints=[
        "You have two equations in two unknowns. A numerical solver can take both at once, but "
        "one unknown can be removed by hand, which is far more reliable.",
        "Changing the rate stretches every quantile by the same factor. So what does `high / low` "
        "depend on?",
        "Use `optimize.brentq` to find the shape at which a Gamma of rate 1 has the right ratio "
        "of quantiles (`stats.gamma.ppf`). Then choose the rate that moves them into place.",
    ],
    misconceptions=[_returns_the_scale, _matches_a_normal],
    curve=pk.Curve("high", np.linspace(25, 100, 16), xlabel="high", ylabel="shape", pick=0),
)
def gamma_from_quantiles(
    low: float, high: float, p_low: float, p_high: float
) -> tuple[float, float]:
    r"""A shopkeeper is unsure of $\lambda$, her average daily demand. She judges that
    $P(\lambda \le$ `low`$) =$ `p_low` and $P(\lambda \le$ `high`$) =$ `p_high`, where
    0 < `low` < `high` and 0 < `p_low` < `p_high` < 1.

    Return `(shape, rate)` for the Gamma prior that agrees with both judgements. With shape $a$
    and **rate** $b$, its density is proportional to $\lambda^{a-1} e^{-b\lambda}$. Your answer's
    objective is the larger of its two errors in probability, so the best possible is 0.

    *Edge cases.* The values may be as small as $10^{-7}$ or as large as $10^6$, and close together
    or far apart. The shape always lies between 0.1 and 1000.
    """

    # The rate only stretches the axis, so the ratio of two quantiles depends on the shape alone.
    def excess_ratio(log_shape: float) -> float:
        lower, upper = special.gammaincinv(math.exp(log_shape), [p_low, p_high])
        return math.log(upper / lower) - math.log(high / low)

    shape = math.exp(optimize.brentq(excess_ratio, math.log(0.05), math.log(1e4)))
    return shape, special.gammaincinv(shape, p_low) / low


def _shop(rng: Generator, demand: float, days: int, loss: str, capacity: int = 90) -> pk.Inputs:
    rate = float(rng.choice([0.2, 0.25, 0.4]))
    return {
        "sales": rng.poisson(demand, days),
        "shape": round(rate * demand * rng.uniform(0.7, 1.3)),
        "rate": rate,
        "loss": pk.Formula(f"lambda stock, demand: {loss}"),
        "capacity": capacity,
    }


def _per_loaf(leftover: int, lost: int) -> str:
    return f"np.maximum({leftover} * (stock - demand), {lost} * (demand - stock))"


def _leftovers_and_lost_sales(rng: Generator) -> Iterator[pk.Inputs]:
    yield _shop(rng, rng.uniform(40, 46), 1, _per_loaf(1, int(rng.integers(9, 15))))
    yield _shop(rng, rng.uniform(22, 30), 3, _per_loaf(int(rng.integers(4, 8)), 1))
    yield _shop(rng, rng.uniform(8, 14), 10, _per_loaf(2, int(rng.integers(5, 9))))


def _other_losses(rng: Generator) -> Iterator[pk.Inputs]:
    fine, crate = rng.integers(30, 60), rng.integers(8, 13)
    yield _shop(rng, rng.uniform(8, 14), 7, f"0.5 * stock + {fine} * (demand > stock)")
    yield _shop(rng, rng.uniform(22, 30), 5, "(stock - demand) ** 2 * (1 + 4 * (demand > stock))")
    crates = f"{crate} * np.ceil(stock / {crate}) + 4 * np.maximum(demand - stock, 0)"
    yield _shop(rng, rng.uniform(40, 46), 4, crates)


def _new_or_small_shops(rng: Generator) -> Iterator[pk.Inputs]:
    yield _shop(rng, rng.uniform(22, 30), 0, _per_loaf(1, int(rng.integers(2, 5))))
    yield _shop(rng, rng.uniform(40, 46), 5, _per_loaf(1, 6), int(rng.integers(8, 20)))
    yield _shop(rng, rng.uniform(8, 14), 5, f"{rng.integers(4, 9)} * stock + 2 * (demand > stock)")


def _expected_loss(
    answer: pk.Array, sales: Counts, shape: float, rate: float, loss: Loss, capacity: int
) -> float:
    demand = np.arange(201)
    a, b = shape + sales.sum(), rate + len(sales)
    log_chance = special.gammaln(a + demand) - special.gammaln(demand + 1) - demand * math.log1p(b)
    return float(loss(round(float(answer)), demand) @ special.softmax(log_chance))


def _off_the_shelf(answer: pk.Array, capacity: int, **_: object) -> float:
    """How far the answer is from a whole number of loaves that fits."""
    return float(np.abs(answer - np.clip(np.round(answer), 0, capacity)))


def _stocks_the_mean(sales: Counts, shape: float, rate: float, loss: Loss, capacity: int) -> int:
    """You stock the expected demand. That is best for squared error, but when running short and
    having too many cost different amounts, average the loss, not the demand."""
    return min(round(float((shape + sales.sum()) / (rate + len(sales)))), capacity)


def _plugs_in_the_mean(
    sales: Counts, shape: float, rate: float, loss: Loss, capacity: int
) -> int:
    """You treat tomorrow's demand as Poisson at the posterior mean, as if its average were known.
    It is not, and that doubt widens the distribution of demand."""
    demand, mean = np.arange(201), (shape + sales.sum()) / (rate + len(sales))
    chance = special.softmax(demand * math.log(mean) - special.gammaln(demand + 1))
    return int(np.argmin(loss(np.arange(capacity + 1)[:, None], demand) @ chance))


def _ignores_the_sales(
    sales: Counts, shape: float, rate: float, loss: Loss, capacity: int
) -> int:
    """That is the best stock under the prior alone. Update it with `sales` first."""
    demand = np.arange(201)
    log_chance = special.gammaln(shape + demand) - special.gammaln(demand + 1)
    chance = special.softmax(log_chance - demand * math.log1p(rate))
    return int(np.argmin(loss(np.arange(capacity + 1)[:, None], demand) @ chance))


def _never_fills_the_shelf(
    sales: Counts, shape: float, rate: float, loss: Loss, capacity: int
) -> int:
    """Your search stops one short: a full shelf, `capacity` itself, is allowed too."""
    demand, a, b = np.arange(201), shape + sales.sum(), rate + len(sales)
    log_chance = special.gammaln(a + demand) - special.gammaln(demand + 1) - demand * math.log1p(b)
    return int(np.argmin(loss(np.arange(capacity)[:, None], demand) @ special.softmax(log_chance)))


def _a_fortnight_at_the_bakery() -> None:
    """Put your function behind the counter. Here is a fortnight's demand, simulated from a Poisson
    distribution with mean 31. The shopkeeper's prior expects only 20 a day. A leftover loaf costs
    her 1 and a lost sale costs 4. Watch her order change as the days come in, and notice that it
    stays above her estimate of the average."""
    sales = np.random.default_rng(14).poisson(31, size=14)
    print("demand:", *sales)

    def loss(stock: Any, demand: Any) -> Any:
        return np.maximum(stock - demand, 4 * (demand - stock))

    for days in (0, 1, 2, 4, 7, 14):
        average = (5 + sales[:days].sum()) / (0.25 + days)
        stock = best_stock(sales[:days], 5, 0.25, loss, 60)
        print(f"days seen: {days:2}   expected demand: {average:.1f}   best stock: {stock}")


@pk.exercise(
    title="How many loaves for tomorrow?",
    points=8,
    example={
        "sales": np.array([23, 31, 26]),
        "shape": 5,
        "rate": 0.25,
        "loss": pk.Formula("lambda stock, demand: np.maximum(stock - demand, 4 * (demand - stock))"),
        "capacity": 60,
    },
    cases=[
        pk.Cases("leftovers and lost sales", _leftovers_and_lost_sales, 4),
        pk.Cases("other losses", _other_losses, 2.5),
        pk.Cases("a new shop, a full shelf or an empty one", _new_or_small_shops, 1.5),
    ],
    compare=pk.Optimum(_expected_loss, _off_the_shelf, tol=0.1, likeness=1e-3),
    hints=[
        "There are three steps: the posterior of the average demand, the distribution of "
        "tomorrow's demand, and the expected loss of each possible stock.",
        "The posterior is a Gamma: the loaves add to the shape and the days add to the rate. Put "
        "those into the formula for the probability of each demand from 0 to 200.",
        "For each stock, multiply `loss(stock, demands)` by those probabilities and add. Try every "
        "stock, since an optimiser can stop in the wrong dip.",
    ],
    misconceptions=[
        _stocks_the_mean,
        _plugs_in_the_mean,
        _ignores_the_sales,
        _never_fills_the_shelf,
    ],
    payoff=_a_fortnight_at_the_bakery,
)
def best_stock(sales: Counts, shape: float, rate: float, loss: Loss, capacity: int) -> int:
    r"""Each day's demand for bread is independently Poisson with an unknown mean $\lambda$. The
    shopkeeper's prior is Gamma, with density proportional to $\lambda^{a-1}e^{-b\lambda}$ for
    $a$ = `shape` and $b$ = `rate`. The integer array `sales` holds the demand on each past day.

    If she stocks `stock` loaves tomorrow and customers ask for `demand`, she loses
    `loss(stock, demand)`. That function takes numbers or numpy arrays, and need not be convex.
    Return the whole number of loaves, from 0 to `capacity` inclusive, that minimises the objective:
    her expected loss tomorrow, given `sales`.

    You may use this fact. If $\lambda$ is Gamma with shape $s$ and rate $r$, and $D$ given
    $\lambda$ is Poisson, then $D$ is negative binomial, `stats.nbinom(s, r / (r + 1))`:

    $$P(D = d) = \frac{\Gamma(s+d)}{\Gamma(s)\,d!}\left(\frac{r}{r+1}\right)^s
    \left(\frac{1}{r+1}\right)^d.$$

    Demand above 200 is so unlikely in every case that you may ignore it.

    *Edge cases.* `sales` may be empty. The best stock may be 0, or `capacity`.
    """
    s, r = shape + np.sum(sales), rate + len(sales)  # the posterior's shape and rate
    demand = np.arange(201)
    log_ways = special.gammaln(s + demand) - special.gammaln(s) - special.gammaln(demand + 1)
    chance = np.exp(log_ways + s * math.log(r) - (s + demand) * math.log(r + 1))
    # One row for each stock, one column for each demand.
    losses = loss(np.arange(capacity + 1)[:, None], demand)
    return int(np.argmin(losses @ chance))
