"""Put a handout together. Nothing in `handout/` changes until all of it is ready."""

import copy
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from priorkit.course import files
from priorkit.course.build.new_course import rebuild
from priorkit.course.dates import in_words
from priorkit.course.handout import comparators, materials, notebooks, students_wheel, web_pages
from priorkit.course.handout.folder import FOLDER, fingerprint, replace_files
from priorkit.course.handout.lessons import Lesson
from priorkit.course.handout.plugin_code import PluginCode
from priorkit.course.handout.pruning import packages_imported
from priorkit.course.handout.secrets import Secrets
from priorkit.course.layout import Course
from priorkit.course.lock import course_lock
from priorkit.errors import PriorkitError
from priorkit.registry import installed
from priorkit.teaching.authoring.exercise import Exercise
from priorkit.teaching.authoring.unit import Question
from priorkit.teaching.notebooks.assignment_notebook import Task
from priorkit.toolkit.wording import counted, some

_SECRET_MARKS = (b"BEGIN SOLUTION", b"BEGIN HIDDEN TESTS", b"BEGIN MARK SCHEME")


def write_handout(course: Course, names: Sequence[str] = ()) -> Iterator[str]:
    """Hand out these assignments, or all. It yields what to tell the instructor, as it goes."""
    with course_lock(course), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        named, providers = materials.chosen(course, names)
        if listed := [name for name in named if name in course.settings.assignments]:
            yield from rebuild(course, listed)
        assignments = []
        for name in named:
            try:
                assignments.append(materials.Assignment.of(course, name))
            except PriorkitError as error:
                if names:
                    raise PriorkitError(f"{name} cannot be handed out. {error}") from error
                yield f"Left {name} out of the handout. {error}"
        providers = [*(each for a in assignments for each in a.providers), *providers]
        taught = {p.unit.name: p for p in providers if materials.has_lesson(course, p)}
        if not (assignments or taught):
            raise PriorkitError("This course has no assignment or lesson to hand out.")
        lessons = [Lesson.of(course.root, provider) for provider in taught.values()]
        yield from _Handout(course, Path(scratch)).write(assignments, lessons)


