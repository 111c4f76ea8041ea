"""The lesson. Its two trials are simulated, with true response rates of 0.3 and 0.4."""

import matplotlib.pyplot as plt
import numpy as np

import priorkit as pk
from priorkit_power import HistoricalTrial


@pk.example(title="Two hundred patients, at a discount", sliders={"weight": (0.0, 1.0, 0.05)})
def discounting_a_trial(weight: float = 0.2) -> pk.Results:
    r"""In the old trial 28.5% responded, and in the new one 42.5%. Pool them to estimate the
    response rate $\theta$, and the old trial outvotes the new by five patients to one. What if
    you trust it only in part?

    Start from an initial prior $\pi_0$, and raise the likelihood of the old data $D_0$ to a
    *weight* $a_0$ between 0 and 1:

    $$\pi(\theta \mid D_0, a_0) \propto L(\theta \mid D_0)^{a_0}\, \pi_0(\theta).$$

    This is the **power prior**. With a uniform $\pi_0$ and 57 responders in 200,

    $$\left[\theta^{57} (1 - \theta)^{143}\right]^{a_0}
    = \theta^{57 a_0} (1 - \theta)^{143 a_0},$$

    which is the likelihood of a trial with the same response rate and only $200 a_0$ patients.
    The new trial then updates this prior at full value.

    ---
    At weight 0.2 the old trial counts for [[40|patients borrowed]] patients, as many as the new
    one has, and the posterior mean of [[0.359|posterior mean]] lies about halfway between them.
    Slide to 0 and the posterior is the new trial's likelihood. Slide to 1 and the trials are
    pooled, with mean [[0.310|mean if pooled]]. The weight sets how *wide* the prior is. It never
    moves the peak, so discounting can dilute a bias in the old trial but cannot correct it.
    """
    old = HistoricalTrial(pk.Binomial(n=200), 57, initial=pk.Beta(1, 1))
    new = pk.Binomial(n=40)
    prior = old.power_prior(weight)
    posterior = prior.update(new, 17)

    theta = np.linspace(0.05, 0.75, 400)
    plt.plot(theta, prior.pdf(theta), "--", label=f"power prior, weight {weight:g}")
    plt.plot(theta, old.initial.update(new, 17).pdf(theta), ":", label="new trial alone")
    plt.plot(theta, posterior.pdf(theta), label="posterior")
    plt.xlabel("response rate")
    plt.ylabel("density")
    plt.legend()
    return {
        "patients borrowed": 200 * weight,
        "posterior mean": posterior.mean(),
        "95% interval": posterior.interval(0.95),
        "mean if pooled": old.power_prior(1).update(new, 17).mean(),
    }


@pk.example(title="Borrowing is a bet", sliders={"weight": (0.05, 0.95, 0.05)})
def risk_under_drift(weight: float = 0.2) -> pk.Results:
    r"""Patients, doctors and standards of care drift, so today's rate may not be the old one. What
    does borrowing do to your error?

    Fix the true rate $\theta$ and imagine every result that the new trial of $n = 40$ could have.
    If the prior has mean $m$ and is worth $n_0$ patients, the posterior mean gives the new data
    the share $s = n / (n + n_0)$, and its mean squared error is

    $$\underbrace{s^2\, \frac{\theta (1 - \theta)}{n}}_{\text{variance}}
    + \underbrace{(1 - s)^2\, (m - \theta)^2}_{\text{squared bias}}.$$

    Borrowing always shrinks the first term. The second is the stake.

    ---
    If nothing has drifted, weight 0.2 cuts the error from [[0.069|error alone, no drift]] to
    [[0.035|error borrowing, no drift]]. It wins while the true rate is between
    [[0.19|wins from]] and [[0.42|wins up to]], and loses outside that window. A larger weight
    digs a deeper valley with steeper sides. No weight is best at every rate, so to choose one is
    to say how much drift you believe in.
    """
    old = HistoricalTrial(pk.Binomial(n=200), 57, initial=pk.Beta(1, 1))

    def error(a0: float, rate: pk.Values) -> pk.Values:
        return np.sqrt(pk.risk(old.power_prior(a0), pk.Binomial(n=40), rate))

    rates = np.linspace(0.1, 0.55, 181)
    alone, borrowing = error(0, rates), error(weight, rates)
    wins = rates[borrowing < alone]
    plt.plot(rates, alone, "--", label="weight 0: new trial alone")
    plt.plot(rates, error(1, rates), ":", label="weight 1: pooled")
    plt.plot(rates, borrowing, label=f"weight {weight:g}")
    plt.fill_between(rates, borrowing, alone, borrowing < alone, color="0.88", label="its gain")
    plt.xlabel("true response rate today")
    plt.ylabel("root mean squared error")
    plt.ylim(0, 0.23)
    plt.legend(loc="upper center")
    return {
        "error alone, no drift": error(0, 57 / 200),
        "error borrowing, no drift": error(weight, 57 / 200),
        "wins from": wins[0],
        "wins up to": wins[-1],
    }


