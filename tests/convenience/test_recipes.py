import numpy as np
import pytest
from pytest import approx

import priorkit as pk

X = np.array([1.0, 2, 6])


def test_max_entropy_applies_only_to_a_bounded_range():
    assert pk.prior("max-entropy", pk.Binomial(20)) == pk.Beta(1, 1)
    with pytest.raises(pk.NotApplicable, match="no maximiser"):
        pk.prior("max-entropy", pk.Poisson())


@pytest.mark.parametrize(
    ("model", "data", "expected"),
    [
        (pk.Binomial(19), 0, pk.Beta(2, 2)),
        (pk.Poisson(2), [0, 8], pk.Gamma(0.5, rate=0.25)),
        (pk.ExponentialRate(), X, pk.Gamma(1, rate=3)),
        (pk.NormalMean(sd=2), X, pk.Normal(3, sd=2)),
        (pk.NormalPrecision(), [2, -2], pk.Gamma(0.5, rate=2)),
    ],
)
def test_the_weak_conjugate_prior_is_a_small_imaginary_sample(model, data, expected):
    assert pk.prior("weak-conjugate", model, data) == expected


@pytest.mark.parametrize("name", ["weak-conjugate", "heavy-tailed"])
def test_the_unit_of_measurement_does_not_matter(name):
    def estimate(unit):
        model, data = pk.NormalMean(sd=2 * unit), X * unit
        return pk.prior(name, model, data).update(model, data).mean() / unit

    assert estimate(1e-9) == approx(estimate(1e9), rel=1e-7)


def test_recipes_say_why_they_do_not_apply():
    with pytest.raises(pk.NotApplicable, match="none were given"):
        pk.prior("weak-conjugate", pk.Poisson())
    with pytest.raises(pk.NotApplicable, match="no events"):
        pk.prior("weak-conjugate", pk.Poisson(), [0, 0])
    with pytest.raises(pk.NotApplicable, match="no spread"):
        pk.prior("weak-conjugate", pk.NormalMeanPrecision(), [3, 3])
    with pytest.raises(pk.NotApplicable, match="normal mean"):
        pk.prior("heavy-tailed", pk.Binomial(5))
