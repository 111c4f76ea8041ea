"""The unit's written questions."""

import priorkit as pk

HOSPITALS = pk.Question(
    name="justify_exchangeable_hospitals",
    title="Justify this prior: one population of hospitals",
    prompt=r"""
    A health agency has, for each of 60 hospitals, the number of heart operations last year and the
    number of deaths. It fits one $\mathrm{Beta}(\alpha, \beta)$ prior to all 60 by maximum marginal
    likelihood, gets $\mathrm{Beta}(6, 194)$, and publishes each hospital's posterior mean.

    A small specialist unit, which takes the patients that other hospitals turn away, had 3 deaths
    in 20 operations. In about 200 words: what is its published rate, and what must you believe for
    that prior to apply to it? Would you defend the prior here? Say what you would check or change.
    """,
    rubric=[
        (1, "Computes 9/220, about 4.1%, and notes that the prior outweighs the data ten to one."),
        (
            2,
            "Names exchangeability (before seeing the deaths, nothing known sets this unit apart) "
            "and argues that its case mix breaks it.",
        ),
        (1, "Says which way the estimate errs, and for whom that matters."),
        (
            1,
            "Proposes a concrete repair or check, such as risk adjustment, a class of specialist "
            "units or a predictive check, and mentions its cost or limit.",
        ),
    ],
    model_answer=r"""
    The published rate is $(6 + 3)/(200 + 20) = 4.1\%$, against a raw 15%. The prior is worth 200
    operations and the unit did 20, so nine tenths of the estimate comes from other hospitals.

    That is justified if the hospitals are exchangeable: before seeing any deaths, I would have no
    reason to expect this one to be higher or lower than another. I do have a reason, since it takes
    the sickest patients. So I would not defend this prior for this unit, though I would for the
    general hospitals. Its true rate is probably above 4.1%, and a patient who is referred there
    would be told too small a risk. The raw 15% is no cure: it rests on three deaths, and would
    blame the surgeons for their case mix.

    I would shrink towards the rate expected from each hospital's patients, or fit a separate prior
    to specialist units. A narrower class has fewer members, so its prior is less certain, and I
    would then average over $(\alpha, \beta)$ and not plug in one value. As a check, three or more
    deaths in 20 has a probability of only about 3% under the fitted prior, though among 60
    hospitals one such result is no surprise. The case rests on what we know of the patients.
    """,
)

HYPERPRIOR = pk.Question(
    name="justify_spread_hyperprior",
    title="Justify this prior: the spread between five trials",
    prompt=r"""
    Five trials of a drug report falls in blood pressure $y_j \sim N(\theta_j, \sigma_j^2)$, in
    mmHg, with standard errors between 2 and 4. You model $\theta_j \sim N(\mu, \tau^2)$ with a flat
    prior on $\mu$. The marginal likelihood is highest at $\tau = 0$.

    One colleague says: "The data chose $\tau = 0$, so use that; it needs no prior." Another says:
    "Be objective, and take $\pi(\tau) \propto 1/\tau$, as for any scale."

    In about 200 words, answer each of them. Then state the prior that you would put on $\tau$,
    justify it, and say how you would find out whether the choice matters.
    """,
    rubric=[
        (
            1.5,
            "Explains that plugging in 0 acts as a point-mass prior: five noisy trials cannot rule "
            "out a sizeable tau, so the intervals come out too narrow.",
        ),
        (
            1.5,
            "Shows that 1/tau gives an improper posterior, because the likelihood tends to a "
            "positive constant as tau goes to 0.",
        ),
        (1, "States a prior with a proper posterior, and ties its scale or tail to the problem."),
        (1, "Proposes a sensitivity check and says which conclusions are likely to move."),
    ],
    model_answer=r"""
    To the first: plugging in $\tau = 0$ is itself a prior, one that is certain that all five true
    effects are equal. With five trials and errors of 2 to 4 mmHg, the likelihood at $\tau = 2$ is
    not much below its peak. Ignoring that gives every trial the same estimate, with intervals that
    are too narrow, and promises too much about a sixth trial.

    To the second: $1/\tau$ works for a scale that the data can bound away from 0. Here the
    variance of $y_j$ is $\sigma_j^2 + \tau^2$, so the likelihood tends to a positive constant as
    $\tau \to 0$, and $\int_0 d\tau/\tau$ diverges. There is no posterior, whatever the data.

    I would take a half-normal prior with scale 4 mmHg. It allows $\tau$ near 0, and doubts that
    true effects of one drug differ by much more than 10 mmHg, which is about the whole effect of
    such a drug. A flat prior on $\tau$ also gives a proper posterior with five trials, but its tail
    falls only like $\tau^{-4}$, keeping weight on spreads that no doctor believes.

    I would refit with scales 2 and 8 and with the flat prior. The estimate of $\mu$ should hardly
    move. Its interval and the forecast for a new trial will, so I would report their range.
    """,
)


QUESTIONS = [HOSPITALS, HYPERPRIOR]
