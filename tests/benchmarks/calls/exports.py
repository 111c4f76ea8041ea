"""Calls that combine distributions, approximate them, or take them out of the library."""

from functools import partial

import priorkit as pk
import priorkit_convenience as pc

from .inputs import COMPONENTS, OBSERVATIONS, ONE, Call, mixture


def compared(name):
    def prepare(n):
        b, a = pk.Beta(0.4 * n, 0.6 * n), pk.Beta(0.3 * n, 0.7 * n)
        return lambda: getattr(pk, name)(b, a).interval()

    return Call(name, "two Betas worth n trials, and the interval", OBSERVATIONS, prepare)


def in_pymc(n):
    import pymc

    prior = mixture(n)

    def call():
        with pymc.Model():
            prior.to_pymc("theta")

    return call


BETA, COIN = pk.Beta(2, 8), pk.Binomial(n=20)
TABULAR = {
    "Distribution": lambda: mixture(10),
    "Comparison": lambda: pk.compare(COIN, 7),
    "SimulatedRisk": lambda: pk.simulate_risk(BETA, COIN, [0.2, 0.5], draws=200),
    "Conflict": lambda: pc.conflict(BETA, COIN, 15),
    "Sensitivity": lambda: pc.sensitivity(BETA, COIN, 15),
    "MaxEntropy": lambda: pc.solve_max_entropy(support=(0, 1), mean=0.2),
}

CALLS = [
    *(
        Call(f"{name}.to_frame", "a few rows", ONE, lambda n, make=make: make().to_frame)
        for name, make in TABULAR.items()
    ),
    compared("difference"),
    compared("ratio"),
    Call(
        "approximate Approximation",
        "n draws, by three Betas",
        (100, 10_000),
        lambda n: partial(pk.approximate, mixture(3).rvs(n, rng=0), pk.Beta, 3),
    ),
    Call("Distribution.to_pymc", "a mixture of n", COMPONENTS, in_pymc),
    Call(
        "from_dict",
        "a mixture of n",
        COMPONENTS,
        lambda n: partial(pk.from_dict, mixture(n).to_dict()),
    ),
]
