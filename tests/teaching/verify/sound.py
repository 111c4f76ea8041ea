"""A sound exercise to spoil, and a way to read what `verify` then finds."""

from dataclasses import replace

import pytest

import priorkit as pk
from tests.teaching import sample


def found(subject, **options):
    with pytest.raises(pk.Unsound) as caught:
        pk.verify(subject, **{"seeds": 5, **options})
    return str(caught.value)


def numbers(rng):
    for _ in range(3):
        yield {"x": round(rng.uniform(1, 9), 4)}


def doubles(x):
    """That is twice it."""
    return 2 * x


@pk.exercise(
    title="A third",
    points=2,
    example={"x": 6},
    cases=[pk.Cases("numbers", numbers)],
    hints=["Divide."],
    misconceptions=[doubles],
)
def third(x):
    """Return a third of `x`."""
    return x / 3


def solved_by(reference):
    return replace(third, reference=reference)


def no_statement(x):
    return x / 3


def imports_the_plugin():
    """Use it."""
    print(sample.sample_mean(1, 1, 1, 1))
