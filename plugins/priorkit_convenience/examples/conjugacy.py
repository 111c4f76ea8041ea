"""Worked examples: what a conjugate prior is."""

import matplotlib.pyplot as plt
import numpy as np

import priorkit as pk
from priorkit_convenience import conjugate_prior


@pk.example(title="An imaginary sample", sliders={"m": (2, 60, 1), "share": (0.1, 0.9, 0.05)})
def imaginary_sample(m: int = 10, share: float = 0.2) -> pk.Results:
    r"""A Beta prior and binomial data give a Beta posterior. Is that luck, or can we arrange it
    for other models?

    Write an exponential family in its natural parameter $\eta$:

    $$p(x \mid \eta) = h(x)\exp\{\eta \cdot T(x) - A(\eta)\}.$$

    As a function of $\eta$, the likelihood of $n$ observations is proportional to
    $\exp\{\eta \cdot \sum_i T(x_i) - nA(\eta)\}$. Whatever the data, it has this shape, and only a
    count and a total change. So give the prior the same shape:

    $$\pi(\eta \mid m, s) \propto \exp\{\eta \cdot s - mA(\eta)\}.$$

    Multiplying the two adds their exponents, and Bayes' rule becomes bookkeeping:

    $$(m, s) \longrightarrow \Big(m + n,\ s + \sum_i T(x_i)\Big).$$

    The prior acts like an **imaginary sample** of size $m$ in which $T$ averaged $s/m$. Such a
    prior is called *conjugate*. In the usual families it is proper when $m > 0$ and $s/m$ is a
    mean that the family can have. It then vanishes at both ends of $\eta$'s range, so its slope
    $(s - mA'(\eta))\,\pi$ integrates to zero. That makes $s/m$ the prior expectation of the
    family's mean, $A'(\eta)$. The posterior expectation is therefore a weighted average of the
    imaginary sample's mean and the real one's.

    One point needs care: this is a density **in $\eta$**. For a coin, $T(x) = x$,
    $\eta = \log\frac{\theta}{1 - \theta}$ and $A(\eta) = \log(1 + e^\eta)$. Substituting gives
    $\theta^s(1 - \theta)^{m - s}$, and the change of variables then divides by
    $\theta(1 - \theta)$. So the prior is

    $$\mathrm{Beta}(s,\ m - s), \quad\text{and not}\quad \mathrm{Beta}(s + 1,\ m - s + 1).$$

    The code is told only $T$ and $A$. It sees 3 heads in 10 flips.

    ---
    With $m = 10$ and $s = 2$, the posterior has $m = 20$ and $s = 5$. Its mean is
    [[0.25|posterior mean of θ]], halfway from the prior's 0.2 to the data's 0.3, because the two
    samples are the same size. The circles are $\mathrm{Beta}(s, m - s)$, and they sit on the curve
    that the code found without knowing about Betas.

    The averaging is a fact about $\theta$, the family's mean. It does not hold for $\eta$, whose
    posterior mean is [[−1.168|posterior mean of η]] while the log-odds of 0.25 are
    [[−1.099|log-odds of the mean of θ]]. Raise `m`, and watch ten real flips lose their say.
    """
    prior = conjugate_prior(T=lambda x: x, A=lambda eta: np.logaddexp(0, eta), m=m, s=m * share)
    posterior = prior.update([1, 0, 0, 1, 0, 0, 0, 1, 0, 0])

    _, (natural, usual) = plt.subplots(1, 2)
    eta, theta = np.linspace(-5, 4, 300), np.linspace(0.01, 0.99, 197)
    for belief, label, style in [(posterior, "posterior", "-"), (prior, "prior", "--")]:
        natural.plot(eta, belief.distribution.pdf(eta), style, label=label)
        usual.plot(theta, belief.distribution.transform("expit").pdf(theta), style)
    beta = pk.Beta(posterior.s, posterior.m - posterior.s)  # type: ignore[operator]
    usual.plot(theta[::8], beta.pdf(theta[::8]), "ko", ms=4, mfc="none", label="Beta(s, m − s)")
    natural.set(xlabel="log-odds η", ylabel="density", title="In the natural parameter", ylim=0)
    usual.set(xlabel="chance of heads θ", title="In the usual parameter")
    natural.legend()
    usual.margins(y=0.15)
    usual.set_ylim(bottom=0)
    usual.legend()

    mean = posterior.distribution.transform("expit").mean()
    return {
        "posterior": str(posterior),
        "posterior mean of θ": mean,
        "posterior mean of η": posterior.distribution.mean(),
        "log-odds of the mean of θ": np.log(mean / (1 - mean)),
    }


