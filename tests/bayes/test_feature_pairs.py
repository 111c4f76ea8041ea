"""Each pair of features, under each summary, against plain quadrature of the same density.

Every summary must be right. Only those that have no answer may raise, and then by name.
With ALL_SCALES=1 and --full, each pair is tried as a proportion, a rate and a real number.
"""

import functools
import itertools
import os
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pytest
from matplotlib.figure import Figure
from pytest import approx
from scipy import special, stats

import priorkit as pk
from priorkit_empirical import hierarchical_bayes
from priorkit_objective import simulate_implied_prior
from tests.bayes import reference_densities as plain
from tests.bayes.reference_densities import Reference

EFFECTS = np.array([0.9, -0.4, 1.6, 0.3, 0.8, -0.9, 1.2, 0.1, 0.5, 2.0, 0.6, -0.1, 0.4, 1.0])
SUCCESSES, COUNTS = [5, 9, 7, 12, 6, 8], [3, 6, 2, 5, 8, 4, 3]
SPREAD, SPREAD_IN_SCIPY = pk.LogNormal(3, sigma=0.2), stats.lognorm(0.2, scale=np.exp(3))


@dataclass(frozen=True)
class Scale:
    """What the features are made of, for a proportion, a rate or a real number."""

    edges: Any
    # A family and the same in scipy, by a number from about 2 to 9.
    family: Any
    in_scipy: Any
    improper: tuple
    cut: tuple
    spike: float
    # A transformation's name, the function, its inverse, and the inverse's slope.
    named: tuple
    hierarchical: Any


SCALES = {
    "proportion": Scale(
        special.expit(2 * np.sinh(np.linspace(-3.2, 3.2, 161))),
        lambda a: pk.Beta(a, 7),
        lambda a: stats.beta(a, 7),
        (pk.Beta(0, 0), lambda x: 1 / (x * (1 - x))),
        (0.2, 0.7),
        0.4,
        ("logit", special.logit, special.expit, lambda y: special.expit(y) * special.expit(-y)),
        lambda edges: (
            hierarchical_bayes(pk.Binomial(n=20), SUCCESSES, hyperprior=SPREAD).prior,
            plain.new_binomial_group(SUCCESSES, 20, SPREAD_IN_SCIPY, edges),
        ),
    ),
    "rate": Scale(
        np.exp(1 + np.sinh(np.linspace(-3.9, 2.7, 171))),
        lambda a: pk.Gamma(a, rate=1),
        lambda a: stats.gamma(a),
        (pk.Gamma(0, rate=0), lambda x: 1 / x),
        (1.5, 9),
        3.0,
        ("sqrt", np.sqrt, np.square, lambda y: 2 * y),
        lambda edges: (
            hierarchical_bayes(
                pk.Poisson(), COUNTS, hyperprior=SPREAD, centre=pk.Gamma(2, rate=0.5)
            ).prior,
            plain.new_poisson_group(COUNTS, SPREAD_IN_SCIPY, edges),
        ),
    ),
    "real": Scale(
        np.sinh(np.linspace(-4, 4, 201)),
        lambda a: pk.Normal(a / 2 - 2, sd=a**-0.25),
        lambda a: stats.norm(a / 2 - 2, a**-0.25),
        (pk.Flat(), np.ones_like),
        (-0.7, 2.2),
        0.0,
        (
            "expit",
            special.expit,
            lambda y: special.logit(np.clip(y, 1e-300, 1 - 1e-16)),
            lambda y: 1 / (y * (1 - y) + 1e-30),
        ),
        lambda edges: (
            hierarchical_bayes(pk.NormalMean(sd=0.5), EFFECTS).prior,
            plain.new_normal_group(
                EFFECTS, 0.5, Reference(np.ones_like, np.sinh(np.linspace(0, 5, 60))), edges
            ),
        ),
    ),
}


@dataclass(frozen=True)
class Case:
    belief: pk.Distribution
    # One for each member of an array.
    references: tuple
    is_sampled: bool = False
    is_proper: bool = True
    # Whether it is improper at an end where the normal likelihood does not vanish.
    stays_improper: bool = False

    def changed(self, belief, change):
        return replace(self, belief=belief, references=tuple(map(change, self.references)))

    @property
    def is_array(self):
        return len(self.references) > 1


def member(scale, a):
    return Reference(scale.in_scipy(a).pdf, scale.edges)


# Features that can be added to any distribution.


