import math
import pickle

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from pytest import approx
from scipy import special, stats

import priorkit as pk
from priorkit_convenience import NoMaximiserError, max_entropy, solve_max_entropy

inf = math.inf
DIE, UNIT, POSITIVE = range(1, 7), (0, 1), (0, inf)


def power(k):
    return lambda x: x**k


def test_the_loaded_die():
    die = solve_max_entropy(DIE, mean=4.5)
    low = [0.054353167826491515, 0.07877154563305352, 0.11415997722944056]
    high = [0.16544680311005333, 0.2397744404269, 0.3474940657740611]
    assert die.prior.pmf(np.arange(1, 7)) == approx(low + high, rel=1e-8)
    assert die.multipliers == approx([0.37104893808103334], rel=1e-8)
    assert die.prior.entropy() == approx(1.613581098153829, rel=1e-8)


@pytest.mark.parametrize(
    ("problem", "multipliers", "entropy"),
    [
        ({"support": UNIT}, [], 0),
        ({"support": POSITIVE, "mean": 2.5}, [-0.4], 1.916290731874155),
        ({"support": (-inf, 1), "mean": -1.5}, [0.4], 1.916290731874155),
        ({"mean": 1, "variance": 4}, [0.25, -0.125], 2.112085713764618),
        ({"support": UNIT, "mean": 0.2}, [-4.8010075497225175], -0.6168797340624839),
        ({"support": UNIT, "mean": 0.8}, [4.8010075497225175], -0.6168797340624839),
    ],
)
def test_the_textbook_cases_in_closed_form_and_numerically(problem, multipliers, entropy):
    as_functions = {"support": problem.get("support"), "moments": {}}
    if "mean" in problem:
        as_functions["moments"][power(1)] = problem["mean"]
    if "variance" in problem:
        as_functions["moments"][power(2)] = problem["variance"] + problem["mean"] ** 2
    for solved in (solve_max_entropy(**problem), solve_max_entropy(**as_functions)):
        assert solved.multipliers == approx(multipliers, rel=1e-8)
        assert solved.prior.entropy() == approx(entropy, rel=1e-8)


@pytest.mark.parametrize(
    ("mean", "eta"), [(1e-4, -1e4), (0.500001, 1.20000000000288e-05), (1e-200, -1e200)]
)
def test_means_near_an_end_and_near_the_middle(mean, eta):
    solved = solve_max_entropy(UNIT, mean=mean)
    assert solved.multipliers == approx([eta], rel=1e-6)
    assert solved.prior.mean() == approx(mean, rel=1e-8, abs=0)


def log_moments(a, b):
    both = special.digamma(a + b)
    return {np.log: special.digamma(a) - both, lambda x: np.log1p(-x): special.digamma(b) - both}


def gamma_moments(shape, scale):
    return {"mean": shape * scale, "moments": {math.log: special.digamma(shape) + math.log(scale)}}


@pytest.mark.parametrize(
    ("problem", "law"),
    [
        ({"support": UNIT, "moments": log_moments(2, 8)}, stats.beta(2, 8)),
        ({"support": UNIT, "moments": log_moments(0.5, 0.5)}, stats.beta(0.5, 0.5)),
        ({"support": UNIT, "moments": log_moments(0.1, 0.3)}, stats.beta(0.1, 0.3)),
        ({"support": UNIT, "moments": log_moments(3e3, 7e3)}, stats.beta(3e3, 7e3)),
        ({"support": POSITIVE, **gamma_moments(3, 1e-30)}, stats.gamma(3, scale=1e-30)),
        ({"support": POSITIVE, **gamma_moments(0.2, 1e12)}, stats.gamma(0.2, scale=1e12)),
        ({"support": (1, inf), "moments": {np.log: 2}}, stats.pareto(0.5)),
        ({"moments": {np.abs: 3e-9}}, stats.laplace(scale=3e-9)),
        ({"moments": {lambda x: abs(x - 500): 2}}, stats.laplace(500, 2)),
        ({"moments": {lambda x: np.log1p(x * x): math.log(4)}}, stats.cauchy()),
        ({"mean": 0, "sd": 1, "moments": {power(3): 0, power(4): 3}}, stats.norm()),
        ({"mean": 50, "base": pk.Normal(0, sd=1)}, stats.norm(50)),
        ({"mean": 6, "base": pk.Gamma(3, rate=0)}, stats.gamma(3, scale=2)),
        ({"base": pk.Beta(2, 3)}, stats.beta(2, 3)),
        (
            {"moments": {np.log: 1, lambda x: np.log(x) ** 2: 5}, "base": pk.Gamma(0, rate=0)},
            stats.lognorm(2, scale=math.e),
        ),
    ],
)
def test_each_exponential_family_is_recovered_from_its_moments(problem, law):
    q = np.array([0.01, 0.3, 0.7, 0.95])
    assert max_entropy(**problem).cdf(law.ppf(q)) == approx(q, abs=1e-7)


