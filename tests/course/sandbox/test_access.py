"""Which paths students' code is allowed, however the machine is laid out."""

import sys

import pytest

from priorkit.course.sandbox import access, scratch
from tests.course.classroom import TRIO, forget_plugin


def _can_read(rules, path):
    return any(whole and path.is_relative_to(root) for root, whole in rules)


def _made(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_libraries_and_the_course_may_lie_inside_each_other(tmp_path, monkeypatch):
    checkout, course = tmp_path / "checkout", tmp_path / "checkout" / "package" / "course"
    code = _made(checkout / "package" / "__init__.py")
    library = _made(course / ".venv" / "site-packages" / "library.py")
    secrets = [_made(course / "seed"), _made(checkout / "notes" / "solutions.py")]
    (checkout / "package" / "link").symlink_to(course)
    monkeypatch.setattr(sys, "path", [*sys.path, str(checkout), str(library.parent)])
    rules = access.readable_paths([course, tmp_path], access.Private((), ()))
    assert _can_read(rules, code) and _can_read(rules, library)
    assert not any(_can_read(rules, each) for each in secrets)
    assert not any(course.is_relative_to(root) for root, _ in rules)


@pytest.mark.parametrize("editable", [False, True])
def test_all_of_a_private_plugin_is_hidden(tmp_path, monkeypatch, editable):
    site, project = tmp_path / "site-packages", tmp_path / "project"
    home = project if editable else site
    private = TRIO.replace("private=False", "private=True")
    secrets = [_made(home / "priorkit_trio" / "__init__.py", private), _made(home / "worked.py")]
    info = site / "priorkit_trio-1.dist-info"
    _made(info / "METADATA", "Name: priorkit-trio\nVersion: 1\n")
    _made(info / "entry_points.txt", "[priorkit]\ntrio = priorkit_trio\n")
    _made(info / "RECORD", "" if editable else "priorkit_trio/__init__.py,,\nworked.py,,\n")
    if editable:
        origin = f'{{"url": "{project.as_uri()}", "dir_info": {{"editable": true}}}}'
        _made(info / "direct_url.json", origin)
    neighbour = _made(site / "neighbour.py")
    monkeypatch.setattr(sys, "path", [*sys.path, str(site), str(home)])
    forget_plugin()
    try:
        rules = access.readable_paths([], access.private_plugins())
    finally:
        forget_plugin()
    assert _can_read(rules, neighbour)
    assert not any(_can_read(rules, each) for each in secrets)


def test_removing_a_scratch_folder_follows_no_link(tmp_path):
    kept = _made(tmp_path / "outside" / "kept")
    _made(tmp_path / "scratch" / "a" / "b" / "file")
    (tmp_path / "scratch" / "a" / "link").symlink_to(kept.parent)
    (tmp_path / "scratch" / "a" / "b").chmod(0)
    scratch.remove(tmp_path / "scratch")
    assert kept.exists() and not (tmp_path / "scratch").exists()
