"""A plugin of three tiny exercises and a written question, for testing the grader."""

import os

import numpy as np

import priorkit as pk


def _numbers(rng):
    if os.environ.get("TRIO_IS_BROKEN"):
        raise RuntimeError("a bug in the plugin")
    return _fresh(rng)


def _fresh(rng):
    return [{"x": int(each)} for each in rng.integers(10**8, 10**9, size=3)]


def _negative(rng):
    return [{"x": -each["x"]} for each in _fresh(rng)]


def _adds_two(x):
    """Doubling multiplies by two."""
    return x + 2


def _exercise(cases, misconceptions=()):
    return pk.exercise(
        title="Arithmetic",
        points=4,
        example={"x": 6},
        cases=[pk.Cases("positive", cases, share=3), pk.Cases("negative", _negative)],
        hints=["Think.", "Think again."],
        misconceptions=misconceptions,
    )


@_exercise(_fresh, misconceptions=[_adds_two])
def double(x):
    """Return twice `x`."""
    the_reference_solution = 2
    return the_reference_solution * x


@_exercise(_numbers)
def halve(x):
    """Return half of `x`."""
    return x / 2


@_exercise(_fresh)
def magnitude(x):
    """Return the size of `x`."""
    return np.abs(x)


@pk.hookimpl
def priorkit_subjective_units():
    question = pk.Question("why", "Why?", "Say why.", [(3, "Says why.")], "The model answer.")
    yield pk.Unit(
        name="trio",
        title="Three exercises",
        exercises=[double, halve, magnitude],
        questions=[question],
        private=False,
    )
