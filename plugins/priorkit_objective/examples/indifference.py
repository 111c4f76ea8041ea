"""Worked examples on flat priors."""

import matplotlib.pyplot as plt
import numpy as np
from scipy import special

import priorkit as pk
from priorkit_objective import flat, haldane, implied_prior, posterior_is_proper


@pk.example(title="Indifference depends on the list", sliders={"longest": (3, 10, 1)})
def cube_factory(longest: int = 3) -> pk.Results:
    r"""If you know nothing, why not give every possibility the same probability? That is the
    *principle of indifference*. Try it on two tossed coins. List the results as no heads, one head
    or two, and two heads has probability $1/3$. List them as TT, TH, HT and HH, and it has $1/4$.
    With coins we can toss them and see. But the principle was meant for the times when we cannot.

    Here is such a time. A factory makes cubes, with sides between 1 and 3 cm. **What is the chance
    that the next cube's side is under 2 cm?** Three people are equally ignorant. One spreads her
    probability evenly over the side $S$, one over the area of a face, and one over the volume:

    $$P(S \le 2) = \frac{2 - 1}{3 - 1}, \qquad
    P(S^2 \le 4) = \frac{4 - 1}{9 - 1}, \qquad
    P(S^3 \le 8) = \frac{8 - 1}{27 - 1}.$$

    These are one event. To see how the three people differ, we carry each prior back to the side.

    ---
    With sides up to 3 cm, the answers are [[0.50|P(side < 2), flat in side]],
    [[0.375|P(side < 2), flat in area]] and [[0.27|P(side < 2), flat in volume]]. Large cubes take
    up most of the range of volumes, so a prior that is flat in volume favours them.

    Now raise `longest`, so that you know even less. The ratios between the answers *grow*. Being
    vaguer does not reconcile the three people, because what divides them is the choice of a scale
    on which to be vague. That choice is a prior judgement, and the principle does not make it.
    """
    listings = {
        "side": pk.Uniform(1, longest),
        "area": implied_prior(pk.Uniform(1, longest**2), np.sqrt),
        "volume": implied_prior(pk.Uniform(1, longest**3), np.cbrt),
    }

    side = np.linspace(1.001, longest - 0.001, 100)
    _, ax = plt.subplots()
    for (name, prior), style in zip(listings.items(), ["-", "--", ":"], strict=True):
        ax.plot(side, prior.pdf(side), style, label=f"flat in {name}")
    ax.axvspan(1, 2, color="0.92", label="side under 2 cm")
    ax.set(xlabel="side of the cube (cm)", ylabel="prior density", ylim=(0, None))
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return {f"P(side < 2), flat in {name}": prior.cdf(2) for name, prior in listings.items()}


@pk.example(
    title="An improper prior with a proper posterior",
    sliders={"prior_sd": [0.5, 1, 2, 5, 10, 100, 1000]},
)
def flat_prior_as_a_limit(prior_sd: float = 2) -> pk.Results:
    r"""Sometimes the scale does choose itself. If $X_1, \dots, X_n \sim N(\mu, \sigma^2)$ with
    $\sigma$ known, then moving the zero of the ruler moves the data and $\mu$ together, and only a
    constant prior treats every zero alike. But no constant has integral 1 over the real line: the
    prior $\pi(\mu) \propto 1$ is *improper*. **Can we use it anyway?**

    Bayes' rule needs only that prior times likelihood has a finite integral. Here

    $$\pi(\mu \mid x) \propto 1 \cdot \exp\Big(-\frac{1}{2\sigma^2}\sum_i (x_i - \mu)^2\Big)
    \propto \exp\Big(-\frac{n(\mu - \bar x)^2}{2\sigma^2}\Big),$$

    so the posterior is $N(\bar x, \sigma^2/n)$, which is proper from the first observation. Think
    of it as the limit of the posteriors from ever wider proper priors, $N(0, s^2)$. We watch that
    limit with four made-up readings and $\sigma = 2$.

    ---
    The flat prior's posterior has mean [[5.0|flat prior: mean]] and standard deviation
    [[1.0|flat prior: sd]]. Its 95% interval, [[3.04|flat prior: 2.5% point]] to
    [[6.96|flat prior: 97.5% point]], is exactly the classical confidence interval. A normal prior
    with $s = 2$ pulls the mean down to [[4.0|normal prior: mean]]. Raise `prior_sd`, and by 10 the
    two posteriors are hard to tell apart: a prior need only be flat *where the likelihood lives*.

    One number in the table never settles. Once the prior is wide enough to cover the data, the
    marginal likelihood falls as it widens further, because it bets on ever more data sets that did
    not happen. The flat prior has no marginal likelihood at all: it can estimate a parameter, but
    it cannot weigh one model against another.
    """
    model, readings = pk.NormalMean(sd=2), [3.1, 6.8, 4.2, 5.9]
    prior = pk.Normal(0, sd=prior_sd)
    posterior = prior.update(model, readings)
    limit = flat(model).update(model, readings)

    mu = np.linspace(-4, 10, 400)
    _, ax = plt.subplots()
    ax.plot(mu, limit.pdf(mu), label="posterior, flat prior")
    ax.plot(mu, posterior.pdf(mu), "--", label="posterior, normal prior")
    ax.plot(mu, prior.pdf(mu), ":", label=f"normal prior, sd {prior_sd:g}")
    ax.plot(readings, [0] * 4, "k|", markersize=14, label="readings")
    ax.set(xlabel=r"mean $\mu$", ylabel="density")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return {
        "flat prior: mean": limit.mean(),
        "flat prior: sd": limit.std(),
        "flat prior: 2.5% point": limit.ppf(0.025),
        "flat prior: 97.5% point": limit.ppf(0.975),
        "normal prior: mean": posterior.mean(),
        "normal prior: log marginal likelihood": prior.log_marginal(model, readings),
    }


