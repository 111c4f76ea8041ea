"""The unit's written questions."""

import priorkit as pk

QUESTIONS = [
    pk.Question(
        "justify_zero_events",
        "Justify a default prior: no bad reactions yet",
        prompt=r"""
        A new vaccine is given to 30 volunteers, and none has a serious reaction. A regulator wants
        a 95% upper bound on the reaction probability $\theta$, from an analysis that "adds no
        opinion". Three statisticians propose the flat prior, Jeffreys' prior and Haldane's prior.

        In about 200 words, choose one and justify it. Say what each of the three gives for these
        data, in what sense your choice is objective, and in what sense it is not.
        """,
        rubric=[
            (1, "Sees that Haldane's posterior is improper with no reactions, so gives no bound."),
            (1, "Gives the other two posteriors, and bounds of about 0.092 and 0.062."),
            (
                2,
                "Argues from a property of the chosen prior, such as Jeffreys' invariance or the "
                "flat prior's more cautious bound, without claiming that it holds no information.",
            ),
            (1, "Notes that the prior matters with so few data, and proposes to report how much."),
        ],
        model_answer=r"""
        Haldane's prior is out. With no reactions its posterior is proportional to
        $\theta^{-1}(1-\theta)^{29}$, whose integral diverges at 0, so it has no quantiles. The flat
        prior gives $\mathrm{Beta}(1, 31)$ and a bound of 0.092. Jeffreys' gives
        $\mathrm{Beta}(0.5, 30.5)$ and 0.062.

        I would use Jeffreys'. It is fixed by the sampling model, so a colleague who works with odds
        or log-odds and applies the same rule gets the same bound. "Flat" has no such property: flat
        in log-odds is the prior that has just failed.

        That makes it a convention which everyone can reproduce, not an absence of opinion. It adds
        half a reaction and half a non-reaction, and it gives even odds that most recipients react,
        which nobody believes of a vaccine that has reached human trials. Nor have the data swamped
        it: one respectable default gives a bound half as large again as the other. I would report
        both, and tell the regulator that if the decision changes between 6% and 9%, it needs more
        volunteers.
        """,
    ),
    pk.Question(
        "justify_flat_in_many_dimensions",
        "Justify this prior, or replace it: flat on 2,000 effects",
        prompt=r"""
        A laboratory measures a drug's effect on each of 2,000 genes, as $X_i \sim N(\mu_i, 1)$,
        independently. It finds $\|x\|^2 = 2{,}100$. Its draft report says: "To let the data speak,
        we put a flat prior on every $\mu_i$. The posterior mean of the total effect $\|\mu\|^2$ is
        4,100, with a standard deviation of 111, so the drug has a very large effect."

        In about 200 words, say whether this prior is justified for this question. Explain what it
        assumes about $\|\mu\|$, what the data really suggest, and what prior you would use.
        """,
        rubric=[
            (
                1,
                "Compares 2,100 with the 2,000 (sd 63) expected from noise alone, or gives the "
                "unbiased estimate of 100.",
            ),
            (
                2,
                "Explains that flat on the vector puts a density proportional to $r^{d-1}$ on its "
                "length, which strongly favours large totals.",
            ),
            (1, "Says why more genes do not help: each new observation brings a new parameter."),
            (1, "Proposes a prior that lets the overall size be small, and gives a reason for it."),
        ],
        model_answer=r"""
        It is not justified. The arithmetic is right, but the conclusion comes from the prior. If
        the drug did nothing, $\|X\|^2$ would be $\chi^2_{2000}$, with mean 2,000 and standard
        deviation 63. The observed 2,100 is only 1.6 standard deviations above that, and the
        unbiased estimate of $\|\mu\|^2$ is 100.

        A flat prior spreads mass by volume, and the shell of radius $r$ has volume proportional to
        $r^{1999}$. So the prior prefers a length 1% greater by a factor of several hundred million.
        It is vague about each gene and dogmatic about their total, and its estimate is too large by
        $2d = 4{,}000$ on average, whatever the truth. Measuring more genes makes this worse, since
        each brings one observation and one new unknown.

        I would make the overall size a parameter: $\mu_i \sim N(0, \tau^2)$, with a weak prior on
        $\tau$ that allows values near 0. All 2,000 genes then inform $\tau$, and the posterior puts
        $\|\mu\|^2$ at around 100, with no effect still plausible. If the drug is thought to act on
        only a few genes, I would use a sparse prior.
        """,
    ),
]
