import math

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from pytest import approx
from scipy import stats
from scipy.optimize import elementwise

import priorkit as pk
from priorkit_convenience import NoMaximiserError, widest
from priorkit_convenience.exercises import widest_gamma

inf = math.inf
SCIPY = {
    pk.Beta: (stats.beta, lambda a, b: (a, b)),
    pk.Gamma: (stats.gamma, lambda a, b: (a, 0, 1 / b)),
    pk.InverseGamma: (stats.invgamma, lambda a, b: (a, 0, b)),
    pk.LogNormal: (stats.lognorm, lambda a, b: (a, 0, b)),
}


def test_a_narrow_beta():
    beta = widest(pk.Beta, 0.507, 0.509, mass=0.95)
    assert (beta.alpha, beta.beta) == approx((487740, 472378), abs=0.5)


def test_a_tiny_normal():
    normal = widest(pk.Normal, 1e-5, 2e-5, mass=0.9)
    assert (normal.mu, normal.sd) == approx((1.5e-5, 0.5e-5 / stats.norm.ppf(0.95)), rel=1e-12)


def test_a_beta_solves_the_lagrange_conditions_in_mpmath():
    def inside(a, b):
        return mpmath.betainc(a, b, 0.1, 0.4, regularized=True)

    def entropy(a, b):
        pulls = (a - 1) * mpmath.psi(0, a) + (b - 1) * mpmath.psi(0, b)
        return mpmath.log(mpmath.beta(a, b)) - pulls + (a + b - 2) * mpmath.psi(0, a + b)

    def conditions(a, b):
        (p, q), (r, s) = (
            [mpmath.diff(f, (a, b), order) for order in ((1, 0), (0, 1))] for f in (inside, entropy)
        )
        return inside(a, b) - 0.9, p * s - q * r

    exact = [float(each) for each in mpmath.findroot(conditions, (5, 16))]
    beta = widest(pk.Beta, 0.1, 0.4, mass=0.9)
    assert [beta.alpha, beta.beta] == approx(exact, rel=1e-6)


def widest_on_a_grid(family, low, high, mass):
    """The most entropy found by fixing one parameter at a time and solving for the other."""
    law, arguments = SCIPY[family]
    a, log_b = np.meshgrid(np.geomspace(0.02, 300, 240), np.linspace(-9, 9, 500), indexing="ij")

    def miss(log_b, a):
        shape = arguments(a, np.exp(log_b))
        return law.cdf(high, *shape) - law.cdf(low, *shape) - mass

    crossed = np.diff(np.sign(miss(log_b, a))) != 0
    a, left, right = a[:, 1:][crossed], log_b[:, :-1][crossed], log_b[:, 1:][crossed]
    roots = elementwise.find_root(miss, (left, right), args=(a,)).x
    return law.entropy(*arguments(a, np.exp(roots))).max()


@pytest.mark.parametrize("family", SCIPY)
@pytest.mark.parametrize(
    ("low", "high", "mass"),
    [
        (0.1, 0.4, 0.9),
        (0.6, 0.95, 0.99),
        (0.001, 0.5, 0.8),
        (0.02, 0.97, 0.75),
        (0.2, 0.7, 0.1),
        (0, 0.3, 0.9),
        (1e-100, 0.3, 0.9),
    ],
)
def test_no_member_on_a_grid_is_wider(family, low, high, mass):
    found = widest(family, low, high, mass)
    assert isinstance(found, family)
    assert found.probability(low, high) == approx(mass, abs=1e-9)
    assert -1e-9 < found.entropy() - widest_on_a_grid(family, low, high, mass) < 0.03


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.sampled_from([pk.Gamma, pk.InverseGamma, pk.LogNormal, pk.Normal, pk.Cauchy]),
    st.floats(-7, 4),
    st.integers(-200, 200),
    st.floats(0.3, 0.9999),
)
def test_changing_the_unit_changes_nothing_else(family, log_width, exponent, mass):
    high, unit = 1 + 10**log_width, 10.0**exponent
    plain, scaled = widest(family, 1, high, mass), widest(family, unit, high * unit, mass)
    assert scaled.cdf(unit) == approx(plain.cdf(1), abs=2e-5)
    assert scaled.entropy() - math.log(unit) == approx(plain.entropy(), abs=1e-6)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.floats(-60, -0.7), st.floats(-7, 0.5), st.floats(0.5, 0.9999))
def test_a_beta_has_the_mass_at_any_scale(log_low, log_width, mass):
    low = 10**log_low
    high = low * (1 + 10**log_width)
    beta = widest(pk.Beta, low, high, mass)
    assert beta.probability(low, high) == approx(mass, abs=1e-7)
    if high < 1e-12:
        assert beta.alpha == approx(widest(pk.Gamma, low, high, mass).shape, rel=1e-4)


@pytest.mark.parametrize(("low", "high"), [(0.1, 0.4), (0, 0.25), (0.3, 0.9), (2**-30, 2**-28)])
def test_mirroring_the_interval_mirrors_the_beta(low, high):
    left, right = widest(pk.Beta, low, high), widest(pk.Beta, 1 - high, 1 - low)
    assert (left.alpha, left.beta) == approx((right.beta, right.alpha), rel=1e-6)


def test_the_uniform_is_the_widest_beta_of_all():
    assert widest(pk.Beta, 0.05, 0.95, 0.9) == pk.Beta(1, 1)


def test_it_agrees_with_the_exercise():
    for low in (0, 1):
        gamma = widest(pk.Gamma, low, 10, 0.9)
        assert (gamma.shape, gamma.rate) == approx(widest_gamma(low, 10, 0.9), rel=1e-3)


def test_the_simpler_families():
    assert widest(pk.StudentT, 1, 5, 0.9, df=3).scale == approx(2 / stats.t(3).ppf(0.95))
    assert widest(pk.Cauchy, 1, 5, 0.5).scale == approx(2)
    # With y = exp(-rate), the mass in (1, 2) is y - y^2, which is 0.21 at y = 0.3 and at y = 0.7.
    assert widest(pk.Exponential, 1, 2, 0.21).rate == approx(-math.log(0.7))
    assert widest(pk.Exponential, 0, 2, 0.5).median() == approx(2)


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ((pk.Normal, 0, inf), NoMaximiserError, "no maximiser"),
        ((pk.Gamma, 1, inf), NoMaximiserError, "no maximiser"),
        ((pk.Gamma, 0, 1, 0.3), NoMaximiserError, "no maximiser"),
        ((pk.InverseGamma, 0, 1, 0.6), NoMaximiserError, "no maximiser"),
        ((pk.LogNormal, 0, 1, 0.5), NoMaximiserError, "no maximiser"),
        ((pk.Exponential, 1, 2), pk.InfeasibleError, "at most 0.25"),
        ((pk.Beta, 10, 40), pk.InfeasibleError, "lives on"),
        ((pk.Beta, 0, 1), pk.InfeasibleError, "lives on"),
        ((pk.Beta, 0.3, 0.7, 0.05), pk.NotUniqueError, "equally wide"),
        ((pk.Gamma, 1, 1 + 1e-15), pk.AccuracyError, "floats"),
        ((pk.Beta, 0.4, 0.1), pk.BayesError, "low < high"),
        ((pk.Beta, 0.1, 0.4, 90), pk.BayesError, "between 0 and 1"),
        ((pk.Beta(1, 1), 0.1, 0.4), pk.BayesError, "family must be"),
        ((pk.StudentT, 0, 1), pk.BayesError, "df="),
    ],
)
def test_boundary_cases_are_named(arguments, error, cause):
    with pytest.raises(error, match=cause):
        widest(*arguments)
