import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure
from pytest import approx
from scipy import stats

import priorkit as pk
from priorkit_convenience import (
    DirichletProcess,
    conflict,
    conjugate_prior,
    sensitivity,
    solve_max_entropy,
)

NORMAL = pk.Normal(0, sd=1), pk.NormalMean(sd=1)


def drawn(result):
    ax = Figure().subplots()
    assert result.plot(ax) is ax
    return ax


def test_a_conflict_shows_the_prediction_and_the_observed_value():
    ax = drawn(conflict(*NORMAL, 9))
    x, density = ax.lines[0].get_data()
    assert density == approx(stats.norm.pdf(x, 0, 2**0.5))
    assert ax.lines[-1].get_xdata()[0] == 9 < ax.get_xlim()[1]


@pytest.mark.parametrize(
    ("arguments", "options", "law"),
    [
        ((pk.Gamma(2, rate=4), pk.ExponentialRate(), [40, 70]), {}, stats.betaprime(2, 2, scale=4)),
        ((pk.Beta(2, 1), pk.UniformUpper(), [0.5]), {}, stats.triang(0)),
        ((*NORMAL, [1, 2]), {"statistic": np.mean, "draws": 4000}, stats.norm(0, 1.5**0.5)),
        (
            (pk.Beta(1, 1), pk.Binomial(9), 3),
            {"statistic": np.sum, "draws": 4000},
            stats.randint(0, 10),
        ),
    ],
)
def test_a_simulated_prediction_follows_its_law_after_pickling(arguments, options, law):
    result = pickle.loads(pickle.dumps(conflict(*arguments, **options)))
    shares, edges, _ = drawn(result).patches[0].get_data()
    assert np.cumsum(shares) == approx(law.cdf(edges[1:]), abs=0.03)


def test_sensitivity_shows_the_mean_under_each_contamination():
    place, mean = drawn(sensitivity(*NORMAL, 4)).lines[0].get_data()
    kept, moved = 0.9 * stats.norm.pdf(4, 0, 2**0.5), 0.1 * stats.norm.pdf(4 - place)
    assert mean == approx((2 * kept + place * moved) / (kept + moved))
    assert (mean.min(), mean.max()) == approx((1.863, 4.597), abs=0.001)


def test_a_process_and_its_median_show_their_distribution_functions():
    process = DirichletProcess(0).update([1, 2, 3])
    t, expected = drawn(process).lines[0].get_data()
    assert expected == approx(np.floor(t) / 3)
    t, below = drawn(process.quantile()).lines[0].get_data()
    assert below == approx(np.array([0, 0.25, 0.75, 1])[t.astype(int)])


def test_priors_show_their_densities():
    tilted, base = drawn(solve_max_entropy(base=pk.Normal(0, sd=1), mean=2)).lines
    assert tilted.get_ydata() == approx(stats.norm.pdf(tilted.get_xdata(), 2))
    assert base.get_label() == "base"
    eta, density = drawn(conjugate_prior(lambda x: x, np.exp, m=1, s=3)).lines[0].get_data()
    assert density == approx(stats.loggamma.pdf(eta, 3))
