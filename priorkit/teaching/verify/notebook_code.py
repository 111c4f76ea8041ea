"""Faults that show only once a plugin's code and prose are pasted into a notebook."""

import ast
import builtins
import inspect
import re
import symtable
import textwrap
import traceback
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from priorkit.errors import PriorkitError
from priorkit.teaching.explore import run
from priorkit.teaching.notebooks.listings import listing, standalone

_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\r": "r", "\t": "t", "\v": "v"}
_SWALLOWED = re.compile(f"([{''.join(_ESCAPES)}])(?<!\n\t)(?<!\t\t)([a-z]+)")


def escape_faults(*texts: str | None) -> Iterator[str]:
    r"""In an ordinary string, Python reads the start of \beta or \theta as a control character."""
    if found := _SWALLOWED.search("\n".join(filter(None, texts))):
        command = f"\\{_ESCAPES[found[1]]}{found[2]}"
        yield f'Python has swallowed the backslash of {command}: write the text as r"""..."""'


def written_docstring(function: Callable[..., Any]) -> str | None:
    """From the source, since Python 3.13 turns the tabs in `__doc__` into spaces."""
    if not is_def(function):
        return None
    node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    return ast.get_docstring(node, clean=False) if isinstance(node, ast.FunctionDef) else None


def is_def(function: Any) -> bool:
    """Whether there is source to paste: not so for a lambda, a partial or a class."""
    try:
        listing(function)
    except (OSError, SyntaxError, TypeError):
        return False
    return True


def undefined_names(code: str) -> str:
    """The names that `code` reads but never defines, even on lines that no case reaches."""

    def read_in(table: symtable.SymbolTable) -> set[str]:
        own = {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
        return own.union(*map(read_in, table.get_children()))

    top = symtable.symtable(code, "<notebook>", "exec")
    defined = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    return ", ".join(f"`{name}`" for name in sorted(read_in(top) - defined - set(dir(builtins))))


def import_faults(code: str, hidden_package: str) -> Iterator[str]:
    """Imports that fail for a student. `hidden_package` is a private plugin's, or empty."""
    for origin in re.findall(r"^\s*(?:from|import) ([\w.]+)", code, re.MULTILINE):
        if origin.startswith("."):
            yield f"a notebook cannot import from `{origin}`: import it by the package's full name"
        elif origin.partition(".")[0] == hidden_package:
            yield (
                f"it imports `{origin}`, and students do not have a private plugin: "
                "write it with priorkit, numpy and scipy alone"
            )


def run_pasted(code: str, name: str, settings: dict[str, Any], draw: bool = False) -> Any:
    """Call the function `name` of `code` as a lesson would, where a warning prints in red.

    Raises:
        PriorkitError: It raised or warned.
    """
    try:
        with warnings.catch_warnings(action="error"):
            warnings.filterwarnings("ignore", category=DeprecationWarning)
            results, figures, _ = run(standalone(code, name), settings)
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
    return (
        f"with {chosen}, " * bool(chosen)
        + f"it {verb} {type(error).__name__}: {str(error).strip()}"
        + "".join(f"\n  at: {lines[number - 1].strip()}" for number in numbers[-1:])
    )
