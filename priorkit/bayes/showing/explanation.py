"""Bayes' rule retold with the user's own numbers."""

import math

import numpy as np

from priorkit.bayes import likelihoods
from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.discrete import Discrete
from priorkit.bayes.distributions.families.bounded import Beta, Uniform
from priorkit.bayes.distributions.families.joint import BilateralPareto, Dirichlet, NormalGamma
from priorkit.bayes.distributions.families.positive import Gamma, InverseGamma, Pareto
from priorkit.bayes.distributions.families.symmetric import Normal, StudentT
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.distributions.mixtures.mixture import Mixture
from priorkit.bayes.distributions.numerical import Numerical, Truncated
from priorkit.bayes.distributions.several.independent import Independent
from priorkit.bayes.distributions.several.integrated import Integrated
from priorkit.bayes.distributions.several.normal import NormalCoefficients
from priorkit.bayes.distributions.several.user_density import JointDensity
from priorkit.bayes.distributions.simulated import Simulated
from priorkit.bayes.distributions.transformed import Transformed
from priorkit.bayes.models.base import Model
from priorkit.bayes.models.counting import ExponentialRate, Poisson
from priorkit.bayes.showing import several_explained
from priorkit.bayes.showing.summary import summarise
from priorkit.bayes.updating.bayes_rule import Derivation
from priorkit.toolkit.explanations import Explanation, as_code, number
from priorkit.toolkit.wording import counted, show

_ROUTES = {
    "conjugate": "conjugate update, in closed form",
    "mixture": "mixture update, component by component",
    "truncated": "conjugate update, then truncated",
    "discrete": "discrete update, value by value",
    "numerical": "numerical integration",
    "conditional": "closed form given the sd, which is integrated numerically",
    "simulated": "simulated draws, weighted by the likelihood",
}
_MOST_LISTED = 12
_MOST_COMPONENTS = 100
# These say what the two numbers of a GammaLikelihood are.
_TOTALS: dict[type[Model], tuple[str, str]] = {
    Poisson: ("the total count", "the total exposure"),
    ExponentialRate: ("the number of observations", "their sum"),
}
_NORMAL_TOTALS = "half the number of observations", "half their sum of squares about the mean"


def _shifted(name: str, by: float) -> str:
    return f"({name} {'-' if by > 0 else '+'} {number(abs(by))})" if by else name


def _bell(centre: float, sd: float) -> str:
    shifted = _shifted(r"\theta", centre).strip("()")
    z = shifted if sd == 1 else rf"\frac{{{shifted}}}{{{number(sd)}}}"
    return rf"\exp\left(-\frac{{1}}{{2}} \left({z}\right)^2\right)"


def _power(base: str, exponent: float) -> str:
    return "" if exponent == 0 else base if exponent == 1 else f"{base}^{{{number(exponent)}}}"


def _beta_shape(up: float, down: float) -> str:
    return " ".join([_power(r"\theta", up), _power(r"(1 - \theta)", down)]).strip() or "1"


def _gamma_shape(power: float, decay: float, times: str) -> str:
    fall = f"e^{{-{number(decay)}{times}}}" if decay else ""
    return " ".join([_power(r"\theta", power), fall]).strip() or "1"


def _power_above(power: float, least: float) -> str:
    return rf"\theta^{{{number(power)}}} \text{{ for }} \theta \ge {number(least)}"


def _density(belief: Distribution) -> str | None:
    """Its density up to a constant, in LaTeX, if that is short."""
    match belief:
        case Beta():
            return _beta_shape(belief.alpha - 1, belief.beta - 1)
        case Gamma():
            return _gamma_shape(belief.shape - 1, belief.rate, r"\,\theta")
        case InverseGamma():
            return _gamma_shape(-belief.shape - 1, belief.scale, r"/\theta")
        case Normal():
            return _bell(belief.mu, belief.sd)
        case StudentT():
            square, width = _shifted(r"\theta", belief.loc) + "^2", belief.df * belief.scale**2
            ratio = square if width == 1 else rf"\frac{{{square}}}{{{number(width)}}}"
            return _power(rf"\left(1 + {ratio}\right)", -(belief.df + 1) / 2)
        case Pareto():
            return _power_above(-belief.shape - 1, belief.minimum)
        case Uniform():
            return "1"
    return None


