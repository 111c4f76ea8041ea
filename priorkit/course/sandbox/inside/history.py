"""The statements that a notebook has run, to trace a later failure back to an obstacle.

Nothing is analysed until a statement has met one, so this costs a clean notebook nothing.
"""

import ast
import builtins
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import Any

from priorkit.course.sandbox.inside.obstacles import obstacle_in
from priorkit.course.sandbox.protocol import Obstacle
from priorkit.course.submissions.global_names import Names, global_names

_CHANGING = {
    *("append", "extend", "insert", "add", "update", "setdefault"),
    *("fit", "load", "read", "open", "connect", "start"),
}
_REBINDING = ast.Assign | ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef
_BINDS_ANYTHING = re.compile(r"import \*|\bexec\(|run_line_magic\('(run|pylab)'")


@dataclass(eq=False)
class _Statement:
    node: ast.stmt
    obstacles: Sequence[Obstacle]
    finished: bool

    @cached_property
    def text(self) -> str:
        try:
            return ast.unparse(self.node)
        except RecursionError:
            return ""

    @cached_property
    def names(self) -> Names:
        return global_names(self.text)

    @cached_property
    def changed(self) -> frozenset[str]:
        """The names that it binds, and those whose objects it alters in place."""
        altered = set()
        for part in ast.walk(self.node):
            if isinstance(part, ast.Attribute | ast.Subscript):
                method = part.attr if isinstance(part, ast.Attribute) else ""
                if isinstance(part.ctx, ast.Store) or method in _CHANGING:
                    altered.add(_base(part))
        return self.names.bound | (altered & self.names.used)

    def replaces(self, name: str) -> bool:
        """Whether nothing before it bears on `name`."""
        fresh = name in self.names.bound and name not in self.names.used
        return self.finished and fresh and isinstance(self.node, _REBINDING)


def _base(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


class History:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._statements: list[_Statement] = []
        self._hindered: list[_Statement] = []

    def add(self, node: ast.stmt, obstacles: Sequence[Obstacle], finished: bool) -> None:
        statement = _Statement(node, obstacles, finished)
        if obstacles:
            # A function that it was to call may have been going to set a global name.
            for each in self._behind(statement.names.used):
                if isinstance(each.node, ast.FunctionDef):
                    statement.changed |= each.changed - {each.node.name}
            self._hindered.append(statement)
        self._statements.append(statement)

    def causing(self, error: BaseException) -> list[Obstacle]:
        """The obstacle that an error is, or those that left the name in it undefined."""
        if obstacle := obstacle_in(error):
            return [obstacle]
        return self.leaving_undefined(error.name or "") if isinstance(error, NameError) else []

    def leaving_undefined(self, name: str) -> list[Obstacle]:
        def by_magic(text: str) -> bool:
            return "get_ipython()" in text and name in re.findall(r"\w+", text.replace("\\n", " "))

        culprits = [each for each in self._hindered if name in each.changed] or [
            each
            for each in self._hindered
            if _BINDS_ANYTHING.search(each.text) or (not each.finished and by_magic(each.text))
        ]
        return [obstacle for each in culprits for obstacle in each.obstacles]

    def bearing_on(self, code: ast.stmt | str) -> list[Obstacle]:
        """The obstacles but for which a value that `code` relies on might have been another."""
        if not self._hindered:
            return []
        text = code if isinstance(code, str) else _Statement(code, (), True).text
        behind = self._behind(global_names(text).used)
        return [obstacle for each in behind for obstacle in each.obstacles]

    def _behind(self, names: Iterable[str]) -> list[_Statement]:
        """The statements that gave `names` their values. An undefined name speaks for itself."""
        found: dict[_Statement, None] = {}
        pending, seen = sorted(names), set(names)
        while pending:
            name = pending.pop()
            defined = name in self._namespace or name in vars(builtins)
            if not defined or isinstance(self._namespace.get(name), ModuleType):
                continue
            for each in reversed(self._statements):
                if name in each.changed:
                    found[each] = None
                    pending += sorted(each.names.used - seen)
                    seen |= each.names.used
                    if each.replaces(name):
                        break
        return list(found)
