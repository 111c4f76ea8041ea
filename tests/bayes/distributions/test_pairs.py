"""Differences and ratios, against closed forms that the library does not use."""

import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import integrate, special, stats

import priorkit as pk

TAILS = np.array([1e-12, 1e-5, 0.03, 0.4])
NORMAL, ONE = pk.Normal(sd=1), pk.Exponential(rate=1)
AS_FUNCTION = pk.from_logpdf(lambda x: -(x**2) / 2)
KNOWN = {
    "exponentials": (pk.difference(ONE, ONE), stats.laplace()),
    "uniforms": (
        pk.difference(pk.Uniform(0, 1), pk.Uniform(0, 3)),
        stats.trapezoid(0.25, 0.75, -3, 4),
    ),
    "normal and exponential": (pk.difference(NORMAL, -ONE), stats.exponnorm(1)),
    "gammas with poles": (
        pk.difference(pk.Gamma(0.05, rate=1), -pk.Gamma(0.3, rate=1)),
        stats.gamma(0.35),
    ),
    "narrow against wide": (
        pk.difference(pk.StudentT(1, 5, scale=1e-9), pk.StudentT(1, scale=1e3)),
        stats.cauchy(5, 1e3 + 1e-9),
    ),
    "a function": (pk.difference(AS_FUNCTION, pk.Normal(2, sd=3)), stats.norm(-2, 10**0.5)),
    "half-normal and normal": (
        pk.difference(pk.HalfNormal(scale=0.6), pk.Normal(sd=0.8)),
        stats.skewnorm(0.75),
    ),
    "a denominator around zero": (pk.ratio(NORMAL, pk.Normal(sd=4)), stats.cauchy(0, 0.25)),
    "gammas": (
        pk.ratio(pk.Gamma(0.4, rate=2), pk.Gamma(3, rate=1)),
        stats.betaprime(0.4, 3, 0, 0.5),
    ),
    "a t": (pk.ratio(NORMAL, pk.Gamma(2.5, rate=2.5).transform("sqrt")), stats.t(5)),
    "a negative denominator": (pk.ratio(-ONE, -pk.Gamma(3, rate=1)), stats.lomax(3)),
    "a point over a density": (
        pk.ratio(pk.Discrete([2]), pk.Cauchy(scale=4)),
        stats.cauchy(0, 0.5),
    ),
}


@pytest.mark.parametrize("name", KNOWN)
def test_a_known_law_comes_out(name):
    found, law = KNOWN[name]
    lows, highs = law.ppf(TAILS[1:]), law.isf(TAILS[1:])
    assert found.cdf(lows) == approx(law.cdf(lows), rel=1e-8)
    assert found.sf(highs) == approx(law.sf(highs), rel=1e-8)
    assert found.logpdf([*lows, *highs]) == approx(law.logpdf([*lows, *highs]), abs=1e-8)
    assert law.cdf(found.ppf(TAILS)) == approx(TAILS, rel=1e-7)
    assert law.sf(found.isf(TAILS[1:])) == approx(TAILS[1:], rel=1e-7)
    assert found.support() == law.support()
    if np.isfinite(law.var()):
        assert (found.mean(), found.var()) == approx((law.mean(), law.var()), rel=1e-8, abs=1e-9)


def test_many_values_at_once_agree_with_the_law():
    found, law = KNOWN["normal and exponential"]
    x, q = np.linspace(-6, 20, 3000), np.linspace(0.001, 0.999, 300)
    assert found.logpdf(x) == approx(law.logpdf(x), abs=1e-8)
    assert found.sf(x) == approx(law.sf(x), rel=1e-7)
    assert law.cdf(found.ppf(q)) == approx(q, rel=1e-8)


@pytest.mark.parametrize("far", [60, 3000])
def test_tails_too_small_for_a_float_keep_their_logs(far):
    assert KNOWN["exponentials"][0].logsf(far) == approx(-far - np.log(2), rel=1e-9)
    near_normal = pk.difference(pk.StudentT(1e20), NORMAL)
    assert near_normal.logpdf(far) == approx(stats.norm(0, 2**0.5).logpdf(far), rel=1e-8)


@pytest.mark.parametrize(
    ("b", "a"), [((146, 856), (121, 881)), ((3, 0.1), (2, 0.05)), ((1, 9), (0.5, 4))]
)
def test_the_chance_that_one_beta_is_larger_is_a_finite_sum(b, a):
    i = np.arange(b[0])
    logs = special.betaln(a[0] + i, a[1] + b[1]) - special.betaln(1 + i, b[1]) - special.betaln(*a)
    exact = np.sum(np.exp(logs) / (b[1] + i))
    assert pk.difference(pk.Beta(*b), pk.Beta(*a)).sf(0) == approx(exact, rel=1e-8)
    assert pk.ratio(pk.Beta(*b), pk.Beta(*a)).sf(1) == approx(exact, rel=1e-8)


@pytest.mark.parametrize("failures", [0, 10])
def test_a_pole_inside_the_range_can_be_averaged_over(failures):
    jeffreys = pk.difference(pk.Beta(0.5, failures + 0.5), pk.Beta(0.5, 4.5))
    moment = special.hyp1f1(0.5, failures + 1, 1) * special.hyp1f1(0.5, 5, -1)
    assert jeffreys.expect(np.exp) == approx(moment, rel=1e-7)
    assert jeffreys.mode() == 0


