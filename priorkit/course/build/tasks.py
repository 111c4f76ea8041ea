"""The tasks that an assignment sets, with what the course file withholds from each."""

from collections.abc import Iterator
from dataclasses import replace

from priorkit.course.layout import Course
from priorkit.registry import installed
from priorkit.teaching.authoring.unit import Question
from priorkit.teaching.notebooks.assignment_notebook import Task, tasks_named
from priorkit.toolkit.wording import some


def assignment_tasks(course: Course, name: str) -> list[Task]:
    assignment = course.settings.assignments[name]
    return [
        task
        if isinstance(task.item, Question)
        else replace(task, withheld=course.settings.withheld(task.item.name))
        for task in tasks_named(assignment.exercises, assignment.points)
    ]


def withheld_for_others(course: Course, name: str) -> Iterator[str]:
    """Say where an assignment withholds more than its own table asks for."""
    assignment = course.settings.assignments[name]
    for other in course.settings.assignments.values():
        more = other.withhold - assignment.withhold
        shared = [each for each in assignment.exercises if each in other.exercises]
        if more and (checked := list(filter(_is_checked, shared))):
            yield (
                f"{name} also withholds the {' and '.join(sorted(more))} of {some(checked)}, or it "
                f"would give away what {other.name} withholds."
            )


def _is_checked(name: str) -> bool:
    return not isinstance(installed().task(name), Question)
