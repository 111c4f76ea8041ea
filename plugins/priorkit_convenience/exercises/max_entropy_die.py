"""The exercise "The least committal loaded die"."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import optimize

import priorkit as pk


def _faces(rng: Generator) -> NDArray[np.int64]:
    return np.sort(rng.choice(np.arange(1, 13), rng.integers(4, 8), replace=False))


def _loaded_dice(rng: Generator) -> Iterator[pk.Inputs]:
    for faces, end in ((np.arange(1, 7), -1), (_faces(rng), 0), (_faces(rng), -1)):
        mean = faces.mean() + rng.uniform(0.35, 0.7) * (faces[end] - faces.mean())
        yield {"faces": faces, "mean": round(mean, 2)}


def _extreme_means(rng: Generator) -> Iterator[pk.Inputs]:
    for end, beyond in ((0, 0), (-1, 0), (0, -0.5), (-1, 1)):
        faces = _faces(rng)
        yield {"faces": faces, "mean": float(faces[end] + beyond)}


def _tilts_in_a_straight_line(faces: pk.Array, mean: float) -> pk.Array:
    """Your probabilities have the right mean, but they rise in a straight line, which gives the
    least sum of squares and not the most entropy. It is their logarithms that are linear."""
    centred = faces - faces.mean()
    return np.asarray(1 / len(faces) + centred * (mean - faces.mean()) / (centred @ centred))


def _tilts_by_position(faces: pk.Array, mean: float) -> pk.Array:
    """Your probabilities change by a fixed ratio from each face to the next, which is right only
    for evenly spaced faces. The exponent involves the number on the face."""

    def tilted(eta: float) -> pk.Array:
        weights = np.exp(eta * np.arange(len(faces)))
        return np.asarray(weights / weights.sum())

    return tilted(optimize.brentq(lambda eta: tilted(eta) @ faces - mean, -20, 20))


def _expects_a_finite_tilt(faces: pk.Array, mean: float) -> pk.Array:
    """No finite `eta` gives a mean at or beyond an end face, so the root finder has nothing to
    find. Deal with those cases before you call it."""

    def tilted(eta: float) -> pk.Array:
        weights = np.exp(eta * faces)
        return np.asarray(weights / weights.sum())

    return tilted(optimize.brentq(lambda eta: tilted(eta) @ faces - mean, -10, 10))


@pk.exercise(
    title="The least committal loaded die",
    points=4,
    example={"faces": np.arange(1, 7), "mean": 4.5},
    cases=[
        pk.Cases("loaded dice", _loaded_dice, share=4),
        pk.Cases(
            "means at or beyond an end",
            _extreme_means,
            advice="No finite tilt reaches an end face. Settle these cases before you search.",
        ),
    ],
    compare=pk.Close(rtol=0, atol=2e-3),
    hints=[
        "Use one Lagrange multiplier for the total and one for the mean. What form must "
        "`log p` take?",
        "`p` is proportional to `exp(eta * faces)`, and its mean rises with `eta`. So "
        "`optimize.brentq` can find the one `eta` that fits.",
        "No finite `eta` gives a mean at an end face or beyond it. Settle those cases first: how "
        "many distributions have the largest face as their mean?",
    ],
    misconceptions=[_tilts_in_a_straight_line, _tilts_by_position, _expects_a_finite_tilt],
    curve=pk.Curve("mean", np.linspace(1.2, 5.8, 24), xlabel="mean", ylabel="P(six)", pick=5),
)
def max_entropy_die(faces: pk.Array, mean: float) -> pk.Array | str:
    r"""A die shows the numbers in `faces`, an increasing array of whole numbers from 1 to 12 that
    need not be evenly spaced. You know only that its long-run average is `mean`.

    Of all the distributions $p$ on the faces with that mean, find the one with the largest entropy
    $-\sum_i p_i \log p_i$. Return its probabilities as an array, in the order of `faces`.

    *Edge cases.* `mean` may equal the smallest or the largest face. If no distribution on the
    faces has that mean, return the text `"infeasible"`.
    """
    if not faces[0] <= mean <= faces[-1]:
        return "infeasible"
    if mean in (faces[0], faces[-1]):
        return np.where(faces == mean, 1.0, 0.0)

    def tilted(eta: float) -> pk.Array:
        weights = np.exp(eta * faces)
        return np.asarray(weights / weights.sum())

    # The tilted mean rises with eta, so there is one root.
    return tilted(optimize.brentq(lambda eta: tilted(eta) @ faces - mean, -40, 40))
