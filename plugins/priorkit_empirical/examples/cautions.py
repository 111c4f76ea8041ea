"""Worked examples on what plugging in costs, and on assuming less about the population."""

import matplotlib.pyplot as plt
import numpy as np

import priorkit as pk
from priorkit_empirical import eight_schools, empirical_bayes, hierarchical_bayes, robbins


@pk.example(
    title="Eight schools: when the best fit is zero", sliders={"error_scale": (0.2, 1.5, 0.1)}
)
def coaching_in_eight_schools(error_scale: float = 1.0) -> pk.Results:
    r"""Eight schools each ran an experiment on coaching for a test (Rubin 1981; the numbers come
    from ArviZ, under the Apache License 2.0). School A gained 28 points, with a standard error of
    15. Is its programme really better than the others?

    The standard errors differ, so each school is shrunk by its own fraction:
    $$\theta_j \sim N(\mu, \tau^2), \qquad y_j \mid \theta_j \sim N(\theta_j, \sigma_j^2),
    \qquad \zeta_j = \frac{\sigma_j^2}{\sigma_j^2 + \tau^2}.$$
    Marginally $y_j \sim N(\mu, 1/w_j)$ with $w_j = 1/(\sigma_j^2 + \tau^2)$. Given $\tau$, the best
    centre is $\hat\mu = \sum_j w_j y_j / \sum_j w_j$. With a flat hyperprior on $(\mu, \tau)$,
    integrating out $\mu$ leaves
    $$p(\tau \mid y) \propto \Big(\sum_j w_j\Big)^{-1/2} \prod_j w_j^{1/2}
    \exp\!\Big(-\tfrac12 w_j (y_j - \hat\mu)^2\Big).$$
    There is no closed form beyond this, but one dimension is easy to integrate numerically. The
    slider rescales all the standard errors, as if the experiments had been larger or smaller.

    ---
    The schools scatter no more than their errors explain, so the marginal likelihood is highest at
    $\tau = 0$. Empirical Bayes takes that literally. It reports **complete pooling**: every
    school's effect is [[7.69|school A, empirical]], with an interval of no width at all. Even
    allowing for the doubt about $\mu$ would give only $\pm [[8.0|half-width for a common effect]]$,
    and would still declare the eight effects exactly equal.

    But the peak is a poor summary of the curve on the left, which gives $\tau > 5$ a probability of
    [[0.52|P(tau > 5)]]. Averaging over it, school A's effect is [[11.4|school A, hierarchical]], in
    an interval [[34|width of its interval]] points wide. A may be better, though hardly by 28.

    Set the error scale to 0.3 and the two methods nearly agree. Plugging in is safe when the data
    pin the prior down, and overconfident when the groups are few or noisy.
    """
    effects, errors = eight_schools()
    model = pk.NormalMean(sd=error_scale * errors)
    plug_in, full = empirical_bayes(model, effects), hierarchical_bayes(model, effects)

    _, (left, right) = plt.subplots(1, 2, width_ratios=[2, 3])
    tau, place = np.linspace(0.01, 30, 200), np.arange(8)
    left.plot(tau, full.hyperposterior.pdf(tau))
    left.axvline(plug_in.prior.std(), color=pk.COLORS["orange"], ls="--")
    left.set(xlabel=r"$\tau$ (dashed: the value plugged in)", ylabel="posterior density", ylim=0)
    right.plot(place, effects, "kx", label="observed")
    for fit, shift, marker, label in [
        (full, -0.2, "o", "hierarchical"),
        (plug_in, 0.2, "s", "empirical"),
    ]:
        (dots,) = right.plot(place + shift, fit.means, marker, ms=5, label=f"{label} Bayes")
        right.vlines(place + shift, *fit.intervals(0.95), color=dots.get_color())
    right.set_xticks(place, list("ABCDEFGH"))
    right.set(xlabel="school", ylabel="effect, with 95% interval")
    plt.figlegend(loc="outside lower center", ncols=3)

    return {
        "empirical Bayes finds": plug_in.status,
        "school A, empirical": plug_in.means[0],
        "half-width for a common effect": 1.96 / np.sqrt(np.sum(model.sd**-2)),
        "P(tau > 5)": full.hyperposterior.sf(5),
        "school A, hierarchical": full.means[0],
        "width of its interval": np.ptp(full.intervals(0.95), axis=0)[0],
    }


@pk.example(
    title="Counts: a Gamma prior, or none at all?",
    sliders={
        "customers": [300, 1_000, 10_000, 100_000, 1_000_000],
        "truth": ["Gamma", "two kinds"],
    },
)
def insurance_claims(customers: int = 10_000, truth: str = "Gamma") -> pk.Results:
    r"""A driver made $x$ insurance claims this year. How many should we expect next year? Let
    $X \sim \mathrm{Poisson}(\theta)$, where the rate $\theta$ varies between drivers by a density
    $g$.

    One route assumes that $g$ is $\mathrm{Gamma}(a, \text{rate } b)$. The counts are then negative
    binomial; we fit $(a, b)$ to them and use the straight line
    $E[\theta \mid x] = (a + x)/(b + 1)$.

    Robbins (1956) saw that $g$ need not be estimated at all. Let
    $f(x) = \int e^{-\theta} \theta^x / x!\; g(\theta)\, d\theta$ be the share of drivers with $x$
    claims. One more factor of $\theta$ inside that integral turns it into $(x + 1) f(x + 1)$, so
    for **any** prior
    $$E[\theta \mid x] = (x + 1)\,\frac{f(x + 1)}{f(x)},$$
    and $f$ can be read off the insurer's books. The portfolio below is **simulated**, so that we
    know the right answer. Its rates are either Gamma, or of two kinds: nine careful drivers to each
    reckless one.

    ---
    With 10,000 customers and Gamma rates, a driver with no claims has a true expected rate of
    [[0.233|no claims: truth]]. The Gamma fit says [[0.236|no claims: Gamma fit]] and Robbins says
    [[0.236|no claims: Robbins]]: where there are thousands of drivers, the shape of $g$ need not be
    assumed. In the tail Robbins divides one handful by another. His estimates jump about, and fall
    to 0 wherever nobody happened to make exactly one more claim.

    Now switch the truth to **two kinds**. The right answer levels off at the reckless drivers'
    rate, which no straight line can do. More customers bring Robbins on to the curve, and leave the
    Gamma fit as wrong as before. A family for the prior buys stability, and its price is a bias
    that no amount of data removes.
    """
    kinds = pk.Discrete([0.15, 2.0], [0.9, 0.1])
    population = pk.Gamma(0.7, rate=2) if truth == "Gamma" else kinds
    rng = np.random.default_rng(2)
    claims = rng.poisson(population.rvs(customers, rng))

    fitted, free = empirical_bayes(pk.Poisson(), claims).prior, robbins(claims)
    x = np.array([count for count in free if count <= 8])
    right = [population.update(pk.Poisson(), count).mean() for count in x]
    line = [fitted.update(pk.Poisson(), count).mean() for count in x]

    plt.plot(x, right, color="0.75", lw=5, label="the truth")
    plt.plot(x, line, "--", label="Gamma fit")
    plt.plot(x, [free[int(count)] for count in x], "o:", label="Robbins")
    plt.xticks(x, [f"{count}\n({np.sum(claims == count):,})" for count in x], fontsize="small")
    plt.xlabel("claims this year (number of customers)")
    plt.ylabel("expected claims next year")
    plt.legend(loc="upper left")
    return {
        "no claims: truth": right[0],
        "no claims: Gamma fit": line[0],
        "no claims: Robbins": free[0],
        "fitted prior": repr(fitted),
    }
