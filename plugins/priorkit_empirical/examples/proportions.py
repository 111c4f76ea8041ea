"""Worked examples with many binomial groups."""

import matplotlib.pyplot as plt
import numpy as np

import priorkit as pk
from priorkit_empirical import batting, empirical_bayes, hierarchical_bayes, simulated_flippers


@pk.example(title="Batting averages: other people's data as your prior")
def batting_averages() -> pk.Results:
    r"""A baseball player has 1 hit in his 2 tries (*at-bats*) this season. Nobody expects him to
    hit half the time next year, because we have seen hundreds of other players and none does. Can
    that knowledge be made into a prior?

    Suppose that abilities are drawn from a population, and hits are drawn given ability:
    $$\theta_i \sim \mathrm{Beta}(\alpha, \beta), \qquad
    X_i \mid \theta_i \sim \mathrm{Binomial}(n_i, \theta_i).$$
    The prior is now a fact about the league, so it can be estimated. **Empirical Bayes** picks the
    $(\alpha, \beta)$ under which everybody's hits are most probable, and then treats it as known:
    $$E[\theta_i \mid X_i] = \frac{\alpha + X_i}{\alpha + \beta + n_i}
    = w_i\,\frac{X_i}{n_i} + (1 - w_i)\,\frac{\alpha}{\alpha + \beta},
    \qquad w_i = \frac{n_i}{\alpha + \beta + n_i}.$$
    The shorter a player's record, the more he is *shrunk* towards the league. We fit on 2018 and
    score on 2019, for the 551 major-league players who batted in 2018 and had 20 or more at-bats in
    2019 (Lahman Baseball Database, © Sean Lahman, from SABR under CC BY-SA 3.0).

    ---
    On the left, the raw averages fan out as at-bats get few. Most of that fan is luck, and in the
    middle it has closed: the fitted prior is worth [[291|alpha + beta, one prior]] at-bats. For the
    hitters, the root mean squared error in forecasting 2019 falls from [[0.057|hitters' error,
    raw]] to [[0.047|hitters' error, one prior]]. Much of what remains is 2019's own luck, which no
    forecast can remove.

    Now look at the pitchers, who are hired for their throwing. The common prior drags them towards
    a population that they do not belong to, and their error *rises*, from
    [[0.084|pitchers' error, raw]] to [[0.116|pitchers' error, one prior]]. With a prior of their
    own it drops to [[0.060|pitchers' error, two priors]]. The hitters gain nothing from the split
    ([[0.048|hitters' error, two priors]]): the common prior was already mostly theirs.

    This is the **reference-class problem**. The data estimate the prior once you have said who
    counts as similar, but saying so is your judgement. The left panel suggests another split, since
    managers give better hitters more at-bats. Catchers could have a class too, and left-handed
    catchers, until each class is one player and there is nobody left to learn from.
    """
    data = batting()
    classes = {"hitters": ~data.pitcher, "pitchers": data.pitcher}
    everyone = empirical_bayes(pk.Binomial(n=data.at_bats), data.hits)
    by_class = np.empty(data.hits.size)
    for who in classes.values():
        by_class[who] = empirical_bayes(pk.Binomial(n=data.at_bats[who]), data.hits[who]).means

    estimates = {"raw": everyone.raw, "one prior": everyone.means, "two priors": by_class}
    later = data.later_hits / data.later_at_bats
    results = {"alpha + beta, one prior": sum(everyone.prior.parameters.values())}
    _, axes = plt.subplots(1, 3, sharey=True)
    for (name, who), marker in zip(classes.items(), ".x", strict=True):
        for ax, (method, estimate) in zip(axes, estimates.items(), strict=True):
            ax.semilogx(data.at_bats[who], estimate[who], marker, ms=4, alpha=0.7, label=name)
            ax.set(title=method.capitalize(), xlabel="at-bats in 2018")
            results[f"{name}' error, {method}"] = np.sqrt(np.mean((estimate - later)[who] ** 2))
    axes[0].set_ylabel("estimated chance of a hit")
    axes[2].legend(markerscale=1.5)
    return results


