"""Worked examples on beliefs at work: drawing them out, where that fails, and acting on them."""

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import priorkit as pk
from priorkit_subjective import from_chips, from_quantiles, linear_pool, log_pool


@pk.example(title="Asking the experts", sliders={"weight_on_ana": (0.0, 1.0, 0.1)})
def two_experts(weight_on_ana: float = 0.5) -> pk.Results:
    r"""What share $\theta$ of patients will respond to a new treatment? Two doctors have views, and
    neither thinks in pseudo-counts. Turning such views into a prior is called **elicitation**.

    *Ask.* Ana gives **quantiles**: she puts 5% below 0.05, half below 0.2, and 95% below 0.45. Ben
    prefers to lay 20 **chips** on a row of bins, each chip standing for 5% of his belief.

    *Fit.* Two judgements fix a Beta exactly. Ask for more, and you learn whether a Beta suits.

    *Pool.* To get one prior from two, average the densities or average their logarithms:

    $$\pi_{\text{linear}} = w\,\pi_A + (1-w)\,\pi_B,
    \qquad \pi_{\text{log}} \propto \pi_A^{\,w}\;\pi_B^{\,1-w}.$$

    *Check.* Nobody has ever seen a $\theta$, but doctors have seen patients. So show them the
    **prior predictive** distribution, $p(x) = \int p(x \mid \theta)\,\pi(\theta)\,d\theta$, of the
    number who respond in a trial of 20, and ask whether it looks like their experience.

    ---
    A Beta suits both doctors: its largest miss is [[0.004|Ana's largest miss]] on Ana's
    probabilities and [[0.02|Ben's largest miss]] on Ben's, which is less than half a chip.

    The pools differ in kind. The **linear pool** says "one of them is right". It keeps both humps,
    and at equal weights its standard deviation is [[0.23|sd, linear pool]], wider than either
    doctor's. The **logarithmic pool** says "the truth is what both can accept". For Betas it
    averages the pseudo-counts, so it is as confident as they are (sd [[0.13|sd, log pool]]) about a
    middle that neither favours. It has one virtue: pooling and then updating gives the same answer
    as updating and then pooling with the same weights.

    The predictive makes the choice concrete. That at most 2 of 20 respond has probability
    [[16%|P(at most 2 respond), linear pool]] under the linear pool and
    [[2%|P(at most 2 respond), log pool]] under the other. If Ana says "that happens all the time",
    revise the prior now, before the data arrive.
    """
    ana = from_quantiles(pk.Beta, {0.05: 0.05, 0.5: 0.2, 0.95: 0.45})
    ben = from_chips(pk.Beta, edges=[0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9], chips=[1, 3, 6, 6, 3, 1])
    weights = [weight_on_ana, 1 - weight_on_ana]
    pools = {"linear": linear_pool([ana, ben], weights), "log": log_pool([ana, ben], weights)}
    results = {"Ana's largest miss": ana.largest_miss, "Ben's largest miss": ben.largest_miss}

    _, axes = plt.subplots(2, 2, figsize=(7, 5.6))
    for ax, name, expert in zip(axes[0], ["Ana", "Ben"], [ana, ben], strict=True):
        expert.plot(ax, label="fitted Beta")
        ax.set(title=name, xlabel=r"$\theta$", xlim=(0, 1), ylim=(0, 4.6))
    left, right = axes[1]
    theta, counts = np.linspace(0, 1, 200), np.arange(21)
    for (name, pool), style in zip(pools.items(), ["-", "--"], strict=True):
        trial = pool.predictive(pk.Binomial(n=20))
        left.plot(theta, pool.pdf(theta), style, label=name)
        right.plot(counts, trial.pmf(counts), style, marker=".")
        results[f"sd, {name} pool"] = pool.std()
        results[f"P(at most 2 respond), {name} pool"] = trial.cdf(2)
    left.set(title="Pooled", xlabel=r"$\theta$", ylabel="density", xlim=(0, 1), ylim=(0, 4.6))
    left.legend(loc="upper right")
    right.set(title="Prior predictive", xlabel="patients who respond, of 20", ylabel="probability")
    right.set_ylim(bottom=0)
    return results


