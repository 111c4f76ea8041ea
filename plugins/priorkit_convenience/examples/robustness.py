"""Worked examples: what happens when a convenient prior is wrong."""

import matplotlib.pyplot as plt
import numpy as np

import priorkit as pk
from priorkit_convenience import (
    DirichletProcess,
    conflict,
    newcomb,
    robustify,
    sensitivity,
)


@pk.example(title="When prior and data disagree", sliders={"x": (0.0, 8.0, 0.5)})
def prior_data_conflict(x: float = 4.0) -> pk.Results:
    r"""Your prior is $N(0, 1)$, and a measurement with variance 1 comes back as $x = 4$. The
    weighted average gives the posterior $N(2, 1/2)$. Do you believe it?

    The prior says that $\mu$ is hardly likely to be as large as 2. The measurement says that it is
    hardly likely to be as small. The posterior settles on a value that both sources reject, and is
    more confident than either. Bayes' rule has made no mistake: it assumes that the prior and the
    model are right, and has no way to report that they look wrong.

    So we must ask separately. Before the measurement, $X = \mu + \text{noise}$ was predicted to be
    $N(0, 1 + 1)$. The **prior-predictive p-value** is the chance, under that prediction, of a
    result no more probable than ours. Under a bell curve, that means at least as far out:

    $$p = P(|X| \ge |x|) = 2\,\Phi(-|x|/\sqrt2).$$

    A small $p$ says that something is wrong, but not what. The right panel has four measurements
    that agree with the prior, and a fifth, 15.0, that is 1.5 with its decimal point misplaced.

    ---
    At $x = 4$ the posterior has mean [[2|posterior mean]] and variance [[0.5|posterior variance]],
    and $p$ = [[0.0047|p-value]]. Move `x`: the posterior slides along at half speed and never
    widens, however absurd the conflict becomes. Only the p-value notices.

    The right panel looks much the same, and its check fails too, with $p$ =
    [[0.0062|p-value with the slip]]. But there the prior is right and a *datum* is wrong. Mend it,
    and $p$ is [[0.78|p-value once mended]]. The two cases need opposite cures, and the sample mean
    cannot tell them apart. Look at the raw data before you blame the prior.

    Improbable need not mean extreme. If you believe that $\mu$ is near $-5$ or near $5$, each give
    or take 1, then $x = 0$ is in the very middle of your prediction. Yet it is a result that you
    had all but ruled out, and $p$ = [[0.0004|p-value between two humps]].
    """
    prior, model = pk.Normal(0, sd=1), pk.NormalMean(sd=1)
    posterior = prior.update(model, x)
    either = pk.Mixture([pk.Normal(-5, sd=1), pk.Normal(5, sd=1)])
    slipped, mended = [0.3, -0.8, 0.9, -0.4, 15.0], [0.3, -0.8, 0.9, -0.4, 1.5]

    figure, (left, right) = plt.subplots(1, 2)
    for ax, data, title in [(left, [x], "One measurement"), (right, slipped, "One slip in five")]:
        prior.update(model, data).plot(ax)
        ax.plot(data, np.zeros(len(data)), "k^", clip_on=False, zorder=3, label="data")
        ax.set(title=title, xlabel="μ", xlim=(-3.5, max(7, max(data) + 2)))
        ax.legend().remove()
    figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return {
        "posterior mean": posterior.mean(),
        "posterior variance": posterior.var(),
        "p-value": conflict(prior, model, x).p_value,
        "p-value with the slip": conflict(prior, model, slipped).p_value,
        "p-value once mended": conflict(prior, model, mended).p_value,
        "p-value between two humps": conflict(either, model, 0).p_value,
    }