@pk.example(title="Coin flippers: plug in, or average?", sliders={"people": [3, 6, 12, 24, 48]})
def coin_flippers(people: int = 48) -> pk.Results:
    r"""A flipped coin tends to land the way up that it started, and more so for some people than
    for others. Bartoš and colleagues (2023) had 48 people make 350,757 flips. Our table has that
    size but is **simulated**, with each person's chance drawn from $\mathrm{Beta}(522, 501)$, so
    that we know the truth. How well can the data recover that prior?

    Integrating out each $\theta_i$ gives the **marginal likelihood** of the prior,
    $$p(x \mid \alpha, \beta) = \prod_i \binom{n_i}{x_i}
    \frac{B(\alpha + x_i,\ \beta + n_i - x_i)}{B(\alpha, \beta)}.$$
    Empirical Bayes maximises it. **Hierarchical Bayes** gives $(\alpha, \beta)$ a prior of its own,
    a *hyperprior*, and averages over what the data leave open:
    $$p(\theta_i \mid x) = \iint \mathrm{Beta}(\theta_i;\ \alpha + x_i,\ \beta + n_i - x_i)\;
    p(\alpha, \beta \mid x)\, d\alpha\, d\beta.$$
    We try two hyperpriors. The default, $(\alpha + \beta)^{-5/2}$, is flat on the population's mean
    and on $(\alpha + \beta)^{-1/2}$, which is proportional to its sd when $\alpha + \beta$ is
    large. The other belongs to a sceptic, who expects $\alpha + \beta$ near 20,000: people hardly
    differ.

    ---
    With all 48 people, the best $\alpha + \beta$ is [[795|best alpha + beta]], and the truth is
    1,023. But it is **not pinned down**: under the default hyperprior, its 95% posterior interval
    runs from [[459|its interval, from]] to [[1,169|its interval, to]].
    For learning about a population the sample size is the 48 people,
    not the 350,757 flips. Even so the two hyperpriors nearly agree, and the three posteriors on the
    right almost coincide. Slide down to 3 people: the hyperprior now matters, and so does the
    doubt that plugging in ignores.

    Do not summarise such a fit by the posterior means of $\alpha$ and $\beta$. As
    $\alpha + \beta \to \infty$ the likelihood levels off at that of identical people, so the
    posterior keeps the default hyperprior's heavy tail, and **both means are infinite**. A
    simulation would print a finite average all the same. Report a median or an interval.

    To fit a table of your own, with a header and one row to a person:

    ```python
    table = np.genfromtxt("flips.csv", delimiter=",", names=True)
    hierarchical_bayes(pk.Binomial(n=table["flips"]), table["same_side"]).plot()
    ```
    """
    same_side, flips = (column[:people] for column in simulated_flippers())
    model = pk.Binomial(n=flips)
    plug_in = empirical_bayes(model, same_side)
    default = hierarchical_bayes(model, same_side)
    sceptic = hierarchical_bayes(model, same_side, hyperprior=pk.LogNormal(np.log(2e4), sigma=1))

    _, (left, right) = plt.subplots(1, 2)
    size, person = np.geomspace(10, 5e4, 300), int(plug_in.raw.argmin())
    theta = np.linspace(*plug_in.posterior(person).interval(1 - 1e-7), 150)
    for fit, style, label in [(default, "-", "default"), (sceptic, "--", "sceptic's")]:
        left.semilogx(size, size * fit.hyperposterior.pdf(size), style)
        right.plot(theta, fit.posterior(person).pdf(theta), style, label=f"{label} hyperprior")
    best = sum(plug_in.prior.parameters.values())
    left.axvline(best, ls=":", color="black")
    right.plot(theta, plug_in.posterior(person).pdf(theta), "k:", label="empirical Bayes")
    left.set(title="The population", xlabel=r"$\alpha + \beta$", ylabel="density of its logarithm")
    right.set(title="The person with the lowest share", xlabel="chance of the same side")
    right.set_ylabel("posterior density")
    plt.figlegend(loc="outside lower center", ncols=3)

    low, high = default.hyperposterior.interval(0.95)
    return {
        "best alpha + beta": best,
        "its interval, from": low,
        "its interval, to": high,
        "posterior mean of alpha": default.hyper_means["alpha"],
    }
