"""A private unit with one small case study. Its answers are easy to work out by hand."""

import priorkit as pk
from priorkit import cases


def draw(rng):
    flips = rng.randint(20, 400)
    heads = rng.binomial(flips, 0.5)
    chances = pk.Beta([10 + heads, 2 + heads], [10 + flips - heads, 12 + flips - heads]).sf(0.5)
    clear = all(0.03 < each < 0.97 and abs(each - 0.5) > 0.04 for each in chances)
    return {"flips": flips, "heads": heads, "more": rng.randint(8, 30)} if clear else None


def mistake_flat(case):
    """That is too vague."""
    return pk.Beta(1, 1)


@pk.case_study(
    title="A bent coin",
    points=10,
    parameter="the chance of heads",
    draw=draw,
    variants=60,
    data={"flips": "Flips", "heads": "Heads", "more": "Flips to come"},
    sample="pk.Binomial(n=flips), heads",
    demands=[
        cases.Demand(
            "nearly fair",
            "the chance that it is between 0.35 and 0.65",
            cases.Chance(above=0.35, at_most=0.65),
            low=0.7,
            high=0.95,
            too_low=mistake_flat,
        )
    ],
    conclusions=[
        cases.Conclusion("chance", "the chance that it favours heads", cases.Chance(above=0.5)),
        cases.Conclusion("interval", "a 90% interval", cases.Interval(0.9), within=0.002),
        cases.Decision(
            "bet", "your bet", on="chance", threshold=0.5, above="heads", otherwise="tails"
        ),
        cases.Conclusion(
            "rival", "the same for Bo", cases.Chance(above=0.5, rival="pk.Beta(2, 12)")
        ),
        cases.Survival("survives", "whether Bo agrees", decision="bet", on="rival"),
    ],
    misreadings=[cases.Misreading("no_tails", "Count the tails.", "pk.Binomial(n=heads), heads")],
    hints=["Try a Beta."],
    justification=pk.Question("bent_coin_why", "Why", "Why that prior?", [(1, "Says why.")], "So."),
)
def bent_coin(case):
    """A coin is probably nearly fair, and shows `heads` in `flips`."""
    case.prior = pk.Beta(10, 10)
    posterior = case.prior.update(pk.Binomial(n=case.flips), case.heads)
    case.chance, case.interval = posterior.sf(0.5), posterior.interval(0.9)
    case.bet = "heads" if case.chance > 0.5 else "tails"
    case.rival = pk.Beta(2, 12).update(pk.Binomial(n=case.flips), case.heads).sf(0.5)
    case.survives = (case.rival > 0.5) == (case.chance > 0.5)


@pk.hookimpl
def priorkit_subjective_units():
    yield pk.Unit(name="trio", title="Trio", case_studies=[bent_coin], private=True)
