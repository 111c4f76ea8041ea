"""Worked examples on what it means to put a probability on an unknown."""

import matplotlib.pyplot as plt
import numpy as np

import priorkit as pk


@pk.example(title="Two kinds of uncertainty", sliders={"years": (0, 6400, 200)})
def atom_and_patient(years: int = 1600) -> pk.Results:
    r"""Will this atom of radium-226 decay within a year? Will this patient recover? We answer both
    with a probability, but do we mean the same thing?

    The atom's uncertainty is **aleatory**: as far as physics can tell, the chance is in the atom,
    and no closer look would remove it. The half-life is 1600 years and atoms do not age, so

    $$P(\text{survives } t \text{ years}) = 2^{-t/1600}.$$

    Any other atom of radium-226 is an exact replica, so we can check the number by counting.

    The patient has no replicas. To count, we must choose a **reference class**: all patients with
    her illness, or those of her age too, or those with her age, history and genes. Below, 10,000
    simulated patients are ranked by how closely they resemble her, and we count recoveries among
    the closest few thousand, the closest few hundred, and so on.

    ---
    **Careful.** $2^{-1/1600} = [[0.99957|survives one year]]$ is the chance that the atom
    *survives* the year. The chance that it decays is ${[[4.33\times10^{-4}|decays in one year]]}$.

    On the right, the widest class gives a precise rate, [[39%|recovery rate, everyone]], for people
    who are mostly unlike her. As the class narrows the rate becomes more relevant and less certain,
    until one person is left and the "frequency" is 0 or 1. The data do not say where to stop. Much
    of our uncertainty about her is **epistemic**: it lies in what we do not know, and choosing the
    class is a judgement.

    Even a die is like this. Its fall obeys mechanics, and we say $1/6$ before we have counted a
    single roll, because we know of nothing that favours one face. If a probability can describe
    knowledge, then we may put one on a fixed but unknown parameter. That is all a prior is.
    """
    lifetime = pk.Exponential(rate=np.log(2) / 1600)
    _, (left, right) = plt.subplots(1, 2)
    t = np.linspace(0, 6400, 200)
    left.plot(t, lifetime.sf(t))
    left.plot(years, lifetime.sf(years), "ko", clip_on=False)
    left.set(title="An atom", xlabel="years", ylabel="chance of surviving", ylim=(0, 1))

    rank = np.arange(1, 10_001)  # 1 is the patient most like ours
    recovered = np.random.default_rng(3).random(rank.size) < 0.75 - 0.1 * np.log10(rank)
    size = np.array([10_000, 3000, 1000, 300, 100, 30, 10, 3, 1])
    count = recovered.cumsum()[size - 1]
    low, high = pk.Beta(1 + count, 1 + size - count).interval(0.9)
    right.fill_between(size, low, high, alpha=0.2, label="90% interval")
    right.plot(size, count / size, "o-", label="share who recovered", clip_on=False)
    right.set(title="A patient (simulated)", xlabel="size of the reference class", xscale="log")
    right.set(ylabel="recovery rate", xlim=(15_000, 0.8), ylim=(0, 1))
    right.legend(loc="lower left")
    return {
        "survives one year": lifetime.sf(1),
        "decays in one year": lifetime.cdf(1),
        f"survives {years} years": lifetime.sf(years),
        "recovery rate, everyone": recovered.mean(),
    }


