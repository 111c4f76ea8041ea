"""Changes to a cell's syntax tree, so that what grading lacks costs no more than it must."""

import ast
import copy
import importlib.util
import re
import sys
from collections.abc import Iterator
from typing import Any

NOTICE = "_priorkit_notice"
IMPORT = "_priorkit_import"
_MAY_CATCH_AN_OBSTACLE = re.compile("Exception|(OS|IO|Import|Found|Permission|EOF|URL|Name)Error")
_Import = ast.Import | ast.ImportFrom


def one_import_each(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """`import a, b` as two statements, so that `b` does not go down with `a`."""
    for statement in statements:
        if isinstance(statement, _Import):
            for alias in statement.names:
                single = copy.copy(statement)
                single.names = [alias]
                yield single
        else:
            yield statement


def only_defines(statement: ast.stmt) -> bool:
    """Whether it defines something without calling anything."""
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return not any(isinstance(part, ast.Call) for part in ast.walk(statement))
    return isinstance(statement, _Import | ast.FunctionDef | ast.ClassDef)


def without_annotations(statement: ast.stmt) -> ast.stmt | None:
    """None if it has none. They may name a missing module, and the code does not need them."""
    bare = copy.deepcopy(statement)
    for part in ast.walk(bare):
        if isinstance(part, ast.FunctionDef):
            part.returns = None
        elif isinstance(part, ast.arg):
            part.annotation = None
        elif isinstance(part, ast.AnnAssign):
            part.annotation = ast.copy_location(ast.Constant(None), part)
    return None if ast.dump(bare) == ast.dump(statement) else bare


def transformers_for(source: str) -> list[ast.NodeTransformer]:
    """Most cells need neither, and are spared the walk."""
    needed: list[ast.NodeTransformer] = []
    if "except" in source:
        needed.append(_NoticedHandlers())
    if "import" in source and "def" in source:
        needed.append(_LateImports())
    return needed


class _NoticedHandlers(ast.NodeTransformer):
    """An `except` reports what it caught, or it could hide an obstacle and give a wrong value."""

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.ExceptHandler:
        self.generic_visit(node)
        if node.type is None or _MAY_CATCH_AN_OBSTACLE.search(ast.unparse(node.type)):
            node.body.insert(0, ast.copy_location(ast.Expr(_call(NOTICE)), node))
        return node


class _LateImports(ast.NodeTransformer):
    """In a function, a missing module is imported only where it is used, which may be nowhere."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.FunctionDef:
        self.generic_visit(node)
        if not any(isinstance(each, _Import) for each in node.body):
            return node
        node.body = list(one_import_each(node.body))
        for at, statement in enumerate(node.body):
            if isinstance(statement, _Import) and _is_missing(statement):
                (alias,) = statement.names
                name = alias.asname or alias.name.partition(".")[0]
                if not any(_rebinds(part, name) for part in ast.walk(node) if part is not alias):
                    node.body[at] = ast.copy_location(ast.Pass(), statement)
                    late = _Late(name, ast.unparse(statement))
                    node.body[:] = map(late.visit, node.body)
        return node


class _Late(ast.NodeTransformer):
    def __init__(self, name: str, statement: str) -> None:
        self._name, self._statement = name, statement

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id != self._name:
            return node
        return ast.copy_location(_call(IMPORT, self._statement, self._name), node)


def import_now(statement: str, name: str) -> Any:
    namespace: dict[str, Any] = {}
    exec(statement, namespace)
    return namespace[name]


def _call(function: str, *texts: str) -> ast.Call:
    return ast.Call(ast.Name(function, ast.Load()), [ast.Constant(each) for each in texts], [])


def _is_missing(statement: _Import) -> bool:
    module = statement.module if isinstance(statement, ast.ImportFrom) else statement.names[0].name
    package = (module or "").partition(".")[0]
    try:
        return package not in sys.modules and importlib.util.find_spec(package) is None
    except (ImportError, ValueError):
        return False


def _rebinds(node: ast.AST, name: str) -> bool:
    match node:
        case ast.Name(found, ast.Store() | ast.Del()) | ast.arg(found) | ast.FunctionDef(found):
            return found == name
        case ast.Global(names) | ast.Nonlocal(names):
            return name in names
    return False
