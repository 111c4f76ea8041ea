"""The unit's recipe."""

import pytest

import priorkit as pk


def test_the_recipe_is_the_stated_belief():
    for model, data in [(pk.Binomial(n=10), 7), (pk.Bernoulli(), [1] * 7 + [0] * 3)]:
        posterior = pk.compare(model, data, priors=["maybe-rigged"]).posteriors["maybe-rigged"]
        assert posterior.mean() == pytest.approx(0.5156264800589722, rel=1e-10)


def test_the_recipe_claims_no_belief_about_other_parameters():
    with pytest.raises(pk.NotApplicable, match="from_quantiles"):
        pk.prior("maybe-rigged", pk.Poisson())