def _with_density(belief: Distribution, symbol: str) -> str:
    density = _density(belief)
    is_unknown = isinstance(belief, JointDensity) and "_outcome" not in vars(belief)
    kind = "" if is_unknown or belief.is_proper else ", which is improper"
    return f"{as_code(belief)}{kind}" + (rf": ${symbol} \propto {density}$." if density else ".")


def _data_and_likelihood(model: Model, likelihood: likelihoods.Likelihood) -> str:
    """What of the data matters, and how it enters."""
    match likelihood:
        case likelihoods.BetaLikelihood(s, f):
            facts = f"the number of successes, {show(s)}, and of failures, {show(f)}"
            formula = _beta_shape(s, f)
        case likelihoods.GammaLikelihood(count, total, power):
            named = (names for kind, names in _TOTALS.items() if isinstance(model, kind))
            first, second = next(named, _NORMAL_TOTALS)
            facts = f"{first}, {show(count)}, and {second}, {show(total)}"
            times = {1: r"\,\theta", -1: r"/\theta", -2: r"/\theta^2"}[int(power)]
            formula = _gamma_shape(count * power, total, times)
        case likelihoods.NormalLikelihood(centre, sd):
            facts = f"the mean {show(centre)} and its standard error {show(sd)}"
            formula = _bell(centre, sd)
        case likelihoods.EndpointLikelihood(count, largest):
            facts = f"the largest value, {show(largest)}"
            formula = _power_above(-count, largest)
        case likelihoods.DirichletLikelihood(counts):
            facts, formula = f"the counts $n_j$ = {show(counts)}", r"\prod_j \theta_j^{n_j}"
        case likelihoods.NormalSampleLikelihood(_, centre, squares):
            return (
                rf"It enters only through the mean $\bar{{x}} = {number(centre)}$ and the sum of "
                f"squares about it, $S = {number(squares)}$."
            )
        case likelihoods.RangeLikelihood(count, least, greatest):
            facts = f"the extremes {show(least)} and {show(greatest)}"
            formula = rf"(b - a)^{{{number(-count)}}}"
        case _ if model._is_regression:
            return several_explained.regression_likelihood(model, likelihood)
        case _:
            return "The likelihood is your own function."
    return rf"It enters only through {facts}: $L(\theta) \propto {formula}$."


def _sum(name: str, before: float, added: float) -> str:
    return f"${name} = {number(before)} + {number(added)} = {number(before + added)}$"


