import pytest
from scipy import stats

from priorkit.teaching.explore import run
from priorkit_objective import squared_length
from priorkit_objective.examples import agreement, dimensions


def test_what_the_lesson_says_about_moving_the_sliders():
    def results(example, **settings):
        return run(example.function, settings)[0]

    few, many = (results(agreement.bernstein_von_mises, n=n) for n in (100, 10_000))
    assert few["distance: regular"] / many["distance: regular"] == pytest.approx(10, rel=0.05)
    assert many["distance: prior excludes the truth"] > 0.9999
    assert many["distance: uniform endpoint"] > 0.3
    dense = results(dimensions.thresholding_a_sparse_mean, signals=100)
    assert dense["squared error, thresholded"] > dense["squared error, flat prior"]


def test_the_numbers_in_the_model_answers():
    assert stats.beta.ppf(0.95, [1, 0.5], [31, 30.5]) == pytest.approx([0.092, 0.062], abs=5e-4)
    length = squared_length([2100**0.5] + [0] * 1999)
    assert (round(length.mean()), round(length.std())) == (4100, 111)
