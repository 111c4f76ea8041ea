"""Worked examples with many normal means of equal variance."""

import matplotlib.pyplot as plt
import numpy as np

import priorkit as pk
from priorkit_empirical import (
    grand_mean_bayes,
    james_stein,
    lindley,
    mean_shrinkage,
    shrinkage_risk,
)


@pk.example(
    title="A prior on how much to shrink",
    sliders={"sum_of_squares": (1, 60, 1), "k": (1, 10, 1), "s": (1, 20, 1)},
)
def prior_on_shrinkage(sum_of_squares: int = 5, k: int = 2, s: int = 2) -> pk.Results:
    r"""With normal data, both levels of a hierarchy can be worked by hand. Measure $d$ effects once
    each:
    $$\theta_i \sim N(0, \tau^2), \qquad X_i \mid \theta_i \sim N(\theta_i, 1).$$
    If we knew $\tau$, the posterior mean would be $(1 - \zeta) X_i$, where
    $\zeta = 1/(1 + \tau^2)$ is the share of the variance that is noise. What do the data say about
    $\zeta$?

    With $\theta$ integrated out, the $X_i$ are independent $N(0, 1/\zeta)$. So $\zeta$ is a
    precision, with likelihood $\zeta^{d/2} e^{-\zeta \|x\|^2/2}$, and the scaled chi-squared prior
    $\zeta \sim \chi^2_k / s$ is conjugate:
    $$\zeta \mid x \sim \frac{\chi^2_{k + d}}{s + \|x\|^2}, \qquad
    E[\zeta \mid x] = \frac{k + d}{s + \|x\|^2}.$$
    The prior acts like $k$ earlier observations whose squares sum to $s$. The estimate is linear in
    $\zeta$, so its mean is all that we need: $E[\theta_i \mid x] = (1 - E[\zeta \mid x])\, x_i$.
    Here $d = 10$.

    ---
    At the starting values the formula gives $E[\zeta \mid x] = [[1.714|mean, conjugate prior]]$.
    That **exceeds 1**, so every estimate would have the opposite sign to its observation. The
    algebra is right and the prior is wrong: $\zeta > 1$ means $\tau^2 < 0$, yet the conjugate prior
    allows it, and [[86%|mass above 1]] of the posterior has gone there.

    Truncating the prior to $(0, 1)$ truncates the posterior in the same way, and the mean becomes
    [[0.786|mean, truncated prior]]. That is not the same as clipping the mean at 1: data this close
    to zero suggest that $\tau$ is small, but do not prove that it is 0. Raise the sum of squares to
    25 or more and the two priors agree, since the data then rule out $\zeta > 1$ by themselves.
    """
    d = 10
    posterior = pk.Gamma((k + d) / 2, rate=(s + sum_of_squares) / 2)
    truncated = posterior.truncate(0, 1)

    _, (left, right) = plt.subplots(1, 2)
    zeta, allowed = np.linspace(0.001, 3, 300), np.linspace(0.001, 0.9999, 200)
    left.plot(zeta, posterior.pdf(zeta), "--", label="conjugate prior")
    left.plot(allowed, truncated.pdf(allowed), label="prior truncated to (0, 1)")
    left.axvspan(1, 3, color="0.92", zorder=0, label=r"impossible: $\tau^2 < 0$")
    left.set(xlabel=r"$\zeta$", ylabel="posterior density", xlim=(0, 3))

    squares = np.linspace(0, 60, 121)
    right.plot(squares, mean_shrinkage(squares, d, k=k, s=s, truncated=False), "--")
    right.plot(squares, mean_shrinkage(squares, d, k=k, s=s))
    right.plot([sum_of_squares] * 2, [posterior.mean(), truncated.mean()], "ko", ms=4)
    right.axhspan(1, 2, color="0.92", zorder=0)
    right.set(xlabel=r"$\|x\|^2$", ylabel=r"$E[\zeta \mid x]$", ylim=(0, 2))
    plt.figlegend(loc="outside lower center", ncols=3)
    return {
        "mean, conjugate prior": posterior.mean(),
        "mass above 1": posterior.sf(1),
        "mean, truncated prior": truncated.mean(),
    }


