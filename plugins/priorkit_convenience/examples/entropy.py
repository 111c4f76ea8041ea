"""Worked examples: priors of maximum entropy."""

import textwrap

import matplotlib.pyplot as plt
import numpy as np

import priorkit as pk
from priorkit_convenience import NoMaximiserError, max_entropy, solve_max_entropy, widest


@pk.example(title="Maximum entropy", sliders={"die_mean": (1.25, 5.75, 0.25)})
def most_spread_out(die_mean: float = 4.5) -> pk.Results:
    r"""A die averages 4.5, where a fair one averages 3.5. That is all you know. What probabilities
    should you give its faces?

    Many distributions have that mean. One puts half on 4 and half on 5, but it claims that a 6 is
    impossible, which nobody told us. To claim as little as we can, choose the distribution with the
    largest **entropy**,

    $$H(p) = -\int p \log p \; d\nu,$$

    where the *base measure* $\nu$ counts faces for a die and measures length on a line. If the
    space $\mathcal X$ has finite measure and $u$ is uniform on it, then

    $$H(p) = \log\nu(\mathcal X) - \mathrm{KL}(p \,\Vert\, u).$$

    Here $\mathrm{KL}(p \,\Vert\, u) = E_p[\log(p/u)]$ is the Kullback-Leibler divergence, which is
    positive unless $p = u$. So most entropy means nearest to uniform. With no constraint, the
    answer is $u$ itself.

    Now require $E[T(X)] = t$. Suppose that some $q(x) = \exp\{\eta \cdot T(x) - A(\eta)\}$ meets
    the constraint. Any rival $p$ that meets it gives $\log q$ the same expectation as $q$ does,
    since $\log q$ is linear in $T$. Hence

    $$H(p) = -E_p[\log q] - \mathrm{KL}(p \,\Vert\, q) = H(q) - \mathrm{KL}(p \,\Vert\, q)
    \le H(q).$$

    **Maximum entropy gives an exponential family**, whose sufficient statistics are the things
    that you constrained. A mean on $(0, \infty)$ gives $e^{\eta x}$, the exponential. A mean and a
    variance on the real line give $e^{\eta_1 x + \eta_2 x^2}$, the normal.

    ---
    For a mean of 4.5, $\eta$ = [[0.371|die: η]], so each face is
    [[1.45|die: ratio of neighbouring faces]] times as likely as the one before. The entropy is
    [[1.614|die: entropy]] nats, which is $\log 6$ less a divergence of
    [[0.178|die: KL to uniform]]. At 3.5 the die is fair again. The exponential with mean 2.5 has
    entropy [[1.916|exponential: entropy]], and the normal with sd 2 has [[2.112|normal: entropy]].

    The proof began "suppose that some $q$ meets the constraint", and there may be none. **A mean
    alone on the real line has no maximiser**: $e^{\eta x}$ cannot be normalised there, and a wider
    normal always has more entropy.

    Nor have we escaped making a choice. "Nearest to uniform" needs a base measure, and uniform in
    $x$ is not uniform in $\log x$. The base is a prior under another name.
    """
    die = solve_max_entropy(support=range(1, 7), mean=die_mean)
    waiting = max_entropy(support=(0, np.inf), mean=2.5)
    error = max_entropy(support=(-np.inf, np.inf), mean=1, sd=2)
    try:
        max_entropy(support=(-np.inf, np.inf), mean=1)
    except NoMaximiserError as refusal:
        print(textwrap.fill(str(refusal)))

    _, (left, middle, right) = plt.subplots(1, 3, figsize=(7, 2.8))
    faces, x = np.arange(1, 7), np.linspace(0, 12, 200)
    p = die.prior.pmf(faces)
    left.bar(faces, p)
    left.axhline(1 / 6, color="black", linestyle=":")
    left.set(title=f"Six faces, mean {die_mean:g}", xlabel="face", ylabel="probability")
    left.set_xticks(faces)
    middle.plot(x, waiting.pdf(x))
    middle.set(title="Positive, mean 2.5", xlabel="x", ylabel="density", ylim=0)
    right.plot(x - 5, error.pdf(x - 5))
    right.set(title="Real, mean 1, sd 2", xlabel="x", ylabel="density", ylim=0)
    return {
        "die: η": np.log(p[1] / p[0]),
        "die: ratio of neighbouring faces": p[1] / p[0],
        "die: entropy": die.prior.entropy(),
        "die: KL to uniform": np.sum(p * np.log(6 * p)),
        "exponential: entropy": waiting.entropy(),
        "normal: entropy": error.entropy(),
    }


