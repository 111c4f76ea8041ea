"""Worked examples on large samples."""

import matplotlib.pyplot as plt
import numpy as np

import priorkit as pk
from priorkit_objective import flat, jeffreys, normal_approximation, total_variation


@pk.example(
    title="Data swamp the prior",
    sliders={"flips": [35, 351, 3_508, 35_076, 350_757]},
)
def data_swamp_the_prior(flips: int = 350_757) -> pk.Results:
    r"""No prior is neutral. But there is another way to be objective: **collect so much data that
    people with different priors agree.** How much does that take?

    The log-posterior is the log-prior plus $n$ terms of log-likelihood. The prior stays as it is
    while the likelihood narrows, until the prior is nearly constant across the peak. After 3,000
    successes in 10,000 trials, the flat prior's posterior has a standard deviation close to

    $$\sqrt{\hat\theta(1-\hat\theta)/n} = \sqrt{0.3 \times 0.7/10{,}000}
    = [[0.00458|3,000 of 10,000: sd]].$$

    (The familiar $0.5/\sqrt n = 0.005$ is only an upper bound.) That is narrow, but it is not
    certainty: [[2.9%|3,000 of 10,000: outside 0.29 to 0.31]] of the mass is outside $[0.29, 0.31]$.

    Now a real argument. Does a tossed coin tend to land on the side it started on? Bartoš and
    colleagues (2023) report 178,079 same-side results in 350,757 tosses. We give those to four
    readers: two who use defaults, a sceptic who thinks that most coins are very close to fair
    and the rest may be rigged, and an enthusiast who is sure that the chance is close to 1. To
    compare their posteriors we use the *total variation distance*, $\tfrac12\int|p - q|$, which is
    the most that two people can disagree about the probability of any event.

    ---
    On the full study, the posterior means run only from [[0.5077|lowest posterior mean]] to
    [[0.5078|highest posterior mean]], and all four readers are convinced that the chance is above
    one half. The sceptic ends only [[0.008|distance from flat: sceptic]] away from the flat prior's
    posterior.

    The enthusiast is close, but *not* identical: [[0.066|distance from flat: enthusiast]] away, so
    there is an event whose probability they dispute by nearly seven percentage points. That prior
    is worth 100 tosses, which moves the mean by about $50/n$. But the posterior's width is about
    $0.5/\sqrt n$, so measured against it, the gap closes only like $1/\sqrt n$.

    Lower `flips`, which scales the study down and keeps its proportion, and the readers part
    company. Notice, too, what all four share: a model in which every toss has the same chance.
    No amount of data swamps that.
    """
    toy = pk.Flat().update(pk.Binomial(n=10_000), 3_000)

    model, same_side = pk.Binomial(n=flips), round(flips * 178_079 / 350_757)
    coins = [pk.Beta(400, 400), pk.Beta(0.1, 0.1), pk.Beta(1, 1)]
    priors = {
        "flat": flat(model),
        "Jeffreys": jeffreys(model),
        "sceptic": pk.Mixture(coins, weights=[0.8, 0.15, 0.05]),
        "enthusiast": pk.Beta(100, 0.1),
    }
    posteriors = {name: prior.update(model, same_side) for name, prior in priors.items()}

    theta = np.linspace(posteriors["flat"].ppf(1e-4), posteriors["enthusiast"].isf(1e-4), 400)
    whole = np.linspace(0.002, 0.998, 400)
    figure, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.6))
    for name, style in zip(priors, ["-", "--", ":", "-."], strict=True):
        left.plot(whole, priors[name].pdf(whole), style, label=name)
        right.plot(theta, posteriors[name].pdf(theta), style)
    left.set(title="Before", xlabel="same-side chance", ylabel="density", ylim=(0, 20))
    right.set(title=f"After {same_side:,} of {flips:,}", xlabel="same-side chance")
    right.locator_params(axis="x", nbins=4)
    figure.legend(loc="outside lower center", ncols=4)
    return {
        "3,000 of 10,000: sd": toy.std(),
        "3,000 of 10,000: outside 0.29 to 0.31": 1 - toy.probability(0.29, 0.31),
        "lowest posterior mean": min(each.mean() for each in posteriors.values()),
        "highest posterior mean": max(each.mean() for each in posteriors.values()),
        **{
            f"distance from flat: {name}": total_variation(posteriors[name], posteriors["flat"])
            for name in ["Jeffreys", "sceptic", "enthusiast"]
        },
    }


