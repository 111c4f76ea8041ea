import math
import pickle

import mpmath
import numpy as np
import pytest
from hypothesis import example, given, settings, strategies as st
from pytest import approx
from scipy import special, stats

import priorkit as pk
from priorkit_objective import (
    NotRegularError,
    fisher_information,
    flat,
    haldane,
    jeffreys,
    posterior_is_proper,
    reparameterise,
)

POSITIVE, UNIT, LINE = (0, math.inf), (0, 1), (-math.inf, math.inf)
REGULAR = [
    pk.Binomial(n=[3, 8]),
    pk.NegativeBinomial(successes=3),
    pk.Poisson(exposure=[0.5, 2]),
    pk.ExponentialRate(),
    pk.NormalMean(sd=3),
    pk.NormalPrecision(mean=1),
    pk.NormalVariance(mean=1),
    pk.NormalScale(mean=1),
]


def coin(theta, x):
    return x * np.log(theta) + (1 - x) * np.log(1 - theta)


def poisson(mean, x):
    return x * np.log(mean) - mean - special.gammaln(x + 1)


def normal(theta, x):
    return stats.norm.logpdf(x, theta[0], theta[1])


def test_posterior_means_after_7_of_20():
    model = pk.Binomial(n=20)
    means = [rule(model).update(model, 7).mean() for rule in (flat, jeffreys, haldane)]
    assert means == approx([8 / 22, 7.5 / 21, 7 / 20], rel=1e-10)


def test_densities_and_masses_in_log_odds():
    on_log_odds = [rule(pk.Bernoulli()).transform("logit") for rule in (flat, jeffreys)]
    densities = [prior.pdf(2) for prior in on_log_odds]
    assert densities == approx([0.10499358540350652, 0.10314104104543524], rel=1e-10)
    assert on_log_odds[0].probability(-11, -10) == approx(2.8696446854339214e-05, rel=1e-10, abs=0)


def test_huge_samples_keep_their_digits():
    def posterior(rule, successes, trials):
        return rule(pk.Binomial(n=trials)).update(pk.Binomial(n=trials), successes)

    assert posterior(jeffreys, 0, 10**9).ppf(0.95) == approx(1.9207294080222797e-09, 1e-6, 0)
    assert posterior(flat, 105_227, 350_757).mean() == approx(105_228 / 350_759, rel=1e-12)
    coins, toy = posterior(flat, 178_079, 350_757), posterior(flat, 3_000, 10_000)
    assert coins.interval(0.95) == approx((0.506044, 0.509353), abs=5e-7)
    assert coins.cdf(0.5) == approx(3.767861262673874e-20, rel=1e-7, abs=0)
    assert toy.logsf(0.5) == approx(-827.3499818494395, rel=1e-9)
    assert toy.std() == approx(0.004582062955683718, rel=1e-10)
    assert 1 - toy.probability(0.29, 0.31) == approx(0.029083198506170655, rel=1e-9)


@pytest.mark.parametrize("model", REGULAR, ids=repr)
def test_closed_forms_are_the_root_of_the_information(model):
    theta = np.array([0.01, 0.2, 0.7, 0.95])
    ratios = jeffreys(model).pdf(theta) / np.sqrt(fisher_information(model, theta))
    assert ratios == approx(ratios[0], rel=1e-12)


@pytest.mark.parametrize(
    "model",
    [*REGULAR, pk.UniformUpper(), pk.UniformEndpoints(), pk.NormalMeanPrecision()],
    ids=repr,
)
@pytest.mark.parametrize("rule", [jeffreys, flat])
def test_updates_stay_conjugate(rule, model):
    data = [2, 3] if isinstance(model, pk.Binomial | pk.Poisson) else [2, 3, 5, 4, 9]
    posterior = rule(model).update(model, data)
    assert posterior.is_proper
    assert posterior.derivation.route == "conjugate"


def test_posteriors_of_the_textbook_cases():
    x = np.array([1.0, 2, 4, 7, 11])
    both, ends, upper = pk.NormalMeanPrecision(), pk.UniformEndpoints(), pk.UniformUpper()
    centre = jeffreys(both).update(both, x).marginal(0)
    assert centre.interval(0.9) == approx(stats.t.interval(0.9, 5, 5, x.std() / math.sqrt(5)))
    assert jeffreys(ends).update(ends, x) == pk.BilateralPareto(1, 11, 5)
    assert jeffreys(upper).update(upper, x).mean() == approx(11 * 5 / 4)


