"""Which of a course's assignments, lessons and plugins a handout takes."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from nbformat import NotebookNode

from priorkit.course import files
from priorkit.course.build.lesson_files import current_lesson
from priorkit.course.build.tasks import assignment_tasks
from priorkit.course.handout.notebooks import carried_keys, code_of, parsed
from priorkit.course.layout import Course
from priorkit.course.settings import FILE_NAME
from priorkit.errors import PriorkitError
from priorkit.registry import InstalledUnit, installed
from priorkit.teaching.notebooks.assignment_notebook import Task, tasks_named


@dataclass(frozen=True)
class Assignment:
    """An assignment as released. Its files are by their paths in `release/NAME`."""

    name: str
    notebooks: dict[str, NotebookNode]
    support: dict[str, Path]
    tasks: list[Task]

    @classmethod
    def of(cls, course: Course, name: str) -> Self:
        folder = course.folder("release", name)
        released = files.by_name(folder, files.files_in(folder))
        if not released:
            raise PriorkitError("It has not been released.")
        notebooks = {n: files.read_notebook(p) for n, p in released.items() if p.suffix == ".ipynb"}
        support = {n: path for n, path in released.items() if n not in notebooks}
        tasks = assignment_tasks(course, name) if name in course.settings.assignments else []
        # An instructor's own cells may check other tasks.
        known = [task.name for each in installed().units for task in each.unit.tasks]
        listed = {task.item.name for task in tasks}
        checked = {word for notebook in notebooks.values() for word in checked_in(notebook)}
        for task in tasks_named([each for each in known if each in checked - listed], {}):
            tasks.append(replace(task, withheld=course.settings.withheld(task.item.name)))
        for practice in (each for one in notebooks.values() for each in carried_keys(one)):
            checked_name = practice.key.exercise
            if more := course.settings.withheld(checked_name).difference(practice.withheld):
                raise PriorkitError(
                    f"release/{name} still has the {' and '.join(sorted(more))} of "
                    f"{checked_name}, which {FILE_NAME} withholds. If you have edited the cell "
                    f"in source/{name} that loads the checks, undo that."
                )
        return cls(name, notebooks, support, tasks)

    @property
    def providers(self) -> list[InstalledUnit]:
        found = (installed().provider(task.item.name) for task in self.tasks)
        return list({each.unit.name: each for each in found}.values())


def checked_in(notebook: NotebookNode) -> set[str]:
    """The words in its calls of `check`."""
    calls = re.findall(r"\bcheck\(([^()]*)", "\n".join(code_of(notebook)))
    return set(re.findall(r"[\w-]+", " ".join(calls)))


def has_lesson(course: Course, provider: InstalledUnit) -> bool:
    return current_lesson(course.root, provider.unit.name).exists()


def chosen(course: Course, names: Sequence[str]) -> tuple[list[str], list[InstalledUnit]]:
    """The assignments that `names` mean, and the units whose lessons are wanted by themselves."""
    taught = {each.unit.name: each for each in installed().units if has_lesson(course, each)}
    if not names:
        alone = [each for each in taught.values() if not each.unit.tasks]
        return list(course.settings.assignments) or _released(course), alone
    assignments = list(dict.fromkeys([*course.settings.assignments, *_released(course)]))
    spelt = {name.lower(): name for name in [*taught, *assignments]}
    meant = list(dict.fromkeys(n if n in assignments else spelt.get(n.lower(), n) for n in names))
    for name in (each for each in meant if each not in assignments and each not in taught):
        raise PriorkitError(
            f"This course has no assignment or lesson {name!r}. It has: "
            f"{', '.join(dict.fromkeys([*assignments, *taught])) or 'none'}. To add one, list it "
            f"in {FILE_NAME}."
        )
    lessons = [taught[name] for name in meant if name not in assignments]
    return [name for name in meant if name in assignments], lessons


def _released(course: Course) -> list[str]:
    return [name for name in course.assignments() if course.folder("release", name).is_dir()]


def private_packages() -> set[str]:
    return {each.package for each in installed().units if each.unit.private}


def code_in_course(course: Course) -> list[ast.Module]:
    """The code of all its notebooks, so that one wheel serves every week."""
    paths = [current_lesson(course.root, each.unit.name) for each in installed().units]
    for name in _released(course):
        paths += sorted(course.folder("release", name).glob("*.ipynb"))
    return [parsed(files.read_notebook(path)) for path in paths if path.exists()]


def plugins_of(course: Course, notebooks: Sequence[ast.Module]) -> list[InstalledUnit]:
    """The public plugins, less any that has tasks or a lesson and is unused in this course."""
    listed = {name for each in course.settings.assignments.values() for name in each.exercises}
    words = set(re.findall(r"\w+", " ".join(map(ast.unparse, notebooks))))

    def is_used(provider: InstalledUnit) -> bool:
        tasks = {task.name for task in provider.unit.tasks}
        return (
            provider.distribution == "priorkit"
            or not (tasks or provider.unit.examples)
            or has_lesson(course, provider)
            or bool(tasks & (listed | words))
            or provider.package in words
        )

    public = [each for each in installed().units if each.package not in private_packages()]
    return list(filter(is_used, public))
