"""The exercise "How many loaves for tomorrow?"."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import special

import priorkit as pk

Counts = NDArray[np.int64]


Loss = Callable[[Any, Any], Any]


_OFF_THE_SHELF = 1e300  # worse than any stock, yet finite, so that the answer gets a remark


def _shop(
    rng: Generator, demand: float, days: int, loss: str, headroom: float | None = None
) -> pk.Inputs:
    """With `headroom`, the shelf ends that many sds above tomorrow's expected demand."""
    rate = float(rng.choice([0.2, 0.25, 0.4]))
    sales, shape = rng.poisson(demand, days), round(rate * demand * rng.uniform(0.7, 1.3))
    mean = (shape + sales.sum()) / (rate + days)
    sd = math.sqrt(mean * (1 + 1 / (rate + days)))
    return {
        "sales": sales,
        "shape": shape,
        "rate": rate,
        "loss": pk.Formula(f"lambda stock, demand: {loss}"),
        "capacity": 70 if headroom is None else math.ceil(mean + headroom * sd),
    }


def _per_loaf(leftover: int, lost: int) -> str:
    return f"np.maximum({leftover} * (stock - demand), {lost} * (demand - stock))"


# Until the long records, the posterior's shape stays below 70, so Gamma(shape + 100) fits a float.
def _leftovers_and_lost_sales(rng: Generator) -> Iterator[pk.Inputs]:
    yield _shop(rng, rng.uniform(24, 29), 1, _per_loaf(2, int(rng.integers(30, 50))))
    yield _shop(rng, rng.uniform(11, 14), 2, _per_loaf(int(rng.integers(4, 8)), 1))
    yield _shop(rng, rng.uniform(4, 6), 5, _per_loaf(2, int(rng.integers(5, 9))))
    yield _shop(rng, rng.uniform(20, 26), 1, _per_loaf(5, int(rng.integers(18, 24))), 1.2)


def _other_losses(rng: Generator) -> Iterator[pk.Inputs]:
    fine, crate, dread = rng.integers(100, 200), rng.integers(5, 8), rng.integers(10, 20)
    yield _shop(rng, rng.uniform(24, 29), 1, f"stock + {fine} * (demand > stock)")
    squared = f"(stock - demand) ** 2 * (1 + {dread} * (demand > stock))"
    yield _shop(rng, rng.uniform(16, 22), 1, squared, 1.6)
    crates = f"{crate} * np.ceil(stock / {crate}) + 4 * np.maximum(demand - stock, 0)"
    yield _shop(rng, rng.uniform(7, 10), 3, crates)


def _new_or_small_shops(rng: Generator) -> Iterator[pk.Inputs]:
    yield _shop(rng, rng.uniform(8, 12), 0, _per_loaf(1, int(rng.integers(2, 5))))
    yield _shop(rng, rng.uniform(24, 29), 1, _per_loaf(1, 6), -1)
    yield _shop(rng, rng.uniform(7, 10), 3, f"{rng.integers(4, 9)} * stock + 2 * (demand > stock)")


def _long_records(rng: Generator) -> Iterator[pk.Inputs]:
    yield _shop(rng, rng.uniform(36, 44), 10, _per_loaf(1, int(rng.integers(3, 7))))
    yield _shop(rng, rng.uniform(14, 20), 28, _per_loaf(int(rng.integers(2, 5)), 1))


def _fits(answer: pk.Values, capacity: int) -> bool:
    return bool(np.abs(answer - np.clip(np.round(answer), 0, capacity)) <= 1e-6)


def _expected_loss(
    answer: pk.Values, sales: Counts, shape: float, rate: float, loss: Loss, capacity: int
) -> float:
    if not _fits(answer, capacity):
        return _OFF_THE_SHELF
    demand = np.arange(201)
    a, b = shape + sales.sum(), rate + len(sales)
    log_chance = special.gammaln(a + demand) - special.gammaln(demand + 1) - demand * math.log1p(b)
    return float(loss(round(float(answer)), demand) @ special.softmax(log_chance))