@pytest.mark.parametrize(("name", "weight"), [("flat", 1), ("jeffreys", 0.5), ("haldane", 0)])
def test_recipes_count_the_categories(name, weight):
    assert pk.prior(name, pk.Multinomial(), [5, 1, 2]) == pk.Dirichlet([weight] * 3)
    with pytest.raises(pk.NotApplicable, match="number of categories"):
        pk.prior(name, pk.Multinomial())


def test_recipes_say_when_they_do_not_apply():
    with pytest.raises(pk.NotApplicable, match="success probability"):
        pk.prior("haldane", pk.Poisson())
    unnormalised = pk.CustomModel(lambda mean, x: x * np.log(mean) - mean, POSITIVE)
    with pytest.raises(pk.NotApplicable, match="keep every constant"):
        pk.prior("jeffreys", unnormalised)


@pytest.mark.parametrize(("successes", "proper"), [(0, False), (1, True), (19, True), (20, False)])
def test_haldane_needs_a_success_and_a_failure(successes, proper):
    model = pk.Binomial(n=20)
    verdict = posterior_is_proper(haldane(model), model, successes)
    assert bool(verdict) is proper
    assert repr(verdict).startswith("Proper" if proper else "Improper")
    in_log_odds = reparameterise(model, special.expit)
    assert bool(posterior_is_proper(flat(in_log_odds), in_log_odds, successes)) is proper


def test_impossible_data_are_an_error_and_not_a_verdict():
    with pytest.raises(pk.DataError, match="more successes than trials"):
        posterior_is_proper(pk.Flat(), reparameterise(pk.Binomial(n=10), special.expit), 12)


def test_a_users_coin_gives_the_arcsine_law_and_pickles():
    prior = pickle.loads(pickle.dumps(jeffreys(lambda theta, x: coin(theta, x), support=UNIT)))
    levels = np.array([1e-12, 0.01, 0.3, 0.999])
    assert prior.ppf(levels) == approx(np.sin(np.pi * levels / 2) ** 2, rel=1e-7, abs=0)


def test_a_users_poisson_updates_as_the_closed_form_does_far_past_the_table():
    prior = jeffreys(pk.CustomModel(poisson, POSITIVE))
    assert not prior.is_proper
    for counts in ([0, 0], [3, 0, 2, 5], [10**9]):
        mean = prior.update(pk.Poisson(), counts).mean()
        assert mean == approx((sum(counts) + 0.5) / len(counts), rel=1e-7)


def test_an_exact_power_decides_whether_a_posterior_exists():
    def failures_before_a_success(p, x):
        return np.log(p) + x * np.log1p(-p)

    prior = jeffreys(failures_before_a_success, support=UNIT)
    assert not posterior_is_proper(prior, pk.Binomial(n=5), 0)
    assert posterior_is_proper(prior, pk.Binomial(n=5), 1)


def test_the_degrees_of_freedom_of_a_t_have_a_proper_prior():
    def root_information(df):
        with mpmath.workdps(50):
            df = mpmath.mpf(df)
            trigammas = mpmath.psi(1, df / 2) - mpmath.psi(1, (df + 1) / 2)
            return float(mpmath.sqrt(trigammas / 4 - (df + 5) / (2 * df * (df + 1) * (df + 3))))

    prior = jeffreys(lambda df, x: stats.t.logpdf(x, df), support=(1, math.inf))
    assert prior.is_proper
    for df, error in [(1.01, 1e-6), (30, 1e-6), (1e5, 1e-4)]:
        expected = root_information(df) / root_information(2)
        assert prior.pdf(df) / prior.pdf(2) == approx(expected, rel=error, abs=0)


def test_the_prior_may_vanish_inside_its_range():
    prior = jeffreys(lambda t, x: -((x - t**3) ** 2) / 2 - np.log(2 * np.pi) / 2, support=(-1, 2))
    assert prior.cdf([0, 1]) == approx([1 / 9, 2 / 9], rel=1e-6)


def test_a_tail_that_cannot_be_computed_is_an_error_until_it_is_written_in_logs():
    with pytest.raises(pk.AccuracyError, match="support="):
        jeffreys(lambda z, x: coin(special.ndtr(z), x)).cdf(1)
    probit = jeffreys(lambda z, x: special.log_ndtr((2 * x - 1) * z))
    assert probit.cdf(1) == approx(stats.beta.cdf(special.ndtr(1), 0.5, 0.5), rel=1e-7)


