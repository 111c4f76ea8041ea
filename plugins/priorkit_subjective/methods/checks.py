"""Users' judgements as numbers, or an error that says what is wrong with them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

import priorkit as pk
from priorkit import toolkit


def number(name: str, value: Any) -> float:
    result = toolkit.as_number(name, value)
    if not math.isfinite(result):
        raise pk.BayesError(f"{name} must be finite, not {result}")
    return result


def positive(name: str, value: Any) -> float:
    result = number(name, value)
    if result <= 0:
        raise pk.BayesError(f"{name} must be positive, not {result:g}")
    return result


def whole(name: str, value: Any) -> int:
    result = positive(name, value)
    if not result.is_integer():
        raise pk.BayesError(f"{name} must be a whole number, not {result:g}")
    return int(result)


def one_prior(prior: pk.Distribution) -> None:
    if not isinstance(prior, pk.Distribution):
        raise pk.BayesError(f"a prior is needed, like pk.Beta(2, 8), not {prior!r}")
    if not isinstance(prior, pk.Joint) and np.ndim(prior.logpdf(0.5)):
        raise pk.BayesError(f"{prior!r} is an array of priors: pick one by its index")


def a_model(model: pk.Model) -> None:
    if isinstance(model, type) and issubclass(model, pk.Model):
        raise pk.BayesError(f"the model needs its brackets: pk.{model.__name__}(...)")
    if not isinstance(model, pk.Model):
        raise pk.BayesError(f"a model is needed, like pk.Binomial(n=10), not {model!r}")


def numbers(name: str, values: Any) -> pk.Array:
    array = toolkit.as_numbers(name, values).copy()
    if array.ndim != 1:
        raise pk.BayesError(f"{name} must be a flat list of numbers")
    if np.isnan(array).any():
        raise pk.BayesError(f"{name} must not hold NaN")
    return array


def shares(name: str, values: Any) -> pk.Array:
    """Amounts in any unit, as shares of their total."""
    amounts = numbers(name, values)
    if not (np.isfinite(amounts).all() and (amounts >= 0).all() and amounts.any()):
        raise pk.BayesError(f"{name} must be finite, zero or positive, and not all zero")
    amounts /= amounts.max()
    return amounts / float(amounts.sum())