@pk.example(
    title="Where introspection runs out",
    sliders={"districts": [1, 3, 10, 30, 100, 300, 1000, 2000], "shared": (0.0, 0.9, 0.1)},
)
def many_unknowns(districts: int = 1000, shared: float = 0.5) -> pk.Results:
    r"""You are modelling turnout in $d = 1000$ districts. You know little about any one of them, so
    you give each $\theta_i$ a flat prior on $(0, 1)$, independently. What could be more modest?

    Ask what you have just said about the national average $\bar\theta$. Each $\theta_i$ has
    variance $1/12$, and independent errors cancel:

    $$\mathrm{sd}(\bar\theta) = \frac{1}{\sqrt{12\,d}}.$$

    For comparison we build a second prior with *exactly the same* flat distribution for each
    district, but in which a national mood moves them all together. Each district gets a standard
    normal score, a share of whose variance is common to all, and the normal distribution function
    turns that score into a turnout.

    ---
    One district at a time, the two priors cannot be told apart. Yet with 1000 districts the
    independent one gives the average a standard deviation of [[0.009|independent: sd of average]].
    It is [[99.9%|independent: P(average within 0.03 of half)]] sure that national turnout is
    between 47% and 53%, which you never meant to claim. With half the variance shared, that
    probability is about [[0.1|shared: P(average within 0.03 of half)]].

    The strong opinion was hidden in the word "independently". You could repair this one, now that
    you have seen it, but there are [[499,500|pairs of districts]] pairs to think about, then the
    triples, then every other function of the $\theta_i$. Nobody can inspect that many beliefs.
    With many unknowns, simulate what the prior implies for the quantities that you care about, and
    let the data estimate what the unknowns share. That is the idea of hierarchical priors.
    """
    rng = np.random.default_rng(0)
    own, mood = rng.standard_normal((1000, districts)), rng.standard_normal((1000, 1))
    scores = {"independent": own, "shared": np.sqrt(1 - shared) * own + np.sqrt(shared) * mood}
    turnout = {name: pk.Normal(0, sd=1).cdf(score) for name, score in scores.items()}

    _, (left, right) = plt.subplots(1, 2)
    for (name, theta), style in zip(turnout.items(), ["-", "--"], strict=True):
        look = {"range": (0, 1), "density": True, "histtype": "step", "ls": style, "lw": 2}
        left.hist(theta[:, 0], bins=8, label=name, **look)
        right.hist(theta.mean(axis=1), bins=45, **look)
    left.set(title="One district", xlabel="turnout", ylabel="prior density", ylim=(0, 2))
    left.legend()
    right.set(title=f"The average of {districts}", xlabel="average turnout")

    below = stats.irwinhall.cdf(0.47 * districts, districts)  # the exact law of a sum of uniforms
    near_half = np.abs(turnout["shared"].mean(axis=1) - 0.5) < 0.03
    return {
        "independent: sd of average": 1 / np.sqrt(12 * districts),
        "independent: P(average within 0.03 of half)": 1 - 2 * below,
        "shared: P(average within 0.03 of half)": near_half.mean(),
        "pairs of districts": districts * (districts - 1) // 2,
    }


