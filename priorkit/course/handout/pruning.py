"""Cut a module's code down to what some of its names need."""

import ast
from collections.abc import Iterable, Iterator

from priorkit.course.submissions.global_names import global_names

_KEPT_OF_A_UNIT = ("name", "title", "recipes")


def unit_calls(tree: ast.AST) -> list[ast.Call]:
    return [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Call)
        and getattr(node.func, "attr", getattr(node.func, "id", None)) == "Unit"
    ]


def keep_only_recipes(tree: ast.Module) -> None:
    """Take the tasks and the lesson out of every `Unit(...)`, with what a hook did for them."""
    for call in unit_calls(tree):
        call.keywords = [each for each in call.keywords if each.arg in (*_KEPT_OF_A_UNIT, None)]
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and unit_calls(node):
            body = list(_one_name_to_an_import(node.body))
            used = {name for each in body if not _binds(each) for name in _uses(each)}
            needed = _needed(body, used)
            node.body = [each for each in body if each in needed or not _binds(each)]


def pruned(tree: ast.Module, names: Iterable[str]) -> ast.Module:
    """The statements that bind these names, and those that they need in turn."""
    body = list(_one_name_to_an_import(tree.body))
    needed = _needed(body, names)
    kept = [each for each in body if each in needed or getattr(each, "module", "") == "__future__"]
    return ast.Module(kept, [])


def bound_in(tree: ast.Module) -> set[str]:
    return {name for statement in tree.body for name in _binds(statement)}


def packages_imported(tree: ast.Module) -> set[str]:
    nodes = list(ast.walk(tree))
    modules = [alias.name for each in nodes if isinstance(each, ast.Import) for alias in each.names]
    modules += [each.module or "" for each in nodes if isinstance(each, ast.ImportFrom)]
    return {module.partition(".")[0] for module in modules}


def _needed(body: list[ast.stmt], names: Iterable[str]) -> set[ast.stmt]:
    binders: dict[str, list[ast.stmt]] = {}
    modules = {name for each in body if isinstance(each, ast.Import) for name in _binds(each)}
    for statement in body:
        # A call such as pk.verify(UNIT) is not a step in making `pk`.
        is_call = isinstance(statement, ast.Expr | ast.If)
        for name in _binds(statement) - (modules if is_call else set()):
            binders.setdefault(name, []).append(statement)
    needed: set[ast.stmt] = set()
    pending = list(names)
    while pending:
        for statement in binders.pop(pending.pop(), []):
            needed.add(statement)
            pending += _uses(statement)
    return needed


def _one_name_to_an_import(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        if isinstance(statement, ast.Import):
            yield from (ast.Import([alias]) for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            for alias in statement.names:
                yield ast.ImportFrom(statement.module, [alias], statement.level)
        else:
            yield statement


def _binds(node: ast.AST) -> set[str]:
    """The names that a statement sets, or changes as `NAME.append(x)` and `NAME[key] = x` do."""
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return {node.name}
        case ast.alias():
            return {node.asname or node.name.partition(".")[0]}
        case ast.Lambda() | ast.comprehension():
            return set()
        case (
            ast.Name(name, ast.Store())
            | ast.Expr(ast.Call(ast.Attribute(ast.Name(name))))
            | ast.Subscript(ast.Name(name), ctx=ast.Store())
            | ast.Attribute(ast.Name(name), ctx=ast.Store())
        ):
            return {name}
    return {name for child in ast.iter_child_nodes(node) for name in _binds(child)}


def _uses(statement: ast.stmt) -> frozenset[str]:
    return global_names(ast.unparse(statement)).used