@pk.example(title="Can the data choose the weight?", sliders={"responders": (0, 40, 1)})
def learning_the_weight(responders: int = 17) -> pk.Results:
    r"""If you are unsure of $a_0$, give it a prior: here, equal chances on $0, 0.05, \dots, 1$.
    Each weight is then a hypothesis, judged by how well its power prior predicted the new data $D$:

    $$p(a_0 \mid D) \propto p(a_0) \int L(\theta \mid D)\,
    \frac{L(\theta \mid D_0)^{a_0}\, \pi_0(\theta)}{C(a_0)}\, d\theta .$$

    The constant $C(a_0)$ makes each power prior integrate to 1, and gives this prior its name,
    the **normalised power prior**. With a fixed weight it cancels. Here it must stay: the old
    likelihood is a tiny number, so without $C(a_0)$ a weight of 0 would win even if the two trials
    agreed perfectly.

    ---
    The evidence is lopsided: compare the vertical scales. Near-perfect agreement, 11 of 40, only
    lifts the mean weight from 0.5 to [[0.56|mean weight, 11 of 40]], because 40 patients cannot
    tell a narrow prior from a very narrow one.
    Sharp conflict, 26 of 40, sinks it to [[0.03|mean weight, 26 of 40]]. Our own trial,
    with 17, leaves it at [[0.46|mean weight, this trial]]. A small trial can refute an old one,
    but it cannot vouch for it: most of what you borrow is still decided by your prior for $a_0$.
    """
    old = HistoricalTrial(pk.Binomial(n=200), 57, initial=pk.Beta(1, 1))
    weight = pk.Discrete(np.linspace(0, 1, 21))
    trials = {"11 of 40": 11, "this trial": responders, "26 of 40": 26}

    _, panels = plt.subplots(1, 3, figsize=(7, 3))
    results = {}
    for panel, (label, count) in zip(panels, trials.items(), strict=True):
        learnt = old.weight_posterior(weight, pk.Binomial(n=40), count)
        panel.bar(learnt.values, learnt.probabilities, width=0.04, label="posterior")
        panel.axhline(1 / 21, color="black", linestyle="--", linewidth=1, label="prior")
        panel.set(title=f"{count} of 40 respond", xlabel="weight")
        panel.set_ylim(0, max(0.1, 1.05 * learnt.probabilities.max()))
        results[f"mean weight, {label}"] = learnt.mean()
    panels[0].set_ylabel("probability")
    panels[0].legend()
    return results


@pk.example(title="A prior that lets go", sliders={"patients": [20, 40, 100, 400]})
def letting_go(patients: int = 40) -> pk.Results:
    r"""What does an uncertain weight do to the estimate of $\theta$? Averaged over $a_0$, the
    normalised power prior is a mixture,

    $$\pi(\theta \mid D_0) = \sum_{a_0} p(a_0)\, \pi(\theta \mid D_0, a_0),$$

    with a sharp peak from the large weights and heavy tails from the small ones. Compare it with
    a fixed weight of 0.5, the same on average, over all the results that a new trial could have.

    ---
    Near the old rate, the two priors give almost the same answer. Far from it they part. When 80%
    of 40 new patients respond, the fixed weight still reports [[0.43|fixed weight, at 80%]], a rate
    that *neither* trial supports. The mixture concludes that the old trial is about something
    else, and reports [[0.78|uncertain weight, at 80%]]. With more patients it lets go sooner, since
    a smaller gap is then enough to prove a conflict.
    """
    old = HistoricalTrial(pk.Binomial(n=200), 57, initial=pk.Beta(1, 1))
    new = pk.Binomial(n=patients)
    priors = {
        "fixed weight": old.power_prior(0.5),
        "uncertain weight": old.power_prior(pk.Discrete(np.linspace(0, 1, 21))),
    }

    counts = np.unique(np.linspace(0, patients, 41).round())
    plt.plot([0, 1], [0, 1], color="0.6", linewidth=1, label="new trial's own rate")
    plt.axhline(57 / 200, color="0.6", linewidth=1, linestyle=":", label="old trial's rate")
    results = {}
    for (label, prior), style in zip(priors.items(), ["--", "-"], strict=True):
        means = [prior.update(new, count).mean() for count in counts]
        plt.plot(counts / patients, means, style, label=label)
        results[f"{label}, at 80%"] = prior.update(new, round(0.8 * patients)).mean()
    plt.xlabel(f"share of the {patients} new patients who respond")
    plt.ylabel("posterior mean")
    plt.legend()
    return results