@pk.example(title="Flat in which parameter?", sliders={"successes": (0, 20, 1)})
def flat_in_which_parameter(successes: int = 7) -> pk.Results:
    r"""A success probability $\theta$ is just as well described by its log-odds,
    $\eta = \log\frac{\theta}{1-\theta}$. **If you know nothing about one, do you know nothing about
    the other?**

    Matching intervals must hold the same mass, so a density picks up a Jacobian:
    $\pi(\eta) = \pi(\theta)\,|d\theta/d\eta|$. Here $d\theta/d\eta = \theta(1-\theta)$, and so

    $$\text{flat in } \theta \;\Rightarrow\; \pi(\eta) = \frac{e^\eta}{(1+e^\eta)^2}, \qquad\quad
    \text{flat in } \eta \;\Rightarrow\; \pi(\theta) \propto \frac{1}{\theta(1-\theta)}.$$

    The second is *Haldane's prior*, the improper $\mathrm{Beta}(0, 0)$. After $x$ successes in $n$
    trials it leaves $\theta^{x-1}(1-\theta)^{n-x-1}$. When that is a distribution, its mean is
    exactly $x/n$, which looks like perfect neutrality. The third panel draws it against $\eta$.

    ---
    Each prior is opinionated in the other's parameter. Flat in $\theta$ gives the log-odds between
    0 and 1 a probability of [[0.23|P(0 < log-odds < 1), flat in θ]], and those between $-11$ and
    $-10$, an interval just as long, only
    $[[2.87\times10^{-5}|P(-11 < log-odds < -10), flat in θ]]$.
    If $\theta$ is the rate of a rare disease, that is a strong claim. Flat in $\eta$ goes the other
    way, and piles infinite mass against 0 and 1.

    With 7 successes in 20 it hardly matters: the posterior means are
    [[0.364|posterior mean, flat in θ]] and [[0.350|posterior mean, flat in log-odds]]. **Now move
    `successes` to 0 or to 20.** The third curve levels off and never comes down, so its area is
    infinite and *there is no posterior*. The formula $x/n$ still returns a number, but it is the
    mean of nothing. With an improper prior, you must check the posterior for the data you have.
    """
    model = pk.Binomial(n=20)
    flat_in_theta, flat_in_eta = flat(model), haldane(model)
    on_log_odds = flat_in_theta.transform("logit")
    exists = posterior_is_proper(flat_in_eta, model, successes)

    eta, theta = np.linspace(-9, 9, 300), np.linspace(0.01, 0.99, 200)
    likelihood = np.exp(model.log_likelihood(special.expit(eta), successes))
    _, (left, middle, right) = plt.subplots(1, 3, figsize=(8.5, 3))
    left.plot(eta, on_log_odds.pdf(eta))
    left.set(title=r"Flat in $\theta$, seen in $\eta$", xlabel=r"$\eta$", ylabel="density")
    middle.plot(theta, flat_in_eta.pdf(theta), "C1")
    middle.set(title=r"Flat in $\eta$, seen in $\theta$", xlabel=r"$\theta$", ylim=(0, 60))
    right.fill_between(eta, likelihood, color=pk.COLORS["orange"])
    right.set(title=f"Its posterior after {successes} of 20", xlabel=r"$\eta$", ylim=(0, None))
    for ax in (middle, right):
        ax.set(ylabel="density, up to a constant", yticks=[])
    return {
        "P(0 < log-odds < 1), flat in θ": on_log_odds.probability(0, 1),
        "P(-11 < log-odds < -10), flat in θ": on_log_odds.probability(-11, -10),
        "posterior mean, flat in θ": flat_in_theta.update(model, successes).mean(),
        "posterior mean, flat in log-odds": (
            flat_in_eta.update(model, successes).mean() if exists else "none: it is improper"
        ),
    }
