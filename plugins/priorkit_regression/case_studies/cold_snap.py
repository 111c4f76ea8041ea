"""A line fitted to six mild days, and a prediction far beyond them."""

from typing import Any

import numpy as np
from scipy import special

import priorkit as pk
from priorkit import cases

INTERCEPT = cases.Linear("the intercept, in kWh", "[1, 0]")
SLOPE = cases.Linear("the slope, in kWh for each degree", "[0, 1]")
SAMPLE = "pk.LinearRegression(10 - temperatures, sd=noise, intercept=True), used"


def _day(x: float, sd: str = "noise") -> str:
    return f"pk.LinearRegression([{x}], sd={sd}, intercept=True)"


MILD_DAY, COLD_DAY = _day(0), _day(15)


def draw(rng: np.random.RandomState) -> dict[str, Any] | None:
    typical = 10 * rng.randint(20, 61)
    noise, temperatures = round(typical * rng.uniform(0.15, 0.2)), rng.randint(8, 13, 6)
    rows = np.column_stack([np.ones(6), 10 - temperatures])
    line = typical * rng.uniform([0.75, 0.04], [1.25, 0.18])
    used = np.rint(rng.normal(rows @ line, noise)).astype(int)
    capacity = 10 * round(typical * rng.uniform(0.24, 0.4))
    if not 1 < temperatures.std() < 1.7:
        return None

    # The chance of falling short, under the solution's prior and under a flat one.
    chances, cold, means = [], np.array([1, 15]), typical * np.array([1, 0.1])
    for precisions in (1 / (typical * np.array([0.25, 0.06])) ** 2, np.zeros(2)):
        covariance = np.linalg.inv(np.diag(precisions) + rows.T @ rows / noise**2)
        mean = cold @ covariance @ (precisions * means + rows.T @ used / noise**2)
        chances.append(
            special.ndtr((mean - capacity) / np.sqrt(cold @ covariance @ cold + noise**2))
        )
    if not all(0.03 < each < 0.9 and abs(each - 0.25) > 0.04 for each in chances):
        return None
    # Left alone, the two priors would nearly always agree on the heater.
    if (chances[0] > 0.25) == (chances[1] > 0.25) and rng.uniform() < 0.5:
        return None
    return {
        "typical": typical,
        "temperatures": temperatures,
        "used": used,
        "noise": noise,
        "capacity": capacity,
    }


def _normals(case: pk.Case, means: list[float], sds: list[float]) -> pk.Distribution:
    """Both lists are in units of `typical`."""
    return pk.Independent(
        pk.Normal(case.typical * np.array(means), sd=case.typical * np.array(sds))
    )


def mistake_intercept_misplaced(case: pk.Case) -> pk.Distribution:
    """Your prior gives little weight to an ordinary use on a mild day. The intercept is the use at
    10 °C, in kWh, so its prior belongs around `typical`, with a spread in the same units."""
    return _normals(case, [0, 0.1], [2.5, 0.06])


def mistake_slope_of_either_sign(case: pk.Case) -> pk.Distribution:
    """Your prior finds it quite likely that the hall needs less heat as the weather gets colder.
    Zero is the right centre for a slope only if you do not know its sign. Mind that x rises as the
    temperature falls."""
    return _normals(case, [1, 0], [0.25, 0.15])


def mistake_absurd_lines(case: pk.Case) -> pk.Distribution:
    """Your prior expects lines that no building follows. A spread that looks harmless on the slope
    is multiplied by 15 on a cold day. Draw some lines from your prior, out as far as that day."""
    return _normals(case, [1, 0.5], [0.25, 0.4])


def mistake_slope_taken_as_known(case: pk.Case) -> pk.Distribution:
    """Your prior is much surer of the slope than the engineer is. It rules out both snug halls and
    draughty ones, so six readings could not tell you that this is either."""
    return _normals(case, [1, 0.1], [0.25, 0.01])


