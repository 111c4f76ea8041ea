"""A released notebook, seen as the places that a submission's cells must fill."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from nbformat import NotebookNode
from nbgrader import utils

from priorkit.course.submissions.global_names import defined_in
from priorkit.errors import PriorkitError
from priorkit.teaching.notebooks.cells import checked_exercise

Role = Literal["plain", "locked", "answer", "test"]

_SETTINGS = re.compile(r"(, \w+=[\d.e+]+)*\);?")
_CALLS_CHECK = re.compile(r"\b(pk|priorkit)\.check\(")


@dataclass(frozen=True, eq=False)
class ReleasedCell:
    """One cell as released.

    Attributes:
        label: Its nbgrader id; empty for a plain cell.
        secret_source: For a cell with hidden tests, its whole source.
        exercise: For a test cell that is one of priorkit's checks, the exercise's name.
        function: For such a cell, the expression that is checked.
    """

    index: int
    node: NotebookNode
    role: Role
    label: str
    secret_source: str | None = None
    exercise: str = ""
    function: str = ""

    @cached_property
    def kind(self) -> str:
        return str(self.node.cell_type)

    @cached_property
    def source(self) -> str:
        return str(self.node.source)

    @cached_property
    def words(self) -> str:
        return squeezed(self.source)

    @cached_property
    def names(self) -> frozenset[str]:
        """What an answer in this place is to define."""
        return defined_in(self.source) if self.kind == "code" else frozenset()

    @cached_property
    def is_idle(self) -> bool:
        """Whether it only serves a student's own checks, and so would do nothing in grading."""
        return self.role in ("plain", "locked") and not self.secret_source and _is_idle(self.source)

    def is_check(self, words: str) -> bool:
        """Whether some code is this check as generated, perhaps with other points or limits."""
        start = f'pk.check({self.function}, exercise="{self.exercise}"'
        return words.startswith(start) and bool(_SETTINGS.fullmatch(words.removeprefix(start)))

    @cached_property
    def graded(self) -> bool:
        """Whether the gradebook has a mark for it."""
        return bool(self.label and (utils.is_grade(self.node) or utils.is_task(self.node)))

    @cached_property
    def points(self) -> float:
        return float(self.node.metadata.get("nbgrader", {}).get("points", 0))


@dataclass(frozen=True, eq=False)
class ReleasedNotebook:
    """`assigned` holds the names that students are meant to define."""

    name: str
    notebook: NotebookNode
    cells: tuple[ReleasedCell, ...]
    assigned: Sequence[str]

    @classmethod
    def of(
        cls,
        name: str,
        notebook: NotebookNode,
        sources: Mapping[str, str],
        assigned: Sequence[str] = (),
    ) -> "ReleasedNotebook":
        """`sources` holds each nbgrader cell's source as the gradebook has it."""
        originals = (
            _released_cell(name, index, cell, sources) for index, cell in enumerate(notebook.cells)
        )
        return cls(name, notebook, tuple(originals), assigned)

    @cached_property
    def sources(self) -> dict[str, str]:
        return {each.label: each.secret_source or each.source for each in self.cells if each.label}

    @cached_property
    def answers(self) -> list[ReleasedCell]:
        return [each for each in self.cells if each.role == "answer"]

    @cached_property
    def checks(self) -> list[ReleasedCell]:
        return [each for each in self.cells if each.exercise]


def squeezed(source: str) -> str:
    """Editors differ in the white space that they save."""
    return " ".join(source.split())


def _released_cell(
    name: str, index: int, cell: NotebookNode, sources: Mapping[str, str]
) -> ReleasedCell:
    label = cell.metadata.get("nbgrader", {}).get("grade_id", "")
    if label not in sources:
        return ReleasedCell(index, cell, "plain", "")
    if utils.is_solution(cell):
        return ReleasedCell(index, cell, "answer", label)
    whole = sources[label]
    secret = None if squeezed(whole) == squeezed(cell.source) else whole
    if cell.cell_type != "code" or utils.is_task(cell):
        return ReleasedCell(index, cell, "locked", label)
    if not utils.is_grade(cell):
        return ReleasedCell(index, cell, "locked", label, secret)
    if exercise := checked_exercise(cell):
        function = (_check_in(whole) or (exercise, exercise))[1]
        return ReleasedCell(index, cell, "test", label, None, exercise, function)
    if not _CALLS_CHECK.search(whole):
        return ReleasedCell(index, cell, "test", label, secret)
    if (check := _check_in(whole)) is None:
        raise PriorkitError(
            f"The test cell {label!r} of {name}.ipynb calls pk.check among other code. "
            "Give that call a test cell of its own."
        )
    return ReleasedCell(index, cell, "test", label, whole, *check)


def _statements(source: str) -> list[ast.stmt]:
    try:
        return ast.parse(source).body
    except SyntaxError:
        return []


def _is_idle(source: str) -> bool:
    match _statements(source) if "pk." in source else []:
        case [ast.Expr(ast.Call() as call)]:
            idle = ["pk.use_answer_keys", "pk.progress"]
        case [ast.If(ast.Call() as call, orelse=[])]:
            idle = ["pk.solved"]
        case _:
            return False
    calls = [part for part in ast.walk(call) if isinstance(part, ast.Call)]
    return len(calls) == 1 and ast.unparse(call.func) in idle


def _check_in(source: str) -> tuple[str, str] | None:
    """The exercise and the function, if `source` is one call of `check` and nothing else."""
    match _statements(source):
        case [ast.Expr(ast.Call(ast.Attribute(attr="check"), [function, *more], keywords))]:
            named = [*more, *(each.value for each in keywords if each.arg == "exercise"), function]
            return ast.unparse(named[0]).strip("'"), ast.unparse(function)
    return None
