"""Fixtures for grading on this machine and in a container alike."""

import pytest

from tests.course.base_image import base_image


@pytest.fixture(scope="session")
def podman_base():
    with base_image() as name:
        yield name


@pytest.fixture(
    scope="module",
    params=["here", pytest.param("container", marks=[pytest.mark.container, pytest.mark.install])],
)
def base(request):
    """The base image for a classroom, or None to grade on this machine."""
    return request.getfixturevalue("podman_base") if request.param == "container" else None