class _Handout:
    def __init__(self, course: Course, scratch: Path) -> None:
        self.course, self.scratch = course, scratch
        self.state_file = course.state / "handout.json"
        self.state = files.read_state(self.state_file)
        self.files: dict[str, bytes] = {}
        in_course = materials.code_in_course(course)
        plugins = materials.plugins_of(course, in_course)
        self.code = PluginCode(plugins, Secrets(each.unit for each in installed().units))
        for tree in in_course:
            self.code.add_imports_of(tree)
        self.code.outside.clear()  # Only the notebooks that are handed out count.
        for exercise in (each for plugin in plugins for each in plugin.unit.exercises):
            with suppress(PriorkitError):  # It is raised again if that exercise is handed out.
                comparators.without_its_plugin(exercise, self.code)
        contents = students_wheel.wheel_contents(plugins, self.code)
        self.digest, last = files.digest(contents), self.state.get("wheel", {})
        self.is_new = self.digest != last.get("digest")
        version = last.get("version", "")
        version = students_wheel.next_version(version) if self.is_new else version
        self.wheel = students_wheel.StudentsWheel(contents, version)

    @cached_property
    def environment(self) -> dict[str, str]:
        return self.wheel.unpack_into(self.scratch)

    def write(
        self, assignments: Sequence[materials.Assignment], lessons: Sequence[Lesson]
    ) -> Iterator[str]:
        if self.is_new:
            students_wheel.require_working(self.environment)
        posted = [self._add_assignment(each, lessons) for each in assignments]
        for lesson in lessons:
            yield from self._add_lesson(lesson)
        wheel, self.files[wheel] = self.wheel.packed()
        address = self.course.settings.address
        index = web_pages.index_page(posted, lessons, wheel=wheel, address=address)
        self._add("index.html", index.encode())

        # Both sets are noted first, so that an interrupted run leaves no file unaccounted for.
        was_posted, earlier = "wheel" in self.state, self.state.get("files", {})
        now = {name: [fingerprint(content)] for name, content in self.files.items()}
        both = {name: earlier.get(name, []) + now.get(name, []) for name in earlier | now}
        self.state["wheel"] = {"digest": self.digest, "version": self.wheel.version}
        files.write_state(self.state_file, self.state | {"files": both})
        yield from replace_files(self.course, self.files, both)
        files.write_state(self.state_file, self.state | {"files": now})

        if outside := sorted(self.code.outside - {Path(name).stem for name in self.files}):
            yield f"Students also need {some(outside)}, which the wheel does not install."
        if self.is_new and was_posted:
            yield "The wheel has changed, and these notebooks need the new one."
        where = f" at {address}" if address else ""
        yield (
            f"Wrote {FOLDER}/: {counted(len(assignments), 'assignment')}, "
            f"{counted(len(lessons), 'lesson')} and the student's wheel "
            f"({len(self.files[wheel]) / 1e6:.1f} MB). Post all of it{where}."
        )
        yield f"Students start at {(self.course.root / FOLDER / 'index.html').resolve().as_uri()}"

    def _add(self, name: str, content: bytes) -> None:
        marks = {self.course.seed().encode(): "the course's seed"}
        marks |= {mark: f"'{mark.decode()}'" for mark in _SECRET_MARKS}
        for what in (what for mark, what in marks.items() if mark in content):
            raise PriorkitError(f"{name} would be handed out, and it holds {what}. Take that out.")
        if self.files.setdefault(name, content) != content:
            raise PriorkitError(f"Two files would be handed out as {name}. Rename one of them.")

    def _add_notebook(self, name: str, notebook: NotebookNode, needs: Iterable[str] = ()) -> None:
        """`needs` are packages that it uses without importing them."""
        tree = notebooks.parsed(notebook)
        self.code.add_imports_of(tree)
        imported = packages_imported(tree)
        for package in sorted(imported & materials.private_packages()):
            raise PriorkitError(
                f"{name} imports {package}, which students do not get, as it has a private unit."
            )
        if packages := {*imported, *needs}.intersection(self.wheel.packages):
            version, address = self.wheel.version, self.course.settings.address
            notebooks.add_first_cell(notebook, {"priorkit", *packages}, version, address)
        self._add(name, f"{nbformat.writes(notebook)}\n".encode())

    def _add_assignment(
        self, assignment: materials.Assignment, lessons: Sequence[Lesson]
    ) -> web_pages.Posted:
        alone = [*assignment.notebooks, *assignment.support] == [f"{assignment.name}.ipynb"]
        folder = "" if alone else f"{assignment.name}/"
        for name, notebook in assignment.notebooks.items():
            carried = {practice.key.exercise for practice in notebooks.carried_keys(notebook)}
            lacking = materials.checked_in(notebook) - carried
            tasks = [self._standing_alone(t) for t in assignment.tasks if t.item.name in lacking]
            if tasks := [task for task in tasks if not isinstance(task.item, Question)]:
                notebooks.add_keys(notebook, tasks)
            needs = (each for task in tasks for each in comparators.packages_for(task.item))
            self._add_notebook(folder + name, notebook, needs)
        for name, path in assignment.support.items():
            self._add(folder + name, path.read_bytes())
        settings = self.course.settings.assignments.get(assignment.name)
        return web_pages.Posted(
            title=settings.title if settings else assignment.name,
            files=[folder + name for name in [*assignment.notebooks, *assignment.support]],
            lessons=[each.stem for each in lessons if each.provider in assignment.providers],
            due=in_words(settings.due, settings.zone) if settings and settings.due else "",
        )

    def _standing_alone(self, task: Task) -> Task:
        if isinstance(task.item, Exercise):
            return replace(task, item=comparators.without_its_plugin(task.item, self.code))
        return task

    def _add_lesson(self, lesson: Lesson) -> Iterator[str]:
        notebook = copy.deepcopy(lesson.notebook)
        self._add_notebook(f"{lesson.stem}.ipynb", notebook, [lesson.provider.package])
        for name, path in lesson.support.items():
            self._add(name, path.read_bytes())
        folder = self.course.state / "lessons" / lesson.provider.unit.name
        saved = folder / f"{lesson.digest(self.digest)[:16]}.ipynb"
        if not saved.exists():
            yield f"Running lessons/{lesson.path.name} for its figures."
            ran = lesson.run(self.environment)
            for outdated in folder.glob("*.ipynb"):
                outdated.unlink()
            files.write_notebook(saved, ran)
        page = web_pages.lesson_page(lesson, files.read_notebook(saved))
        self._add(f"{lesson.stem}.html", page.encode())
