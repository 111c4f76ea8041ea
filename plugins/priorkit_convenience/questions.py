"""The written questions."""

import priorkit as pk

QUESTIONS = [
    pk.Question(
        "justify_conjugate_prior",
        "Justify this prior: a pump's failure rate",
        prompt=r"""
        A plant has a new type of pump. Its failures are Poisson, at an unknown rate $\lambda$ per
        year. The engineer gives $\lambda$ a Gamma prior with shape 20 and rate 10, "because older
        pumps fail about twice a year, and the Gamma is conjugate". In its first year the new pump
        fails 11 times.

        In about 200 words: what does this prior claim, and how much of that claim do the
        engineer's reasons support? Find the posterior mean, and say whether you would report it.
        Then propose a better prior that is still easy to update.
        """,
        rubric=[
            (1, "Reads the prior as an imaginary sample: 20 failures in 10 years."),
            (
                1,
                "Sees that the old pumps support only the centre, and that conjugacy supports "
                "neither the strength nor the thin tail.",
            ),
            (
                2,
                "Finds the mean 31/11 = 2.8, and recognises a conflict (11 is far in the prior "
                "predictive's tail) that the posterior's spread does not show.",
            ),
            (1, "Allows that the data or the Poisson model, and not the prior, may be at fault."),
            (1, "Proposes a weaker Gamma or a mixture with a vague part, and says why it helps."),
        ],
        model_answer=r"""
        The prior is worth ten years of watching this very pump and seeing 20 failures: mean 2,
        standard deviation 0.45. The older pumps support the centre. Nothing supports the
        strength, because the type is new, and conjugacy is a reason to like the arithmetic and no
        reason to believe the tail.

        The posterior is Gamma(31, 11), with mean 2.8 and standard deviation 0.51. I would not
        report it. The prior predicted about 2 failures, and gave 11 or more a probability near
        0.00004. A rate of 2.8 is unusual under the prior and makes the data very unlikely, yet the
        posterior is as confident as if we had seen 2 failures.

        I would first check the data and the model: one bad installation can cause a cluster of
        failures that are not independent. If they stand, the prior was wrong. A better one is
        0.8 Gamma(20, 10) + 0.2 Gamma(1, 0.25), for "probably like the old pumps, but perhaps
        not". Each part updates in closed form, and the weights update by the marginal
        likelihoods. These data give the vague part nearly all the weight, and a mean near 9.6.
        I would say openly that I revised the prior after seeing the data.
        """,
    ),
    pk.Question(
        "justify_max_entropy_prior",
        'Justify this prior: "it assumes nothing else"',
        prompt=r"""
        All that is known about a bacterium's doubling time $\tau$ is that related species average
        2 hours. One analyst gives $\tau$ the exponential prior with mean 2: "it has maximum
        entropy, so it assumes nothing else". A second works with $\log\tau$, and wants the
        maximum-entropy prior on the real line with mean $\log 2$.

        In about 200 words: in what sense is the first analyst right, and what has been assumed
        after all? What goes wrong for the second? Say what you would do.
        """,
        rubric=[
            (1, "States that the exponential has the most entropy on (0, ∞) given the mean."),
            (
                2,
                "Sees that entropy is relative to a base measure, here flat in τ, so that the "
                "answer depends on the parameterisation.",
            ),
            (1, "Explains that a mean alone on the real line has no maximiser."),
            (1, "Checks an implication of the prior, such as its mode at zero or its thin tail."),
            (1, "Makes a reasoned choice that adds what is really known, such as a spread."),
        ],
        model_answer=r"""
        Of all densities on $(0, \infty)$ with mean 2, the exponential has the most entropy. So it
        adds the least to that one fact, *relative to a measure that is flat in $\tau$*. That base
        is an assumption: it treats 0 to 1 hours and 100 to 101 hours alike. Maximise entropy for
        the growth rate $1/\tau$ with the same constraint and you do not get this prior. Choosing
        to constrain the mean, and not the median, is another assumption.

        The consequences are not innocent. The most probable doubling time is zero, there is an 8%
        chance of under ten minutes, and a day or more has probability $e^{-12}$, though slow
        growers exist.

        The second analyst has no answer at all. Every $N(\log 2, \sigma^2)$ meets the constraint,
        and its entropy grows without limit in $\sigma$. It is also a different constraint, since
        $E[\log\tau]$ is less than $\log E[\tau]$.

        Doubling times vary by factors, so I would work with $\log\tau$ and supply the missing
        spread from the related species, say 90% between half an hour and 8 hours. That gives a
        log-normal prior, whose predictions I would check against the data.
        """,
    ),
]