@pk.example(
    title="Plugging in: James and Stein", sliders={"d": (5, 50, 1), "tau": (0.5, 3.0, 0.25)}
)
def plugging_in(d: int = 10, tau: float = 1.5) -> pk.Results:
    r"""Can we do without a hyperprior, and simply estimate $\zeta$? Marginally
    $\zeta \|X\|^2 \sim \chi^2_d$, so the maximum-likelihood estimate is
    $$\hat\zeta_{\text{MLE}} = \min\!\left(1,\ \frac{d}{\|X\|^2}\right).$$
    But a reciprocal is convex, so $d/\|X\|^2$ is too large on average. Since
    $E[1/\chi^2_d] = 1/(d - 2)$ for $d \ge 3$, the unbiased estimate is $(d - 2)/\|X\|^2$. Plugging
    that into the Bayes rule gives the **James–Stein estimator**,
    $$\hat\theta = \left(1 - \frac{d - 2}{\|X\|^2}\right) X.$$
    What does it cost not to know $\tau$? Averaged over $\theta$ and $X$, the total squared error is
    $d$ for $X$ itself, and $d(1 - \zeta)$ for an oracle who knows $\tau$. A rule that plugs in
    $c/\|X\|^2$ pays the oracle's error plus
    $$E\left[\left(\frac{c}{\|X\|^2} - \zeta\right)^2 \|X\|^2\right]
    = \zeta\left(\frac{c^2}{d - 2} - 2c + d\right).$$

    ---
    At the starting values the true $\zeta$ is [[0.308|true zeta]]. Over the simulated data sets the
    MLE averages [[0.38|average MLE]] and the unbiased estimate [[0.31|average unbiased estimate]].
    Both scatter widely: ten numbers say little about a variance.

    Yet that rough estimate is good enough. The parabola is lowest at $c = d - 2$, where the extra
    error is $2\zeta$ **whatever the dimension**. James–Stein's error is
    [[7.54|error of James-Stein]], between the oracle's [[6.92|error of the oracle]] and the raw
    data's 10. Raise $d$ and it captures nearly all of the oracle's gain: with enough parallel
    problems, the prior comes almost free.
    """
    zeta, rng = 1 / (1 + tau**2), np.random.default_rng(1)
    theta = rng.normal(0, tau, (10_000, d))
    x = rng.normal(theta)
    squares = np.sum(x**2, axis=1)
    mle, unbiased = np.minimum(1, d / squares), (d - 2) / squares

    _, (left, right) = plt.subplots(1, 2)
    bins = np.linspace(0, 3 * zeta, 45)
    left.hist(unbiased, bins, histtype="step", lw=2, label="unbiased")
    left.hist(mle, bins, histtype="step", lw=2, ls="--", label="MLE")
    left.axvline(zeta, color="black", ls=":", label=r"true $\zeta$")
    left.set(xlabel=r"estimate of $\zeta$", ylabel="simulated data sets")
    left.legend()

    c, oracle = np.linspace(0, 2 * (d - 2), 100), d * (1 - zeta)
    right.plot(c, oracle + zeta * (c**2 / (d - 2) - 2 * c + d), label=r"plug in $c / \|X\|^2$")
    right.plot(d - 2, oracle + 2 * zeta, "o", color=pk.COLORS["blue"], label="James–Stein")
    right.axhline(oracle, color="black", ls=":", label="oracle")
    right.set(xlabel="$c$", ylabel="average total squared error")
    right.legend(loc="upper center", handlelength=1.2)
    return {
        "true zeta": zeta,
        "average MLE": mle.mean(),
        "average unbiased estimate": unbiased.mean(),
        "error of the oracle": oracle,
        "error of James-Stein": oracle + 2 * zeta,
        "the same, simulated": np.sum((james_stein(x) - theta) ** 2, axis=1).mean(),
    }


@pk.example(
    title="When the centre is unknown too",
    sliders={"sd": (0.5, 5.0, 0.25), "nu": (-4, 10, 1), "lam": (0, 60, 1)},
)
def unknown_centre(sd: float = 2.0, nu: int = 3, lam: int = 2) -> pk.Results:
    r"""Shrinking towards zero suits effects that may well be nil. For exam scores or crop yields,
    what should we shrink towards? Let the data say that too:
    $$\theta_i \sim N(\mu, \tau^2), \qquad X_i \mid \theta_i \sim N(\theta_i, \sigma^2),
    \qquad i = 1, \dots, n.$$
    Marginally $X_i \sim N(\mu, B)$ with $B = \tau^2 + \sigma^2$. Take a flat prior on $\mu$, and
    $\pi(B) \propto B^{-\nu/2 - 2} e^{-\lambda/(2B)}$. Let $S^2$ be the sample variance.
    Integrating over $\mu$ returns a factor $\sqrt{B}$, so the likelihood of $B$ is
    $B^{-(n - 1)/2} e^{-(n - 1)S^2/(2B)}$, and
    $$B \mid X \sim \mathrm{InvGamma}\!\left(\frac{n + \nu + 1}{2},\;
    \frac{\lambda + (n - 1)S^2}{2}\right).$$
    Given $B$, the estimate is $\bar X + (1 - \sigma^2/B)(X_i - \bar X)$. It is linear in $1/B$,
    which is Gamma with mean shape over rate, so
    $$E[\theta_i \mid X] = \bar X +
    \left[1 - \frac{\sigma^2 (n + \nu + 1)}{\lambda + (n - 1)S^2}\right](X_i - \bar X).$$
    Mind the $n + \nu + 1$: it is easy to lose a half in the shape, or to use $1/E[B]$ for $E[1/B]$.

    ---
    The improper choice $\nu = -4$, $\lambda = 0$ is flat on $B$, and leaves $n - 3$ in the
    numerator. That is **Lindley's estimator**: James–Stein's $d - 2$, less the one dimension spent
    on estimating the centre. At the starting values it keeps [[88%|kept by Lindley]] of each
    deviation, while our hyperprior, which expects a small $B$, keeps [[47%|kept, any B]].

    As before, the conjugate prior allows the impossible, here $B < \sigma^2$. Truncating it to
    $B \ge \sigma^2$ keeps [[50%|kept, truncated]], a small change. Now raise the noise sd to 4. The
    lines on the left cross, so that the untruncated rule ranks the worst group first. The truncated
    rule only ever draws the groups together.
    """
    x = np.array([1.0, 2.0, 4.0, 7.0, 11.0])
    rules = {
        "Any $B > 0$": grand_mean_bayes(x, sd=sd, nu=nu, lam=lam, truncated=False),
        r"Truncated to $B \geq \sigma^2$": grand_mean_bayes(x, sd=sd, nu=nu, lam=lam),
        "Lindley": lindley(x, sd=sd),
    }

    _, axes = plt.subplots(1, 3, sharey=True)
    for ax, (title, estimates) in zip(axes, rules.items(), strict=True):
        ax.plot(["observed", "estimate"], [x, estimates], "o-", color=pk.COLORS["blue"])
        ax.axhline(x.mean(), color="black", ls=":", lw=1)
        ax.set(title=title, xlim=(-0.3, 1.3))
    axes[0].set_ylabel("group mean (dotted: their average)")

    kept = [(estimates[-1] - x.mean()) / (x[-1] - x.mean()) for estimates in rules.values()]
    return {"kept, any B": kept[0], "kept, truncated": kept[1], "kept by Lindley": kept[2]}