@pk.example(
    title="The table of conjugate pairs",
    sliders={
        "pair": [
            "Bernoulli",
            "binomial",
            "negative binomial",
            "Poisson",
            "exponential",
            "normal mean",
            "normal precision",
            "normal, both",
            "multinomial",
            "uniform",
        ]
    },
)
def conjugate_pairs(pair: str = "Poisson") -> pk.Results:
    r"""Which models have a convenient prior, and what else comes with it?

    Here is the update for one observation $x$. For a sample, repeat it. A Gamma has a shape and a
    rate, and $\tau$ is a precision, one over a variance.

    | Model | Prior | After $x$ |
    |:--|:--|:--|
    | Bernoulli ($n = 1$) or binomial | Beta$(\alpha, \beta)$ | $\alpha + x,\ \beta + n - x$ |
    | Failures before success $r$ | Beta$(\alpha, \beta)$ | $\alpha + r,\ \beta + x$ |
    | Poisson | Gamma$(a, b)$ | $a + x,\ b + 1$ |
    | Exponential | Gamma$(a, b)$ | $a + 1,\ b + x$ |
    | Normal mean | $N(M, \sigma^2/m)$ | $\frac{mM + x}{m + 1},\ m + 1$ |
    | Normal precision | Gamma$(a, b)$ | $a + \frac12,\ b + \frac12(x - \mu)^2$ |
    | Multinomial | Dirichlet$(\alpha)$ | $\alpha + x$ |
    | Uniform$(u, v)$ | Pareto$(r_1, r_2, \alpha)$ | $\min(r_1, x),\ \max(r_2, x),\ \alpha + 1$ |

    When a normal's mean and precision are both unknown, the *Normal-Gamma* prior takes
    $\tau \sim \mathrm{Gamma}(a, b)$ and $\mu \mid \tau \sim N(M, 1/(m\tau))$. Then $M$ and $m$
    update as for the mean, $a$ gains $\frac12$, and $b$ gains $\frac{m}{2(m + 1)}(x - M)^2$.

    The uniform is not an exponential family, but its likelihood still has a fixed shape, and that
    is all that conjugacy needs. Its prior is the *bilateral Pareto*, with density
    $\alpha(\alpha + 1)(r_2 - r_1)^\alpha/(v - u)^{\alpha + 2}$ for $u < r_1$ and $v > r_2$: an
    imaginary sample of size $\alpha$ that ran from $r_1$ to $r_2$.

    **Marginal likelihoods need no integral.** Turn Bayes' rule round:

    $$p(x) = \frac{p(x \mid \theta)\,\pi(\theta)}{\pi(\theta \mid x)}
    \quad\text{at any } \theta \text{ that the posterior allows.}$$

    Everything with $\theta$ in it cancels, which leaves a ratio of normalising constants. As a
    function of $x$, this is the *predictive* distribution. And shrinking the imaginary sample to
    nothing gives an *improper limit*, which has no marginal likelihood, and has a proper posterior
    only once the data can stand alone.

    | Model | Predictive | Improper limit | Proper again after |
    |:--|:--|:--|:--|
    | Binomial | beta-binomial | $1/(\theta(1 - \theta))$ | a success and a failure |
    | Negative binomial | beta negative binomial | $1/(\theta(1 - \theta))$ | a failure |
    | Poisson | negative binomial | $1/\lambda$ | one event |
    | Exponential | Lomax, a shifted Pareto | $1/\lambda$ | one observation |
    | Normal mean | normal | flat | one observation |
    | Normal precision | Student t | $1/\tau$ | a value other than $\mu$ |
    | Normal, both | Student t | $1/\sqrt\tau$ | two different values |
    | Multinomial | Dirichlet-multinomial | $\prod_j 1/\theta_j$ | every category is seen |
    | Uniform | flat, with power-law tails | $1/(v - u)^2$ | two different values |

    ---
    In the Poisson row, four counts that total 10 take Gamma(2, 0.5) to Gamma(12, 4.5). The log
    marginal likelihood is [[−9.205|log marginal likelihood]]. The rearranged Bayes' rule gives
    [[−9.205|the same, from Bayes' rule at one point]] as well, from three densities at one
    arbitrary point.

    Choose other pairs, and find the imaginary sample in each. Notice too that a predictive tends to
    be more spread out than its model, as a Student t is beside a normal: it carries our doubt about
    the parameter as well as the noise.
    """
    prior, model, data = {
        "Bernoulli": (pk.Beta(2, 8), pk.Bernoulli(), [1, 0, 1, 1, 0]),
        "binomial": (pk.Beta(2, 8), pk.Binomial(n=20), 7),
        "negative binomial": (pk.Beta(2, 8), pk.NegativeBinomial(successes=3), 12),
        "Poisson": (pk.Gamma(2, rate=0.5), pk.Poisson(), [3, 0, 2, 5]),
        "exponential": (pk.Gamma(2, rate=4), pk.ExponentialRate(), [0.4, 1.7, 0.9]),
        "normal mean": (pk.Normal(1, sd=2), pk.NormalMean(sd=3), [1, 2, 4, 7]),
        "normal precision": (pk.Gamma(2, rate=3), pk.NormalPrecision(mean=0), [-1, 2, 0.5]),
        "normal, both": (
            pk.NormalGamma(0, kappa=1, shape=2, rate=3),
            pk.NormalMeanPrecision(),
            [1, 2, 4, 7, 11],
        ),
        "multinomial": (pk.Dirichlet([1, 2, 3]), pk.Multinomial(), [5, 0, 2]),
        "uniform": (pk.BilateralPareto(1, 2, 2), pk.UniformEndpoints(), [0.4, 1.7, 3.1, 2.2]),
    }[pair]
    posterior = prior.update(model, data)
    posterior.plot().set_title(f"The posterior is {posterior}")

    point = posterior.mean()
    by_bayes = model.log_likelihood(point, data) + prior.logpdf(point) - posterior.logpdf(point)
    return {
        "log marginal likelihood": prior.log_marginal(model, data),
        "the same, from Bayes' rule at one point": by_bayes,
        "derivation": posterior.explain(),
    }


