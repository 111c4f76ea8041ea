"""`priorkit init`: make a course, or bring one up to date with its `priorkit.toml`."""

import json
from collections.abc import Sequence
from pathlib import Path

from nbformat import NotebookNode

from priorkit.course import files
from priorkit.course.build.configuration import write_configuration
from priorkit.course.build.keep_edits import as_generated, merge, stamped
from priorkit.course.build.lesson_files import (
    current_lesson,
    earlier_lesson_file,
    lesson_file,
    rename_earlier_lesson,
)
from priorkit.course.build.release import refuse_lost_marks, refuse_stray_solutions, release
from priorkit.course.dates import in_words
from priorkit.course.layout import Course
from priorkit.course.lock import course_lock
from priorkit.course.settings import FILE_NAME, AssignmentSettings
from priorkit.errors import PriorkitError
from priorkit.registry import installed, tasks_of
from priorkit.teaching.authoring.unit import Unit
from priorkit.teaching.notebooks import cells
from priorkit.teaching.notebooks.assignment_notebook import assignment_notebook, tasks_named
from priorkit.teaching.notebooks.lesson_notebook import lesson_notebook


def init_course(root: Path, units: Sequence[str] | None = None) -> list[str]:
    """Build the course in `root` and say what was done. Every refusal comes before any change.

    An installed unit that the course has not seen becomes an assignment; `units` narrows that.
    """
    root = root.resolve()
    root.mkdir(parents=True, exist_ok=True)
    with course_lock(Course(root)):
        return _build(root, units)


def _build(root: Path, units: Sequence[str] | None) -> list[str]:
    registry = installed()
    offered = [each.unit for each in registry.units]
    chosen = offered if units is None else [registry.unit(name).unit for name in units]
    write_configuration(root)
    Course(root).seed()
    state_file = Course(root).state / "generated.json"
    state = files.read_state(state_file)
    seen, lessons = state.get("units", []), set(state.get("lessons", []))
    listed = Course(root).settings.assignments.values()
    if listed and "units" not in state:  # It was copied or written by hand, and stands.
        seen = [unit.name for unit in offered]
        used = {name for assignment in listed for name in assignment.exercises}
        lessons = {unit.name for unit in offered if used & {task.name for task in tasks_of(unit)}}
    new = [unit for unit in chosen if units is not None or unit.name not in seen]
    lessons |= {unit.name for unit in new}
    _list_assignments(Course(root), new)

    course, notes = Course(root), list[str]()
    taught = [unit for unit in offered if unit.examples and unit.name in lessons]
    wanted = {current_lesson(root, unit.name): lesson_notebook(unit) for unit in taught}
    sources = {name: _source_path(course, name) for name in course.settings.assignments}
    for name, assignment in course.settings.assignments.items():
        if notebook := _assignment(assignment, sources[name], notes):
            wanted[sources[name]] = notebook
    updates = {
        path: update
        for path, notebook in wanted.items()
        if (update := _updated(course, path, stamped(notebook), notes))
    }
    for name, path in sources.items():
        refuse_lost_marks(course, name, updates.get(path) or files.read_notebook(path))
        refuse_stray_solutions(course, name)

    for path, notebook in updates.items():
        files.write_notebook(path, notebook)
    for unit in taught:
        ours = as_generated(files.read_notebook(current_lesson(root, unit.name)))
        if ours and rename_earlier_lesson(root, unit.name):
            notes.append(f"Renamed {earlier_lesson_file(unit.name)} to {lesson_file(unit.name)}.")
    state.update(units=sorted({*seen, *(unit.name for unit in offered)}), lessons=sorted(lessons))
    files.write_state(state_file, state)
    for assignment in course.settings.assignments.values():
        notes += release(course, assignment)
    return notes


def _list_assignments(course: Course, units: Sequence[Unit]) -> None:
    tables = [
        f"\n[assignments.{unit.name}]\ntitle = {json.dumps(unit.title, ensure_ascii=False)}\n"
        + "exercises = [\n"
        + "".join(f'    "{task.name}",\n' for task in tasks_of(unit))
        + "]\n"
        for unit in units
        if tasks_of(unit) and unit.name not in course.settings.assignments
    ]
    with (course.root / FILE_NAME).open("a", encoding="utf-8") as settings:
        settings.writelines(tables)


def _source_path(course: Course, name: str) -> Path:
    return course.folder("source", name) / f"{name}.ipynb"


def _assignment(
    assignment: AssignmentSettings, source: Path, notes: list[str]
) -> NotebookNode | None:
    """The assignment as generated now, or None if it is built and its plugin has since gone."""
    for name in assignment.exercises:
        try:
            installed().task(name)
        except PriorkitError as error:
            built = as_generated(files.read_notebook(source)) if source.exists() else {}
            if cells.STATEMENT + name not in built:
                raise PriorkitError(
                    f"{FILE_NAME}, [assignments.{assignment.name}]: {error}"
                ) from error
            notes.append(
                f"Left {assignment.name} as it is: the plugin that provides {name} is not "
                "installed. Install it again to rebuild or grade this assignment."
            )
            return None
    tasks = tasks_named(assignment.exercises, assignment.points)
    notebook = assignment_notebook(assignment.title, tasks, assignment.limits.exercise_seconds)
    if assignment.due:
        # It is no cell of nbgrader's, so that a date can be added once there are marks.
        due = f"**Due:** {in_words(assignment.due, assignment.zone)}"
        notebook.cells.insert(1, cells.markdown("due-date", due))
    return notebook


def _updated(
    course: Course, path: Path, notebook: NotebookNode, notes: list[str]
) -> NotebookNode | None:
    """What to write at `path`, or None to leave it alone."""
    if not path.exists():
        return notebook
    label, current = path.relative_to(course.root).as_posix(), files.read_notebook(path)
    if not as_generated(current):
        notes.append(
            f"Left {label} as it is: priorkit did not write it. For priorkit's version, move "
            "it out of the course and run this again."
        )
        return None
    if list(as_generated(current).items()) == list(as_generated(notebook).items()):
        return None
    merged, kept = merge(current, notebook, label)
    notes += [f"Kept your edited cell {cell!r} in {label}, not the new one." for cell in kept]
    return merged
