"""Fitting a family to judgements, against scipy.stats and mpmath."""

import math
import pickle

import mpmath
import numpy as np
import pytest
from hypothesis import assume, given, settings, strategies as st
from matplotlib.figure import Figure
from pytest import approx
from scipy import optimize, special, stats

import priorkit as pk
from priorkit_subjective import (
    from_chips,
    from_moments,
    from_proportions,
    from_quantiles,
    from_sample_size,
)

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)
# Each family: scipy's version of it from two positive numbers, and those numbers from a member.
FAMILIES = {
    pk.Beta: (stats.beta, lambda p: (p.alpha, p.beta)),
    pk.Gamma: (lambda a, b: stats.gamma(a, scale=1 / b), lambda p: (p.shape, p.rate)),
    pk.Normal: (stats.norm, lambda p: (p.mu, p.sd)),
    pk.LogNormal: (
        lambda a, b: stats.lognorm(1 / b, scale=a),
        lambda p: (math.exp(p.mu), 1 / p.sigma),
    ),
    pk.StudentT: (lambda a, b: stats.t(4, a, b), lambda p: (p.loc, p.scale)),
}
every_family = pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)


def powers_of_ten(low, high):
    return st.floats(low, high).map(lambda exponent: 10**exponent)


def gamma_cdf(shape, x):
    if shape < 1e4:
        return float(mpmath.gammainc(shape, 0, x, regularized=True))
    a = mpmath.mpf(shape)  # mpmath's series is too slow here
    constant, cuts = mpmath.loggamma(a), mpmath.linspace(x - 12 * mpmath.sqrt(a), x, 4)
    return float(mpmath.quad(lambda t: mpmath.exp((a - 1) * mpmath.log(t) - t - constant), cuts))


@every_family
@seeded
@given(
    a=powers_of_ten(-0.5, 6),
    b=powers_of_ten(-0.3, 6),
    percents=st.sets(st.integers(1, 99), min_size=2, max_size=6),
)
def test_quantiles_of_a_member_give_it_back(family, a, b, percents):
    make, read = FAMILIES[family]
    probabilities = np.array(list(percents)) / 100
    prior = from_quantiles(
        family, dict(zip(probabilities, make(a, b).ppf(probabilities), strict=True))
    )
    assert read(prior) == approx((a, b), rel=1e-5)
    assert prior.largest_miss < 1e-7


@seeded
@given(logits=st.tuples(st.floats(-25, 12), st.floats(-25, 12)), tail=powers_of_ten(-6, -0.5))
def test_any_two_quantiles_are_met(logits, tail):
    assume(abs(logits[0] - logits[1]) > 0.5)
    low, high = special.expit(sorted(logits))
    beta = from_quantiles(pk.Beta, {tail: low, 0.9: high})
    gamma = from_quantiles(pk.Gamma, {tail: low, 0.9: high})
    assert list(stats.beta.cdf([low, high], beta.alpha, beta.beta)) == approx([tail, 0.9], rel=1e-6)
    with mpmath.workdps(30):
        for value, stated in [(low, tail), (high, 0.9)]:
            assert gamma_cdf(gamma.shape, gamma.rate * value) == approx(stated, rel=1e-7, abs=0)


@pytest.mark.parametrize(
    ("low", "high"), [(1e-12, 1e-9), (1e-30, 0.5), (0.001, 0.999), (0.9999, 0.999999), (0.45, 0.5)]
)
def test_awkward_betas_against_mpmath(low, high):
    prior = from_quantiles(pk.Beta, {0.05: low, 0.95: high})
    with mpmath.workdps(40):
        below = [
            mpmath.betainc(prior.alpha, prior.beta, 0, x, regularized=True) for x in (low, high)
        ]
    assert list(map(float, below)) == approx([0.05, 0.95], rel=1e-8)


def test_a_narrow_gamma_with_a_far_lower_tail():
    prior = from_quantiles(pk.Gamma, {1e-6: 999, 0.9: 1000})
    with mpmath.workdps(30):
        assert gamma_cdf(prior.shape, prior.rate * 999) == approx(1e-6, rel=1e-7, abs=0)


