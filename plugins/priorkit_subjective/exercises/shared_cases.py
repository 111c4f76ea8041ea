"""Inputs that more than one exercise draws."""

import numpy as np

import priorkit as pk


def kinds_of_coin(
    weights: list[float], alphas: list[float], betas: list[float]
) -> dict[str, pk.Array]:
    return {
        "weights": np.round(weights, 2),
        "alphas": np.round(alphas, 1).astype(float),
        "betas": np.round(betas, 1).astype(float),
    }