def _what_it_costs(answer: pk.Array, **shop: Any) -> str:
    if not _fits(answer, shop["capacity"]):
        return f"The stock must be a whole number of loaves from 0 to {shop['capacity']}."
    yours, least = _expected_loss(answer, **shop), _expected_loss(best_stock(**shop), **shop)
    return f"With your stock she expects to lose {yours:.2f}; with the best, {least:.2f}."


def _stocks_the_mean(sales: Counts, shape: float, rate: float, loss: Loss, capacity: int) -> int:
    """You stock the expected demand. That is best for squared error, but when running short and
    having too many cost different amounts, average the loss, not the demand."""
    return min(round(float((shape + sales.sum()) / (rate + len(sales)))), capacity)


def _plugs_in_the_mean(sales: Counts, shape: float, rate: float, loss: Loss, capacity: int) -> int:
    """You treat tomorrow's demand as Poisson at the posterior mean, as if its average were known.
    It is not, and that doubt widens the distribution of demand."""
    demand, mean = np.arange(201), (shape + sales.sum()) / (rate + len(sales))
    chance = special.softmax(demand * math.log(mean) - special.gammaln(demand + 1))
    return int(np.argmin(loss(np.arange(capacity + 1)[:, None], demand) @ chance))


def _ignores_the_sales(sales: Counts, shape: float, rate: float, loss: Loss, capacity: int) -> int:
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


def _caps_demand_at_capacity(
    sales: Counts, shape: float, rate: float, loss: Loss, capacity: int
) -> int:
    """You sum over demands only up to `capacity`. The shelf limits her stock, but not what
    customers ask for, and the days that you leave out are those on which she runs shortest."""
    demand, a, b = np.arange(capacity + 1), shape + sales.sum(), rate + len(sales)
    log_chance = special.gammaln(a + demand) - special.gammaln(demand + 1) - demand * math.log1p(b)
    return int(np.argmin(loss(demand[:, None], demand) @ special.softmax(log_chance)))


def _overflows_on_long_records(
    sales: Counts, shape: float, rate: float, loss: Loss, capacity: int
) -> int:
    """Your method is right, but after a long record the Gamma function is too large for a float.
    The probabilities become NaN, and the search returns 0. Use `stats.nbinom.pmf`, or work in
    logarithms with `special.gammaln`."""
    d, s, r = np.arange(101), shape + sales.sum(), rate + len(sales)
    ways = special.gamma(s + d) / (special.gamma(s) * special.gamma(d + 1))
    chance = ways * (r / (r + 1)) ** s * (r + 1.0) ** -d
    return int(np.argmin(loss(np.arange(capacity + 1)[:, None], d) @ chance))


def _raises_an_overflow_error(
    sales: Counts, shape: float, rate: float, loss: Loss, capacity: int
) -> int:
    """After a long record the Gamma function is too large for a float, though the probability
    that it leads to is not. Use `stats.nbinom.pmf`, or work in logarithms with `math.lgamma`."""
    s, r = shape + sales.sum(), rate + len(sales)
    ways = [math.gamma(s + d) / (math.gamma(s) * math.gamma(d + 1)) for d in range(101)]
    demand = np.arange(101)
    chance = np.array(ways) * (r / (r + 1)) ** s * (r + 1.0) ** -demand
    return int(np.argmin(loss(np.arange(capacity + 1)[:, None], demand) @ chance))


