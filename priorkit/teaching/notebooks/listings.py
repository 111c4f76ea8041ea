"""A plugin's functions as the text that goes into a notebook."""

import ast
import inspect
import re
import symtable
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

# All that an answer may rely on. The assignment's set-up cell runs exactly this.
SETUP = """\
import math

import matplotlib.pyplot as plt
import numpy as np
from scipy import integrate, optimize, special, stats

import priorkit as pk"""
SETUP_NAMES = ("math", "plt", "np", "integrate", "optimize", "special", "stats", "pk")


@dataclass(frozen=True)
class Listing:
    """A function without its decorators, annotations and docstring; `body` is not indented."""

    parameters: str
    body: str

    def named(self, name: str) -> str:
        return f"def {name}({self.parameters}):\n{textwrap.indent(self.body, '    ')}"


@cache
def listing(function: Callable[..., Any]) -> Listing:
    """Read a function's source, keeping its comments and layout."""
    text = _without_annotations(textwrap.dedent(inspect.getsource(function)))
    node = ast.parse(text).body[0]
    if not isinstance(node, ast.FunctionDef):
        raise TypeError(f"{function!r} must be written with def")
    lines, first = text.splitlines(), node.body[0]
    start = first.lineno - 1 if ast.get_docstring(node) is None else first.end_lineno or 0
    while lines[start - 1].lstrip().startswith("#"):
        start -= 1
    body = "\n".join(lines[start:])
    body = re.sub(r" *# (type: ignore|noqa)\b.*", "", body)
    return Listing(ast.unparse(node.args), textwrap.dedent(body).strip("\n"))


def as_answer(function: Callable[..., Any], solution: Callable[..., Any]) -> str:
    """`function` as a student's answer to the exercise that `solution` solves.

    A misconception may call the solution and the plain functions of its own module, so those are
    nested inside it. The solution brings nothing along: it must stand alone.
    """
    seen: set[str] = set()

    def definitions(caller: Callable[..., Any]) -> Iterator[str]:
        if caller is solution:
            return
        scope = inspect.unwrap(caller).__globals__
        for name in sorted(undefined_in(listing(caller).named("caller")) & scope.keys()):
            called = scope[name]
            if getattr(called, "reference", None) is solution:
                called = solution
            elif not _is_helper(called, function):
                continue
            if name not in seen:
                seen.add(name)
                yield from definitions(called)  # These come first, as a default may name one.
                yield listing(called).named(name)

    own = listing(function)
    body = "\n\n".join([*definitions(function), own.body])
    return Listing(own.parameters, body).named(solution.__name__)


def _is_helper(value: Any, of: Callable[..., Any]) -> bool:
    return (
        inspect.isfunction(value)
        and value.__module__ == of.__module__
        and value.__name__ != "<lambda>"
    )


def undefined_in(code: str) -> set[str]:
    """The global names that `code` reads but never defines, even on lines that never run."""

    def read_in(table: symtable.SymbolTable) -> set[str]:
        own = {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
        return own.union(*map(read_in, table.get_children()))

    top = symtable.symtable(code, "<notebook>", "exec")
    defined = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    return read_in(top) - defined


def _without_annotations(text: str) -> str:
    source = text.encode()  # The ast module counts columns in bytes.
    line_starts = [0, *(match.end() for match in re.finditer(b"\n", source))]

    def start(node: ast.expr) -> int:
        return line_starts[node.lineno - 1] + node.col_offset

    def end(node: ast.expr) -> int:
        return line_starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)

    cuts: list[tuple[int, int, bytes]] = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.FunctionDef) and node.returns:
            cuts.append((source.rindex(b")", 0, start(node.returns)) + 1, end(node.returns), b""))
        elif isinstance(node, ast.AnnAssign) and node.value:
            cuts.append((end(node.target), end(node.annotation), b""))
        elif isinstance(node, ast.arg) and node.annotation:
            low, high = source.rindex(b":", 0, start(node.annotation)), end(node.annotation)
            has_default = source.startswith(b" = ", high)
            cuts.append((low, high + 3, b"=") if has_default else (low, high, b""))
    for low, high, replacement in sorted(cuts, reverse=True):
        source = source[:low] + replacement + source[high:]
    return source.decode()


@cache
def _imports_of(module: Any) -> dict[str, tuple[str, str]]:
    """Each name that a module imports: `(the module it is from, or "", the clause)`."""
    imports = {}
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            origin = "" if isinstance(node, ast.Import) else "." * node.level + (node.module or "")
            for alias in node.names:
                imports[alias.asname or alias.name.split(".")[0]] = (origin, ast.unparse(alias))
    return imports


def imports_for(functions: Iterable[Callable[..., Any]], skip: Iterable[str] = ()) -> list[str]:
    """The import statements of their own modules that these functions need, apart from `skip`."""
    clauses: dict[str, set[str]] = {}
    for function in functions:
        tree = ast.parse(listing(function).named("function"))
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        available = _imports_of(inspect.getmodule(function))
        for name in (used & available.keys()).difference(skip):
            origin, clause = available[name]
            clauses.setdefault(origin, set()).add(clause)
    modules = [f"import {clause}" for clause in sorted(clauses.pop("", ()))]
    return modules + [_from_import(origin, sorted(clauses[origin])) for origin in sorted(clauses)]


def lesson_setup(examples: Iterable[Callable[..., Any]]) -> str:
    """The imports that a lesson of these examples starts with."""
    return "\n".join(["import priorkit as pk", *imports_for(examples, skip=["pk"])])


def payoff_code(payoff: Callable[..., Any], exercise: str) -> str:
    """A payoff's body, after any imports that an assignment's set-up cell lacks."""
    imports = "\n".join(imports_for([payoff], skip=(*SETUP_NAMES, exercise)))
    return f"{imports}\n\n{listing(payoff).body}".lstrip("\n")


def import_faults(code: str, private_function: Callable[..., Any] | None) -> Iterator[str]:
    """Imports that fail for a student. They lack the package of `private_function`."""
    hidden_package = private_function.__module__.partition(".")[0] if private_function else ""
    for origin in re.findall(r"^\s*(?:from|import) ([\w.]+)", code, re.MULTILINE):
        if origin.startswith("."):
            yield f"a notebook cannot import from `{origin}`: import it by the package's full name"
        elif origin.partition(".")[0] == hidden_package:
            yield (
                f"it imports `{origin}`, and students do not have a private plugin: "
                "write it with priorkit, numpy and scipy alone"
            )


def _from_import(origin: str, names: list[str]) -> str:
    line = f"from {origin} import {', '.join(names)}"
    if len(line) <= 88:
        return line
    wrapped = textwrap.fill(", ".join(names), 88, initial_indent="    ", subsequent_indent="    ")
    return f"from {origin} import (\n{wrapped},\n)"


def prose(text: str | Callable[..., Any]) -> str:
    """Indented text, or a function's docstring, as Markdown."""
    return inspect.cleandoc(text if isinstance(text, str) else text.__doc__ or "")


def standalone(code: str, name: str) -> Callable[..., Any]:
    """The function `name` that `code` defines, run with nothing else in scope."""
    namespace: dict[str, Any] = {}
    exec(compile(code, "<notebook>", "exec"), namespace)
    function: Callable[..., Any] = namespace[name]
    return function
