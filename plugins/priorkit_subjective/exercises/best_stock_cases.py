"""The shops on which `best_stock` is tried."""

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


def draw_shop(rng: Generator, demand: float, days: int, loss: str, capacity: int) -> pk.Inputs:
    """A small shop, so that a plain loop over every stock and every demand is quick."""
    rate = float(rng.choice([0.4, 0.5, 0.6])) if days else 1.2
    return {
        "sales": rng.poisson(demand, days),
        "shape": round(1.5 + rate * demand * rng.uniform(), 1),
        "rate": rate,
        "loss": pk.Formula(f"lambda stock, demand: {loss}"),
        "capacity": capacity,
    }


def per_loaf(leftover: int, lost: int) -> str:
    return f"np.maximum({leftover} * (stock - demand), {lost} * (demand - stock))"


def clear_cut(draw: Callable[[], pk.Inputs], best: int | None = None) -> pk.Inputs:
    """Draw until one stock is plainly the best: `best`, or else any between empty and full."""
    while True:
        shop = draw()
        losses = expected_losses(**shop)
        (least, runner_up), stock = np.sort(losses)[:2], np.argmin(losses)
        wanted = 0 < stock < shop["capacity"] if best is None else stock == best
        if wanted and runner_up - least > max(0.15, 0.03 * least):
            return shop


def other_losses(rng: Generator) -> Iterator[pk.Inputs]:
    def fined() -> pk.Inputs:
        return draw_shop(rng, 3, 1, f"stock + {rng.integers(20, 50)} * (demand > stock)", 7)

    def dreading() -> pk.Inputs:
        loss = f"(stock - demand) ** 2 * (1 + {rng.integers(5, 15)} * (demand > stock))"
        return draw_shop(rng, 2, 1, loss, 5)

    def in_crates() -> pk.Inputs:
        loss = f"{rng.integers(4, 7)} * np.ceil(stock / 3) + 4 * np.maximum(demand - stock, 0)"
        return draw_shop(rng, 5, 3, loss, 7)

    yield clear_cut(fined)
    yield clear_cut(dreading)
    # The expected loss dips at each whole crate, and the second dip is the deeper.
    yield clear_cut(in_crates, best=6)


def new_or_small_shops(rng: Generator) -> Iterator[pk.Inputs]:
    yield clear_cut(lambda: draw_shop(rng, 2, 0, per_loaf(2, int(rng.integers(3, 9))), 4))
    yield clear_cut(lambda: draw_shop(rng, 5, 2, per_loaf(1, int(rng.integers(4, 9))), 3), best=3)
    yield clear_cut(lambda: draw_shop(rng, 2, 3, per_loaf(int(rng.integers(15, 30)), 1), 2), best=0)


def long_records(rng: Generator) -> Iterator[pk.Inputs]:
    yield clear_cut(lambda: draw_shop(rng, 3, 90, per_loaf(int(rng.integers(6, 15)), 3), 4))


def expected_losses(
    sales: Counts, shape: float, rate: float, loss: Loss, capacity: int
) -> pk.Array:
    demand = np.arange(101)
    a, b = shape + sales.sum(), rate + len(sales)
    log_chance = special.gammaln(a + demand) - special.gammaln(demand + 1) - demand * math.log1p(b)
    return np.asarray(loss(np.arange(capacity + 1)[:, None], demand) @ special.softmax(log_chance))
