import math

import mpmath
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import optimize, stats

import priorkit as pk
from priorkit_convenience import conflict, newcomb

X = np.array([2.0, -3.5, 4.0])
POOL = pk.Mixture([pk.Beta(10, 90), pk.Beta(90, 10)])
ONE_SD = pk.NormalMean(sd=1)


def summed(observed, *laws):
    """The rule as it is defined, for an equal mixture of laws of counts."""
    chances = np.mean([law.pmf(np.arange(20_000)) for law in laws], axis=0)
    return chances[chances <= chances[observed] * (1 + 1e-9)].sum()


def solved(observed, *laws, root=1):
    """The same for densities, on the scale of the statistic's `root`."""

    def excess(t, level=0.0):
        logs = np.logaddexp.reduce([law.logpdf(t) for law in laws])
        return logs + np.log(np.abs(t) ** (1 - 1 / root)) - level

    level = excess(observed)
    grid = np.geomspace(1e-12, 1e4, 20_001)
    grid = grid if laws[0].support()[0] == 0 else np.concatenate([-grid[::-1], grid])
    changes = np.flatnonzero(np.diff(excess(grid, level) > 0))
    edges = [optimize.brentq(excess, *grid[i : i + 2], (level,), xtol=1e-15) for i in changes]
    ranges = np.reshape([-np.inf, *edges, np.inf], (-1, 2))
    return np.mean(
        [
            sum(
                law.sf(a) - law.sf(b) if a > law.median() else law.cdf(b) - law.cdf(a)
                for a, b in ranges
            )
            for law in laws
        ]
    )


SQUARES = solved(X @ X, stats.betaprime(1.5, 4, scale=12), root=2)


@pytest.mark.parametrize(
    ("prior", "model", "data", "p", "side"),
    [
        (
            pk.Beta(2, 8),
            pk.Binomial([10, 20]),
            [7, 9],
            summed(16, stats.betabinom(30, 2, 8)),
            "high",
        ),
        (pk.Beta(8, 2), pk.Bernoulli(), [0, 0, 1], summed(1, stats.betabinom(3, 8, 2)), "low"),
        (
            pk.Beta(5, 3),
            pk.NegativeBinomial(2),
            [9, 4],
            summed(13, stats.betanbinom(4, 5, 3)),
            "high",
        ),
        (
            pk.Gamma(20, rate=10),
            pk.Poisson([1, 2]),
            [0, 1],
            summed(1, stats.nbinom(20, 10 / 13)),
            "low",
        ),
        (
            pk.Normal(0, sd=1),
            pk.NormalMean(sd=[1, 2]),
            [3, 8],
            2 * stats.norm.sf(4 / 1.8**0.5),
            "high",
        ),
        (
            pk.Gamma(3, rate=2),
            pk.ExponentialRate(),
            [5, 9],
            solved(14, stats.betaprime(2, 3, scale=2)),
            "high",
        ),
        (
            pk.Gamma(3, rate=2),
            pk.ExponentialRate(),
            [0.01] * 4,
            solved(0.04, stats.betaprime(4, 3, scale=2)),
            "low",
        ),
        (pk.Gamma(4, rate=6), pk.NormalPrecision(), X, SQUARES, "high"),
        (pk.InverseGamma(4, scale=6), pk.NormalVariance(1), X + 1, SQUARES, "high"),
        (pk.InverseGamma(4, scale=6).transform("sqrt"), pk.NormalScale(), X, SQUARES, "high"),
        # The density of the largest is 6 t / 5 below 1 and 6 / (5 t^4) above.
        (pk.Pareto(3, minimum=1), pk.UniformUpper(), [4, 1], 2 / 5 / 4**3 + 3 / 5 / 4**8, "high"),
        (pk.Pareto(3, minimum=1), pk.UniformUpper(), [1e9, 1], 2 / 5 / 1e27, "high"),
        (pk.Discrete([0.5, 0.9]), pk.Binomial(5), 0, (0.5**5 + 0.1**5) / 2, "low"),
        (
            POOL,
            pk.Binomial(100),
            50,
            summed(50, stats.betabinom(100, 10, 90), stats.betabinom(100, 90, 10)),
            "between",
        ),
        (
            pk.from_logpdf(POOL.logpdf, (0, 1)),
            pk.Binomial(2000),
            800,
            summed(800, stats.betabinom(2000, 10, 90), stats.betabinom(2000, 90, 10)),
            "between",
        ),
        (
            pk.Mixture([pk.Discrete([0]), pk.Gamma(50, rate=1)]),
            pk.Poisson(),
            5,
            summed(5, stats.poisson(0), stats.nbinom(50, 0.5)),
            "between",
        ),
        (pk.Discrete([-10, 10]), ONE_SD, 2, solved(2, stats.norm(-10), stats.norm(10)), "between"),
        (
            pk.Discrete([0.01, 10]),
            pk.ExponentialRate(),
            [3] * 5,
            solved(15, stats.gamma(5, scale=100), stats.gamma(5, scale=0.1)),
            "between",
        ),
    ],
)
def test_each_model_against_its_known_predictive(prior, model, data, p, side):
    checked = conflict(prior, model, data)
    assert (checked.p_value, checked.side) == (approx(p, rel=1e-7, abs=0), side)


