import pytest


@pytest.fixture
def course(sample_course):
    """Out of 7: 4 for the exercise, of which a misconception keeps 1, and 3 for the question."""
    return sample_course