def mixture(case, scale):
    if case.is_array:
        inner = Case(pk.Mixture(case.belief), (plain.mixed(case.references, [0.5, 0.5]),))
        return mixture(inner, scale)
    other = member(scale, 9)
    belief = pk.Mixture([case.belief, scale.family(9)], [0.7, 0.3])
    return case.changed(belief, lambda own: plain.mixed([own, other], [0.7, 0.3]))


def large_mixture(case, scale):
    numbers = np.linspace(5, 9, 9)
    if case.is_array:
        case = mixture(case, scale)
    belief = pk.Mixture([case.belief, *scale.family(numbers)])
    others = [member(scale, a) for a in numbers]
    return case.changed(belief, lambda own: plain.mixed([own, *others], [0.1] * 10))


def truncation(case, scale):
    cut = case.changed(case.belief.truncate(*scale.cut), lambda own: own.truncated(*scale.cut))
    return replace(cut, is_proper=True)


def transform(case, scale):
    name, *functions = scale.named
    if np.min(case.belief.support()[0]) < scale.edges[0] - 1 > -2:
        name, *functions = SCALES["real"].named
    if name == "logit" and np.max(case.belief.support()[1]) > 1:
        name, *functions = SCALES["rate"].named
    if scale is SCALES["rate"] and np.min(case.belief.support()[0]) < 0:
        # The expit of this would have an infinite density, which the reference cannot follow.
        name, *functions = "complement", lambda x: 1 - x, lambda y: 1 - y, np.ones_like
    return case.changed(case.belief.transform(name), lambda own: own.mapped(*functions))


def spike(case, scale):
    if case.is_array:
        case = mixture(case, scale)
    belief = pk.Mixture([pk.Discrete([scale.spike]), case.belief], [0.2, 0.8])
    return case.changed(belief, lambda own: own.with_spike(scale.spike, 0.2))


def simulated(case, scale):
    quantity = (lambda both: both[0]) if case.is_array else (lambda theta: theta)
    belief = simulate_implied_prior(case.belief, quantity, draws=20_000)
    return Case(belief, case.references[:1], is_sampled=True)


def own_transform(case, scale):
    functions = lambda x: 1 - 2 * x, lambda y: (1 - y) / 2, lambda y: 0.5
    moved = case.changed(case.belief.transform(functions[0]), lambda own: own.mapped(*functions))
    return replace(moved, stays_improper=not case.is_proper and scale is not SCALES["real"])


def own_likelihood(case, scale):
    width = np.ptp(scale.cut) / 3

    def likelihood(theta, x=scale.spike + width / 2):
        return (1 + ((x - theta) / width) ** 2) ** -4.0

    model = pk.CustomModel(lambda theta, data: np.log(likelihood(theta, data)))
    belief = case.belief.update(model, scale.spike + width / 2, allow_improper=True)
    updated = case.changed(belief, lambda own: own.times(likelihood))
    return replace(updated, is_proper=case.is_proper or scale is SCALES["real"])


def difference(case, scale):
    """Less an independent normal, by way of a shift and a scaling that cancel."""
    noise = pk.Normal(0.1, sd=sd(case.references[0]) if case.is_proper else 1)
    belief = (pk.difference(2 * case.belief + 1, 2 * noise) - 1) / 2
    return case.changed(belief, lambda own: plain.minus_normal(own, noise.mu, noise.sd))


def hyperprior(case, scale):
    belief = hierarchical_bayes(pk.NormalMean(sd=0.5), EFFECTS, hyperprior=case.belief).prior
    edges = np.sinh(np.linspace(-4, 4, 201))
    own = plain.new_normal_group(EFFECTS, 0.5, case.references[0].truncated(0, np.inf), edges)
    return Case(belief, (own,), case.is_sampled)


# Features that a distribution starts with.


def array(scale):
    return Case(scale.family(np.array([3, 5])), (member(scale, 3), member(scale, 5)))


def improper(scale):
    belief, density = scale.improper
    return Case(belief, (Reference(density, scale.edges),), is_proper=False)


def hierarchical(scale):
    belief, reference = scale.hierarchical(scale.edges)
    return Case(belief, (reference,))


def own_density(scale):
    base = scale.family(4)
    belief = pk.from_logpdf(lambda x: base.logpdf(x) + 3, base.support())
    return Case(belief, (member(scale, 4),))


def ratio(scale):
    """A Gamma over a Gamma is a beta prime, whatever the scale."""
    belief = pk.ratio(pk.Gamma(6, rate=1), pk.Gamma(14, rate=1) * np.mean(scale.cut) ** -1 / 2)
    law = stats.betaprime(6, 14, scale=2 * np.mean(scale.cut))
    return Case(belief, (Reference(law.pdf, law.mean() * np.exp(np.linspace(-7, 3.7, 161))),))