@settings(derandomize=True, max_examples=8, deadline=None)
@example(shift=0, scale=0.4825887024651767, power=2.822982236978379)  # mimics a power law
@given(shift=st.floats(-3, 3), scale=st.floats(0.2, 5), power=st.floats(0.4, 3))
def test_jeffreys_commutes_with_reparameterising_a_probability(shift, scale, power):
    def to_original(new):
        return special.expit(shift + new / scale) ** power

    model, new = pk.Binomial(n=3), scale * np.array([-9.0, -1, 0.5, 6])
    change_first = jeffreys(reparameterise(model, to_original), outcomes=range(4))
    assert change_first.cdf(new) == approx(jeffreys(model).cdf(to_original(new)), rel=1e-6)


@settings(derandomize=True, max_examples=8, deadline=None)
@given(
    model=st.sampled_from(REGULAR[2:4] + REGULAR[5:]), power=st.floats(0.3, 3), flip=st.booleans()
)
def test_jeffreys_commutes_with_reparameterising_a_positive_parameter(model, power, flip):
    power, new = -power if flip else power, np.array([0.02, 0.9, 4, 60])
    rule_first = jeffreys(model).transform(lambda theta: theta ** (1 / power))
    change_first = jeffreys(reparameterise(model, lambda new: new**power, POSITIVE))
    assert np.ptp(change_first.logpdf(new) - rule_first.logpdf(new)) < 1e-6


@settings(derandomize=True, max_examples=10, deadline=None)
@given(ratio=st.floats(-5, 5), log_sd=st.floats(-4, 4))
def test_jeffreys_commutes_with_reparameterising_several_parameters(ratio, log_sd):
    def to_original(new):
        return [new[0] * np.exp(new[1]), np.exp(new[1])]

    original = jeffreys(normal, support=[LINE, POSITIVE])
    changed = jeffreys(lambda new, x: normal(to_original(new), x), support=[LINE, LINE])
    expected = original.logpdf(to_original([ratio, log_sd])) + 2 * log_sd
    assert changed.logpdf([ratio, log_sd]) == approx(expected, abs=1e-6)


def test_a_mean_and_a_scale_get_the_inverse_square():
    prior = jeffreys(normal, support=[LINE, POSITIVE])
    assert prior.pdf([[1, 2], [-50, 4], [0, -1]]) == approx(np.sqrt(2) / [4, 16, np.inf], rel=1e-7)
    data = np.array([4.1, 5.3, 2.2, 6.0, 4.4, 3.9, 5.1, 4.8, 3.0, 4.9])
    posterior = prior.update(pk.CustomModel(normal, [LINE, POSITIVE]), data)
    mean = stats.t(len(data), data.mean(), data.std() / np.sqrt(len(data)))
    assert (posterior.mean()[0], posterior.std()[0]) == approx((mean.mean(), mean.std()), abs=4e-7)


def test_parameters_that_the_data_cannot_separate_are_refused():
    with pytest.raises(pk.NotApplicable, match="singular"):
        jeffreys(lambda theta, x: stats.norm.logpdf(x, theta[0] + theta[1]), support=[LINE, LINE])


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: jeffreys(coin), pk.BayesError, "support="),
        (lambda: jeffreys(pk.Poisson), pk.BayesError, "model must be a model"),
        (lambda: jeffreys(pk.Poisson(), support=UNIT), pk.BayesError, "truncate"),
        (lambda: jeffreys(coin, support=(1, 0)), pk.BayesError, "low < high"),
        (lambda: jeffreys(lambda t, x: None), pk.BayesError, "return"),
        (lambda: jeffreys(lambda t, x: coin(0.5, x)), pk.BayesError, "no information"),
        (lambda: jeffreys(normal), IndexError, "several parameters"),
        (lambda: jeffreys(pk.Multinomial(), categories=1), pk.BayesError, "2 or more"),
        (lambda: flat("binomial"), pk.BayesError, "model must be a model"),
        (
            lambda: jeffreys(lambda t, x: stats.uniform.logpdf(x, 0, t), support=POSITIVE),
            NotRegularError,
            "range of the data",
        ),
    ],
)
def test_bad_requests_name_their_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()