def _always_stocks_nothing(
    sales: Counts, shape: float, rate: float, loss: Loss, capacity: int
) -> int:
    """You return 0 in every case, as `argmin` does when the expected losses are NaN. Print your
    probabilities: they should add up to 1. Factorials and the Gamma function overflow past 170,
    which `stats.nbinom.pmf` avoids."""
    d, s, r = np.arange(201), shape + sales.sum(), rate + len(sales)
    ways = special.gamma(s + d) / (special.gamma(s) * special.gamma(d + 1))
    chance = ways * (r / (r + 1)) ** s * (r + 1.0) ** -d
    return int(np.argmin(loss(np.arange(capacity + 1)[:, None], d) @ chance))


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
        "sales": np.array([23, 31]),
        "shape": 5,
        "rate": 0.25,
        "loss": pk.Formula(
            "lambda stock, demand: np.maximum(stock - demand, 4 * (demand - stock))"
        ),
        "capacity": 60,
    },
    cases=[
        pk.Cases("leftovers and lost sales", _leftovers_and_lost_sales, 4),
        pk.Cases("other losses", _other_losses, 2),
        pk.Cases("a new shop, a full shelf or an empty one", _new_or_small_shops),
        pk.Cases("a long record", _long_records),
    ],
    compare=pk.Optimum(
        _expected_loss,
        tol=0.1,
        likeness=1e-3,
        wording="Any allowed stock whose expected loss is within 0.1 of the least passes.",
        explain=_what_it_costs,
    ),
    hints=[
        "There are three steps: the posterior of the average demand, the distribution of "
        "tomorrow's demand, and the expected loss of each possible stock.",
        "The posterior is a Gamma: the loaves add to the shape and the days add to the rate. With "
        "those, `stats.nbinom.pmf` gives the probability of each demand from 0 to 100.",
        "For each stock, multiply `loss(stock, demands)` by those probabilities and add. Try every "
        "stock, since an optimiser can stop in the wrong dip.",
    ],
    misconceptions=[
        _stocks_the_mean,
        _plugs_in_the_mean,
        _ignores_the_sales,
        _never_fills_the_shelf,
        _caps_demand_at_capacity,
        _overflows_on_long_records,
        _raises_an_overflow_error,
        _always_stocks_nothing,
    ],
    payoff=_a_fortnight_at_the_bakery,
)
def best_stock(sales: Counts, shape: float, rate: float, loss: Loss, capacity: int) -> int:
    r"""Each day's demand for bread is independently Poisson with an unknown mean $\lambda$. The
    shopkeeper's prior is Gamma, with density proportional to $\lambda^{a-1}e^{-b\lambda}$ for
    $a$ = `shape` and $b$ = `rate`. The integer array `sales` holds the demand on each past day.

    If she stocks `stock` loaves tomorrow and customers ask for `demand`, she loses
    `loss(stock, demand)`. That function takes numbers or numpy arrays, and need not be convex.
    Return the whole number of loaves, from 0 to `capacity` inclusive, that minimises her
    expected loss tomorrow, given `sales`.

    You may use this fact. If $\lambda$ is Gamma with shape $s$ and rate $r$, and $D$ given
    $\lambda$ is Poisson, then $D$ is negative binomial, `stats.nbinom(s, r / (r + 1))`:

    $$P(D = d) = \frac{\Gamma(s+d)}{\Gamma(s)\,d!}\left(\frac{r}{r+1}\right)^s
    \left(\frac{1}{r+1}\right)^d.$$

    Demand may exceed `capacity`, but a demand above 100 is so unlikely in every case that you may
    ignore it.

    *Edge cases.* `sales` may be empty. The best stock may be 0, or `capacity`. After a long record
    $s$ is in the hundreds, and $\Gamma$ overflows a float past 171: use `stats.nbinom.pmf`, or
    logarithms and `special.gammaln`.
    """
    s, r = shape + np.sum(sales), rate + len(sales)  # the posterior's shape and rate
    demand = np.arange(101)
    log_ways = special.gammaln(s + demand) - special.gammaln(s) - special.gammaln(demand + 1)
    chance = np.exp(log_ways + s * math.log(r) - (s + demand) * math.log(r + 1))
    # One row for each stock, one column for each demand.
    losses = loss(np.arange(capacity + 1)[:, None], demand)
    return int(np.argmin(losses @ chance))
