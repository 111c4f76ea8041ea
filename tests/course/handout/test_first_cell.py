"""The first cell, run by a Python that has neither priorkit nor pip."""

import functools
import http.server
import subprocess
import threading
import venv
import zipfile

import pytest

from priorkit.course.handout.notebooks import add_first_cell
from priorkit.course.handout.students_wheel import StudentsWheel
from priorkit.teaching.notebooks import cells

WEEK_1, WEEK_2 = "0.1.0.9", "0.1.0.10"


def wheel(folder, version, rename=str):
    name, content = StudentsWheel(
        {"priorkit/__init__.py": f"WHO = {version!r}".encode()}, version
    ).packed()
    (folder / rename(name)).write_bytes(content)
    return folder / rename(name)


class Student:
    def __init__(self, root):
        venv.create(root / "venv", symlinks=True)
        (self.site,) = root.glob("venv/lib/python*/site-packages")
        self.python, self.folder = root / "venv/bin/python", root / "work" / "week"
        self.folder.mkdir(parents=True)
        for name in ("matplotlib", "numpy", "pluggy", "scipy"):
            self.pretend_to_have(name, "9.0")

    def pretend_to_have(self, name, version):
        (self.site / f"{name}-0.dist-info").mkdir(exist_ok=True)
        (self.site / f"{name}-0.dist-info/METADATA").write_text(f"Name: {name}\nVersion: {version}")

    def install(self, version):
        zipfile.ZipFile(wheel(self.site.parent, version)).extractall(self.site)

    def run(self, version, address="", packages=("priorkit",), before=""):
        """What the cell says, and then which priorkit is imported."""
        notebook = cells.notebook([])
        add_first_cell(notebook, packages, version, address)
        code = f"{before}\n{notebook.cells[0].source}\nimport priorkit\nprint(priorkit.WHO)"
        command = [self.python, "-c", code]
        environment = {"TMPDIR": str(self.site.parent)}
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True
        )
        return (
            done.stdout.splitlines() or done.stderr.splitlines()[-1].partition("SetupNeeded: ")[2]
        )


@pytest.fixture
def student(tmp_path):
    return Student(tmp_path)


@pytest.fixture
def address(tmp_path):
    """Of a static host that serves `tmp_path`."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_with_no_wheel_it_says_in_one_sentence_what_to_upload(student):
    (student.folder / "cut-short.whl").write_bytes(b"PK\x03\x04")
    said = student.run(WEEK_1)
    assert f"priorkit_student-{WEEK_1}-py3-none-any.whl" in said
    assert "upload" in said
    assert ". " not in said


def test_it_takes_the_latest_wheel_beside_it_whatever_a_browser_called_it(student):
    wheel(student.folder, WEEK_1)
    wheel(student.folder.parent, WEEK_2, lambda name: name.replace(".whl", " (1).whl"))
    said, who = student.run(WEEK_1)
    assert "until the kernel restarts" in said
    assert who == WEEK_2


def test_without_pip_it_names_a_package_that_is_too_old(student):
    wheel(student.folder, WEEK_1)
    student.pretend_to_have("scipy", "1.9.3")
    assert "install scipy 1.16 or later yourself" in student.run(WEEK_1)


def test_a_full_install_wins_and_the_cell_does_nothing(student):
    student.install(WEEK_1)
    wheel(student.folder, WEEK_2)
    (student.site / "priorkit").mkdir()
    (student.site / "priorkit/__init__.py").write_text("WHO = 'full'")
    assert student.run(WEEK_2) == ["full"]


def test_a_folder_of_the_students_own_is_not_taken_for_priorkit(student):
    (student.folder / "priorkit").mkdir()
    assert "upload" in student.run(WEEK_1)
    student.install(WEEK_1)
    assert student.run(WEEK_1) == [WEEK_1]


def test_a_later_wheel_serves_an_earlier_notebook(student):
    student.install(WEEK_2)
    wheel(student.folder, WEEK_1)
    assert student.run(WEEK_1) == [WEEK_2]
    assert "upload" in student.run(WEEK_1, packages=["priorkit", "priorkit_of_another_course"])


def test_an_earlier_wheel_gives_way_to_the_one_that_a_notebook_needs(student):
    student.install(WEEK_1)
    assert WEEK_2 in student.run(WEEK_2)
    wheel(student.folder, WEEK_2)
    assert student.run(WEEK_2)[-1] == WEEK_2
    assert "restart the kernel" in student.run(WEEK_2, before="import priorkit")


def test_it_fetches_the_wheel_that_the_posted_index_links_to(student, address, tmp_path):
    (posted := tmp_path / "posted").mkdir()
    name = wheel(posted, WEEK_2).name
    (posted / "index.html").write_text(f'<a href="{name}" download>')
    for place in ("posted", "posted/index.html", f"posted/{name}"):
        assert student.run(WEEK_1, f"{address}/{place}")[-1] == WEEK_2
    assert "could not be read (HTTP Error 404" in student.run(WEEK_1, f"{address}/moved")
    (posted / "index.html").write_text("Please log in.")
    assert "does not have this notebook's priorkit, so put" in student.run(
        WEEK_1, f"{address}/posted"
    )