@pk.example(
    title="The normal mean: a weighted average",
    sliders={"prior_sd": (0.5, 6.0, 0.25), "n": (1, 50, 1)},
)
def weighted_average(prior_sd: float = 2.0, n: int = 5) -> pk.Results:
    r"""You expected about 1, and five noisy measurements average 3. How far should you move?

    Let $\mu \sim N(M, V)$, and let $\bar x$ be the mean of $n$ measurements with variance
    $\sigma^2$ each. The log posterior is a sum of two quadratics:

    $$\log\pi(\mu \mid x) = -\frac{(\mu - M)^2}{2V} - \frac{n(\mu - \bar x)^2}{2\sigma^2}
    + \text{constant}.$$

    That is again a quadratic, so the posterior is normal. The coefficient of $\mu^2$ shows that
    **precisions add**, where a precision is one over a variance. The coefficient of $\mu$ shows
    that the posterior mean weights $M$ and $\bar x$ by their precisions.

    Now measure the prior's precision in observations, by setting $m = \sigma^2/V$. Then

    $$\mu \mid x \sim N\left(\frac{mM + n\bar x}{m + n},\ \frac{\sigma^2}{m + n}\right).$$

    This is just what someone with a *flat* prior would believe after $m$ earlier observations with
    mean $M$, and then yours. The code works it both ways, with $M = 1$ and $\sigma = 3$.

    ---
    A prior sd of 2 is worth [[2.25|imaginary observations m]] observations. Five real ones then get
    [[69%|weight on the data]] of the weight. The mean is [[2.379|posterior mean]] and the variance
    [[1.241|posterior variance]], and the flat prior with the imaginary sample also gives
    [[2.379|mean from a flat prior and m earlier observations]].

    This gives you a test for any normal prior: would you really trade it for $m$ measurements?
    Halving `prior_sd` multiplies $m$ by four.

    Look also at what is *missing* from the formula. Neither the weight nor the posterior variance
    depends on how far $\bar x$ is from $M$. The next section shows what that costs.
    """
    sigma, data = 3, np.full(n, 3.0)  # only the sample's mean matters
    posterior = pk.Normal(1, sd=prior_sd).update(pk.NormalMean(sd=sigma), data)

    m = sigma**2 / prior_sd**2
    earlier = pk.Flat().update(pk.NormalMean(sd=sigma / np.sqrt(m)), 1)  # m of them, with mean 1
    pooled = earlier.update(pk.NormalMean(sd=sigma), data)

    figure, (beliefs, weights) = plt.subplots(1, 2, width_ratios=[3, 2])
    posterior.plot(beliefs).legend().remove()
    figure.legend(loc="outside lower center", ncols=3)
    beliefs.set(xlabel="μ")
    sizes = np.linspace(0, 50, 201)
    weights.plot(sizes, sizes / (m + sizes), color="grey")
    weights.plot(n, n / (m + n), "ko", clip_on=False)
    weights.set(xlabel="sample size n", ylabel="weight on the data", ylim=(0, 1))
    return {
        "imaginary observations m": m,
        "weight on the data": n / (m + n),
        "posterior mean": posterior.mean(),
        "posterior variance": posterior.var(),
        "mean from a flat prior and m earlier observations": pooled.mean(),
    }
