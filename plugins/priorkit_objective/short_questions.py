"""Short questions on the ideas of the objective unit."""

import priorkit as pk

SHORT_QUESTIONS = [
    pk.ShortQuestion(
        "chance_of_slow_journey",
        "Flat in speed",
        r"""
        A lorry covers 60 km at a steady speed. You know only that the speed is between 30 and 60
        km/h, so you give it a flat prior there. The journey then takes between 60 and 120 minutes.
        What is your probability that it takes more than 100 minutes?
        """,
        [
            pk.Right(
                0.2,
                "It takes over 100 minutes when the speed is under 36, which is a fifth of the "
                "range. Someone who is flat in the time says 1/3, from the same ignorance.",
            ),
            pk.Wrong(
                "stays_flat_in_any_parameter",
                1 / 3,
                "That is a flat prior on the time. Equal ranges of speed are not equal ranges of "
                "time, so you cannot be indifferent about both.",
            ),
            pk.Wrong(
                "inverts_the_jacobian",
                (120**3 - 100**3) / (120**3 - 60**3),
                "That makes long journeys the likeliest, so the Jacobian is upside down. Check it "
                "without densities: which speeds take that long?",
            ),
            pk.Wrong(
                "keeps_the_direction",
                0.8,
                "That is the chance of a quicker journey. Long times go with low speeds.",
            ),
        ],
        hints=["The same event has the same probability, in whichever parameter it is written."],
    ),
    pk.ShortQuestion(
        "priors_after_no_events",
        "Is there a posterior?",
        r"""
        The number of accidents in a year is Poisson with mean $\lambda$, and you observe none.
        Three analysts use the improper priors $1$, $1/\sqrt\lambda$ and $1/\lambda$ on
        $(0, \infty)$. Which of them have a proper posterior?
        """,
        [
            pk.Wrong(
                "improper_stays_improper",
                "None of the three.",
                "Only prior times likelihood must have a finite integral. Seeing no accident is "
                "evidence against large rates, and it cuts off that tail.",
            ),
            pk.Wrong(
                "confuses_unbounded_with_improper",
                "The first alone.",
                "A density may be infinite at a point and still have a finite area. What matters "
                "is how fast it grows near 0.",
            ),
            pk.Right(
                "The first two.",
                "The likelihood tames large rates but is near 1 at small ones, so the prior itself "
                "must have a finite area near 0. The third has not, until there is an accident.",
            ),
            pk.Wrong(
                "data_always_repair_it",
                "All three.",
                "Data repair a prior only where the likelihood is small. With no accidents it is "
                "near 1 for every tiny rate, so look at each prior's area there.",
            ),
        ],
        hints=["Multiply each prior by the chance of no accident. Check both ends of the range."],
    ),
    pk.ShortQuestion(
        "power_for_the_mean_wait",
        "What invariance means",
        r"""
        You will count the calls to a help line in one hour. The count is Poisson with mean
        $\lambda$, for which Jeffreys' prior is proportional to $\lambda^{-1/2}$. A colleague
        describes the same experiment by the mean wait between calls, $\tau = 1/\lambda$. Her
        Jeffreys prior is proportional to $\tau^k$. What is $k$?
        """,
        [
            pk.Right(
                -1.5,
                "Her prior must be yours after a change of variables: the power 1/2 from "
                "substituting, and -2 from the Jacobian. Her own Fisher information agrees.",
            ),
            pk.Wrong(
                "expects_the_same_formula",
                -0.5,
                "Invariance means that you two give each event the same mass. It does not mean "
                "that your densities have the same formula.",
            ),
            pk.Wrong(
                "forgets_the_jacobian",
                0.5,
                "You substituted, but a density is mass per unit of length, and the change of "
                "variables stretches lengths too.",
            ),
            pk.Wrong(
                "inverts_the_jacobian",
                2.5,
                "The Jacobian is upside down. It is the derivative of the old parameter with "
                "respect to the new one.",
            ),
            pk.Wrong(
                "uses_the_rule_for_scales",
                -1,
                "That is Jeffreys' prior if she times a fixed number of waits. The rule depends on "
                "the experiment, and hers is still a count over a fixed hour.",
            ),
        ],
        hints=["Either change variables in your prior, or find her Fisher information afresh."],
    ),
    pk.ShortQuestion(
        "mean_after_first_success",
        "Does the plan matter?",
        r"""
        An engineer resolves to test prototypes until one works, and the fifth is the first that
        does. For that plan, the Fisher information about the chance of success is
        $1/(\theta^2(1-\theta))$. What is her posterior mean under Jeffreys' prior?
        """,
        [
            pk.Right(
                1 / 5.5,
                "Her prior is Beta(0, 1/2), and her posterior Beta(1, 4.5). A colleague who had "
                "planned five tests, and saw the very same results, would report 0.25.",
            ),
            pk.Wrong(
                "ignores_the_stopping_rule",
                1.5 / 6,
                "That uses Beta(1/2, 1/2), which is for a fixed number of trials. The likelihood "
                "is the same, but Jeffreys' rule averages over results that did not happen.",
            ),
            pk.Wrong(
                "takes_objective_for_flat",
                2 / 7,
                "That is the mean under a flat prior. Jeffreys' prior is flat only where the "
                "information is the same for every value of the parameter.",
            ),
            pk.Wrong(
                "expects_the_raw_share",
                1 / 5,
                "That is the share of successes. A default prior still has an effect: find which "
                "pseudo-counts the square root of the information adds.",
            ),
        ],
        hints=["Multiply the root of the information by the likelihood, and recognise a Beta."],
    ),
    pk.ShortQuestion(
        "null_under_a_vague_rival",
        "Vaguer and vaguer",
        r"""
        You observe $x = 3$ from $N(\mu, 1)$. You had given probability $1/2$ to "no effect",
        $\mu = 0$, and spread the other half as $N(0, s^2)$. To be objective, you let $s$ grow
        without limit. What does the posterior probability of "no effect" tend to?
        """,
        [
            pk.Wrong(
                "vague_lets_the_data_speak",
                "0, since the data are left to speak for themselves.",
                "A wider prior is harmless when you estimate the mean, but here it is a rival's "
                "prediction. How much density does a very wide prediction give to 3?",
            ),
            pk.Right(
                "1, since the rival predicts the data ever more poorly.",
                "The rival's marginal likelihood falls like 1/s, and that of no effect stays put. "
                "So a vague enough prior makes any data favour no effect, and a flat prior cannot "
                "be used to compare models.",
            ),
            pk.Wrong(
                "equates_it_with_the_p_value",
                "0.003, since a flat prior reproduces the p-value.",
                "A flat prior reproduces the classical interval, but there no single value has any "
                "mass. Here two stories compete, by the density that each gave to the data.",
            ),
            pk.Wrong(
                "vague_means_no_evidence",
                "1/2, since a vague prior cannot favour either side.",
                "The odds stay even only if both stories gave the data the same density. Only one "
                "of the two densities changes as the prior widens.",
            ),
        ],
        hints=["Under each story, what is the distribution of the observation before you see it?"],
    ),
    pk.ShortQuestion(
        "signal_from_pure_noise",
        "Fifty flat priors",
        r"""
        A drug does nothing to any of 50 genes: every $\mu_i$ is 0. An analyst, who does not know
        that, measures each once as $X_i \sim N(\mu_i, 1)$, independently, and uses a flat prior.
        She reports the posterior mean of $\sum_i \mu_i^2$. On average, what does she report?
        """,
        [
            pk.Right(
                100,
                "Noise makes the sum of the squared measurements 50 on average. Her posterior then "
                "adds its own variance of 1 for each gene, where it should have taken that away.",
            ),
            pk.Wrong(
                "flat_means_unbiased",
                0,
                "Her estimate of each effect is unbiased, but a square is not linear. A prior that "
                "is flat in each effect is far from neutral about their total size.",
            ),
            pk.Wrong(
                "counts_the_noise_once",
                50,
                "There are two averages here: hers over the posterior, and yours over the data. In "
                "each, the mean of a square is the square of the mean plus a variance.",
            ),
        ],
        hints=["First find her report for given data. Then average that over the data."],
    ),
    pk.ShortQuestion(
        "what_data_cannot_settle",
        "When do data swamp the prior?",
        r"""
        In each case two analysts share a correct model and an endless stream of independent data.
        In which case can their posteriors stay far apart for ever?
        """,
        [
            pk.Right(
                r"The data are $N(a + b, 1)$. Their priors for $a$ and $b$ are normal, with "
                r"different means, and they want to know $a$.",
                "The data pin down the sum and say nothing about how it is split. Along that ridge "
                "the likelihood is flat, so each analyst keeps their prior there.",
            ),
            pk.Wrong(
                "strong_priors_never_yield",
                r"The data are flips of a fair coin. One prior for its chance of heads is flat, "
                r"and the other is $\mathrm{Beta}(1000, 1)$.",
                "That prior is worth about a thousand flips, which is nothing beside an endless "
                "stream. It slows agreement, and does not prevent it.",
            ),
            pk.Wrong(
                "confuses_tiny_with_zero",
                r"The data are $N(\mu, 1)$ with $\mu = 10$. One prior is $N(10, 1)$, and the other "
                r"is $N(0, 1)$, which all but rules out the truth.",
                "All but ruled out is not ruled out. The log-likelihood grows with every "
                "observation, and overcomes any fixed handicap short of a density of zero.",
            ),
            pk.Wrong(
                "improper_priors_never_yield",
                r"The data are Poisson with mean $\lambda = 2$. One prior is exponential, and the "
                r"other is the improper $1/\lambda$.",
                "After the first event that posterior is proper, and from then on it behaves like "
                "any other. Only the prior's shape near the truth matters in the end.",
            ),
        ],
        hints=["In each case, does the likelihood close in on a single point?"],
    ),
]