@pytest.mark.parametrize(
    ("support", "mean", "sd"),
    [
        (UNIT, 0.3, 0.1),
        (UNIT, 0.5, 0.49),
        (UNIT, 0.01, 0.03),
        (POSITIVE, 1, 0.99),
        ((1e6, 1e6 + 1), 1e6 + 0.2, 0.15),
        ((-1e-20, 3e-20), 0, 1e-20),
    ],
)
def test_a_mean_and_sd_on_an_interval_against_mpmath(support, mean, sd):
    solved = solve_max_entropy(support, mean=mean, sd=sd)
    with mpmath.workdps(30):
        first, second = map(mpmath.mpf, solved.multipliers)
        slope, curve = (first + 2 * second * mean) * sd, second * sd**2
        low, high = ((end - mean) / sd for end in support)
        cuts = [low, 0, *np.linspace(min(high, 9) / 9, min(high, 9), 3), high]
        total, z, square = (
            mpmath.quad(lambda z, k=k: z**k * mpmath.exp(slope * z + curve * z * z), cuts)
            for k in range(3)
        )
    assert (float(z / total), float(square / total)) == approx((0, 1), abs=1e-8)
    assert solved.prior.std() == approx(sd, rel=1e-7, abs=0)


def test_a_probability_gives_a_step_however_it_is_stated():
    for step in (
        max_entropy(UNIT, probabilities={(0.1, 0.4): 0.9}),
        max_entropy(UNIT, moments={lambda x: 0.1 < x < 0.4: 0.9}),
    ):
        assert step.pdf([0.05, 0.2, 0.9]) == approx([1 / 7, 3, 1 / 7], rel=1e-8)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 10**6), st.integers(1, 4), st.integers(-100, 100))
def test_a_tilted_base_is_recovered_at_any_scale(seed, count, exponent):
    rng = np.random.default_rng(seed)
    table, weights = rng.normal(size=(count, 12)), rng.dirichlet(np.ones(12))
    p = special.softmax(np.log(weights) + rng.normal(size=count) @ table)
    table *= 10.0**exponent
    moments = {(lambda x, row=row: row[np.int64(x)]): row @ p for row in table}
    found = max_entropy(moments=moments, base=pk.Discrete(range(12), weights))
    assert found.probabilities == approx(p, abs=1e-9)


@pytest.mark.parametrize(
    ("problem", "expected"),
    [
        ({"support": DIE, "mean": 6}, {6: 1}),
        ({"support": DIE, "mean": 3.5, "sd": 2.5}, {1: 0.5, 6: 0.5}),
        ({"support": DIE, "mean": 3.5, "sd": 0.5}, {3: 0.5, 4: 0.5}),
        ({"support": [0.1, 0.2, 0.3, 0.4], "mean": 0.15, "sd": 0.05}, {0.1: 0.5, 0.2: 0.5}),
        ({"support": DIE, "probabilities": {(2, 6): 0}}, {1: 0.5, 2: 0.5}),
    ],
)
def test_constraints_that_rule_values_out(problem, expected):
    solved = solve_max_entropy(**problem)
    assert solved.multipliers is None
    values = list(problem["support"])
    assert solved.prior.pmf(values) == approx([expected.get(x, 0) for x in values], abs=0, rel=1e-9)


def test_two_points_and_a_redundant_constraint():
    coin = max_entropy({0, 1}, mean=1e-20, moments={power(2): 1e-20})
    assert coin.pmf(1) == approx(1e-20, rel=1e-8, abs=0)


def test_whole_numbers_without_end():
    k = np.arange(12)
    for problem in ({"mean": 3}, {"moments": {power(1): 3}}):
        geometric = max_entropy(POSITIVE, integers=True, **problem)
        assert geometric.pmf(k) == approx(stats.geom(0.25).pmf(k + 1), rel=1e-8)
    poisson = max_entropy(mean=500, base=pk.PoissonCount(3))
    assert poisson.pmf(k + 480) == approx(stats.poisson(500).pmf(k + 480), rel=1e-8)
    bell = max_entropy(integers=True, mean=-7, sd=30)
    assert bell.pmf(k) == approx(stats.norm(-7, 30).pdf(k), rel=1e-8)