@pk.example(
    title="Fatter tails let the data win",
    sliders={"x": (0.5, 10.0, 0.5), "doubt": [0.001, 0.01, 0.1, 0.3]},
)
def fatter_tails(x: float = 4.0, doubt: float = 0.1) -> pk.Results:
    r"""Can a prior help when it is right, and step aside when it is wrong?

    Far from the prior's centre, the likelihood $N(x, 1)$ is a narrow window on the prior's tail.
    Suppose that $\log\pi$ is nearly a straight line across that window. Tilting a normal curve by a
    straight line in the logarithm just shifts it by the slope:

    $$E[\mu \mid x] \approx x + \frac{d}{dx}\log\pi(x).$$

    So the prior pulls as hard as its *log* density is steep. A normal prior's log density curves
    too much for this formula, but the moral holds: it gets ever steeper, and pulls ever harder. The
    Cauchy prior has $\log\pi(\mu) = -\log(1 + \mu^2)$ plus a constant. Its slope is about $-2/\mu$,
    so

    $$E[\mu \mid x] \approx x - \frac2x,$$

    and the pull fades away. The same effect can be had by admitting doubt. Keep the normal prior
    with probability 0.9, and give 0.1 to something vague. The mixture's weights update by how well
    each part predicted $x$, so a conflict hands control to the vague part.

    How much could that doubt matter at most? `sensitivity` finds the range of the posterior mean
    over *every* way of placing the doubted share of the prior.

    ---
    Near zero all three priors shrink $x$ by about half. At $x = 4$ the normal prior still gives
    [[2|normal prior]], the Cauchy gives [[3.435|Cauchy prior]] beside the rule of thumb's
    [[3.5|x − 2/x]], and the mixture gives [[2.86|mixture]]. The mixture's vague part has grown
    from 10% to [[44%|weight of the vague part]].

    With a tenth of the normal prior in doubt, the mean could be anywhere from
    [[1.86|least possible mean]] to [[4.60|greatest possible mean]]. Move `x` to 1 and that range
    closes up: a prior's tails matter only when the data land in them.

    In a conflict, **the source with the thinner tails wins**. We have chosen to trust the data. If
    it is outliers that you fear, it is the likelihood that needs the fat tails.
    """
    normal, model = pk.Normal(0, sd=1), pk.NormalMean(sd=1)
    mixture = robustify(normal, doubt, fallback=pk.Normal(0, sd=10))
    priors = {"normal prior": normal, "Cauchy prior": pk.Cauchy(0, scale=1), "mixture": mixture}

    figure, (left, right) = plt.subplots(1, 2)
    mu, xs = np.linspace(-3, x + 4, 300), np.linspace(0, 10, 31)
    results = {}
    for (label, prior), style in zip(priors.items(), ["--", "-", "-."], strict=True):
        posterior = prior.update(model, x)
        left.plot(mu, posterior.pdf(mu), style, label=label)
        right.plot(xs, [prior.update(model, each).mean() for each in xs], style)
        results[label] = posterior.mean()
    left.axvline(x, color="grey", linestyle=":", label="the observation")
    right.plot(xs, xs, ":", color="grey")
    left.set(xlabel="μ", ylabel="posterior density")
    right.set(xlabel="observation x", ylabel="posterior mean")
    figure.legend(loc="outside lower center", ncols=4)

    bounds = sensitivity(normal, model, x, doubt=doubt)
    return results | {
        "x − 2/x": x - 2 / x,
        "weight of the vague part": mixture.update(model, x).weights[1],  # type: ignore[attr-defined]
        "least possible mean": bounds.low,
        "greatest possible mean": bounds.high,
    }


@pk.example(title="The price of insurance", sliders={"prior_scale": (0.5, 3.0, 0.25)})
def three_risks(prior_scale: float = 1.0) -> pk.Results:
    r"""The Cauchy prior protects us in a conflict. What does the protection cost when there is
    none?

    Each prior gives a rule $\delta$ that turns the data into an estimate, and a rule can be judged
    without believing its prior. Fix the true $\mu$, and average the squared error over the data.
    That is the **risk**:

    $$R(\mu) = E_\mu\left[(\delta(\bar X) - \mu)^2\right] = \text{variance} + \text{bias}^2.$$

    Choose units in which $\bar X \sim N(\mu, 1)$. Then $\bar X$ itself has no bias, and risk 1
    everywhere. The conjugate prior $N(0, 1)$ gives the rule $\bar X/2$, with variance $1/4$ and
    bias $-\mu/2$, so

    $$R(\mu) = \frac{1 + \mu^2}{4}.$$

    The Cauchy rule has no such formula. `pk.risk` finds its posterior mean for each possible
    $\bar X$, and averages the squared errors numerically.

    ---
    With both priors at scale 1, the conjugate rule is the best near the prior's centre: its risk at
    zero is [[0.25|conjugate rule at 0]]. But it loses to $\bar X$ once $|\mu| > \sqrt3$, and
    there is no limit to how badly. At $\mu = 10$ its risk is [[25.25|conjugate rule at 10]].

    The Cauchy rule keeps most of the gain, with risk [[0.376|Cauchy rule at 0]] at zero. Its worst
    case is [[1.562|Cauchy rule at its worst]], near $\mu$ = [[3.7|where that is]], where the data
    cannot tell whether the prior is wrong. Further out it falls back towards 1.

    No curve is lowest everywhere, and no setting of the slider makes one so. A prior does not
    remove risk. It moves risk from the values that you think likely to those that you do not.
    """
    model, mu = pk.NormalMean(sd=1), np.linspace(0, 10, 101)
    conjugate = pk.risk(pk.Normal(0, sd=prior_scale), model, mu)
    cauchy = pk.risk(pk.Cauchy(0, scale=prior_scale), model, mu)

    plt.plot(mu, conjugate, "--", label="conjugate rule")
    plt.plot(mu, cauchy, "-", label="Cauchy rule")
    plt.axhline(1, color="grey", linestyle=":", label="the sample mean")
    plt.gca().set(xlabel="true mean μ", ylabel="mean squared error", xlim=(0, 10), ylim=(0, 3))
    plt.legend(loc="upper right")
    return {
        "conjugate rule at 0": conjugate[0],
        "conjugate rule at 10": conjugate[-1],
        "Cauchy rule at 0": cauchy[0],
        "Cauchy rule at its worst": cauchy.max(),
        "where that is": mu[cauchy.argmax()],
    }


