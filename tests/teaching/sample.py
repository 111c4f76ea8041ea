"""A small unit for testing the host, and a model of how a plugin is written."""

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import priorkit as pk


def _ordinary_counts(rng):
    for _ in range(4):
        flips = int(rng.integers(11, 60))
        alpha, beta = rng.integers(1, 20), rng.integers(21, 40)
        yield {"alpha": alpha, "beta": beta, "heads": rng.integers(1, flips), "flips": flips}


def _no_flips(rng):
    for _ in range(3):
        yield {"alpha": rng.integers(2, 90), "beta": rng.integers(2, 90), "heads": 0, "flips": 0}


def _ignores_the_prior(alpha, beta, heads, flips):
    """That is the share of heads in the data alone. Add the pseudo-counts to the counts."""
    return heads / flips


def _takes_the_mode(alpha, beta, heads, flips):
    """That is the posterior's mode. Its mean has no `- 1` and no `- 2`."""
    return (alpha + heads - 1) / (alpha + beta + flips - 2)


def _on_a_real_coin():
    """Try it on 7 heads in 20."""
    print(sample_mean(10, 10, 7, 20))


@pk.exercise(
    title="Pseudo-counts",
    points=4,
    example={"alpha": 2, "beta": 8, "heads": 7, "flips": 20},
    cases=[pk.Cases("ordinary counts", _ordinary_counts, share=3), pk.Cases("no flips", _no_flips)],
    hints=["Which family is the posterior in?", "Add heads to `alpha` and tails to `beta`."],
    misconceptions=[_ignores_the_prior, _takes_the_mode],
    curve=pk.Curve("heads", np.arange(21), xlabel="heads in 20", ylabel="posterior mean"),
    payoff=_on_a_real_coin,
)
def sample_mean(alpha: float, beta: float, heads: int, flips: int) -> float:
    r"""A coin's chance of heads has the prior $\mathrm{Beta}(\alpha, \beta)$.

    Return its posterior mean after `heads` in `flips`, which may be 0.
    """
    # Pseudo-counts add to real ones.
    total: float = alpha + beta + flips
    return (alpha + heads) / total


@pk.example(title="Seven heads", sliders={"heads": (0, 20, 1)})
def seven_heads(heads: int = 7) -> pk.Results:
    r"""What do 7 heads in 20 do to $\mathrm{Beta}(11, 11)$?

    ---
    The mean moves to [[0.4286|posterior mean]].
    """
    posterior = stats.beta(11 + heads, 31 - heads)
    theta = np.linspace(0, 1, 200)
    plt.plot(theta, posterior.pdf(theta))
    return {"posterior mean": posterior.mean()}


UNIT = pk.Unit(
    name="sample",
    title="A sample",
    examples=[seven_heads],
    exercises=[sample_mean],
    questions=[
        pk.Question(
            "sample_why",
            "Justify it",
            prompt="Why this prior?",
            rubric=[(1, "Names the pseudo-counts."), (2, "Says what would change their mind.")],
            model_answer="It is worth twenty flips.",
        )
    ],
)


@pk.hookimpl
def priorkit_subjective_units():
    yield UNIT
