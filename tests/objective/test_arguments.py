import pytest
from scipy import stats

import priorkit as pk
import priorkit_objective as objective

COIN = pk.Bernoulli()


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        (objective.kl_neighbourhood, (pk.Bernoulli, 0.3, 0.1), "expected a model"),
        (objective.kl_neighbourhood, (COIN, [0.3, 0.4], 0.1), "theta must be one number"),
        (objective.normal_approximation, (pk.Beta(2, 2), 3), "expected a model"),
        (objective.laplace_approximation, (stats.norm(),), "from_scipy"),
        (objective.implied_prior, (stats.norm(), abs), "from_scipy"),
        (objective.posterior_is_proper, (COIN, pk.Beta(0, 0), 1), "priorkit distribution"),
        (objective.soft_threshold, ([1, 2], "1"), "threshold must be a number, not text"),
    ],
)
def test_the_wrong_kind_of_argument_is_named(method, arguments, message):
    with pytest.raises(pk.BayesError, match=message):
        method(*arguments)