def _conjugate_arithmetic(
    prior: Distribution, likelihood: likelihoods.Likelihood, posterior: Distribution
) -> str:
    match prior, likelihood, posterior:
        case Beta(), likelihoods.BetaLikelihood(s, f), _:
            alpha, beta = _sum(r"\alpha", prior.alpha, s), _sum(r"\beta", prior.beta, f)
            return f"Multiplying adds the counts to the pseudo-counts: {alpha} and {beta}."
        case Gamma(), likelihoods.GammaLikelihood(count, total, 1), _:
            shape, rate = (
                _sum(r"\text{shape}", prior.shape, count),
                _sum(r"\text{rate}", prior.rate, total),
            )
            return f"Multiplying adds the exponents: {shape} and {rate}."
        case InverseGamma(), likelihoods.GammaLikelihood(count, total, -1), _:
            shape, scale = (
                _sum(r"\text{shape}", prior.shape, count),
                _sum(r"\text{scale}", prior.scale, total),
            )
            return f"Multiplying adds the exponents: {shape} and {scale}."
        case Transformed(base=InverseGamma() as base), likelihoods.GammaLikelihood(n, total, -2), _:
            arithmetic = _conjugate_arithmetic(
                base, likelihoods.GammaLikelihood(n, total, -1), posterior
            )
            return f"The update is that of the variance. {arithmetic}"
        case Pareto(), likelihoods.EndpointLikelihood(count, _), Pareto():
            shape = _sum(r"\text{shape}", prior.shape, count)
            return (
                f"Multiplying adds the exponents: {shape}. The higher of the two lower limits "
                f"holds: ${number(posterior.minimum)}$."
            )
        case Normal(), likelihoods.NormalLikelihood(centre, sd), Normal():
            precision = _sum(r"1/\text{sd}^2", *np.power([prior.sd, sd], -2.0))
            weights = (posterior.sd / prior.sd) ** 2, (posterior.sd / sd) ** 2
            terms = (
                rf"{number(weight)} \cdot {number(value) if value >= 0 else f'({number(value)})'}"
                for weight, value in zip(weights, (prior.mu, centre), strict=True)
            )
            return (
                f"Precisions add: {precision}. The mean weights prior and data by their shares "
                f"of it: ${' + '.join(terms)} = {number(posterior.mu)}$."
            )
        case Dirichlet(), likelihoods.DirichletLikelihood(counts), _:
            addition = f"{show(prior.alpha)} + {show(counts)}"
            return f"Multiplying adds the counts to the pseudo-counts: {addition}."
        case NormalGamma(), likelihoods.NormalSampleLikelihood(n, _, squares), NormalGamma():
            kappa, shape = (
                _sum(r"\kappa", prior.kappa, n),
                _sum(r"\text{shape}", prior.shape, n / 2),
            )
            conflict = max(posterior.rate - prior.rate - squares / 2, 0)
            return (
                f"The sample adds to the prior's: {kappa} and {shape}. The rate gains "
                f"$S/2 = {number(squares / 2)}$, and ${number(conflict)}$ for the gap between the "
                "prior's mean and the data's."
            )
        case BilateralPareto(), likelihoods.RangeLikelihood(n, _, _), _:
            alpha = _sum(r"\alpha", prior.alpha, n)
            return f"The known range widens to take in the data, and {alpha}."
    if isinstance(prior, Uniform):
        return "The prior is constant, so the posterior is the likelihood, rescaled to have mass 1."
    return "Prior times likelihood has the form of a known family, which gives the constant."


def _from_log(log: float) -> str:
    return f"{math.exp(log):.5g}" if log > -700 or log == -math.inf else f"exp({log:.6g})"


def _reweighting(
    names: list[str], before: list[float], fits: list[float], after: list[float], kind: str
) -> str:
    """Each alternative's weight before and after, and how well it predicted the data."""
    best, fit = max(fits), "marginal likelihood" if kind == "component" else "likelihood"
    lines = [
        f"- {names[i]}: weight {_from_log(before[i])} × relative likelihood "
        f"{_from_log(fits[i] - best)}, rescaled to **{_from_log(after[i])}**"
        for i in sorted(np.argsort(after)[-_MOST_LISTED:])
    ]
    if len(names) > _MOST_LISTED:
        lines.append(f"- and {len(names) - _MOST_LISTED} lighter ones")
    opening = f"Each {kind}'s weight is multiplied by how well it predicted the data, its {fit}:"
    return "\n".join([opening, "", *lines])


def _mixture_steps(prior: Mixture, posterior: Mixture) -> list[str]:
    if prior._count > _MOST_COMPONENTS:
        return [
            f"Each of the {prior._count:,} components is updated, and its weight is multiplied by "
            "how well it predicted the data, its marginal likelihood."
        ]
    before, after = prior.log_weights, posterior.log_weights
    fits = np.where(after > -np.inf, after - before, -np.inf).tolist()
    pairs = zip(prior.components, posterior.components, strict=True)
    names = [f"{as_code(old)} → {as_code(new)}" for old, new in pairs]
    told = [_reweighting(names, before.tolist(), fits, after.tolist(), "component")]
    for index in np.flatnonzero((posterior.weights < 0.01) & (prior.weights >= 0.05))[:3]:
        gap = max(fits) - fits[index]
        why = (
            "the data is impossible under it, or as good as"
            if gap == math.inf
            else f"the data is {_from_log(gap) if gap < 700 else f'exp({gap:.6g})'} times less "
            "probable under it than under the best component, a prior-data conflict"
        )
        told.append(f"{as_code(prior.components[index])} has all but vanished, because {why}.")
    return told


