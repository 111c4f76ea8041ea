"""Faults that show only once a plugin's code and prose are copied into a notebook."""

import ast
import builtins
import inspect
import re
import textwrap
import traceback
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from priorkit.errors import PriorkitError
from priorkit.teaching.explore import run_example
from priorkit.teaching.notebooks.listings import listing, standalone, undefined_in

_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\r": "r", "\t": "t", "\v": "v"}
_SWALLOWED = re.compile(f"([{''.join(_ESCAPES)}])(?<!\n\t)(?<!\t\t)([a-z]+)")


def escape_faults(*texts: str | None) -> Iterator[str]:
    r"""In an ordinary string, Python reads the start of \beta or \theta as a control character."""
    if found := _SWALLOWED.search("\n".join(filter(None, texts))):
        command = f"\\{_ESCAPES[found[1]]}{found[2]}"
        yield f'Python has swallowed the backslash of {command}: write the text as r"""..."""'


def written_docstring(function: Callable[..., Any]) -> str | None:
    """Read a docstring from the source, since Python 3.13 turns its tabs into spaces."""
    if not is_def(function):
        return None
    node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    return ast.get_docstring(node, clean=False) if isinstance(node, ast.FunctionDef) else None


def is_def(function: Any) -> bool:
    """Whether there is source to copy. A lambda, a partial or a class has none."""
    try:
        listing(function)
    except (OSError, SyntaxError, TypeError):
        return False
    return True


def undefined_names(code: str) -> str:
    """The names that `code` reads but never defines, even on lines that no case reaches."""
    return ", ".join(f"`{name}`" for name in sorted(undefined_in(code) - set(dir(builtins))))


def run_as_in_notebook(code: str, name: str, settings: dict[str, Any], draw: bool = False) -> Any:
    """Call the function `name` of `code` as a lesson would, where a warning prints in red.

    Raises:
        PriorkitError: It raised or warned.
    """
    try:
        with warnings.catch_warnings(action="error"):
            warnings.filterwarnings("ignore", category=DeprecationWarning)
            results, figures, _ = run_example(standalone(code, name), settings)
            for figure in figures if draw else []:
                figure.draw_without_rendering()
    except Exception as error:
        raise PriorkitError(_failure(error, code.splitlines(), settings)) from error
    return results


def _failure(error: Exception, lines: list[str], settings: dict[str, Any]) -> str:
    chosen = ", ".join(f"{name}={value!r}" for name, value in settings.items())
    verb = "warns, in red," if isinstance(error, Warning) else "raises"
    frames = traceback.walk_tb(error.__traceback__)
    numbers = [number for frame, number in frames if frame.f_code.co_filename == "<notebook>"]
    failure = f"it {verb} {type(error).__name__}: {str(error).strip()}"
    if numbers:
        failure += f"\n  at: {lines[numbers[-1] - 1].strip()}"
    return f"with {chosen}, {failure}" if chosen else failure