def test_a_gamma_whose_quantiles_underflow_on_the_way():
    prior = from_quantiles(pk.Gamma, {0.004: 1e-157, 0.006: 1e-143})
    assert prior.shape == approx(math.log(1.5) / math.log(1e14))  # the cdf is a power of x there


@every_family
def test_quantiles_that_no_member_has_are_fitted_and_reported(family):
    make, read = FAMILIES[family]
    stated = {0.05: 0.1, 0.25: 0.3, 0.5: 0.35, 0.95: 0.5}
    prior, values = from_quantiles(family, stated), list(stated.values())

    def misfit(logs):
        return special.ndtri(make(*np.exp(logs)).cdf(values)) - special.ndtri(list(stated))

    best = optimize.least_squares(misfit, np.log(read(prior)) + 0.1, ftol=1e-14)
    assert read(prior) == approx(np.exp(best.x), rel=1e-4)
    fitted = make(*read(prior)).cdf(values)
    assert [judgement.stated for judgement in prior.judgements] == list(stated)
    assert [judgement.fitted for judgement in prior.judgements] == approx(fitted)
    assert prior.largest_miss == approx(np.abs(fitted - list(stated)).max())
    assert prior.largest_miss > 0.05


@pytest.mark.parametrize(("shift", "unit"), [(0, 1e-12), (0, 1e12), (1e6, 1), (-3, 0.01)])
def test_the_units_do_not_matter(shift, unit):
    stated, edges, chips = {0.1: 1, 0.5: 2, 0.9: 5}, np.arange(5.0), [1, 6, 2, 1]
    moved = {p: shift + unit * x for p, x in stated.items()}
    for plain, other in [
        (from_quantiles(pk.Normal, stated), from_quantiles(pk.Normal, moved)),
        (from_chips(pk.Normal, edges, chips), from_chips(pk.Normal, shift + unit * edges, chips)),
    ]:
        assert [(other.mu - shift) / unit, other.sd / unit] == approx(
            [plain.mu, plain.sd], rel=1e-4
        )


@every_family
@pytest.mark.parametrize(("a", "b"), [(0.6, 0.8), (3, 9), (4e4, 2e5)])
def test_chips_in_a_members_proportions_give_it_back(family, a, b):
    make, read = FAMILIES[family]
    edges = make(a, b).ppf([0, 0.1, 0.3, 0.75, 0.95, 1])
    prior = from_chips(family, edges, [2, 4, 9, 4, 1])
    assert read(prior) == approx((a, b), rel=1e-4)
    assert prior.largest_miss < 1e-5


@every_family
@pytest.mark.parametrize("chips", [[0, 2, 7, 1, 0], [6, 1, 0, 0, 5]])
def test_chips_are_fitted_by_maximum_likelihood(family, chips):
    make, read = FAMILIES[family]
    edges = np.linspace(0.1, 0.6, 6)
    prior = from_chips(family, edges, chips)

    def log_likelihood(a, b):
        return np.log(np.diff(make(a, b).cdf(edges))) @ chips

    best = np.array(read(prior))
    for step in [(1, 0), (0, 1), (1, 1), (1, -1)]:
        for size in (-1e-3, 1e-3):
            assert log_likelihood(*best * np.exp(size * np.array(step))) < log_likelihood(*best)
    assert sum(judgement.fitted for judgement in prior.judgements) == approx(1)


def test_a_stray_chip_far_in_the_tail_still_counts():
    prior = from_chips(pk.Normal, [0, 1, 2, 3, 100, 101], [1000, 3000, 1000, 0, 1])
    centres = np.repeat([0.5, 1.5, 2.5, 100.5], [1000, 3000, 1000, 1])
    assert [prior.mu, prior.sd] == approx([centres.mean(), centres.std()], rel=0.03)


@every_family
@seeded
@given(mean=st.floats(1e-9, 0.99), fraction=powers_of_ten(-3, -0.01))
def test_moments_are_met(family, mean, fraction):
    make, read = FAMILIES[family]
    sd = fraction * min(mean, 1 - mean)
    prior = from_moments(family, mean=mean, sd=sd)
    member = make(*read(prior))
    spread = member.std()
    if family is pk.LogNormal:  # scipy's exp(sigma^2) - 1 loses its digits when sigma is small.
        spread = member.mean() * math.sqrt(math.expm1(prior.sigma**2))
    assert [member.mean(), spread] == approx([mean, sd], rel=1e-7, abs=0)