def _working(derivation: Derivation, posterior: Distribution) -> list[str]:
    prior, likelihood = derivation.prior, derivation.likelihood
    if steps := several_explained.working(posterior, derivation.route):
        return steps
    if isinstance(prior, Mixture) and isinstance(posterior, Mixture):
        return _mixture_steps(prior, posterior)
    if isinstance(posterior, Simulated):
        return [
            "Each draw is weighted by its likelihood, which leaves the worth of "
            f"{posterior.effective_draws:,.0f} draws. Every result has their sampling error."
        ]
    if isinstance(posterior, Discrete):
        before, after = prior.logpdf(posterior.values), posterior.log_probabilities
        fits = np.where(after > -np.inf, after - before, -np.inf)
        names = [rf"$\theta = {number(value)}$" for value in posterior.values]
        return [_reweighting(names, before.tolist(), fits.tolist(), after.tolist(), "value")]
    if derivation.route == "conjugate":
        if isinstance(prior, Uniform) and isinstance(posterior, Beta):
            prior = Beta(1, 1)
        return [_conjugate_arithmetic(prior, likelihood, posterior)]
    if isinstance(posterior, Truncated):
        whole = prior.base if isinstance(prior, Truncated) else prior
        return [
            _conjugate_arithmetic(whole, likelihood, posterior.base),
            "The prior is zero outside its range, so the posterior is cut to it and rescaled.",
        ]
    told = "Prior times likelihood is of no known family, so it was integrated, in logs"
    integrated = posterior.base if isinstance(posterior, Transformed) else posterior
    if isinstance(integrated, Numerical) and integrated.is_proper:
        told += f", to a relative error below {max(integrated._integral.error, 1e-12) * 2:.0e}"
    return [f"{told}. Nothing was sampled."]


def _summary(belief: Distribution) -> list[str]:
    if not belief.is_proper:
        return ["Its total mass is infinite, so it has no probabilities, mean or interval."]
    if isinstance(belief, Independent | Integrated | NormalCoefficients):
        return several_explained.summary(belief)
    parts = belief._marginals()[:_MOST_LISTED] if isinstance(belief, Joint) else [belief]
    names = ["It"]
    if isinstance(belief, Joint):
        names = [
            name.capitalize() if name[-1].isdigit() else f"The {name}" for name in belief.names
        ]
    told = []
    for name, part in zip(names, parts, strict=False):
        mean, sd, interval = summarise(part).cells()
        told.append(f"{name} has mean {mean}, sd {sd} and a central 95% interval of {interval}.")
    if isinstance(belief, Numerical | Mixture | Simulated) and len(peaks := belief._peaks()) > 1:
        places = ", ".join(show(float(start)) for start, _ in peaks[:_MOST_LISTED])
        told.append(f"It has {len(peaks)} peaks, at {places}, so a single summary may mislead.")
    return told


@np.errstate(all="ignore")
def explain(belief: Distribution) -> Explanation:
    belief._require_single("explanation")
    derivation = belief.derivation
    if derivation is None:
        steps = [_with_density(belief, "p(\\theta)"), *_summary(belief)]
        return Explanation("A distribution that has not been updated with data", steps)
    model, count = derivation.model, derivation.observations
    prior = _with_density(derivation.prior, r"\pi(\theta)")
    steps = [rf"**Prior** for the {model.parameter} $\theta$: {prior}"]
    if derivation.uncut is not None:
        steps[0] += (
            f" That is {as_code(derivation.uncut)} cut to the range of the {model.parameter}."
        )
    steps.append(
        f"**Data**: {counted(count, 'observation')} from {as_code(model)}. "
        + _data_and_likelihood(model, derivation.likelihood)
    )
    steps += _working(derivation, belief)
    result = "**Posterior**: " + _with_density(belief, r"\pi(\theta \mid x)")
    if derivation.route in ("numerical", "conditional") and belief.is_proper:
        result = r"**Posterior**: $\pi(\theta \mid x) \propto \pi(\theta) L(\theta)$."
    steps.append(" ".join([result, *_summary(belief)]))
    return Explanation(f"Route: {_ROUTES[derivation.route]}", steps)