@pytest.mark.parametrize(
    "problem",
    [
        {"support": DIE, "mean": 7},
        {"support": DIE, "mean": 3.5, "sd": 0.4},
        {"support": DIE, "moments": {power(1): 7}},
        {"support": DIE, "mean": 3, "moments": {lambda x: 2 * x: 5}},
        {"support": UNIT, "mean": 1},
        {"support": UNIT, "mean": 0.2, "sd": 0.5},
        {"support": UNIT, "mean": 0.9, "probabilities": {(0, 0.5): 0.5}},
        {"support": POSITIVE, "mean": 1, "moments": {np.log: 0.1}},
        {"moments": {power(1): 2, power(2): 3}},
        {"moments": {power(2): -1}},
        {"mean": 0, "sd": 1, "moments": {power(4): 0.5}},
        {"support": (2, 3), "base": pk.Beta(1, 1)},
    ],
)
def test_infeasible_constraints_are_named(problem):
    with pytest.raises(pk.InfeasibleError, match="infeasible"):
        max_entropy(**problem)


@pytest.mark.parametrize(
    "problem",
    [
        {},
        {"mean": 1},
        {"moments": {power(1): 1}},
        {"support": POSITIVE},
        {"support": POSITIVE, "mean": 1, "sd": 1.5},
        {"support": POSITIVE, "moments": {power(1): 1, power(2): 3}},
        {"support": POSITIVE, "moments": {np.log: 0}},
        {"support": POSITIVE, "probabilities": {(1, 4): 0.9}},
        {"mean": 0, "sd": 1, "moments": {power(3): 0.5}},
        {"mean": 0, "sd": 1, "moments": {power(4): 4}},
        {"mean": 0.3, "base": pk.Beta(0, 0)},
        {"mean": 3, "base": pk.LogNormal(0, sigma=1)},
        {"mean": 1, "base": pk.Cauchy(0, scale=1)},
        {"mean": 1, "integers": True},
        {"support": POSITIVE, "integers": True, "mean": 3, "sd": 10},
    ],
)
def test_problems_without_a_maximiser_are_named(problem):
    with pytest.raises(NoMaximiserError, match="no maximiser"):
        max_entropy(**problem)


def test_a_distant_bump_is_found_or_admitted_and_never_called_impossible():
    near = max_entropy(mean=0, sd=1, moments={power(3): 0.1, power(4): 4})
    assert near.expect(power(4)) == approx(4, rel=1e-8)
    with pytest.raises(pk.AccuracyError, match="distant bump"):
        max_entropy(mean=0, sd=1, moments={power(3): 1e-5, power(4): 4})


def test_tiny_probabilities_are_not_taken_for_a_boundary():
    solved = solve_max_entropy([*range(-90, 91), 10**7], mean=0, sd=10)
    assert solved.multipliers == approx([0, -0.005], abs=1e-10)


def test_the_explanation_holds_the_multipliers():
    assert "exp(0.25 x - 0.125 x^2)" in solve_max_entropy(mean=1, sd=2).explain()


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        ({"support": (1, 0)}, "low < high"),
        ({"support": 6}, "support must be"),
        ({"support": [1, 2, 2]}, "repeats"),
        ({"support": range(10**9)}, "limit"),
        ({"mean": np.nan}, "mean must be"),
        ({"sd": 1}, "give mean="),
        ({"mean": 0, "sd": 1, "variance": 1}, "not both"),
        ({"moments": [0.5, 0.3]}, "function: expectation"),
        ({"moments": {np.log: 0}}, "undefined"),
        ({"support": range(5), "moments": {np.log: 0}}, "not finite at 0"),
        ({"support": UNIT, "base": np.exp}, "base must be"),
    ],
)
def test_bad_input_is_named(problem, cause):
    with pytest.raises(pk.BayesError, match=cause):
        max_entropy(**problem)


def test_the_result_is_a_prior_that_updates_and_pickles():
    prior = pickle.loads(pickle.dumps(max_entropy(UNIT, mean=0.3, sd=0.2)))
    mean = prior.update(pk.Bernoulli(), 1).mean()
    assert mean == approx((0.3**2 + 0.2**2) / 0.3, rel=1e-8)