@pk.example(
    title="From belief to action",
    sliders={"show": ["squared", "absolute", "quantile", "LINEX", "near miss"]},
)
def shopkeeper(show: str = "quantile") -> pk.Results:
    r"""A shopkeeper must decide how many loaves to stock per customer. Her prior for the share
    $\theta$ who want one was $\mathrm{Beta}(2, 8)$, and 3 of the first 10 did, so she now believes
    $\mathrm{Beta}(5, 15)$. But she cannot put a distribution on the shelf. Which number?

    That depends on what mistakes cost. If stocking $a$ loses $L(a, \theta)$, the **Bayes action**
    minimises the posterior expected loss,

    $$a^* = \arg\min_a \int L(a, \theta)\,\pi(\theta \mid x)\,d\theta.$$

    A rule that does so for every $x$ also has the least **Bayes risk**: the loss averaged both over
    $\theta$, drawn from the prior, and over $x$ given $\theta$. At any one $\theta$, another rule
    may do better. Setting the derivative in $a$ to zero gives the familiar cases, with
    $d = a - \theta$ for the excess stock:

    | Loss | $L$ | Bayes action |
    |---|---|---|
    | squared | $d^2$ | the mean |
    | absolute | $\lvert d\rvert$ | the median |
    | quantile: a lost sale costs $k$ leftovers | $\max(d, -kd)$ | the $k/(k+1)$ quantile |
    | LINEX: waste costs exponentially | $\exp(cd) - cd - 1$ | $-\frac1c\log E[\exp(-c\theta)]$ |
    | near miss: only a close call counts | $1 - \exp(-(d/w)^2)$ | the mode, as $w \to 0$ |

    We take $k = 9$, $c = 5$ and $w = 0.05$. The recipe needs no formula, though: integrate and
    minimise.

    ---
    One belief gives five orders. Squared loss gives [[0.250|squared]] and absolute loss
    [[0.242|absolute]]. If a lost sale costs nine leftovers she stocks [[0.378|quantile]], which she
    is 90% sure exceeds $\theta$. That is her belief about one fixed share, not a count of days.
    Fear of waste pulls her down to [[0.229|LINEX]]. The near-miss loss is not convex, so a search
    that starts far away finds no slope to follow, but its minimum is still there, at
    [[0.226|near miss]].

    The same recipe serves any estimand. To estimate the number of customers per sale, $1/\theta$,
    under squared loss, she should report $E[1/\theta \mid x] = [[4.75|customers per sale]]$, and
    not $1/E[\theta \mid x] = 4$. Keep belief and cost apart: a shopkeeper who dreads running out
    should say so in her loss, and leave her prior honest.
    """
    posterior = pk.Beta(2, 8).update(pk.Binomial(n=10), 3)
    losses = {
        "squared": lambda a, theta: (a - theta) ** 2,
        "absolute": lambda a, theta: np.abs(a - theta),
        "quantile": lambda a, theta: np.maximum(a - theta, 9 * (theta - a)),
        "LINEX": lambda a, theta: np.exp(5 * (a - theta)) - 5 * (a - theta) - 1,
        "near miss": lambda a, theta: 1 - np.exp(-(((a - theta) / 0.05) ** 2)),
    }
    best = {name: posterior.bayes_action(loss, bounds=(0, 1)) for name, loss in losses.items()}

    figure, (left, right) = plt.subplots(1, 2)
    grid = np.linspace(0, 0.7, 141)
    left.fill_between(grid, posterior.pdf(grid), color="0.88")
    left.set(title="Her belief", xlabel=r"share who buy, $\theta$", ylabel="posterior density")
    likely = posterior.ppf(np.linspace(0.001, 0.999, 500))  # equally likely values of theta
    right.plot(grid, losses[show](grid[:, None], likely).mean(axis=1))
    right.set(title=f"Her costs: {show} loss", xlabel="stock $a$", ylabel="expected loss")
    for ax in (left, right):
        mean = ax.axvline(posterior.mean(), color="black", linestyle=":", linewidth=1.2)
        action = ax.axvline(best[show], color=pk.COLORS["vermilion"], linestyle="--")
        ax.set_ylim(bottom=0)
    labels = ["posterior mean", "Bayes action"]
    figure.legend([mean, action], labels, loc="outside lower center", ncols=2)
    return best | {"customers per sale": posterior.expect(lambda theta: 1 / theta)}
