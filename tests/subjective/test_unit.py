"""The unit's recipe and model answers."""

import pytest
from scipy import stats

import priorkit as pk
from priorkit_subjective.plugin import UNIT


def test_the_recipe_is_the_stated_belief():
    for model, data in [(pk.Binomial(n=10), 7), (pk.Bernoulli(), [1] * 7 + [0] * 3)]:
        posterior = pk.compare(model, data, priors=["maybe-rigged"]).posteriors["maybe-rigged"]
        assert posterior.mean() == pytest.approx(0.5156264800589722, rel=1e-10)


def test_the_recipe_claims_no_belief_about_other_parameters():
    with pytest.raises(pk.NotApplicable, match="from_quantiles"):
        pk.prior("maybe-rigged", pk.Poisson())


def _rigged(weight):
    rigged = weight * stats.betabinom.pmf(18, 20, 8, 2)
    return rigged / (rigged + (1 - weight) * stats.binom.pmf(18, 20, 0.5))


@pytest.mark.parametrize(
    ("question", "written", "value"),
    [
        (0, "0.0625", stats.beta.sf(0.5, 1, 4)),
        (0, "0.02", stats.beta.sf(0.5, 2, 8)),
        (0, "0.29", stats.betabinom.pmf(0, 10, 1, 4)),
        (0, "0.005", stats.betabinom.sf(8, 10, 1, 4)),
        (1, "0.00018", stats.binom.pmf(18, 20, 0.5)),
        (1, "0.14", stats.betabinom.pmf(18, 20, 8, 2)),
        (1, "0.44", _rigged(1e-3)),
        (1, "0.07", _rigged(1e-4)),
        (1, "0.89", _rigged(1e-2)),
    ],
)
def test_the_numbers_in_the_model_answers(question, written, value):
    assert written in UNIT.questions[question].model_answer
    assert f"{value:.{len(written) - 2}f}" == written