@pytest.mark.parametrize(
    ("prior", "model", "data"),
    [
        (pk.Beta(1, 1), pk.Binomial(1000), 0),
        (pk.Uniform(-100, 100), ONE_SD, 70),
        (pk.Pareto(3, minimum=1), pk.UniformUpper(), 0.01),
        (pk.Gamma(2, rate=1), pk.ExponentialRate(), 0),
    ],
)
def test_data_as_probable_as_any_are_no_conflict_even_at_an_end(prior, model, data):
    assert conflict(prior, model, data).p_value == 1


@pytest.mark.parametrize("x", [0, 3e-5, 0.01])
def test_data_at_the_very_bottom_of_a_trough(x):
    humps = stats.norm(-3), stats.norm(3)
    level = np.logaddexp(*(law.logpdf(x) for law in humps))
    outer = optimize.brentq(lambda t: np.logaddexp(*(h.logpdf(t) for h in humps)) - level, 3, 9)
    p = sum(law.sf(outer) + (law.cdf(x) - law.cdf(-x)) / 2 for law in humps)
    assert conflict(pk.Discrete([-3, 3]), ONE_SD, x).p_value == approx(p, rel=1e-7)


def test_a_plateau_counts_whole_wherever_on_it_the_data_fall():
    prior = pk.Discrete([0.34, 0.57, 1.2], [0.34, 0.5, 0.16])
    for x in np.linspace(0.35, 0.56, 8):
        p = 0.5 * (1 - 0.34 / 0.57) + 0.16 * (1 - 0.34 / 1.2)
        assert conflict(prior, pk.UniformUpper(), x).p_value == approx(p, rel=1e-7)


def test_a_prior_that_is_not_conjugate_against_mpmath():
    tail = mpmath.quad(
        lambda e: mpmath.npdf(e) * (0.5 - mpmath.atan(20 - e) / mpmath.pi), [-9, 0, 9]
    )
    checked = conflict(pk.Cauchy(0, scale=1), pk.NormalMean(sd=1), 20)
    assert checked.p_value == approx(2 * float(tail), rel=1e-7)


def test_a_conflict_too_gross_for_a_float():
    checked = conflict(pk.Gamma(500, rate=1), pk.ExponentialRate(), 99)
    assert checked.log_p_value == approx(-500 * math.log(100), rel=1e-9)
    assert "exp(-2302.59)" in str(checked)


def test_typical_data_are_no_surprise():
    checked = conflict(pk.Beta(5, 5), pk.Binomial(10), 5)
    assert checked.p_value == 1
    assert "no surprise" in str(checked)
    assert conflict(pk.Gamma(2, rate=1), pk.ExponentialRate(), [0, 0]).p_value == 0


def test_simulation_agrees_with_the_exact_answer():
    arguments = pk.Gamma(4, rate=2), pk.Poisson(), [5, 2, 6]
    simulated = conflict(*arguments, statistic=np.mean)
    assert simulated.p_value == approx(conflict(*arguments).p_value, abs=0.03)
    assert "10,000 simulations" in str(simulated)


def test_simulation_finds_data_between_two_humps():
    checked = conflict(POOL, pk.Binomial(100), [50, 48], statistic=np.mean, draws=999)
    assert (checked.p_value, checked.side) == (approx(1 / 1000), "between")


@pytest.mark.parametrize("x", [-3, 3])
def test_simulation_does_not_depend_on_how_the_statistic_is_written(x):
    checked = conflict(pk.Normal(0, sd=1), ONE_SD, x, statistic=lambda x: np.exp(3 * x[0]))
    assert checked.p_value == approx(2 * stats.norm.sf(3 / 2**0.5), abs=0.006)


def test_simulated_categories_are_matched_by_label():
    prior, counts = pk.Dirichlet([90, 10], labels="ab"), pd.Series({"b": 4, "a": 16})
    checked = conflict(prior, pk.Multinomial(), counts, statistic=lambda x: x[0, 0], draws=4000)
    assert checked.p_value == approx(summed(4, stats.betabinom(20, 10, 90)), abs=0.03)


def test_a_chosen_statistic_finds_outliers_under_a_model_with_two_parameters():
    arguments = pk.NormalGamma(30, kappa=1, shape=2, rate=50), pk.NormalMeanPrecision(), newcomb()
    with pytest.raises(pk.BayesError, match="statistic="):
        conflict(*arguments)
    checked = conflict(*arguments, statistic=lambda x: (x.min() - x.mean()) / x.std(), draws=999)
    assert (checked.p_value, checked.side) == (approx(1 / 1000), "low")


def test_bad_input_is_named():
    with pytest.raises(pk.ImproperError):
        conflict(pk.Flat(), pk.NormalMean(sd=1), 4)
    with pytest.raises(pk.DataError):
        conflict(pk.Beta(1, 1), pk.Binomial(10), 12)
    with pytest.raises(pk.DataError):
        conflict(pk.Beta(1, 1), pk.Bernoulli(), [])
    with pytest.raises(pk.BayesError, match="one number"):
        conflict(pk.Beta(1, 1), pk.Bernoulli(), [1, 0], statistic=np.sort)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"statistic": "mean"}, "a function"), ({"statistic": np.mean, "draws": 20}, "at least 100")],
)
def test_a_simulation_that_could_find_nothing_is_refused(options, cause):
    with pytest.raises(pk.BayesError, match=cause):
        conflict(pk.Normal(0, sd=1), pk.NormalMean(sd=1), [100, 100], **options)