def tabulated(scale):
    case = own_density(scale)
    return replace(case, belief=pk.from_dict(case.belief.to_dict()))


ADDED = [mixture, large_mixture, truncation, transform, spike, simulated]
ADDED += [own_transform, own_likelihood, difference, hyperprior]
STARTS = [array, improper, hierarchical, own_density, ratio, tabulated]


@functools.cache
def started(first, scale_name):
    scale = SCALES[scale_name]
    if first in STARTS:
        return first(scale)
    return first(Case(scale.family(4), (member(scale, 4),)), scale)


def model_for(case):
    """A model that suits the range, an observation, and its likelihood."""
    low, high = np.min(case.belief.support()[0]), np.max(case.belief.support()[1])
    if low >= 0 and high <= 1:
        return pk.Binomial(n=12), 5, lambda p: stats.binom.pmf(5, 12, p)
    if low >= 0:
        return pk.Poisson(), 3, lambda rate: stats.poisson.pmf(3, rate)
    return pk.NormalMean(sd=2), 0.5, lambda mean: stats.norm.pdf(0.5, mean, 2)


def agrees(case, found, expected, exact=2e-6, sampled=0.03, unit=lambda own: 1):
    """`expected` gives the answer from a reference, and the tolerances are in its `unit`."""
    tolerance = sampled if case.is_sampled else exact
    for value, own in zip(np.ravel(found), case.references, strict=True):
        assert value == approx(expected(own), abs=tolerance * unit(own))


def sd(own):
    return np.sqrt(own.var())


def ordinary_points(case):
    own = case.references[0]
    return [x for x in map(own.ppf, (0.13, 0.52, 0.83)) if x not in own.spikes]


def check_mean(case):
    agrees(case, case.belief.mean(), Reference.mean, unit=sd)


def check_var(case):
    agrees(case, case.belief.var(), Reference.var, 2e-5, 0.06, Reference.var)


def check_density(case):
    case.belief.pmf(0.0)  # An improper density is known only up to a constant, as its plot shows.
    for x in ordinary_points(case):
        agrees(
            case, case.belief.pdf(x), lambda own, x=x: own.pdf(x), 2e-6, 0.05, lambda o: 1 / sd(o)
        )
    for x in (*ordinary_points(case), *case.references[0].spikes):
        agrees(case, case.belief.pmf(x), lambda own, x=x: own.pmf(x), sampled=0.015)


def check_cdf(case):
    for x in ordinary_points(case):
        agrees(case, case.belief.cdf(x), lambda own, x=x: own.cdf(x), sampled=0.015)
        agrees(case, case.belief.sf(x), lambda own, x=x: 1 - own.cdf(x), sampled=0.015)


def check_quantiles(case):
    for q in (0.07, 0.45, 0.92):
        agrees(case, case.belief.ppf(q), lambda own, q=q: own.ppf(q), 1e-5, 0.08, sd)


def check_interval(case):
    for found, q in zip(case.belief.interval(0.9), (0.05, 0.95), strict=True):
        agrees(case, found, lambda own, q=q: own.ppf(q), 1e-5, 0.1, sd)


def check_hdi(case):
    belief, own = case.belief[0] if case.is_array else case.belief, case.references[0]
    pieces = belief.hdi(0.8)
    held = sum(own.cdf(high) - own.cdf(low) for low, high in pieces)
    assert held == approx(0.8, abs=0.015 if case.is_sampled else 2e-6)
    length = np.diff(pieces).sum()
    assert length == approx(own.shortest_length(0.8), rel=0.04 if case.is_sampled else 1e-3)
    assert len(pieces) <= 3


def check_mode(case):
    belief, own = case.belief[0] if case.is_array else case.belief, case.references[0]
    if own.spikes:
        assert belief.mode() == approx(max(own.spikes, key=own.spikes.get))
        return
    x = own.points[0]
    nearby = belief.modes()[0] + np.array([-1e-9, 0, 1e-9])
    top = own.pdf(x[(x > own.ppf(1e-4)) & (x < own.ppf(1 - 1e-4))]).max()
    assert own.pdf(nearby).max() > top * (0.9 if case.is_sampled else 1 - 1e-6)


def check_entropy(case):
    agrees(case, case.belief.entropy(), Reference.entropy, 1e-5)


def check_probability(case):
    low, *_, high = ordinary_points(case)
    agrees(case, case.belief.probability(low, high), lambda own: own.cdf(high) - own.cdf(low))


def check_expect(case):
    agrees(case, case.belief.expect(np.arctan), lambda own: own.expect(np.arctan))


