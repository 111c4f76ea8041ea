"""Worked examples on flat priors in many dimensions."""

import matplotlib.pyplot as plt
import numpy as np

import priorkit as pk
from priorkit_objective import soft_threshold, squared_length


@pk.example(title="A flat prior in many dimensions", sliders={"d": [2, 5, 10, 20, 50, 100]})
def length_of_a_mean_vector(d: int = 10) -> pk.Results:
    r"""The flat prior served well for one normal mean, and it is Jeffreys' prior for any number of
    them. So let $X \sim N_d(\mu, I)$, and ask: **how large is $\|\mu\|^2$, the total signal?**

    The posterior is $\mu \mid X \sim N_d(X, I)$. Each $\mu_i^2$ has posterior mean $X_i^2 + 1$, so

    $$E\big[\|\mu\|^2 \mid X\big] = \|X\|^2 + d.$$

    Now hold $\mu$ fixed and argue the other way. Each $X_i^2$ has mean $\mu_i^2 + 1$, so $\|X\|^2$
    is already too large by $d$, and the unbiased estimate is $\|X\|^2 - d$. The posterior mean
    *adds* the noise that it should subtract. The two estimates differ by a constant, so they share
    the variance $2d + 4\|\mu\|^2$, and the Bayes rule carries a bias of $2d$ on top:

    $$\mathrm{MSE}\big(\|X\|^2 + d\big) = \mathrm{MSE}\big(\|X\|^2 - d\big) + 4d^2
    \quad\text{for every } \mu.$$

    A rule that another one beats whatever the truth is called *inadmissible*. We draw the sampling
    distributions of both when $\|\mu\|^2 = 4$.

    ---
    In 10 dimensions the mean squared errors are [[36|MSE, unbiased]] and [[436|MSE, flat prior]].
    Raise `d` and the gap widens, since each new observation brings a new unknown with it. (The
    unbiased estimate is inadmissible too. When it is negative, 0 is nearer the truth.)

    The right-hand panel shows the culprit. A flat prior spreads mass by volume, and the shell of
    radius $r$ has volume proportional to $r^{d-1}$. That is the prior it implies for the length,
    and it is anything but flat. Cut it off at any radius you like: in 10 dimensions,
    [[65%|share of the prior in the outer tenth]] of the mass lies in the outermost tenth of that
    radius, and in 50 dimensions [[99.5%|the same share when d = 50]] does. A prior that is vague
    about every coordinate is all but certain that the vector is long.
    """
    mu = np.full(d, np.sqrt(4 / d))
    observed = squared_length(mu)  # the sampling distribution of |X|^2
    shifts = {"unbiased": -d, "flat prior": d}

    def radius_prior(dimensions: int) -> pk.Distribution:
        return squared_length(np.zeros(dimensions), sd=np.inf).truncate(0, 1).transform("sqrt")

    _, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.4), width_ratios=[3, 2])
    t, r = np.linspace(*observed.interval(0.9995), 200), np.linspace(0.001, 0.999, 300)
    for (name, shift), style in zip(shifts.items(), ["-", "--"], strict=True):
        left.plot(t + shift, observed.pdf(t), style, label=name)
    left.axvline(4, color="black", linestyle=":", linewidth=1.2, label="truth")
    left.set(xlabel=r"estimate of $\|\mu\|^2$", ylabel="sampling density", ylim=(0, None))
    left.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
    right.plot(r, radius_prior(d).pdf(r), "C1--")
    right.axvspan(0.9, 1, color="0.92")
    right.set(xlabel=r"$\|\mu\|$, as a share of the cut-off", ylabel="implied prior density")
    return {
        **{f"MSE, {k}": observed.var() + (observed.mean() + s - 4) ** 2 for k, s in shifts.items()},
        "share of the prior in the outer tenth": radius_prior(d).sf(0.9),
        "the same share when d = 50": radius_prior(50).sf(0.9),
    }


@pk.example(
    title="When most of the means are zero",
    sliders={"threshold": (0.0, 4.0, 0.25), "signals": (0, 100, 5)},
)
def thresholding_a_sparse_mean(threshold: float = 1.5, signals: int = 5) -> pk.Results:
    r"""Often we do know something about a long vector: most of its entries are zero. Most genes do
    not respond to a drug. The flat prior's posterior mean, $X$ itself, keeps all the noise in those
    entries. **What do we gain by admitting what we know?**

    Give each $\mu_i$ the Laplace prior $\pi(\mu_i) \propto e^{-\lambda|\mu_i|}$. The posterior mode
    minimises $\tfrac12(x_i - \mu_i)^2 + \lambda|\mu_i|$, and the solution is *soft thresholding*:

    $$\hat\mu_i = \operatorname{sign}(x_i)\,(|x_i| - \lambda)_+, \qquad u_+ = \max(u, 0).$$

    Small observations become exactly zero, and the rest move toward zero by $\lambda$. The zeros
    come from taking the *mode*, which sticks at the prior's sharp peak: neither prior nor posterior
    gives an exact zero any probability. The estimate is shorter than $x$, and since
    $(u_+)^2 \le u^2$,

    $$\|\hat\mu\|^2 \le \sum_i (|x_i| - \lambda)^2 = \|x\|^2 - 2\lambda\|x\|_1 + d\lambda^2,$$

    where $\|x\|_1 = \sum_i |x_i|$. It is tempting to write the middle term as $2d\lambda$, but that
    is no bound: for $x = (0.2, -0.1, 0.3, 1.5)$ and $\lambda = 1$ it would put a squared length
    below [[-1.61|the false bound, on the four numbers]].

    We simulate 100 means, of which a few are $\pm5$ and the rest 0.

    ---
    With five signals, the squared error of $X$ on these data is [[93|squared error, flat prior]],
    and thresholding at 1.5 cuts it to [[13|squared error, thresholded]]. The true squared length is
    [[125|true squared length]]. That of $x$ is [[221|squared length of x]], and the flat prior's
    posterior mean for it is larger still, at [[321|posterior mean of it, flat prior]]. The
    thresholded vector errs the other way, at [[66|squared length, thresholded]], because the real
    signals are shrunk too.

    That is the price. Raise `signals` until the vector is no longer sparse, and thresholding loses
    to the flat prior. It is a bet that most of the means are at or near zero.
    """
    d = 100
    mu = np.zeros(d)
    mu[:signals] = 5 * (-1) ** np.arange(signals)
    rng = np.random.default_rng(0)
    x = mu + rng.standard_normal(d)
    estimate = soft_threshold(x, threshold)

    _, ax = plt.subplots(figsize=(8.5, 3.6))
    order = rng.permutation(d)  # scatter the signals along the axis
    ax.axhspan(-threshold, threshold, color="0.92", label="set to zero")
    ax.plot(x[order], "C1x", markersize=5, label="flat prior: $x$")
    ax.plot(estimate[order], "C0o", markersize=4, label="thresholded")
    ax.plot(mu[order], "k_", markersize=7, label="truth")
    ax.set(xlabel="coordinate $i$", ylabel=r"$\mu_i$")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)
    four = np.array([0.2, -0.1, 0.3, 1.5])
    return {
        "squared error, flat prior": np.sum((x - mu) ** 2),
        "squared error, thresholded": np.sum((estimate - mu) ** 2),
        "true squared length": mu @ mu,
        "squared length of x": x @ x,
        "posterior mean of it, flat prior": squared_length(x).mean(),
        "squared length, thresholded": estimate @ estimate,
        "the false bound, on the four numbers": four @ four - 2 * 4 + 4,
    }