def test_an_update_in_flagrant_conflict_is_right():
    posterior = KNOWN["a function"][0].update(pk.NormalMean(sd=1), 200)
    assert posterior.mean() == approx((200 * 10 - 2) / 11, rel=1e-7)
    with pytest.raises(pk.AccuracyError):
        KNOWN["a function"][0].update(pk.NormalMean(sd=1), 1e5).mean()


def test_counts():
    k, skellam = np.arange(-20, 40), pk.difference(pk.PoissonCount(12), pk.PoissonCount(3))
    assert skellam.pmf(k) == approx(stats.skellam(12, 3).pmf(k), rel=1e-9)
    tenths = pk.Discrete([0.1, 0.2, 0.3])
    assert pk.difference(tenths, tenths).pmf([0, 0.1, 0.2]) == approx([3 / 9, 2 / 9, 1 / 9])
    assert pk.ratio(tenths, tenths).pmf(3) == approx(1 / 9)
    weights = stats.poisson(4).pmf(counts := np.arange(60))
    blurred = pk.difference(pk.PoissonCount(4), NORMAL)
    assert blurred.cdf(2.2) == approx(weights @ stats.norm.cdf(2.2 - counts), rel=1e-10)
    rate = pk.ratio(pk.PoissonCount(4), pk.Gamma(5, rate=1))
    assert (rate.pmf(0), rate.mean()) == approx((np.exp(-4), 1))
    assert rate.sf(0.7) == approx(weights @ stats.gamma(5).cdf(counts / 0.7), rel=1e-10)


def test_spikes_meet_in_a_spike():
    b, a = (pk.Mixture([pk.Discrete([x]), pk.Beta(2, 3)], [0.3, 0.7]) for x in (0.5, 0.25))
    slab = stats.beta(2, 3)
    both = integrate.quad(lambda x: slab.pdf(x) * slab.sf(x + 0.1), 0, 0.9)[0]
    found = pk.difference(b, a)
    assert found.pmf(0.25) == approx(0.09)
    assert found.sf(0.1) == approx(0.09 + 0.21 * (slab.cdf(0.4) + slab.sf(0.35)) + 0.49 * both)


def test_moments_that_do_not_exist():
    for undefined in (
        pk.ratio(ONE, pk.Normal(100, sd=1)),
        pk.ratio(NORMAL, ONE),
        pk.difference(pk.Pareto(1, minimum=1), pk.Pareto(0.5, minimum=1)),
    ):
        with pytest.warns(RuntimeWarning, match="has no mean"):
            assert np.isnan(undefined.mean())
        assert undefined.var() == np.inf
    assert pk.ratio(ONE, pk.Normal(100, sd=1).truncate(0)).mean() == np.inf
    assert pk.ratio(ONE, pk.Beta(1, 5)).mean() == np.inf
    assert "report its median" in pk.ratio(ONE, pk.Beta(1, 5)).explain()
    heavy = pk.ratio(ONE, pk.Beta(2, 5))
    assert (heavy.mean(), heavy.var()) == (approx(6), np.inf)


def test_arrays_are_paired_by_label():
    b = pk.Normal(pd.Series({"x": 1, "y": 20}), sd=1)
    a = pk.Gamma(pd.Series({"y": 5, "x": 3}), rate=1)
    assert pk.difference(b, a).mean() == approx([-2, 15])
    assert pk.difference(b, a)["y"].mean() == approx(15)


def test_what_has_no_answer_is_refused():
    with pytest.raises(pk.BayesError, match=r"exactly 0 with probability 0\.0498"):
        pk.ratio(ONE, pk.PoissonCount(3))
    with pytest.raises(pk.ImproperError):
        pk.difference(pk.Flat(), ONE)
    with pytest.raises(pk.BayesError, match="marginal"):
        pk.difference(pk.Dirichlet([1, 2]), ONE)
    with pytest.raises(pk.BayesError, match=r"pk\.difference"):
        ONE - ONE


SHIFTED = [pk.Beta(2, 5), pk.Gamma(3, rate=2), pk.LogNormal(sigma=1), pk.HalfNormal(scale=2), ONE]
SHIFTED += [
    pk.InverseGamma(4, scale=2),
    pk.Pareto(3, minimum=2),
    pk.StudentT(5, 1),
    pk.Uniform(1, 3),
]
SHIFTED += [pk.Laplace(1, scale=2), pk.Mixture(pk.Beta(np.arange(2, 12), 3))]


@pytest.mark.parametrize("belief", SHIFTED, ids=repr)
@pytest.mark.parametrize(("slope", "shift"), [(3, 0), (-0.5, 2)])
def test_shifting_and_scaling(belief, slope, shift):
    moved, x = (
        pickle.loads(pickle.dumps(np.float64(slope) * belief + shift)),
        belief.ppf([0.2, 0.9]),
    )
    assert moved.cdf(slope * x + shift) == approx([0.2, 0.9] if slope > 0 else [0.8, 0.1])
    assert moved.pdf(slope * x + shift) == approx(belief.pdf(x) / abs(slope))
    assert moved.mean() == approx(slope * belief.mean() + shift)
    assert moved.std() == approx(abs(slope) * belief.std())


def test_shifting_keeps_families_and_points():
    assert (2 * NORMAL - 1, 1 - pk.Beta(2, 5)) == (pk.Normal(-1, sd=2), pk.Beta(5, 2))
    assert (pk.Discrete([35, 40]) / 100).pmf(0.35) == approx(0.5)
    assert (10 * pk.Beta(2, 5) + 5 - 5) / 10 == pk.Beta(2, 5)