def check_draws(case):
    draws = case.belief.rvs((3000, 2) if case.is_array else 3000, rng=1)
    for x in ordinary_points(case):
        agrees(case, np.mean(draws <= x, axis=0), lambda own, x=x: own.cdf(x), 0.04, 0.045)


def check_update(case):
    model, data, likelihood = model_for(case)
    posterior = case.changed(case.belief.update(model, data), lambda own: own.times(likelihood))
    check_mean(posterior)
    check_cdf(posterior)
    belief = posterior.belief[0] if case.is_array else posterior.belief
    assert "**Posterior**" in belief.explain()._repr_markdown_()
    assert len(belief.plot(Figure().subplots()).lines) >= 3


def check_marginal_likelihood(case):
    model, data, likelihood = model_for(case)
    agrees(case, case.belief.log_marginal(model, data), lambda own: np.log(own.expect(likelihood)))


def check_predictive(case):
    model, data, likelihood = model_for(case)
    belief, factor = case.belief.predictive(model), getattr(model, "n", 1)
    agrees(case, belief.pdf(data), lambda own: own.expect(likelihood), sampled=0.005)
    agrees(case, belief.mean(), lambda own: factor * own.mean(), unit=lambda own: factor * sd(own))
    given = {pk.Binomial: lambda p: stats.binom(12, p), pk.Poisson: stats.poisson}.get(
        type(model), lambda mean: stats.norm(mean, 2)
    )
    agrees(
        case, belief.cdf(data), lambda own: own.expect(lambda x: given(x).cdf(data)), sampled=0.01
    )


def check_plot(case):
    x, y = case.belief.plot(Figure().subplots(), label="it").lines[0].get_data()
    own = case.references[0]
    if case.is_proper:
        margin = 0.001 * np.ptp(x)
        assert x[0] - margin <= own.ppf(0.05) < own.ppf(0.95) <= x[-1] + margin
        misdrawn = np.trapezoid(np.abs(np.nan_to_num(y) - own.pdf(x)), x)
        assert misdrawn < (0.06 if case.is_sampled else 2e-3)
    else:
        assert np.ptp(np.log(y / own.density(x))) < 1e-6


def check_explain(case):
    belief, own = case.belief[0] if case.is_array else case.belief, case.references[0]
    text = " ".join(str(belief.explain()).split())
    if not case.is_proper:
        assert "total mass is infinite" in text
        return
    told = float(text.split("has mean ")[-1].split(",")[0])
    assert told == approx(own.mean(), abs=0.04 * sd(own))


CHECKS = {name[6:]: check for name, check in globals().items() if name.startswith("check_")}


def refusal_when_built(first, second, case):
    """The error for a pair that means nothing, or that no method here can follow."""
    if not case.is_proper and second in (mixture, large_mixture, spike, simulated, difference):
        return pk.ImproperError
    if second is truncation and first is own_transform and case.belief.support() == (-np.inf, 1):
        return pk.BayesError  # The cut is beyond the end of its range.
    if second is hyperprior and first is improper and case.belief != pk.Flat():
        return pk.ImproperError
    if second is hyperprior and first in (array, spike, simulated):
        return pk.BayesError
    return None


def refusal(case, summary):
    if not case.is_proper and summary not in ("update", "plot", "explain"):
        return pk.ImproperError
    if summary == "mode" and isinstance(case.belief, pk.Flat):
        return pk.NotUniqueError
    if summary == "update" and case.stays_improper:
        return pk.ImproperError
    if case.references[0].spikes and summary in ("hdi", "entropy"):
        return pk.BayesError
    return None


def all_pairs():
    """Each pair on one of the scales, in turn. The default run takes every eleventh pair."""
    for number, (first, second) in enumerate(itertools.product([*STARTS, *ADDED[:-1]], ADDED)):
        own = "real" if first is hierarchical else [*SCALES][(number + number // 9) % 3]
        for scale in SCALES if os.environ.get("ALL_SCALES") else [own]:
            marks = [pytest.mark.sweep] if number % 11 else []
            name = f"{first.__name__}-{second.__name__}-{scale}"
            yield pytest.param(first, second, scale, id=name, marks=marks)


@pytest.mark.parametrize(("first", "second", "scale"), list(all_pairs()))
def test_every_summary(first, second, scale):
    start = started(first, scale)
    if error := refusal_when_built(first, second, start):
        with pytest.raises(error):
            second(start, SCALES[scale])
        return
    case = second(start, SCALES[scale])
    for summary, check in CHECKS.items():
        if error := refusal(case, summary):
            with pytest.raises(error):
                check(case)
        else:
            check(case)
