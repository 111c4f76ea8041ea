"""What a timed call is, and the simulated inputs that the calls share."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

import priorkit as pk

ONE = (1, 1)
POINTS = (100, 100_000)
COMPONENTS = (20, 200)
OBSERVATIONS = (10, 10_000)
GROUPS = (10_000, 100_000)


class Call(NamedTuple):
    """`prepare(n)` makes fresh inputs of size n, and returns the function that is timed.

    `names` are the public names that it runs, with spaces between, and `case` says what n counts.
    `target` is the least ratio to the released commit that the call must keep.
    """

    names: str
    case: str
    sizes: tuple[int, ...]
    prepare: Callable
    target: float = 0

    @property
    def title(self):
        return f"{self.names.split()[0]}: {self.case}"


def function(module, names, case, sizes, arguments, options=lambda n: {}):
    """A call of the first of `names`, with `arguments(n)` and `options(n)`."""

    def prepare(n):
        return partial(getattr(module, names.split()[0]), *arguments(n), **options(n))

    return Call(names, case, sizes, prepare)


def methods(owner, case, sizes, make, **arguments):
    """A call of each named method of `make(n)`, with its arguments."""

    def call(name):
        def prepare(n):
            return partial(getattr(make(n), name), *arguments[name])

        return Call(f"{owner}.{name}", case, sizes, prepare)

    return map(call, arguments)


def nothing(_):
    return ()


def rng():
    return np.random.default_rng(0)


def noise(n):
    return rng().normal(size=n)


def shares(n):
    return (np.arange(n) + 0.5) / n


def mixture(n, seed=0):
    shapes = np.random.default_rng(seed).uniform(2, 50, (n, 2))
    return pk.Mixture([pk.Beta(alpha, beta) for alpha, beta in shapes])


def outliers():
    return pk.CustomModel(lambda mu, data: -np.log1p((data - mu) ** 2))


def integrated(n):
    """A posterior with no closed form, from n trials."""
    return pk.Normal(0.3, sd=0.1).truncate(0, 1).update(pk.Bernoulli(), shares(n) < 0.4)


def groups(family, n):
    """A model and data for n groups of unequal size."""
    generator = rng()
    sizes = np.exp(generator.uniform(2, 9, n))
    if family == "binomial":
        trials = sizes.astype(int)
        return pk.Binomial(n=trials), generator.binomial(trials, generator.beta(16, 57, n))
    if family == "Poisson":
        return pk.Poisson(exposure=sizes), generator.poisson(sizes * generator.gamma(2, 1 / 30, n))
    errors = 20 / np.sqrt(sizes)
    return pk.NormalMean(sd=errors), generator.normal(5, np.hypot(2, errors))
