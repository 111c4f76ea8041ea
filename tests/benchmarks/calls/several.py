"""Calls in several parameters, and of regression."""

import numpy as np
from scipy import special

import priorkit as pk

from .inputs import ONE, Call, methods, rng

ROWS = (20, 2000)


def predictors(rows, columns=1):
    return rng().normal(size=(rows, columns))


def logistic(rows):
    return pk.LogisticRegression(predictors(rows), intercept=True)


def fitted(rows):
    model = logistic(rows)
    outcomes = np.random.default_rng(1).random(rows) < special.expit(model.X @ [0.5, 1])
    return pk.Independent([pk.Normal(0, sd=5)] * 2).update(model, outcomes)


def linear(columns):
    return pk.LinearRegression(predictors(3 * columns, columns))


def ridge(columns):
    model = linear(columns)
    return model.ridge_prior(1).update(model, np.sin(np.arange(3 * columns))).mean()


def banana():
    return pk.from_logpdf(lambda t: -(t[0] ** 2) - (t[1] - t[0] ** 2) ** 2, [(-np.inf, np.inf)] * 2)


def curves(rows):
    return logistic(rows).curves(pk.Normal(0, sd=2))


CALLS = [
    Call(
        "LogisticRegression Independent", "update, n rows", ROWS, lambda n: lambda: fitted(n).mean()
    ),
    Call("LinearRegression", "ridge, n coefficients", (3, 200), lambda n: lambda: ridge(n)),
    Call("JointDensity", "a curved ridge", ONE, lambda _: lambda: banana().mean()),
    Call(
        "MultivariateNormal",
        "n parameters",
        (3, 200),
        lambda n: lambda: pk.MultivariateNormal(np.zeros(n), cov=np.eye(n) + 1).rvs(100, 0),
    ),
    *methods("Joint", "logistic, n rows", ROWS, fitted, cov=(), plot_pair=()),
    *methods("LinearRegression", "n coefficients", (3, 200), linear, ridge_prior=[1], g_prior=()),
    Call(
        "LinearRegression.curves",
        "n coefficients",
        (3, 200),
        lambda n: lambda: linear(n).curves(pk.Normal(0, sd=1)),
    ),
    Call("LogisticRegression.curves", "n rows", ROWS, lambda n: lambda: curves(n)),
    *methods("RegressionCurves", "n rows", ROWS, curves, explain=(), plot=(), to_frame=()),
]