@pytest.mark.parametrize(
    ("family", "stated", "expected"),
    [
        (pk.Beta, {"mean": 0.25}, pk.Beta(4, 12)),
        (pk.Beta, {"mode": 0.25}, pk.Beta(4.5, 11.5)),
        (pk.Gamma, {"mean": 2}, pk.Gamma(32, rate=16)),
        (pk.Gamma, {"mode": 2}, pk.Gamma(33, rate=16)),
        (pk.Normal, {"mode": -1, "observation_sd": 2}, pk.Normal(-1, sd=0.5)),
        (pk.LogNormal, {"mean": 1, "observation_sd": 2}, pk.LogNormal(-0.125, sigma=0.5)),
        (pk.LogNormal, {"mode": 1, "observation_sd": 2}, pk.LogNormal(0.25, sigma=0.5)),
        (
            pk.StudentT,
            {"mean": 1, "observation_sd": 8, "df": 8 / 3},
            pk.StudentT(8 / 3, 1, scale=1),
        ),
    ],
)
def test_a_centre_and_a_sample_size(family, stated, expected):
    prior = from_sample_size(family, size=16, **stated)
    assert prior.parameters == approx(expected.parameters)
    assert prior.largest_miss < 1e-12


def test_proportions_give_a_dirichlet():
    assert list(from_proportions([0.5, 0.3, 0.2], size=20).alpha) == approx([10, 6, 4])
    assert list(from_proportions([50, 30, 20], size=20).alpha) == approx([10, 6, 4])


@every_family
def test_a_fit_is_a_member_of_its_family(family):
    prior = from_quantiles(family, {0.25: 0.2, 0.5: 0.3, 0.75: 0.45})
    plain = family(**prior.parameters)
    assert isinstance(prior, family)
    assert prior == plain and plain == prior and hash(prior) == hash(plain)
    assert repr(prior) == repr(plain)
    copy = pickle.loads(pickle.dumps(prior))
    assert copy == prior and copy.judgements == prior.judgements
    with pytest.raises(AttributeError, match="immutable"):
        prior.judgements = ()


def test_an_exact_fit_says_so():
    assert "meets them all" in from_quantiles(pk.Beta, {0.05: 0.1, 0.95: 0.4}).explain()


def test_a_posterior_is_conjugate_and_leaves_the_judgements_behind():
    prior = from_quantiles(pk.Beta, {0.05: 0.1, 0.95: 0.4})
    posterior = prior.update(pk.Binomial(n=10), 3)
    assert posterior == pk.Beta(prior.alpha + 3, prior.beta + 7)
    assert posterior.derivation.route == "conjugate"
    assert not hasattr(posterior, "judgements")


def test_the_explanation_shows_each_judgement():
    prior = from_quantiles(pk.Normal, {0.25: 0, 0.5: 1, 0.75: 10})
    for text in (str(prior.explain()), prior._repr_markdown_()):
        assert f"largest miss is {prior.largest_miss:.2g}" in text
        for judgement in prior.judgements:
            assert judgement.about in text
            assert f"{judgement.fitted:.4g}" in text