@pk.example(
    title="A median, with and without a prior",
    sliders={"concentration": [0, 1, 5, 20, 50, 200, 1000], "guess": (15, 40, 1)},
)
def median_two_ways(concentration: int = 50, guess: int = 40) -> pk.Results:
    r"""In 1882 Simon Newcomb timed light 66 times over a course near Washington. His readings, in
    nanoseconds beyond 24,800, include two wild ones, so no normal model fits. What is the median
    $\theta$ of the distribution $F$ that they came from?

    One answer needs no prior. If $F$ has a density $p$, the number of readings below $\theta$ is
    binomial with variance $n/4$, so the share below it has variance $1/(4n)$. Dividing by the slope
    of $F$, which is $p(\theta)$, turns a share into a distance:

    $$\text{sample median} \approx N\left(\theta,\ \frac{1}{4n\,p(\theta)^2}\right).$$

    Newcomb rounded to whole numbers, so for his readings this is only a rough guide.

    A Bayesian answer needs a prior on the whole of $F$, and we can hardly introspect about
    infinitely many unknowns. So convenience decides. The **Dirichlet process** is the conjugate
    choice: a guess $G$ at $F$, worth $\alpha$ imaginary observations. However you cut the line into
    bins, the bins' probabilities are Dirichlet, and each reading adds 1 to its own bin. Thus

    $$E[F \mid x] = \frac{\alpha G + nF_n}{\alpha + n},$$

    where $F_n$ is the data's own distribution. The limit $\alpha = 0$ just puts random weights on
    the readings, and is called the **Bayesian bootstrap**.

    The left panel shows draws of $F$ from the posterior, with the guess $N(40, 5^2)$ at first. Each
    draw has a median, where it crosses one half.

    ---
    The sample median is [[27|sample median]], with a standard error of about
    [[0.7|its standard error]]. The Bayesian bootstrap has much the same spread, and its median is
    [[27|bootstrap median]]. But with $\alpha = 50$ the posterior median is
    [[32|posterior median]], which is [[7|gap in standard errors]] standard errors away.

    Which should you trust? The sample median's accuracy rests on little more than independent
    readings. The posterior rests on that *and* on a prior that we chose because it was easy. So
    **when they differ, suspect the prior**. Lower `concentration`, or move `guess` to 27, and they
    agree again. An estimator that needs no prior is a cheap check on one that does.

    Neither can see a fault that all the readings share. Today's speed of light puts the true
    time near 33: the median of Newcomb's $F$ was itself too low.
    """
    data, t = newcomb(), np.linspace(13, 43, 601)
    posterior = DirichletProcess(concentration, pk.Normal(guess, sd=5)).update(data)
    median, bootstrap = posterior.quantile(0.5), DirichletProcess(0).update(data).quantile(0.5)
    density = np.mean(np.abs(data - np.median(data)) <= 2) / 5  # five whole-number readings wide
    classical = pk.Normal(np.median(data), sd=1 / np.sqrt(4 * len(data) * density**2))

    figure, (left, right) = plt.subplots(1, 2, sharey=True)
    blue = pk.COLORS["blue"]
    for seed in range(12):
        atoms, weights = posterior.draw(rng=seed)
        label = "draws of F" if seed == 0 else None
        left.step(atoms, weights.cumsum(), where="post", color=blue, lw=0.7, alpha=0.6, label=label)
    left.ecdf(data, color="black", linestyle="--", lw=1.5, label="the data")
    left.set(
        xlabel="reading t",
        ylabel="probability of at most t",
        xlim=(10, 55),
        title="The distribution F",
    )
    right.plot(t, median.cdf(t), label="posterior")
    right.plot(t, bootstrap.cdf(t), "-.", label="bootstrap")
    right.plot(t, classical.cdf(t), "k:", label="no prior")
    right.set(xlabel="t", title="The median of F")
    figure.legend(loc="outside lower center", ncols=5)
    return {
        "sample median": classical.mean(),
        "its standard error": classical.std(),
        "bootstrap median": bootstrap.median(),
        "posterior median": median.median(),
        "gap in standard errors": (median.median() - classical.mean()) / classical.std(),
    }
