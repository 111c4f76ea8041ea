"""Tell whether an answer, or anything in the notebook that it uses, has changed."""

import dis
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

from priorkit.teaching.checking.bare_answers import quoted
from priorkit.teaching.checking.cell_syntax import defines, syntax_fault
from priorkit.teaching.display import in_notebook, ipython_shell
from priorkit.teaching.judging.case_studies.form import Case


@dataclass(frozen=True, eq=False)
class _ByIdentity:
    """Compares a value by identity, since `==` on arrays gives an array."""

    value: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other.value is self.value


def version_of(answer: Any) -> list[Any]:
    """A list that stays equal when an answer's cell is run again with the same code."""
    return list(_parts(answer, set()))


def failed_definition(name: str) -> SyntaxError | None:
    """The syntax error, if any, in the cell that this kernel was last given for a function.

    Python then keeps the function's earlier version, which is no longer the student's answer.
    """
    if not in_notebook():
        return None
    history = ipython_shell().history_manager.input_hist_raw
    loads = re.compile(rf"^%run |^from .+ import .*(\*|\b{re.escape(name)}\b)", re.MULTILINE)
    latest = next(
        (cell for cell in reversed(history) if defines(cell, name) or loads.search(cell)), ""
    )
    return syntax_fault(quoted(latest)) if defines(latest, name) else None


def _parts(value: Any, seen: set[int]) -> Iterator[Any]:
    if type(value) in (bool, int, float, complex, str, bytes, frozenset, type(None)):
        yield type(value), value
    elif isinstance(value, tuple):
        for item in value:
            yield from _parts(item, seen)
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames
        yield from _parts(value.co_consts, seen)
    elif id(value) not in seen:
        seen.add(id(value))
        if inner := _made_of(value):
            yield from _parts(inner, seen)
        else:
            yield _ByIdentity(value)


def _made_of(value: Any) -> tuple[Any, ...]:
    """What a function of the student's, or a wrapper around one, would run and read."""
    if isinstance(value, Case):
        return value.student_id, *value._answers.items()
    if isinstance(value, functools.partial):
        return value.func, value.args, tuple(value.keywords.items())
    if isinstance(value, FunctionType) and value.__globals__.get("__name__") == "__main__":
        used = [value.__globals__.get(name) for name in _globals_read(value.__code__)]
        keywords = tuple((value.__kwdefaults__ or {}).items())
        wrapped = getattr(value, "__wrapped__", None)
        return value.__code__, value.__defaults__, keywords, wrapped, *_enclosed(value), *used
    # functools.cache and its like keep the function in __wrapped__, and np.vectorize in pyfunc.
    attributes = getattr(value, "__dict__", {}) if callable(value) else {}
    return tuple(attributes[name] for name in ("__wrapped__", "pyfunc") if name in attributes)


def _enclosed(function: FunctionType) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:  # The variable was never assigned.
            yield None


def _globals_read(code: CodeType) -> list[str]:
    """The global names that code reads but does not set. It may set a count of its calls."""
    steps = list(_instructions(code))
    own = {step.argval for step in steps if step.opname == "STORE_GLOBAL"}
    return [
        step.argval for step in steps if step.opname == "LOAD_GLOBAL" and step.argval not in own
    ]


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
