"""Slips that users make get an error that names the cause."""

import numpy as np
import pytest

import priorkit as pk
from priorkit_subjective import from_moments, prior_predictive


def test_a_prior_that_leaves_the_range_is_refused_whatever_is_drawn():
    with pytest.raises(pk.BayesError, match=r"0\.012 outside.*truncate\(0, 1\)"):
        prior_predictive(pk.Normal(0.5, sd=0.2), pk.Bernoulli(), draws=1, rng=0)
    counts = prior_predictive(pk.Normal(100, sd=1), pk.Poisson(), rng=0)
    assert np.mean(counts) == pytest.approx(100, abs=1.5)


@pytest.mark.parametrize("model", [pk.ExponentialRate(), pk.NormalPrecision(mean=0)])
def test_a_prior_too_vague_for_floats(model):
    with pytest.raises(pk.AccuracyError, match="round to 0"):
        prior_predictive(pk.Gamma(0.001, rate=0.001), model, rng=0)


def test_an_sd_at_its_limit_fits_no_beta_however_it_rounds():
    for mean in np.arange(1, 100) / 100:
        with pytest.raises(pk.InfeasibleError, match="has an sd below"):
            from_moments(pk.Beta, mean=mean, sd=np.sqrt(mean * (1 - mean)))
