"""Worked examples on stating a belief about a proportion with Beta distributions."""

import matplotlib.pyplot as plt
import numpy as np

import priorkit as pk
from priorkit_subjective import from_sample_size


@pk.example(
    title="A prior is imaginary data", sliders={"exponent": (0, 100, 1), "heads": (0, 20, 1)}
)
def pseudo_counts(exponent: int = 10, heads: int = 7) -> pk.Results:
    r"""You think that a coin is roughly fair, and then it shows 7 heads in 20 flips. What should
    you think now?

    Say "roughly fair" with a bump at one half, $\pi(\theta) \propto \theta^{10}(1-\theta)^{10}$.
    It has the same form as the likelihood, so Bayes' rule just adds exponents:

    $$\pi(\theta \mid x) \propto \theta^{10}(1-\theta)^{10} \cdot \theta^{7}(1-\theta)^{13}
    = \theta^{17}(1-\theta)^{23}.$$

    The density proportional to $\theta^{\alpha-1}(1-\theta)^{\beta-1}$ is
    $\mathrm{Beta}(\alpha, \beta)$. Heads add to $\alpha$ and tails to $\beta$, so we call the two
    **pseudo-counts**: $\mathrm{Beta}(10, 10)$ is "ten heads and ten tails". With $m = \alpha+\beta$
    imaginary flips and $x$ heads in $n$ real ones, the posterior mean is a weighted average:

    $$E[\theta \mid x] = \frac{m}{m+n}\cdot\frac{\alpha}{m} + \frac{n}{m+n}\cdot\frac{x}{n}.$$

    ---
    **Careful.** The pseudo-counts are one more than the exponents. Our
    $\theta^{10}(1-\theta)^{10}$ is $\mathrm{Beta}(11, 11)$, and the posterior is
    $\mathrm{Beta}(18, 24)$. Its mean is [[0.4286|posterior mean]]: not the prior's 0.5, and not
    [[0.425|posterior mode]] either, which is its mode.

    The prior is worth [[22|imaginary flips]] flips against 20 real ones, so it gets
    [[52%|weight on the prior]] of the weight, and the posterior sits about midway. Here it is
    also narrower than either curve. That is usual, but no law: slide the heads to 0, and it is
    wider than the likelihood. Slide the exponent to 0 and the posterior lies on the likelihood;
    slide it to 100 and the data hardly matter. To choose a prior's strength, ask how many real
    flips it would take to move you halfway.
    """
    prior = pk.Beta(exponent + 1, exponent + 1)
    posterior = prior.update(pk.Binomial(n=20), heads)

    ax = posterior.plot()
    ax.set(title=f"{heads} heads in 20 flips", xlabel=r"chance of heads $\theta$", xlim=(0, 1))
    imaginary = prior.alpha + prior.beta
    return {
        "posterior": str(posterior),
        "posterior mean": posterior.mean(),
        "posterior mode": posterior.mode(),
        "imaginary flips": imaginary,
        "weight on the prior": imaginary / (imaginary + 20),
    }


@pk.example(title="A coin that may be rigged", sliders={"heads": (0, 10, 1)})
def rigged_coin(heads: int = 7) -> pk.Results:
    r"""A stranger's coin shows 7 heads in 10, and you shrug. Had it shown 10 in 10, you would ask
    to see its other side. No single Beta behaves like that, since its posterior mean moves by the
    same step with every head. What do you really believe?

    Perhaps this: the coin is probably ordinary, it may be a trick coin that strongly favours one
    face, and it just might be something else. Give each story a component and a weight:

    $$\pi = 0.80\,\mathrm{Beta}(400, 400) + 0.15\,\mathrm{Beta}(0.1, 0.1)
    + 0.05\,\mathrm{Beta}(1, 1).$$

    Multiply $\pi = \sum_k w_k \pi_k$ by the likelihood. By Bayes' rule each term
    $\pi_k(\theta)\,p(x \mid \theta)$ equals $m_k(x)\,\pi_k(\theta \mid x)$, where
    $m_k(x) = \int p(x \mid \theta)\,\pi_k(\theta)\,d\theta$ is that component's **marginal
    likelihood**. So

    $$\pi(\theta \mid x) = \sum_k w_k'\,\pi_k(\theta \mid x),
    \qquad w_k' = \frac{w_k\,m_k(x)}{\sum_j w_j\,m_j(x)}.$$

    Each story updates as if it were the only one, and gains weight if it predicted the data well.

    ---
    After 7 heads in 10 the ordinary coin *gains* weight, from 80% to
    [[93%|ordinary, after 7 of 10]], because the trick story expected something else: it gives
    [[77%|trick: P(ten alike)]] to ten flips that are all alike. The mean barely moves, to
    [[0.5156|mean after 7 of 10]]. After 10 in 10 the trick coin takes
    [[91%|trick, after 10 of 10]] of the weight and the mean leaps to
    [[0.9786|mean after 10 of 10]]. The mixture is stubborn about small surprises and quick to give
    way to large ones, as you are.

    At 9 heads, the catch-all $\mathrm{Beta}(1, 1)$ has its best moment: the coin fits neither main
    story well. A story with no prior weight can never gain any, so always leave a little for what
    you have not thought of.
    """
    stories = [pk.Beta(400, 400), pk.Beta(0.1, 0.1), pk.Beta(1, 1)]
    prior = pk.Mixture(stories, weights=[0.80, 0.15, 0.05])
    counts = np.arange(11)
    after = [prior.update(pk.Binomial(n=10), x) for x in counts]

    _, axes = plt.subplot_mosaic("TT;LR", figsize=(7, 5.6))
    theta = np.linspace(0.001, 0.999, 600)
    axes["T"].semilogy(theta, prior.pdf(theta), "--", color=pk.COLORS["orange"], label="prior")
    axes["T"].semilogy(theta, after[heads].pdf(theta), label=f"after {heads} heads in 10")
    axes["T"].set(
        xlabel=r"chance of heads $\theta$", ylabel="density (log scale)", ylim=(0.01, 300)
    )
    weights = np.array([posterior.weights for posterior in after])  # type: ignore[attr-defined]
    axes["L"].set_prop_cycle(color=[pk.COLORS["green"], pk.COLORS["purple"], "black"])
    for k, (name, style) in enumerate([("ordinary", "o-"), ("trick", "s--"), ("other", "^:")]):
        axes["L"].plot(counts, weights[:, k], style, label=name)
    axes["L"].set(xlabel="heads in 10", ylabel="posterior weight")
    axes["R"].plot(counts, [posterior.mean() for posterior in after], "o-", label="mixture")
    axes["R"].plot(counts, pk.Beta(1 + counts, 11 - counts).mean(), "k:", label="Beta(1, 1) alone")
    axes["R"].set(xlabel="heads in 10", ylabel="posterior mean")
    axes["T"].legend(loc="upper left")
    axes["L"].legend(loc="center")
    axes["R"].legend(loc="upper left")
    return {
        f"weights after {heads} of 10": weights[heads].round(4),
        "trick: P(ten alike)": stories[1].predictive(pk.Binomial(n=10)).pmf([0, 10]).sum(),
        "ordinary, after 7 of 10": weights[7, 0],
        "mean after 7 of 10": after[7].mean(),
        "trick, after 10 of 10": weights[10, 1],
        "mean after 10 of 10": after[10].mean(),
    }


