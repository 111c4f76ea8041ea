"""The unit's examples, exercises, questions and recipe."""

import subprocess
import sys

import pytest
from scipy import stats

import priorkit as pk
from priorkit_subjective.plugin import UNIT
from tests.subjective.second_solutions import SOLUTIONS


def each(parts):
    return pytest.mark.parametrize("part", parts, ids=lambda part: part.name)


def test_the_unit_is_complete():
    assert (len(UNIT.examples), len(UNIT.exercises), len(UNIT.questions)) == (10, 11, 2)
    assert SOLUTIONS.keys() == {exercise.name for exercise in UNIT.exercises}
    for exercise in UNIT.exercises:
        assert len(exercise.misconceptions) >= 2
        assert len(exercise.hints) in (2, 3)


@each(UNIT.exercises)
def test_exercise(part):
    pk.verify(part, seeds=3, solutions=SOLUTIONS)


@pytest.mark.sweep
@each(UNIT.exercises)
def test_exercise_over_many_seeds(part):
    pk.verify(part, seeds=200, solutions=SOLUTIONS)


@each([*UNIT.examples, *UNIT.recipes])
def test_example_or_recipe(part):
    pk.verify(part)


def test_the_recipe_is_the_stated_belief():
    for model, data in [(pk.Binomial(n=10), 7), (pk.Bernoulli(), [1] * 7 + [0] * 3)]:
        posterior = pk.compare(model, data, priors=["maybe-rigged"]).posteriors["maybe-rigged"]
        assert posterior.mean() == pytest.approx(0.5156264800589722, rel=1e-10)


def test_the_recipe_claims_no_belief_about_other_parameters():
    with pytest.raises(pk.NotApplicable, match="from_quantiles"):
        pk.prior("maybe-rigged", pk.Poisson())


def _rigged(weight):
    rigged = weight * stats.betabinom.pmf(18, 20, 8, 2)
    return rigged / (rigged + (1 - weight) * stats.binom.pmf(18, 20, 0.5))


@pytest.mark.parametrize(
    ("question", "written", "value"),
    [
        (0, "0.0625", stats.beta.sf(0.5, 1, 4)),
        (0, "0.02", stats.beta.sf(0.5, 2, 8)),
        (0, "0.29", stats.betabinom.pmf(0, 10, 1, 4)),
        (0, "0.005", stats.betabinom.sf(8, 10, 1, 4)),
        (1, "0.00018", stats.binom.pmf(18, 20, 0.5)),
        (1, "0.14", stats.betabinom.pmf(18, 20, 8, 2)),
        (1, "0.44", _rigged(1e-3)),
        (1, "0.07", _rigged(1e-4)),
        (1, "0.89", _rigged(1e-2)),
    ],
)
def test_the_numbers_in_the_model_answers(question, written, value):
    assert written in UNIT.questions[question].model_answer
    assert f"{value:.{len(written) - 2}f}" == written


def test_importing_the_methods_is_light():
    heavy = ["matplotlib", "scipy.stats", "scipy.optimize", "priorkit_subjective.examples"]
    code = f"import sys, priorkit_subjective; print([m for m in {heavy} if m in sys.modules])"
    printed = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert printed.stdout.strip() == "[]"