JUSTIFICATION = pk.Question(
    "cold_snap_justification",
    "Justify your prior: the cold snap",
    prompt="""
    Write about 120 words for the hall's committee. Say how you turned the engineer's words into a
    prior for each coefficient, and how you checked the lines that it implies. Say why the prior
    matters more for the cold day than for a mild one. Give your advice, and name one assumption
    that these six readings cannot check.
    """,
    rubric=[
        (1, "Ties each coefficient's centre and spread to what the engineer said, in its units."),
        (1, "Reports a check of the prior's lines or predictions, out to the cold day."),
        (1, "Explains that a narrow range of x says little of the slope, which 15 multiplies."),
        (
            1,
            "Gives the advice, and names an untested assumption, such as a straight line to −5 °C.",
        ),
    ],
    model_answer="""
    The numbers differ between students. The intercept is the use at 10 °C, so I centred it on the
    typical use, with an sd of a quarter of that. I centred the slope on a tenth of the typical use
    for each degree, with an sd of 0.06 of it, which leaves about one chance in five each for a snug
    hall and a draughty one. Lines drawn from this prior nearly all rise, and at −5 °C nearly all
    stay under five times the typical use. Six readings near 10 °C fix the intercept well, but say
    little about the slope, and the cold day multiplies any error in the slope by 15. So there the
    prior still counts. I advise the larger heater if the chance of falling short is over a quarter.
    Nothing here tests that the line stays straight in a frost, so I would read the meter again on
    the first cold day.
    """,
)