@pk.example(title="What if the prior is wrong?", sliders={"d": (3, 20, 1), "a": (-3.0, 2.0, 0.25)})
def risk_of_shrinking(d: int = 10, a: float = 0.5) -> pk.Results:
    r"""So far we have assumed that the $\theta_i$ really come from a normal population. Drop that.
    Fix any $\theta$ at all, draw $X \sim N_d(\theta, I)$, and judge a rule $\delta$ by its **risk**
    $E\|\delta(X) - \theta\|^2$. The risk of $X$ is $d$ everywhere, and no rule has a smaller worst
    case: $X$ is *minimax*. Stein's identity gives the risk of James–Stein as
    $$d - (d - 2)^2\, E\!\left[\frac{1}{\|X\|^2}\right],$$
    which is below $d$ for **every** $\theta$ once $d \ge 3$. So $X$ is *inadmissible*: another rule
    is never worse and sometimes better. James–Stein is inadmissible in its turn, beaten by its
    *positive part*, which stops shrinking at zero. Where does this end?

    It ends at Bayes rules: under a proper prior, the posterior mean is admissible here. Strawderman
    (1971) found some that are minimax too, by putting a hyperprior on the shrinkage $\zeta$:
    $$\theta \mid \zeta \sim N_d\!\left(0,\ \frac{1 - \zeta}{\zeta}\, I\right), \qquad
    \pi(\zeta) \propto \zeta^{-a} \text{ on } (0, 1).$$
    The prior is proper for $a < 1$, and the rule $(1 - E[\zeta \mid X])\,X$ is minimax for
    $a \ge 3 - d/2$. Both can hold once $d \ge 5$.

    ---
    At the starting values all three curves stay under the line. At $\theta = 0$ the risk falls from
    10 to [[2.00|James–Stein at 0]] for James–Stein, [[1.26|positive part at 0]] for its positive
    part and [[1.13|Strawderman at 0]] for Strawderman. Far away the gain fades, but never turns
    into a loss: a rule that learns $\tau$ stops shrinking when the data say so. The fixed prior
    $N(0, I)$ cannot learn, and its risk grows without limit.

    Strawderman's curve crosses the positive part's, so neither beats the other. (The positive part
    is inadmissible too, for its kink keeps it from being any kind of Bayes rule, but it is hard to
    improve by much.) Lower $a$ below $3 - d/2$ and watch the guarantee fail.

    The promise is about the **total** error. One unusual $\theta_i$ among many ordinary ones is
    shrunk with the rest, and can be estimated far worse than by $X_i$ alone.
    """
    norms = np.linspace(0, 12, 49)
    risks = {
        "James–Stein": shrinkage_risk("james-stein", d, norms),
        "positive part": shrinkage_risk("positive-part", d, norms),
        "Strawderman": shrinkage_risk("strawderman", d, norms, a=a),
    }

    plt.axhline(d, color="black", lw=1, label="$X$ itself")
    for (label, risk), style in zip(risks.items(), ["-", "--", "-."], strict=True):
        plt.plot(norms, risk, style, label=label)
    plt.plot(norms, (d + norms**2) / 4, ":", color="grey", label="$X/2$, from a fixed $N(0, I)$")
    plt.gca().set(xlabel=r"$\|\theta\|$", ylabel="risk", xlim=(0, 12), ylim=(0, 1.35 * d))
    plt.legend(loc="lower right")
    return {f"{label} at 0": risk[0] for label, risk in risks.items()} | {
        "Strawderman's highest risk here": risks["Strawderman"].max()
    }
