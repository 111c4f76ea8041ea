"""Worked examples on Jeffreys' prior."""

import matplotlib.pyplot as plt
import numpy as np
from scipy import special

import priorkit as pk
from priorkit_objective import flat, jeffreys, kl_neighbourhood, reparameterise


@pk.example(title="Jeffreys' rule")
def two_routes_to_jeffreys() -> pk.Results:
    r"""**Is there a rule that gives the same beliefs whichever parameter we apply it to?** It would
    have to pick up a Jacobian by itself. The Fisher information,
    $J(\theta) = E_\theta\big[(\partial_\theta \log p_\theta(X))^2\big]$, very nearly does. By the
    chain rule it picks up two, $J(\eta) = J(\theta)\,(d\theta/d\eta)^2$, and so Jeffreys took the
    square root:

    $$\pi(\theta) \propto \sqrt{J(\theta)}.$$

    (With several parameters, $J$ is a matrix and we take $\sqrt{\det J}$.) Test the rule on the
    binomial, where we can reach a prior for the log-odds $\eta$ by two routes.

    - *Apply the rule, then change variables.* $J(\theta) = n/(\theta(1-\theta))$ gives
      $\mathrm{Beta}(\tfrac12, \tfrac12)$. Multiply by the Jacobian ${\theta(1-\theta)}$.
    - *Change variables, then apply the rule.* $J(\eta) = n\theta(1-\theta)$. Take its square root.

    Both end at $\sqrt{\theta(1-\theta)}$, which normalises to
    $\dfrac{e^{\eta/2}}{\pi\,(1+e^\eta)}$. In the code, the second route knows no formula: it
    differentiates the log-likelihood numerically.

    ---
    The dots lie on the curve. At $\eta = 2$ the first route gives a density of
    [[0.10314|density at η = 2, rule first]], and the second
    [[0.10314|density at η = 2, change of variables first]]. In $\theta$, Jeffreys' prior adds half
    a success and half a failure, midway between the flat prior and Haldane's, and it is proper.

    The same rule gives the other standard defaults. These are all improper.

    | Model | Information in one observation | Jeffreys' prior | It is flat in |
    |---|---|---|---|
    | Poisson, mean $\lambda$ | $1/\lambda$ | $\lambda^{-1/2}$ | $\sqrt\lambda$ |
    | Normal, mean $\mu$ | $1/\sigma^2$ | $1$ | $\mu$ |
    | Normal, scale $\sigma$ | $2/\sigma^2$ | $1/\sigma$ | $\log\sigma$ |
    | Normal, both | $\operatorname{diag}(1, 2)/\sigma^2$ | $1/\sigma^2$ | $(\mu, 1/\sigma)$ |

    Two things should make you uneasy. The last row is not the product of the two above it, and most
    statisticians, Jeffreys among them, have preferred that product, $1/\sigma$. And the rule
    averages over data that you did not see, so it depends on how you planned to stop. Seven
    successes in 20 trials give a posterior mean of [[0.357|mean after 7 in a fixed 20 trials]], but
    if you had resolved to go on until the seventh success, the same trials give
    [[0.341|mean after 20 trials to reach 7]].
    """
    model = pk.Binomial(n=20)
    rule_first = jeffreys(model).transform("logit")
    change_first = jeffreys(reparameterise(model, special.expit), outcomes=range(21))

    theta, eta = np.linspace(0.004, 0.996, 250), np.linspace(-8, 8, 161)
    _, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.4))
    left.plot(theta, jeffreys(model).pdf(theta), label="Jeffreys")
    left.plot(theta, flat(model).pdf(theta), "C2:", label=r"flat in $\theta$")
    left.set(xlabel=r"probability $\theta$", ylabel="prior density", ylim=(0, 4))
    left.legend(loc="upper center")
    right.plot(eta, rule_first.pdf(eta), label="rule, then change of variables")
    right.plot(eta[::10], change_first.pdf(eta[::10]), "o", label="change of variables, then rule")
    right.set(xlabel=r"log-odds $\eta$", ylabel="prior density", ylim=(0, 0.22))
    right.legend(loc="upper center")

    waiting = pk.NegativeBinomial(successes=7)  # its data are the failures along the way
    return {
        "density at η = 2, rule first": rule_first.pdf(2),
        "density at η = 2, change of variables first": change_first.pdf(2),
        "mean after 7 in a fixed 20 trials": jeffreys(model).update(model, 7).mean(),
        "mean after 20 trials to reach 7": jeffreys(waiting).update(waiting, 13).mean(),
    }


