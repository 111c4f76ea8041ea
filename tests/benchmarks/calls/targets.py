"""The calls that once were slow, each with the speed-up that it must keep."""

import math
from functools import partial

import numpy as np
from scipy import special, stats

import priorkit as pk
import priorkit_empirical as pe
import priorkit_objective as po
import priorkit_subjective as ps

from .inputs import Call, mixture, noise, outliers

CHAINED = "Distribution.update: n chained, then the mean"
AT_ONCE = "Distribution.update: n at once, then the mean"
GROWTH = (25, 50, 200, 800)

DOSES = np.linspace(0.5, 3, 12)


def two_normals(weight, x):
    first, second = stats.norm.logpdf(x), stats.norm.logpdf(x, 3)
    return np.logaddexp(np.log(weight) + first, np.log1p(-weight) + second)


LIKELIHOODS = {
    "coin": (lambda p, x: x * np.log(p) + (1 - x) * np.log1p(-p), (0, 1)),
    "Poisson": (lambda rate, x: x * np.log(rate) - rate - special.gammaln(x + 1), (0, np.inf)),
    "waiting time": (lambda rate, x: np.log(rate) - rate * x, (0, np.inf)),
    "Gamma shape": (lambda a, x: (a - 1) * np.log(x) - x - special.gammaln(a), (0, np.inf)),
    "Weibull shape": (lambda k, x: np.log(k) + (k - 1) * np.log(x) - x**k, (0, np.inf)),
    "Cauchy location": (lambda mu, x: -np.log(np.pi) - np.log1p((x - mu) ** 2), (-np.inf, np.inf)),
    "normal mean": (lambda mu, x: -((x - mu) ** 2 + np.log(2 * np.pi)) / 2, (-np.inf, np.inf)),
    "waiting time, with math.log": (lambda rate, x: math.log(rate) - rate * x, (0, np.inf)),
    "t degrees of freedom": (lambda df, x: stats.t.logpdf(x, df), (0, np.inf)),
    "Laplace location": (lambda mu, x: -abs(x - mu) - np.log(2), (-np.inf, np.inf)),
    "binomial in log-odds": (po.reparameterise(pk.Binomial(20), special.expit), None),
    "logistic slope": (lambda b, y: special.log_expit((2 * y - 1) * b * DOSES), (-np.inf, np.inf)),
    "mixture weight": (two_normals, (0, 1)),
}


def trials_prior():
    model = pk.Binomial(n=[107, 44, 51, 39, 139, 20, 78, 35])
    return pe.hierarchical_bayes(model, [23, 12, 19, 9, 39, 6, 9, 10]).prior


def chained(n):
    model, posterior = outliers(), pk.Cauchy(0, scale=1)
    for value in noise(n):
        posterior = posterior.update(model, value)
    return posterior.mean()


def at_once(n):
    return pk.Cauchy(0, scale=1).update(outliers(), noise(n)).mean()


def summarised(data):
    posterior = pk.Normal(0, sd=10).update(outliers(), data)
    return posterior.mean(), posterior.hdi()


def under_cauchy(function, thetas, **options):
    return partial(function, pk.Cauchy(0, scale=1), pk.NormalMean(sd=1), thetas, **options)


def jeffreys_call(name, function, support):
    return Call(
        "jeffreys", name, (1,), lambda _: partial(po.jeffreys, function, support=support), 5
    )


TRIALS = "the prior from eight trials"
CALLS = [
    Call("Distribution.hdi", TRIALS, (1,), lambda _: trials_prior().hdi, 20),
    Call(
        "Distribution.expect", TRIALS, (1,), lambda _: partial(trials_prior().expect, np.sqrt), 20
    ),
    Call("Distribution.plot", TRIALS, (1,), lambda _: trials_prior().plot, 20),
    Call("Distribution.explain", TRIALS, (1,), lambda _: trials_prior().explain, 20),
    Call(
        "effective_sample_size",
        f"ELIR of {TRIALS}",
        (1,),
        lambda _: partial(ps.effective_sample_size, trials_prior(), method="elir"),
    ),
    Call("Distribution.hdi", "growth in n components", GROWTH, lambda n: mixture(n).hdi, 5),
    Call("Distribution.entropy", "growth in n components", GROWTH, lambda n: mixture(n).entropy, 5),
    Call(
        "kl_divergence",
        "growth in n components",
        GROWTH,
        lambda n: partial(po.kl_divergence, mixture(n), mixture(n, seed=1)),
        5,
    ),
    Call(
        "effective_sample_size",
        "ELIR, growth in n components",
        GROWTH,
        lambda n: partial(ps.effective_sample_size, mixture(n), method="elir"),
        5,
    ),
    Call(*CHAINED.split(": "), (40, 80, 160, 1000), lambda n: partial(chained, n), 5),
    Call(*AT_ONCE.split(": "), (1000,), lambda n: partial(at_once, n)),
    Call(
        "CustomModel",
        "n observations; update, mean, hdi",
        (100_000,),
        lambda n: partial(summarised, noise(n)),
        5,
    ),
    Call(
        "risk",
        "absolute loss, Cauchy prior, n values",
        (3,),
        lambda n: under_cauchy(pk.risk, np.arange(n), loss="absolute"),
        5,
    ),
    Call(
        "simulate_risk SimulatedRisk",
        "Cauchy prior, n draws",
        (400,),
        lambda n: under_cauchy(pk.simulate_risk, [1], draws=n),
        5,
    ),
    *(jeffreys_call(name, *described) for name, described in LIKELIHOODS.items()),
]
