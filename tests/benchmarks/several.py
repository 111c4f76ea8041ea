"""Posterior means in two and three parameters, beside nutpie's NUTS on a compiled PyMC model.

library.py runs these. The sampler takes 2 chains of 1,000 tuning steps and 1,000 draws.
"""

import numpy as np
from scipy import special

import priorkit as pk


def dose_response(count, rows, seed):
    """Simulated groups of five, with an intercept and `count` - 1 predictors."""
    rng = np.random.default_rng(seed)
    x = np.column_stack([np.ones(rows), rng.uniform(-1, 1, (rows, count - 1))])
    return x, rng.binomial(5, special.expit(x @ rng.normal(1, 1, count)))


def ours(x, y, _):
    # As odds, means near 0 can be compared by their ratio too.
    return np.exp(pk.Normal(0, sd=10).update(pk.LogisticRegression(x, n=5), y).mean())


def theirs(_, __, compiled):
    import nutpie

    options = {"draws": 1000, "tune": 1000, "chains": 2, "cores": 1, "progress_bar": False}
    draws = nutpie.sample(compiled, seed=0, **options).posterior["beta"].to_numpy()
    return np.exp(draws.mean(axis=(0, 1)))


def compiled(x, y):
    import nutpie
    import pymc as pm

    with pm.Model() as model:
        beta = pm.Normal("beta", 0, 10, shape=x.shape[1])
        pm.Binomial("y", n=5, logit_p=pm.math.dot(x, beta), observed=y)
    return nutpie.compile_pymc_model(model)


def races(race):
    for name, count, rows, target in (("two parameters", 2, 6, 3), ("three parameters", 3, 15, 2)):
        x, y = dose_response(count, rows, seed=count)
        yield race(name, target, ours, theirs, [(x, y, compiled(x, y))], tolerance=0.15)
