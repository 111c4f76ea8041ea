"""What is accepted as a prior or a model, and what is said of anything else."""

import inspect

import pytest
from numpy.testing import assert_allclose
from scipy import stats

import priorkit as pk

UNIT_NORMAL = pk.NormalMean(sd=1)


def test_slips_are_told_what_to_write():
    with pytest.raises(TypeError, match="by name: sd="):
        pk.Normal(0, 1)
    with pytest.raises(TypeError, match="by name: rate=, scale="):
        pk.Gamma(2, 3)
    assert "sd" in inspect.signature(pk.Normal).parameters
    with pytest.raises(pk.BayesError, match="CustomModel"):
        pk.Flat().update(lambda mu, x: -((x - mu) ** 2), 2)


@pytest.mark.parametrize("theirs", [stats.norm(1, 2), stats.Normal(mu=1, sigma=2)])
def test_a_scipy_distribution_is_a_prior(theirs):
    posterior = pk.as_prior(theirs).update(UNIT_NORMAL, 6)
    assert_allclose([posterior.mean(), posterior.var()], [5, 0.8], 1e-8)


@pytest.mark.parametrize(
    ("value", "demands", "cause"),
    [
        (0.5, {}, "belief must be a distribution .*, not 0.5"),
        (pk.Beta, {}, "not the class Beta: call it"),
        (pk.Poisson(), {}, "is a model of data.*PoissonCount"),
        (stats.beta, {}, "parameters filled in"),
        (pk.Flat(), {"proper": True}, "belief must be proper"),
        (pk.Beta([1, 2], 3), {"single": True}, "belief must be one distribution"),
    ],
)
def test_what_is_no_prior_is_named(value, demands, cause):
    with pytest.raises(pk.BayesError, match=cause):
        pk.as_prior(value, "belief", **demands)
