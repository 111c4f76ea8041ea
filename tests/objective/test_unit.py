import pytest

from priorkit_objective.examples import agreement, dimensions


def test_what_the_lesson_says_about_moving_the_sliders():
    few, many = (agreement.bernstein_von_mises(n=n) for n in (100, 10_000))
    assert few["distance: regular"] / many["distance: regular"] == pytest.approx(10, rel=0.05)
    assert many["distance: prior excludes the truth"] > 0.9999
    assert many["distance: uniform endpoint"] > 0.3
    dense = dimensions.thresholding_a_sparse_mean(signals=100)
    assert dense["squared error, thresholded"] > dense["squared error, flat prior"]
