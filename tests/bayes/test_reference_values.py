"""Results that were checked independently, in high precision."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import priorkit as pk

COIN = pk.Mixture([pk.Beta(400, 400), pk.Beta(0.1, 0.1), pk.Beta(1, 1)], weights=[0.8, 0.15, 0.05])
JEFFREYS, HALDANE = pk.Beta(0.5, 0.5), pk.Beta(0, 0)
UNIT_NORMAL, CAUCHY = pk.NormalMean(sd=1), pk.Cauchy(0, scale=1)
SAMPLE = np.array([1, 2, 4, 7, 11])


def flips(prior, heads, n):
    return prior.update(pk.Binomial(n=n), heads)


def test_pseudo_counts():
    posterior = flips(pk.Beta(11, 11), 7, 20)
    assert posterior == pk.Beta(18, 24)
    assert_allclose([posterior.mean(), posterior.mode()], [0.42857142857142855, 0.425], 1e-10)
    assert_allclose(flips(pk.Beta(10, 10), 7, 20).mean(), 0.425, 1e-10)


@pytest.mark.parametrize(
    ("heads", "mean", "weights", "log_marginal"),
    [
        (
            7,
            0.5156264800589722,
            [0.9252518420343108, 0.030051963584256696, 0.04469619438143255],
            -2.285760628484694,
        ),
        (
            10,
            0.9785586002757063,
            [0.013094984076418887, 0.9148358748527738, 0.07206914107080724],
            -2.763498218250363,
        ),
    ],
)
def test_coin_mixture(heads, mean, weights, log_marginal):
    posterior = flips(COIN, heads, 10)
    assert_allclose([posterior.mean(), *posterior.weights], [mean, *weights], 1e-10)
    assert_allclose(COIN.log_marginal(pk.Binomial(n=10), heads), log_marginal, 1e-10)


@pytest.mark.parametrize(
    ("heads", "levels", "expected"),
    [
        (7, [0.025, 0.5, 0.975], [0.46687661605684944, 0.5038622873164373, 0.7472292444642141]),
        (
            0,
            [0.001, 0.025, 0.5, 0.975],
            [
                1.5319886149332088e-31,
                1.4610181950885793e-17,
                0.0001494390106540172,
                0.1907910579265564,
            ],
        ),
    ],
)
def test_coin_mixture_quantiles(heads, levels, expected):
    posterior = flips(COIN, heads, 10)
    assert_allclose([posterior.ppf(level) for level in levels], expected, 1e-8)
    assert_allclose(posterior.ppf(levels * 4), expected * 4, 1e-8)


def test_coin_mixture_at_the_extremes():
    assert_allclose(COIN.ppf(0.001), 1.538068958201395e-19, 1e-7)
    assert_allclose(flips(COIN, 10, 10).complement().ppf(0.025), 1.4610181950885793e-17, 1e-7)
    run = flips(COIN, 5000, 5000)
    assert_allclose(
        [run.log_weights[0], run.complement().mean()],
        [-898.0770541184407, 2.0057424415961334e-05],
        1e-8,
    )
    assert_allclose(
        flips(COIN, 500_010_000, 1e9).weights,
        [0.9957795905622985, 0.0014617750683404945, 0.002758634369361016],
        1e-5,
    )


def test_logit_scale():
    flat, jeffreys = pk.Beta(1, 1).transform("logit"), JEFFREYS.transform("logit")
    assert_allclose(flat.cdf([-11, -10]), [1.670142184809518e-05, 4.5397868702434395e-05], 1e-10)
    assert_allclose(flat.probability(-11, -10), 2.8696446854339214e-05, 1e-10)
    assert_allclose(
        [flat.pdf(2), jeffreys.pdf(2)], [0.10499358540350652, 0.10314104104543524], 1e-10
    )


def test_objective_priors():
    means = [flips(prior, 7, 20).mean() for prior in (pk.Flat(), JEFFREYS, HALDANE)]
    assert_allclose(means, [0.36363636363636365, 0.35714285714285715, 0.35], 1e-10)


def test_data_swamps_the_prior():
    toy = flips(pk.Flat(), 3000, 10_000)
    assert_allclose(toy.std(), 0.004582062955683718, 1e-10)
    assert_allclose(1 - toy.probability(0.29, 0.31), 0.029083198506170655, 1e-9)
    assert_allclose(toy.logsf(0.5), -827.3499818494395, 1e-9)
    coins = [flips(p, 178_079, 350_757) for p in (pk.Flat(), JEFFREYS, COIN, pk.Beta(100, 0.1))]
    assert_allclose(
        [coin.mean() for coin in coins],
        [0.5076990184143528, 0.5076990403640117, 0.5076816235807587, 0.5078392314135869],
        1e-10,
    )
    assert_allclose(coins[0].cdf(0.5), 3.767861262673874e-20, 1e-7)
    excess = coins[0].expect(
        lambda t: np.maximum(-np.expm1(coins[3].logpdf(t) - coins[0].logpdf(t)), 0)
    )
    assert_allclose(excess, 0.06619376799927396, 1e-6)


def test_a_billion_flips():
    offsets = np.subtract(flips(pk.Beta(1, 1), 3e8, 1e9).interval(0.95), 0.3)
    assert_allclose(offsets, [-2.8401797608101387e-05, 2.8403355330448942e-05], 1e-6)
    assert_allclose(pk.Beta(1, 1).log_marginal(pk.Binomial(n=1e9), 3e8), -20.72326583794641, 1e-12)
    assert_allclose(flips(JEFFREYS, 0, 1e9).ppf(0.95), 1.9207294080222797e-09, 1e-6)


def test_huge_concentration():
    prior, model = pk.Beta(3e14, 7e14), pk.Binomial(n=20)
    routes = [
        prior.log_marginal(model, 7),
        prior.predictive(model).logpmf(7),
        pk.log_beta_binomial(7, 20, 3e14, 7e14),
    ]
    assert_allclose(routes, -1.8062926549204337, 1e-10)


@pytest.mark.parametrize(
    ("d", "squares", "expected"),
    [
        (10, 25, [0.4444444444444444, 0.43928169555323343]),
        (10, 5, [1.7142857142857142, 0.7860470886314141]),
        (1000, 1000, [1.0, 0.9647776026777619]),
        (2000, 100, [19.627450980392158, 0.9989485937241666]),
    ],
)
def test_shrinkage_factor(d, squares, expected):
    prior, data = pk.Gamma(1, rate=1), np.full(d, np.sqrt(squares / d))
    means = [p.update(pk.NormalPrecision(), data).mean() for p in (prior, prior.truncate(0, 1))]
    assert_allclose(means, expected, 1e-9)


def test_shrinkage_to_an_unknown_centre():
    variance = pk.InverseGamma(4.5, scale=34)
    first = [5 - 4 * (1 - 4 * b.expect(lambda v: 1 / v)) for b in (variance, variance.truncate(4))]
    assert_allclose(first, [3.1176470588235294, 2.9859522430031906], 1e-9)


@pytest.mark.parametrize(
    ("d", "squares", "expected"),
    [
        (5, 1, 0.269532209306339),
        (5, 25, 0.7602912442257483),
        (10, 10, 0.2830856397161267),
        (10, 1e-200, 0.15384615384615385),
    ],
)
def test_strawderman_multiplier(d, squares, expected):
    posterior = pk.Beta(0.5, 1).update(pk.NormalPrecision(), np.full(d, np.sqrt(squares / d)))
    assert_allclose(1 - posterior.mean(), expected, 1e-9)


def test_cold_remedies():
    for prior, expected in [
        (pk.Beta(1, 4), [0.2, 0.16329931618554522, 0.0625]),
        (pk.Beta(2, 8), [0.2, 0.12060453783110545, 0.01953125]),
    ]:
        assert_allclose([prior.mean(), prior.std(), prior.sf(0.5)], expected, 1e-10)


def test_intervals():
    assert_allclose(pk.Beta(2, 8).hdi(0.95), [(0.008629334598180338, 0.43344471979817123)], 1e-6)
    assert_allclose(pk.Beta(2, 8).interval(0.95), (0.0281449734778982, 0.4824965149173371), 1e-9)
    assert_allclose(pk.Beta(18, 24).hdi(0.95), [(0.2824634383675287, 0.5765413609228836)], 1e-6)
    assert_allclose(pk.Beta(1, 4).hdi(0.95), [(0, 0.5271291954984121)], 1e-6)


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        ("absolute", 0.24154255027632915),
        (lambda a, t: abs(a - t), 0.24154255027632915),
        (lambda a, t: 9 * (t - a) if a < t else a - t, 0.37752690888294077),
        (lambda a, t: np.exp(5 * (a - t)) - 5 * (a - t) - 1, 0.22932613054380827),
        (lambda a, t: np.exp(-5 * (a - t)) + 5 * (a - t) - 1, 0.2740230086503453),
    ],
)
def test_bayes_actions(loss, expected):
    assert_allclose(flips(pk.Beta(2, 8), 3, 10).bayes_action(loss), expected, 1e-8)


def test_normal_approximation_gap():
    gaps = [0.5 - flips(pk.Flat(), 3 * n // 10, n).cdf(0.3) for n in (10, 100, 1000)]
    assert_allclose(gaps, [0.0695623388, 0.023088441342762018, 0.0073372186677394405], 1e-8)


def test_priors_written_as_log_densities():
    in_logit = pk.from_logpdf(lambda eta: 2 * eta - 10 * np.logaddexp(0, eta))
    posterior = flips(in_logit.transform("expit"), 3, 10)
    assert_allclose(
        [posterior.mean(), posterior.transform("logit").mean()], [0.25, -1.1682289932289933], 1e-8
    )
    quadratic = pk.from_logpdf(lambda mu: 3 * mu - 2 * mu**2)
    assert_allclose([quadratic.mean(), quadratic.var()], [0.75, 0.25], 1e-10)


def test_conjugate_normal():
    posterior = pk.Normal(1, sd=2).update(pk.NormalMean(sd=3), [1, 2, 3, 4, 5])
    assert_allclose(
        [posterior.mean(), posterior.var()], [2.3793103448275863, 1.2413793103448276], 1e-10
    )
    joint = pk.NormalGamma(0, kappa=1, shape=2, rate=3).update(pk.NormalMeanPrecision(), SAMPLE)
    assert_allclose(
        list(joint.parameters.values()), [4.166666666666667, 6, 4.5, 46.416666666666664], 1e-10
    )


@pytest.mark.parametrize(
    ("prior", "model", "data", "expected"),
    [
        (
            pk.Gamma(shape=2, rate=0.5),
            pk.Poisson(),
            [3, 0, 2, 5],
            [2.6666666666666665, -9.205313669131339],
        ),
        (pk.Beta(2, 8), pk.NegativeBinomial(successes=3), 12, [0.2, -3.479265755031974]),
    ],
)
def test_conjugate_counts(prior, model, data, expected):
    assert_allclose(
        [prior.update(model, data).mean(), prior.log_marginal(model, data)], expected, 1e-10
    )


def test_conjugate_dirichlet():
    posterior = pk.Dirichlet([1, 2, 3]).update(pk.Multinomial(), [5, 0, 2])
    assert_allclose(
        posterior.mean(), [0.46153846153846156, 0.15384615384615385, 0.38461538461538464], 1e-10
    )


def test_conjugate_bilateral_pareto():
    prior, model, data = pk.BilateralPareto(1, 2, 2), pk.UniformEndpoints(), [0.4, 1.7, 3.1, 2.2]
    posterior = prior.update(model, data)
    assert posterior == pk.BilateralPareto(0.4, 3.1, 6)
    assert_allclose(
        [*posterior.mean(), posterior.var()[1], prior.log_marginal(model, data)],
        [-0.14, 3.64, 0.4374, -7.905420787117014],
        1e-10,
    )


def test_conflict_with_a_normal_prior():
    prior = pk.Normal(0, sd=1)
    near, far, ahead = (
        prior.update(UNIT_NORMAL, 4),
        prior.update(UNIT_NORMAL, 1000),
        prior.predictive(UNIT_NORMAL),
    )
    assert_allclose(
        [near.mean(), near.var(), 2 * ahead.sf(4)], [2, 0.5, 0.004677734981047266], 1e-10
    )
    assert_allclose(
        [far.mean(), prior.log_marginal(UNIT_NORMAL, 1000), np.log(2) + ahead.logsf(1000)],
        [500, -250001.26551212347, -250006.78697504132],
        1e-10,
    )


def test_conflict_with_a_cauchy_prior():
    x = [0.5, 1, 2, 4, 10, 50]
    assert_allclose(
        [CAUCHY.update(UNIT_NORMAL, one).mean() for one in x],
        [
            0.2661761233906986,
            0.5542020809132635,
            1.2821951026935283,
            3.4350615552293466,
            9.79583381387673,
            49.95996794871812,
        ],
        1e-8,
    )
    assert_allclose(
        CAUCHY.predictive(UNIT_NORMAL).pdf(x),
        [
            0.19676985987547646,
            0.16579566268916646,
            0.09071519942627543,
            0.022813635258707093,
            0.0032487348597690954,
            0.00012742593603115606,
        ],
        1e-8,
    )
    assert_allclose(
        [1000 - CAUCHY.update(UNIT_NORMAL, 1000).mean(), CAUCHY.log_marginal(UNIT_NORMAL, 1000)],
        [0.002000004000016, -14.960238443809674],
        1e-6,
    )
    narrow = pk.Cauchy(0, scale=1e-4).update(UNIT_NORMAL, 5)
    assert_allclose(narrow.mean(), 2.251517064820298, 1e-6)
    assert len(narrow.modes(local=True)) == 2


def test_risk_curves():
    mu = [0, 1, 2, 4, 10]
    assert_allclose(
        pk.risk(pk.Normal(0, sd=1), UNIT_NORMAL, mu), [0.25, 0.5, 1.25, 4.25, 25.25], 1e-10
    )
    assert_allclose(
        pk.risk(CAUCHY, UNIT_NORMAL, mu),
        [
            0.375667673321941,
            0.6126869167314233,
            1.119440029066214,
            1.5497110566052124,
            1.0872964632265627,
        ],
        1e-7,
    )


def test_james_stein_risk_through_a_noncentral_chi_squared():
    risks = [
        10 - 64 * pk.from_scipy(stats.ncx2(10, size**2)).expect(lambda s: 1 / s) for size in (1, 5)
    ]
    assert_allclose(risks, [2.737813362790123, 7.963960290692407], 1e-8)
