"""The unit's written questions."""

import priorkit as pk

justify_remedy_prior = pk.Question(
    "justify_remedy_prior",
    "Justify a prior: cold remedies",
    prompt=r"""
    You are about to test 10 cold remedies, picked at random from a shop's shelves. Let $\theta$ be
    the share of all such remedies that beat a placebo. A pharmacist tells you: "About one in five
    works. I would be surprised if more than half did: I'd give you 19 to 1 against."

    Choose a Beta prior for $\theta$ and justify it in about 150 words. Say how it meets each of
    her two statements, how many observations it is worth, one thing that it predicts about your 10
    tests which you could put to her as a check, and what you would do if 9 of the 10 worked. You
    may use priorkit for the numbers.
    """,
    rubric=[
        (1, "Gives a Beta prior with its centre near 0.2, and says which centre (mean, say)."),
        (1, "Reads 19 to 1 against as a probability of 0.05, and checks the prior's tail on it."),
        (1, "States the pseudo-sample size and weighs it against the 10 tests."),
        (1, "Gives a prior predictive statement about the tests, not another one about theta."),
        (
            1,
            "Sees 9 of 10 as a conflict with the prior, and questions the prior or the sampling "
            "openly, without quietly refitting the prior to the data.",
        ),
    ],
    model_answer=r"""
    I take "one in five" as the mean, so the prior is $\mathrm{Beta}(0.2m, 0.8m)$ for some $m$. Odds
    of 19 to 1 against mean $P(\theta > 0.5) = 0.05$. $\mathrm{Beta}(1, 4)$ gives 0.0625 and
    $\mathrm{Beta}(2, 8)$ gives 0.02, so I choose $\mathrm{Beta}(1, 4)$: close, and a little less
    sure than she is. It is worth 5 remedies, so my 10 tests get two thirds of the weight in the
    posterior mean. It gives a probability of 0.29 that none of the 10 works. I would ask her
    whether that feels right, since the density peaks at 0 and she may think that some remedies
    surely work. It gives 9 or more successes a probability of only 0.005. If I saw that, I would
    report the posterior $\mathrm{Beta}(10, 5)$ together with the conflict, check the blinding and
    how the remedies were picked, and show the result under a flat prior too. I would not invent a
    new prior after the fact and call it hers.
    """,
)

justify_rigged_coin = pk.Question(
    "justify_rigged_coin",
    "Justify a prior: a stranger's coin",
    prompt=r"""
    A stranger at a fair offers to bet with you on his own coin, which you may not inspect. One
    friend proposes the prior $\mathrm{Beta}(400, 400)$ for its chance of heads, "because coins are
    fair". Another proposes $\mathrm{Beta}(1, 1)$, "because we know nothing".

    In about 150 words, give a prior that you would really bet by, and justify it. Test each
    friend's prior against what you would believe after 7 heads in 10 flips, or after 10 in 10.
    Say which part of your uncertainty more flips would remove, and which of your own numbers you
    could least defend.
    """,
    rubric=[
        (1, "Shows that Beta(400, 400) barely moves after 10 heads in 10 (a mean near 0.506)."),
        (1, "Shows that Beta(1, 1) overreacts to 7 in 10 (a mean of 2/3), or denies what we know."),
        (
            1,
            "Gives a definite prior, such as a mixture, and ties each part and its weight to a "
            "belief about this setting.",
        ),
        (1, "Separates doubt about the coin (epistemic) from the chance in each flip (aleatory)."),
        (1, "Names a weakly founded number, and says how much the conclusion depends on it."),
    ],
    model_answer=r"""
    After 10 heads in 10, $\mathrm{Beta}(400, 400)$ has mean 0.506, yet I would be nearly sure of a
    trick. After 7 in 10, $\mathrm{Beta}(1, 1)$ has mean 0.667, yet fair coins often do that and I
    would hardly move. I do know something: most coins are nearly fair, and the easy way to cheat is
    a coin with two like faces. So I take $0.6\,\mathrm{Beta}(400, 400) +
    0.35\,\mathrm{Beta}(0.1, 0.1) + 0.05\,\mathrm{Beta}(1, 1)$: an honest coin, a trick coin (given
    much weight, since he proposed the bet), and something I have not thought of. Its mean is 0.53
    after 7 in 10 and 0.99 after 10 in 10, as I would bet. More flips remove my doubt about the
    coin, but not the chance in the next flip of a fair one. The weight 0.35 is my weakest number.
    With 0.1 in its place, and 0.85 on the honest coin, the two means are 0.51 and 0.97, so my
    conclusions hardly depend on it.
    """,
)