@pk.example(
    title="What Jeffreys' prior is indifferent about",
    sliders={"radius": [0.0001, 0.0003, 0.001, 0.003, 0.01]},
)
def equal_mass_for_equal_neighbourhoods(radius: float = 0.003) -> pk.Results:
    r"""**Why should a neutral prior pile up near 0 and 1?** Compare two pairs of coins. Chances of
    0.50 and 0.51 take thousands of flips to tell apart. Chances of 0.0001 and 0.0101 differ by just
    as much, yet a few hundred flips will do. Near the ends, a short stretch of $\theta$ holds many
    coins that are *really* different.

    So measure distance by what the data can see. The Kullback–Leibler divergence does that, and
    for nearby parameters it is a quadratic whose curvature is the Fisher information:

    $$K(\theta, t) = E_\theta\Big[\log\frac{p_\theta(X)}{p_t(X)}\Big]
    \approx \tfrac12 J(\theta)\,(t - \theta)^2.$$

    The neighbourhood $\{t : K(\theta, t) \le \varepsilon\}$ therefore has width about
    $2\sqrt{2\varepsilon/J(\theta)}$, and a prior gives it mass about

    $$2\sqrt{2\varepsilon}\;\frac{\pi(\theta)}{\sqrt{J(\theta)}}.$$

    This is the same for every $\theta$ exactly when $\pi \propto \sqrt J$. For one flip of a coin,
    the common value is $2\sqrt{2\varepsilon}$ divided by $3.14\ldots$, the integral of $\sqrt J$.
    In the code, $\varepsilon$ is `radius`.

    ---
    The shaded strips are wide and low in the middle, narrow and tall near the ends, and their areas
    match. With $\varepsilon = 0.003$, Jeffreys' prior gives [[0.0493|Jeffreys, around 0.5]] to the
    neighbourhood of 0.5 and [[0.0491|Jeffreys, around 0.02]] to that of 0.02, where the formula
    says [[0.0493|the formula]]. The flat prior gives them [[0.077|flat, around 0.5]] and
    [[0.022|flat, around 0.02]].

    So Jeffreys' rule *is* the principle of indifference, with the list drawn up by the experiment:
    each distinguishable distribution counts once. A divergence belongs to two distributions and
    not to their labels, which is why the rule does not care how the parameter is written.
    """
    coin = pk.Bernoulli()
    priors = {"Jeffreys": jeffreys(coin), "flat": flat(coin)}
    centres = [0.02, 0.12, 0.3, 0.5, 0.7, 0.88, 0.98]
    strips = [kl_neighbourhood(coin, theta, radius) for theta in centres]
    masses = {name: [p.probability(*strip) for strip in strips] for name, p in priors.items()}

    theta = np.linspace(0.003, 0.997, 300)
    _, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.4))
    left.plot(theta, priors["Jeffreys"].pdf(theta))
    for low, high in strips:
        inside = np.linspace(low, high, 20)
        left.fill_between(inside, priors["Jeffreys"].pdf(inside), color=pk.COLORS["sky"])
    left.set(xlabel=r"$\theta$", ylabel="Jeffreys' density", ylim=(0, 4.5))
    right.plot(centres, masses["Jeffreys"], "o-", label="Jeffreys")
    right.plot(centres, masses["flat"], "C2s:", label="flat")
    right.set(xlabel=r"centre $\theta$", ylabel="mass of the neighbourhood", ylim=(0, None))
    right.legend(loc="lower center")
    return {
        **{f"{name}, around {centres[i]}": masses[name][i] for name in priors for i in (3, 0)},
        "the formula": 2 * np.sqrt(2 * radius) / np.pi,
    }