@pk.example(title="The coin in the air", sliders={"honesty": (0.55, 0.95, 0.05), "seed": (0, 9, 1)})
def coin_in_the_air(honesty: float = 0.8, seed: int = 2) -> pk.Results:
    r"""Ana is about to flip a fair coin, and everyone agrees that heads has probability $1/2$. She
    flips it and covers it with her hand. It now shows heads or it does not. Is the probability
    still $1/2$?

    You would take the same bets as before, so for you it is. Then Ana peeks, and her probability
    jumps to 0 or 1 while yours stays put. Last, she whispers the result to Ben, who knows that she
    tells the truth with probability $h$. If she says "heads", Bayes' rule gives him

    $$P(\text{heads} \mid \text{she says so})
    = \frac{\tfrac12 h}{\tfrac12 h + \tfrac12 (1-h)} = h.$$

    The flips below come from a seeded generator, which raises the same question again. On the
    right, two people try to call 200 of them. One of the two knows the seed.

    ---
    At the end there is one coin and there are three probabilities. With the sliders as they start,
    they are [[1|Ana]] for Ana, [[0.8|Ben]] for Ben and [[0.5|you]] for you. Nobody is wrong. Each
    number is $P(\text{heads} \mid \text{what that person knows})$, and the coin has not moved since
    it was caught.

    The generator is pure arithmetic. Whoever knows the seed calls
    [[100%|calls right, knowing the seed]] of its flips, and to anyone else they are as good as
    random. We model them with probability all the same, and our simulations work. So being *fixed*
    does not stop a quantity from having a distribution. It need only be *unknown*.
    """
    flips = np.random.default_rng(seed).random(200) < 0.5  # True is heads
    heads = int(flips[0])
    # Ana says "heads" with chance 1 - honesty if it is tails, and honesty if it is heads.
    ben = pk.Discrete([1 - honesty, honesty]).update(pk.Bernoulli(), heads).pmf(honesty)
    beliefs = {"Ana": [0.5, 0.5, heads, heads], "Ben": [0.5, 0.5, 0.5, ben], "you": [0.5] * 4}

    _, (left, right) = plt.subplots(1, 2)
    moments = ["before\nthe flip", "caught,\nunseen", "Ana\npeeks", "Ana\ntells Ben"]
    for (person, belief), style in zip(beliefs.items(), ["o-", "s--", "^:"], strict=True):
        left.plot(moments, belief, style, label=person)
    left.set(title="One coin", ylabel="probability of heads", ylim=(-0.04, 1.04))
    left.legend(loc="upper left")

    insider = (np.random.default_rng(seed).random(200) < 0.5) == flips
    outsider = (np.random.default_rng(12345).random(200) < 0.5) == flips
    so_far = np.arange(1, 201)
    right.plot(so_far, insider.cumsum() / so_far, label="knows the seed")
    right.plot(so_far, outsider.cumsum() / so_far, "--", label="does not")
    right.axhline(0.5, color="grey", linewidth=0.8)
    right.set(title="One generator", xlabel="flips", ylabel="share called right")
    right.set_ylim(-0.04, 1.04)
    right.legend(loc="lower right")
    return {"Ana": heads, "Ben": ben, "you": 0.5, "calls right, knowing the seed": insider.mean()}


@pk.example(
    title="Belief as a betting price",
    sliders={"price_of_rain": (0.0, 1.0, 0.05), "price_of_dry": (0.0, 1.0, 0.05)},
)
def betting_prices(price_of_rain: float = 0.7, price_of_dry: float = 0.5) -> pk.Results:
    r"""If a probability lives in someone's head, how do we measure it, and why should it obey any
    rules?

    Offer a ticket that pays 1 if it rains tomorrow. Your probability of rain is the price $p$ at
    which you would as happily buy that ticket as sell it. (A bookmaker would quote it as odds of
    $(1-p)/p$ to 1 against.) Name a price $q$ for a ticket on "dry" as well. I now choose which side
    of each deal to take. If I sell you $a$ tickets on rain and $b$ on dry, you gain

    $$a - (ap + bq) \text{ if it rains}, \qquad b - (ap + bq) \text{ if it stays dry}.$$

    With $a = b$ the weather drops out, and you gain $a(1 - p - q)$ for certain. I choose the sign
    of $a$, since selling a negative number of tickets is buying them. So unless $p + q = 1$, I can
    make you lose whatever happens. Such a set of bets is called a **Dutch book**.

    ---
    At prices of 0.7 and 0.5 you pay [[1.20|sum of your prices]] for two tickets that are sure to
    be worth 1 together, and lose [[0.20|your sure loss]]. Each price looked reasonable alone. Move
    below the line, and I buy the tickets from you instead.

    On the line you are safe from every choice of $a$ and $b$: weight your two gains by $p$ and $q$
    and they average to 0, so they cannot both be negative. Prices that allow no sure loss are
    called **coherent**, and de Finetti showed that they are exactly those that obey the rules of
    probability. Notice how little this demands. A price of 0.99 for rain in the Sahara is coherent
    too. Coherence makes beliefs consistent; only evidence makes them sensible.
    """
    total = price_of_rain + price_of_dry
    bought = np.sign(round(total - 1, 9))  # you buy one of each, or sell one of each (-1)
    rain_ticket = bought * (np.array([1, 0]) - price_of_rain)  # your gain if wet, if dry
    dry_ticket = bought * (np.array([0, 1]) - price_of_dry)

    _, (left, right) = plt.subplots(1, 2)
    left.plot([0, 1], [1, 0], color=pk.COLORS["green"])
    left.plot(price_of_rain, price_of_dry, "ko", clip_on=False)
    left.text(0.97, 0.93, "I sell you both", ha="right")
    left.text(0.03, 0.04, "I buy both from you")
    left.text(0.14, 0.56, "coherent", rotation=-45, color=pk.COLORS["green"])
    left.set(title="Your prices", xlabel="price of rain", ylabel="price of dry")
    left.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")

    at = np.arange(2)
    right.bar(at - 0.25, rain_ticket, 0.23, label="rain ticket")
    right.bar(at, dry_ticket, 0.23, label="dry ticket", hatch="//", edgecolor="white")
    right.bar(at + 0.25, rain_ticket + dry_ticket, 0.23, label="together", color="black")
    right.axhline(0, color="grey", linewidth=0.8)
    right.set_xticks(at, ["it rains", "it stays dry"])
    right.set(title="What happens" if bought else "No deal", ylabel="your gain", ylim=(-1, 1.2))
    right.legend(loc="upper center", ncols=2, fontsize="small")
    return {"sum of your prices": total, "your sure loss": round(abs(total - 1), 9)}