@pk.case_study(
    title="Case study: a cold snap",
    points=8,
    parameter="the intercept and the slope",
    draw=draw,
    data={
        "typical": "What a hall of this size typically uses on a day at 10 °C, in kWh",
        "temperatures": "The temperature on each of six days, in °C",
        "used": "The heat used on each of those days, in kWh",
        "noise": "The sd of one day's use about the line",
        "capacity": "The most that the smaller heater can give in a day",
    },
    sample=SAMPLE,
    demands=[
        cases.Demand(
            "a mild day",
            "the chance that the intercept is from 0.5 to 1.5 times `typical`",
            cases.Chance(above="0.5 * typical", at_most="1.5 * typical", of=INTERCEPT),
            low=0.6,
            too_low=mistake_intercept_misplaced,
        ),
        cases.Demand(
            "colder means more",
            "the chance that the slope is positive",
            cases.Chance(above=0, of=SLOPE),
            low=0.8,
            too_low=mistake_slope_of_either_sign,
        ),
        cases.Demand(
            "a snug hall",
            "the chance that the slope is below 0.05 times `typical`",
            cases.Chance(at_most="0.05 * typical", of=SLOPE),
            low=0.05,
            too_low=mistake_slope_taken_as_known,
        ),
        cases.Demand(
            "a draughty hall",
            "the chance that the slope is above 0.15 times `typical`",
            cases.Chance(above="0.15 * typical", of=SLOPE),
            low=0.05,
            too_low=mistake_slope_taken_as_known,
        ),
        cases.Demand(
            "no absurd lines",
            "the chance that the line is above 6 times `typical` at −5 °C",
            cases.Chance(
                above="6 * typical", of=cases.Linear("the line at −5 °C, in kWh", "[1, 15]")
            ),
            high=0.1,
            too_high=mistake_absurd_lines,
        ),
    ],
    conclusions=[
        cases.Conclusion(
            "slope", "the posterior mean of the slope", cases.Mean(of=SLOPE), within=0.5
        ),
        cases.Conclusion(
            "interval", "a 90% interval for it", cases.Interval(0.9, of=SLOPE), within=1
        ),
        # On the cold day the slope's uncertainty swamps the noise, so only this one tests for it.
        cases.Conclusion(
            "mild",
            "a 90% interval for the heat used on one new day at 10 °C",
            cases.Interval(0.9, predicting=MILD_DAY),
            within=5,
        ),
        cases.Conclusion(
            "short",
            "the chance that one day at −5 °C, with its own noise, needs more than `capacity`",
            cases.Chance(above="capacity", predicting=COLD_DAY),
        ),
        cases.Decision(
            "decision",
            "which heater to buy, by the committee's rule",
            on="short",
            threshold=0.25,
            above="larger",
            otherwise="smaller",
        ),
        cases.Conclusion(
            "flat",
            "the same chance, starting from the treasurer's flat prior",
            cases.Chance(above="capacity", predicting=COLD_DAY, rival="pk.Flat()"),
        ),
        cases.Survival(
            "survives",
            "whether the treasurer reaches the same decision",
            decision="decision",
            on="flat",
        ),
    ],
    misreadings=[
        cases.Misreading(
            "temperature_as_predictor",
            "You have used the temperature itself as the predictor. Your prior is for a line in "
            "x = 10 - temperature, whose intercept is at 10 °C and whose slope is positive.",
            "pk.LinearRegression(temperatures, sd=noise, intercept=True), used",
            predicting={MILD_DAY: _day(10), COLD_DAY: _day(-5)},
        ),
        cases.Misreading(
            "predictor_reversed",
            "Your predictor is the temperature minus 10, which falls as it gets colder. Your prior "
            "is for a line in x = 10 - temperature, whose slope is positive.",
            "pk.LinearRegression(temperatures - 10, sd=noise, intercept=True), used",
            predicting={COLD_DAY: _day(-15)},
        ),
        cases.Misreading(
            "temperature_as_new_x",
            "You have predicted with the temperature itself as x. A new day's x is 10 minus its "
            "temperature too, so at −5 °C it is 10 - (-5).",
            SAMPLE,
            predicting={MILD_DAY: _day(10), COLD_DAY: _day(-5)},
        ),
        cases.Misreading(
            "noise_left_out",
            "You have predicted the line, which is the average of many days. One day also has its "
            "own noise about the line, and `predictive` adds that.",
            SAMPLE,
            predicting={MILD_DAY: _day(0, sd="1e-6"), COLD_DAY: _day(15, sd="1e-6")},
        ),
        cases.Misreading(
            "noise_as_standard_error",
            "You have divided the noise by the root of the number of days. The model takes the sd "
            "of one day, and allows for their number by itself.",
            "pk.LinearRegression(10 - temperatures, sd=noise / 6**0.5, intercept=True), used",
        ),
    ],
    hints=[
        "Work in multiples of `typical`. What centre and spread do the engineer's words suggest "
        "for the intercept, and what for the slope?",
        "To see your prior's lines out to the cold day, plot "
        "`pk.LinearRegression([0, 15], sd=..., intercept=True).curves(prior)`.",
        "The cold day has x = 15, so its model is `pk.LinearRegression([15], sd=..., "
        "intercept=True)`. The predictive's `sf` gives the chance of needing more than a number.",
    ],
    justification=JUSTIFICATION,
)
def cold_snap(case: pk.Case) -> None:
    r"""A village hall must choose its new heater before the winter. Its meter has been read on only
    six days, all of them mild. Let $x$ be 10 minus a day's temperature in °C, so that it rises as
    the weather gets colder, and is negative above 10 °C. The heat `used` on that day is normal
    about the line $\alpha + \beta x$, with an sd of `noise`. A heating engineer tells you:

    > "On a day at 10 °C a hall of this size uses about `typical`, and it would surprise me if
    > yours were off by more than half. Each degree colder adds something, usually about a tenth of
    > `typical`. In a snug hall it is under half as much as that, and in a draughty one over half as
    > much again, and neither is rare. But I have never known a hall need six times `typical` at
    > −5 °C."

    The committee wants **a prior that keeps the line to what buildings can do, and leaves the rest
    to the readings**. Choose a distribution for each coefficient, and join the two with
    `pk.Independent([intercept, slope])`, or else give a `pk.MultivariateNormal(means, cov=...)`.
    The model is `pk.LinearRegression(x, sd=cold_snap.noise, intercept=True)`. After you update, the
    slope is `posterior.marginal(1)`. A new day's use is `posterior.predictive(new)`, where `new` is
    the same model with a list of that one day's $x$.

    **The rule is to buy the larger heater if a day at −5 °C has more than a 25% chance of needing
    more than the smaller one's `capacity`.** The treasurer would just extend the least-squares
    line, which is to use `pk.Flat()` as the prior.

    The numbers are simulated, and are your own.
    """
    intercept = pk.Normal(case.typical, sd=0.25 * case.typical)
    slope = pk.Normal(0.1 * case.typical, sd=0.06 * case.typical)
    case.prior = pk.Independent([intercept, slope])
    model = pk.LinearRegression(10 - case.temperatures, sd=case.noise, intercept=True)
    posterior = case.prior.update(model, case.used)
    case.slope = posterior.marginal(1).mean()
    case.interval = posterior.marginal(1).interval(0.9)
    mild_day = pk.LinearRegression([0], sd=case.noise, intercept=True)
    case.mild = posterior.predictive(mild_day).interval(0.9)
    cold_day = pk.LinearRegression([15], sd=case.noise, intercept=True)
    case.short = posterior.predictive(cold_day).sf(case.capacity)
    case.decision = "larger" if case.short > 0.25 else "smaller"

    case.flat = pk.Flat().update(model, case.used).predictive(cold_day).sf(case.capacity)
    case.survives = "yes" if (case.flat > 0.25) == (case.short > 0.25) else "no"