@pk.example(
    title="The widest member of a family",
    sliders={"low": (0.02, 0.3, 0.02), "high": (0.35, 0.7, 0.05), "mass": [0.8, 0.9, 0.95, 0.99]},
)
def widest_in_the_family(low: float = 0.1, high: float = 0.4, mass: float = 0.9) -> pk.Results:
    r"""An expert is 90% sure that a proportion lies between 0.1 and 0.4. Which prior says that, and
    as little else as possible?

    The statement is a constraint on an expectation, with $T(\theta) = 1$ inside the interval and 0
    outside. So the last section applies, and $e^{\eta T(\theta)}$ takes only two values. The
    maximum-entropy prior is a step: flat inside and flat outside.

    Nobody believes that 0.399 is far more plausible than 0.401, and a step is awkward to update. So
    in practice we first choose a smooth conjugate family, and maximise the entropy *within it*:

    $$\max_{\alpha, \beta}\ H\big(\mathrm{Beta}(\alpha, \beta)\big) \quad\text{subject to}\quad
    P(0.1 \le \theta \le 0.4) = 0.9.$$

    Two parameters and one constraint leave a curve of Betas, which differ in how they split the
    other 10% between the two tails. We take the widest. The right panel does the same for a rate
    that is thought to lie between ten times those limits, with a Gamma.

    ---
    The widest Beta for the expert's statement has [[3%|Beta: mass below]] below the interval and
    [[7%|Beta: mass above]] above it. Nothing asked for equal tails, and mass adds more
    entropy above the interval, where it can spread more thinly.

    Software often calls this "maximum entropy" too, but it differs from the last section. There the
    constraints chose the family, and here we did. The Beta's entropy is [[−0.979|Beta: entropy]]
    against the step's [[−0.794|step: entropy]], and the gap is information that we added. Look
    at the tails: the step gives a proportion above 0.7 the probability
    [[0.043|step: P(θ > 0.7)]], and the Beta gives it [[0.00001|Beta: P(θ > 0.7)]]. The expert said
    neither.

    For the rate there is no step to compare with. The outside mass could be spread ever more thinly
    over $(0, \infty)$, so there is no maximiser, and only the choice of a family gives an answer.
    """
    step = max_entropy(support=(0, 1), probabilities={(low, high): mass})
    beta = widest(pk.Beta, low, high, mass=mass)
    gamma = widest(pk.Gamma, 10 * low, 10 * high, mass=mass)

    _, (left, right) = plt.subplots(1, 2)
    theta = np.linspace(0.001, 0.999, 999)
    inside = (low <= theta) & (theta <= high)
    for ax, prior, x in [(left, beta, theta), (right, gamma, 10 * theta)]:
        ax.plot(x, prior.pdf(x), label=f"widest {type(prior).__name__}")
        ax.fill_between(x, prior.pdf(x), where=inside, alpha=0.2)
    left.plot(theta, step.pdf(theta), "--", label="widest of all")
    left.set(xlabel="proportion θ", ylabel="density", ylim=(0, 1.35 * beta.pdf(theta).max()))
    right.set(xlabel="rate λ", ylim=(0, 1.35 * gamma.pdf(10 * theta).max()))
    left.legend(loc="upper right")
    right.legend(loc="upper right")
    return {
        "widest Beta": str(beta),
        "widest Gamma": str(gamma),
        "Beta: mass below": beta.cdf(low),
        "Beta: mass above": beta.sf(high),
        "Beta: entropy": beta.entropy(),
        "step: entropy": step.entropy(),
        "Beta: P(θ > 0.7)": beta.sf(0.7),
        "step: P(θ > 0.7)": step.sf(0.7),
    }