@pk.example(title="Two ways round induction", sliders={"true_centre": (0.0, 4.0, 0.5)})
def two_guarantees(true_centre: float = 3.0) -> pk.Results:
    r"""Hume pointed out that no amount of data *proves* anything about what we have not seen.
    Statistics has two ways round him. Take one measurement $X \sim N(\theta, 1)$.

    The first gives up on this $\theta$ and vouches for the *procedure*. The **confidence interval**
    $X \pm 1.96$ has, for every $\theta$,

    $$P(\theta \in \text{interval} \mid \theta) = 0.95.$$

    The second adds a premise, the prior $\theta \sim N(0, 1)$, and then needs only deduction. The
    posterior is $N(X/2,\ 1/2)$, and the **credible interval** $X/2 \pm 1.96/\sqrt2$ has, for every
    $x$,

    $$P(\theta \in \text{interval} \mid X = x) = 0.95.$$

    The same number answers two different questions. Let us put each question to both intervals,
    and then ask what happens if $\theta$ really comes from a $N(c, 1)$ population, where $c$ is
    the slider's true centre, and not from the one that we assumed.

    ---
    Each interval is perfect on its own question and can be poor on the other. On the left, the
    credible interval covers a true $\theta = 3$ only
    [[41%|credible interval, coverage at theta = 3]] of the time. On the right, someone who rightly
    believes the prior and sees $x = 4$ gives the confidence interval a probability of only
    [[48%|confidence interval, probability given x = 4]].

    If the prior is right, both succeed [[95%|credible interval, long run, right prior]] of the time
    in the long run, and the credible interval is [[29%|credible interval, shorter by]] shorter.
    If the true centre is 3, the confidence interval keeps its 95%. The credible interval falls to
    [[44%|credible interval, long run, true centre]], while still announcing 95% each time. That is
    the bargain: a prior buys a sharper statement, about the case in hand, and the statement is only
    as good as the prior.
    """
    z = pk.Normal(0, sd=1).ppf(0.975)
    reach, sd = z / np.sqrt(2), np.sqrt(1 / 2)  # the credible half-width, the posterior sd

    def within(limit: float, mean: pk.Values, sd: float) -> pk.Values:
        error = pk.Normal(mean, sd=sd)  # theta minus the interval's midpoint
        return error.cdf(limit) - error.cdf(-limit)

    grid = np.linspace(-6, 6, 241)
    figure, (left, right) = plt.subplots(1, 2, sharey=True)
    left.plot(grid, np.full(grid.size, 0.95), label="confidence interval")
    left.plot(grid, within(reach, grid / 2, 1 / 2), "--", label="credible interval")
    population = pk.Normal(true_centre, sd=1).pdf(grid)
    left.fill_between(grid, population, color="0.88", label=r"where $\theta$ really falls")
    left.set(title=r"Fix $\theta$, repeat the experiment", xlabel=r"true $\theta$")
    left.set(ylabel=r"chance that it holds $\theta$", ylim=(0, 1.03))
    right.plot(grid, within(z, -grid / 2, sd))
    right.plot(grid, np.full(grid.size, 0.95), "--")
    right.set(title="Fix the data, believe the prior", xlabel="observed $x$")
    figure.legend(loc="outside lower center", ncols=3)
    return {
        "credible interval, coverage at theta = 3": within(reach, 3 / 2, 1 / 2),
        "confidence interval, probability given x = 4": within(z, -4 / 2, sd),
        "credible interval, shorter by": 1 - reach / z,
        "credible interval, long run, right prior": within(reach, 0, sd),
        "credible interval, long run, true centre": within(reach, true_centre / 2, sd),
    }
