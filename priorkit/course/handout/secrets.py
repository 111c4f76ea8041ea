"""What no handout may hold, and how to know it in a plugin's code or in a file."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from priorkit.errors import PriorkitError
from priorkit.teaching.authoring.case_parts import Demand, Misreading
from priorkit.teaching.authoring.case_study import CaseStudy
from priorkit.teaching.authoring.exercise import Cases, Exercise
from priorkit.teaching.authoring.short_question import Right, ShortQuestion, Wrong
from priorkit.teaching.authoring.unit import Checked, Question, Unit
from priorkit.teaching.authoring.value_task import ValueTask
from priorkit.teaching.judging.case_studies.key import wrong_priors

_KINDS = (Exercise, Cases, Question, ValueTask, Right, Wrong, Demand, Misreading)
# A shorter text could turn up in a library by chance.
_FEWEST_LETTERS = 40
_DEEPEST = 3


class Secrets:
    """The tasks of some units, with their solutions, misconceptions, hints and rubrics.

    Attributes:
        places: For each file, its secret functions by name and first line, and what each is.
    """

    def __init__(self, units: Iterable[Unit]) -> None:
        self.places: dict[str, dict[tuple[str, int], str]] = {}
        self._texts: dict[str, str] = {}
        for task in (task for unit in units for task in unit.tasks):
            for what, function in _functions_of(task):
                if code := getattr(inspect.unwrap(function), "__code__", None):
                    place = code.co_name, code.co_firstlineno
                    self.places.setdefault(code.co_filename, {})[place] = f"{what} of {task.name}"
            for what, text in _texts_of(task):
                if len(letters := _letters(text)) >= _FEWEST_LETTERS:
                    self._texts[letters] = f"{what} of {task.name}"

    def is_secret(self, value: Any, depth: int = 0) -> bool:
        """Whether a module's variable is part of a task, or is a list or dict that holds one."""
        if isinstance(value, str):
            return _letters(value) in self._texts
        if isinstance(value, list | tuple | dict) and depth < _DEEPEST:
            items = value.values() if isinstance(value, dict) else value
            return any(self.is_secret(item, depth + 1) for item in items)
        return isinstance(value, _KINDS)

    def refuse_texts_in(self, files: Mapping[str, bytes]) -> None:
        for name, content in files.items():
            letters = _letters(content.decode(errors="ignore"))
            for what in (what for text, what in self._texts.items() if text in letters):
                raise PriorkitError(
                    f"{name} must go in the student's wheel, but it holds {what}. Move that text "
                    "to a file that the plugin's recipes and lessons do not need."
                )


def _functions_of(task: Checked | Question) -> Iterator[tuple[str, Callable[..., Any]]]:
    if isinstance(task, Exercise):
        yield "the solution", task.reference
        yield from (("a misconception", each.function) for each in task.misconceptions)
    elif isinstance(task, CaseStudy):
        yield "the solution", task.solution
        yield from (("a misconception", each.function) for each in wrong_priors(task))


def _texts_of(task: Checked | Question) -> Iterator[tuple[str, str]]:
    if isinstance(task, Question):
        yield "the model answer", task.model_answer
        yield from (("the rubric", criterion) for _, criterion in task.rubric)
    else:
        yield from (("a hint", hint) for hint in task.hints)
    if isinstance(task, ShortQuestion):
        yield "the answer", task.right.why
        yield from (("a diagnosis", each.diagnosis) for each in task.misconceptions)


def _letters(text: str) -> str:
    """The same for a text and for its source, however that is quoted, wrapped and indented."""
    return re.sub(r"\\n|\W", "", text)
