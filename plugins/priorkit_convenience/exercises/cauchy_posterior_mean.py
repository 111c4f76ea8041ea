"""The exercise "A prior that knows when to give way"."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy import integrate

import priorkit as pk


def _near_observations(rng: Generator) -> Iterator[pk.Inputs]:
    for x in rng.uniform([0.6, -3, 2, -5], [1.6, -1.5, 3.5, -3.5]):
        yield {"x": round(x, 2), "scale": round(rng.uniform(0.5, 2.5), 1)}


def _far_observations(rng: Generator) -> Iterator[pk.Inputs]:
    for x in rng.uniform([20, -150, 500], [60, -70, 1000]):
        yield {"x": round(x, 1), "scale": round(rng.uniform(0.5, 2.5), 1)}


def _uses_the_rule_of_thumb(x: float, scale: float) -> float:
    """`x - 2 / x` describes the posterior mean only far from the prior's centre. Nearer in, you
    have to do the integrals."""
    return x - 2 / x


def _finds_the_mode(x: float, scale: float) -> float:
    """That is where the posterior peaks. It is skewed, so its mean lies elsewhere."""
    roots = np.roots([1, -x, scale**2 + 2, -x * scale**2]).real
    return float(roots[np.argmin((x - roots) ** 2 / 2 + np.log(scale**2 + roots**2))])


def _skips_the_denominator(x: float, scale: float) -> float:
    """You integrate `mu` against prior times likelihood, which is not yet a density. Divide by
    its total mass."""
    mu = np.linspace(x - 10, x + 10, 401)
    joint = np.exp(-((x - mu) ** 2) / 2) * scale / (scale**2 + mu**2)
    return float(np.trapezoid(mu * joint, mu) / (math.pi * math.sqrt(2 * math.pi)))


def _loses_the_peak(x: float, scale: float) -> float:
    """Over the whole real line, `quad` looks mostly near 0 and never finds a narrow peak far
    away. You know where the likelihood is: integrate there."""

    def joint(mu: float) -> float:
        return math.exp(-((x - mu) ** 2) / 2) / (scale**2 + mu**2)

    # full_output keeps quad's own doubts from being printed.
    top = integrate.quad(lambda mu: mu * joint(mu), -np.inf, np.inf, full_output=True)[0]
    return float(top / integrate.quad(joint, -np.inf, np.inf, full_output=True)[0])


@pk.exercise(
    title="A prior that knows when to give way",
    points=4,
    example={"x": 4, "scale": 1},
    cases=[
        pk.Cases("observations near the prior", _near_observations, share=3),
        pk.Cases("observations far out", _far_observations),
    ],
    compare=pk.Close(rtol=0, atol=0.01),
    hints=[
        "The posterior mean is a ratio of two integrals over `mu`, and any constant factor "
        "cancels between them.",
        "The likelihood is negligible more than about 10 from `x`, and the Cauchy density is too "
        "flat to make up for that. So where should your grid, or the limits of `quad`, be?",
    ],
    misconceptions=[
        _uses_the_rule_of_thumb,
        _finds_the_mode,
        _skips_the_denominator,
        _loses_the_peak,
    ],
    curve=pk.Curve("x", np.linspace(0.25, 8, 32), xlabel="observation x", ylabel="posterior mean"),
)
def cauchy_posterior_mean(x: float, scale: float) -> float:
    r"""You see one observation $x$ from $N(\mu, 1)$. The prior for $\mu$ is Cauchy with centre 0
    and scale $c$ = `scale`, which lies between 0.5 and 2.5:

    $$p(\mu) = \frac{c}{\pi\,(c^2 + \mu^2)}.$$

    This prior is not conjugate. Return the posterior mean $E[\mu \mid x]$, one number. Integrate
    numerically. A simulation would need about a million draws to be sure of meeting the tolerance.

    *Edge case.* $x$ may be as far as 1,000 from zero.
    """
    # The posterior lives where the likelihood does, so the grid follows x.
    mu = np.linspace(x - 10, x + 10, 401)
    weights = np.exp(-((x - mu) ** 2) / 2) / (scale**2 + mu**2)
    return float(np.sum(mu * weights) / np.sum(weights))
