"""Windows's limit on a path's length, imposed here by a mock, since Wine does not impose it."""

import errno
from pathlib import Path

import pytest

from priorkit.course import names
from tests.course.school import collect, run, worked, zipped

LIMIT = 259


@pytest.fixture(autouse=True)
def _windows_limit(monkeypatch):
    make, write = Path.mkdir, Path.write_bytes

    def within_limit(act):
        def limited(path, *arguments, **options):
            if len(str(path.absolute())) > LIMIT:
                raise FileNotFoundError(errno.ENOENT, "No such file or directory", str(path))
            return act(path, *arguments, **options)

        return limited

    monkeypatch.setattr(names, "LONGEST_PATH", LIMIT)
    monkeypatch.setattr(Path, "mkdir", within_limit(make))
    monkeypatch.setattr(Path, "write_bytes", within_limit(write))


def test_a_students_long_names_are_shortened_and_nothing_is_lost(sample_course):
    deep = "/".join(["a folder with a long name " * 3] * 3)
    inside = {
        f"{'my work ' * 18}.ipynb": worked(sample_course, "mine"),
        f"{deep}/{'measurements' * 12}-1.csv": b"one",
        f"{deep}/{'measurements' * 12}-2.csv": b"two",
        "data/short.csv": b"three",
    }
    collect(sample_course, {"doejane_101_9001_all.zip": zipped(inside)})
    folder = sample_course.folder("submitted", "sample", "doejane-101")
    assert {path.read_bytes() for path in folder.rglob("*.csv")} == {b"one", b"two", b"three"}
    assert (folder / "data/short.csv").exists()
    assert b"# mine" in (folder / "sample.ipynb").read_bytes()


def test_a_course_that_is_too_deep_is_told_so(tmp_path):
    said = run("init", tmp_path / ("d" * 120) / ("e" * 120), fails=True)
    assert "longer than the 259 characters" in said