@pk.example(
    title="The Bernstein–von Mises theorem, and two ways to break it",
    sliders={"n": [10, 30, 100, 300, 1_000, 10_000]},
)
def bernstein_von_mises(n: int = 100) -> pk.Results:
    r"""The posteriors of the last example all had the same bell shape. **Is that always so?**
    Expand the log-likelihood $\ell$ about its maximum $\hat\theta$, where the slope is zero:

    $$\ell(\theta) \approx \ell(\hat\theta) - \tfrac12\, nJ(\hat\theta)\,(\theta - \hat\theta)^2.$$

    The peak is about $1/\sqrt n$ wide. Across it, the cubic term and the change in a smooth
    log-prior are both of order $1/\sqrt n$, and what is left is a normal density. That is the
    *Bernstein–von Mises theorem*: in total variation, the posterior approaches

    $$N\Big(\hat\theta,\ \frac{1}{nJ(\hat\theta)}\Big),$$

    in which the prior does not appear. The argument needed a fixed number of parameters, a prior
    that is continuous and **positive at the truth**, and a likelihood with a **smooth peak** inside
    its range.

    First we keep all three, with 30% successes and a $\mathrm{Beta}(4, 2)$ prior that leans the
    wrong way. Then we break the second, with a prior that rules out $\theta < 0.4$. Last we break
    the third, with $X_i \sim \mathrm{Uniform}(0, \theta)$ and a largest observation of 1, under
    the prior $1/\theta$. That model has no Fisher information: `jeffreys` lends it the prior of
    every regular scale parameter, and we compare its posterior with the normal that has the same
    mean and variance.

    ---
    Move `n` from end to end, and watch the distances in the table.

    - **Regular.** At $n = 100$ the distance is [[0.17|distance: regular]], and a hundred times the
      data make it ten times smaller. If the model is right, credible intervals become confidence
      intervals.
    - **The prior excludes the truth.** Zero times any likelihood is zero. The posterior piles up at
      the nearest value allowed and grows ever surer of it. The distance is already
      [[0.99|distance: prior excludes the truth]], and tends to 1. Give a little mass to anything
      that might be true.
    - **A uniform endpoint.** The likelihood jumps from zero to its maximum at the largest
      observation. The posterior does find the truth, and unusually fast, with a width of $1/n$. But
      its shape tends to an exponential, so the distance, now [[0.32|distance: uniform endpoint]],
      never goes to zero.
    """
    model, successes = pk.Binomial(n=n), 3 * n // 10
    bell = normal_approximation(model, successes)
    sample = np.arange(1, n + 1) / n  # only its size and its largest value matter
    endpoint = jeffreys(pk.UniformUpper()).update(pk.UniformUpper(), sample)
    cases = {
        "regular": (pk.Beta(4, 2).update(model, successes), bell),
        "prior excludes the truth": (pk.Uniform(0.4, 1).update(model, successes), bell),
        "uniform endpoint": (endpoint, pk.Normal(endpoint.mean(), sd=endpoint.std())),
    }

    figure, axes = plt.subplots(1, 3, figsize=(8.5, 3.2))
    for ax, (name, (posterior, normal)) in zip(axes, cases.items(), strict=True):
        ends = [*posterior.interval(0.999), *normal.interval(0.999)]
        theta = np.linspace(min(ends), max(ends), 2000)
        ax.plot(theta, posterior.pdf(theta), label="posterior")
        ax.plot(theta, normal.pdf(theta), "--", label="normal approximation")
        ax.set(title=name.capitalize(), xlabel=r"$\theta$", ylabel="density", yticks=[])
        ax.locator_params(axis="x", nbins=4)
        ax.ticklabel_format(axis="x", useOffset=False)
    figure.legend(handles=axes[0].lines, loc="outside lower center", ncols=2)
    return {f"distance: {name}": total_variation(*pair) for name, pair in cases.items()}