@pytest.mark.parametrize(
    ("fit", "areas"),
    [
        (lambda: from_quantiles(pk.Beta, {0.05: 0.1, 0.5: 0.2, 0.9: 0.4}), [0.45, 0.4]),
        (lambda: from_chips(pk.Normal, [-np.inf, 0, 2, 3, 5], [1, 5, 0, 4]), [0.5, 0, 0.4]),
        (lambda: from_moments(pk.Gamma, mean=3, sd=1), []),
    ],
)
def test_the_plot_shows_the_stated_probabilities_as_areas(fit, areas):
    ax = Figure().subplots()
    assert fit().plot(ax=ax) is ax
    assert [bar.get_width() * bar.get_height() for bar in ax.patches] == approx(areas)
    assert ax.lines


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: from_quantiles(pk.Beta, {0.5: 0.3}), "at least two"),
        (lambda: from_quantiles(pk.Beta, [0.1, 0.4]), "probability: value"),
        (lambda: from_quantiles(pk.Gamma, {5: 1, 95: 4}), "0.05 for 5%"),
        (lambda: from_quantiles(pk.Gamma, {1e-12: 1, 0.5: 4}), "too extreme"),
        (lambda: from_quantiles(pk.Beta, {0.05: 0.4, 0.95: 0.1}), "larger value"),
        (lambda: from_quantiles(pk.Beta, {0.05: 0.4, 0.95: 0.4}), "larger value"),
        (lambda: from_quantiles(pk.Beta, {0.05: 10, 0.95: 40}), "between 0 and 1"),
        (lambda: from_quantiles(pk.LogNormal, {0.05: 0, 0.95: 40}), "between 0 and inf"),
        (lambda: from_quantiles(pk.Normal, {0.05: math.nan, 0.95: 1}), "finite"),
        (lambda: from_quantiles(pk.Normal, {0.05: "low", 0.95: 1}), "must be a number"),
        (lambda: from_quantiles(pk.Gamma, {0.465: 1e-4, 0.466: 1}), "floating point"),
        (lambda: from_quantiles(pk.Beta, {0.05: 0.3, 0.95: 0.3 + 1e-15}), "floating point"),
        (lambda: from_quantiles(pk.Beta(1, 1), {0.05: 0.1, 0.95: 0.4}), "without brackets"),
        (lambda: from_quantiles(pk.Pareto, {0.05: 1, 0.95: 4}), "not Pareto"),
        (lambda: from_quantiles(pk.Normal, {0.05: 1, 0.95: 4}, df=3), "df applies"),
        (lambda: from_chips(pk.Beta, [0, 0.2, 0.4, 1], [0, 10, 0]), "one bin, from 0.2 to 0.4"),
        (lambda: from_chips(pk.Beta, [0, 0.2, 0.4, 1], [5, 5, 0]), "only two bins"),
        (lambda: from_chips(pk.Beta, [0, 0.2, 0.4], [1, 2, 3]), "need 4 edges"),
        (lambda: from_chips(pk.Beta, [0, 0.4, 0.2, 1], [1, 2, 3]), "rising order"),
        (lambda: from_chips(pk.Beta, [0, 0.5, 1, 1.5], [1, 2, 3]), "between 1 and 1.5"),
        (lambda: from_chips(pk.Beta, [0, 0.2, 0.4, 1], [1, -2, 3]), "zero or positive"),
        (lambda: from_chips(pk.Beta, [0, 0.2, 0.4, 1], [0, 0, 0]), "not all zero"),
        (lambda: from_chips(pk.Beta, [0, 0.2, 0.4, 1], [1, math.nan, 3]), "not nan"),
        (lambda: from_chips(pk.Normal, range(1002), [1] * 1001), "too many"),
        (lambda: from_moments(pk.Beta, mean=0.2, sd=0.5), "sd below 0.4"),
        (lambda: from_moments(pk.Gamma, mean=-1, sd=1), "between 0 and inf"),
        (lambda: from_moments(pk.Normal, mean=1, sd=0), "sd must be positive"),
        (lambda: from_moments(pk.StudentT, mean=1, sd=1, df=2), "no finite sd"),
        (lambda: from_sample_size(pk.Beta, size=5), "either mean= or mode="),
        (lambda: from_sample_size(pk.Beta, size=5, mean=0.2, mode=0.2), "not both"),
        (lambda: from_sample_size(pk.Beta, size=2, mode=0.2), "above 2"),
        (lambda: from_sample_size(pk.Beta, size=5, mean=0.2, observation_sd=1), "in trials"),
        (lambda: from_sample_size(pk.Normal, size=5, mean=0), "give observation_sd"),
        (lambda: from_proportions([0.5, 0.5, 0], size=5), "position 2 is 0"),
        (lambda: from_proportions([1], size=5), "two categories"),
    ],
)
def test_bad_judgements_are_refused_with_the_cause(call, cause):
    with pytest.raises(pk.BayesError, match=cause):
        call()


def test_an_sd_at_its_limit_fits_no_beta_however_it_rounds():
    for mean in np.arange(1, 100) / 100:
        with pytest.raises(pk.InfeasibleError, match="has an sd below"):
            from_moments(pk.Beta, mean=mean, sd=np.sqrt(mean * (1 - mean)))