@pk.example(
    title="One cold remedy in five works",
    sliders={"firmer_size": (6, 60, 1), "worked": (0, 10, 1)},
)
def cold_remedies(firmer_size: int = 10, worked: int = 6) -> pk.Results:
    r"""A pharmacist tells you that about one cold remedy in five does any good. Let $\theta$ be
    the true share. Has she given you a prior?

    Half of one, at most. Her "one in five" could be a mean, a median or a mode. We choose to read
    it as the mean of a Beta, $\alpha/(\alpha+\beta) = 0.2$, and even that leaves the pseudo-sample
    size $m = \alpha + \beta$ open. She might mean "one of the five I have looked into", which is
    $\mathrm{Beta}(1, 4)$, or "two of the ten", which is $\mathrm{Beta}(2, 8)$. The size sets the
    spread:

    $$\mathrm{sd}(\theta) = \sqrt{\frac{0.2 \times 0.8}{m + 1}}.$$

    Few people can name their own $m$. So look for a question on which the candidates disagree,
    and ask her that.

    ---
    The standard deviations, [[0.163|looser: sd]] and [[0.121|firmer: sd]], sound much alike. The
    two ends do not. $\mathrm{Beta}(1, 4)$ is highest at $\theta = 0$, so it takes seriously the
    idea that nothing works, which $\mathrm{Beta}(2, 8)$ all but dismisses. And the chance that
    *most* remedies work (shaded) is [[0.0625|looser: P(most work)]] under one and
    [[0.0195|firmer: P(most work)]] under the other. That is a question she can answer: would she
    lay 15 to 1 against it, or 50 to 1?

    Her answer matters most when the data are surprising. If 6 of the next 10 remedies work, the
    posterior means are [[0.47|looser: posterior mean]] and [[0.40|firmer: posterior mean]]. Slide
    to 2 of 10, which is what she expected, and they agree exactly.
    """
    priors = {
        "looser": from_sample_size(pk.Beta, mean=0.2, size=5),
        "firmer": from_sample_size(pk.Beta, mean=0.2, size=firmer_size),
    }
    _, (left, right) = plt.subplots(1, 2, sharey=True)
    theta = np.linspace(0, 1, 301)
    results = {}
    for (name, prior), style in zip(priors.items(), ["-", "--"], strict=True):
        posterior = prior.update(pk.Binomial(n=10), worked)
        left.plot(theta, prior.pdf(theta), style, label=str(prior))
        left.fill_between(theta, prior.pdf(theta), where=theta >= 0.5, alpha=0.55)
        right.plot(theta, posterior.pdf(theta), style, label=str(posterior))
        results[f"{name}: sd"] = prior.std()
        results[f"{name}: P(most work)"] = prior.sf(0.5)
        results[f"{name}: posterior mean"] = posterior.mean()
    left.set(title="Two readings of one remark", ylabel="density")
    right.set(title=f"After {worked} of 10 work", ylim=(0, 1.15 * right.get_ylim()[1]))
    for ax in (left, right):
        ax.set_xlabel(r"share that work, $\theta$")
        ax.legend(loc="upper right")
    return results
