"""Keep an instructor's ordinary test cell from being fooled in the easy ways.

Such a cell shares the student's process, so this is a courtesy to the test, not a boundary.
"""

import ast
import builtins
import math
import unittest
from typing import Any

import numpy as np
import numpy.testing

_VET = "_priorkit_vet"


class FairTests(ast.NodeTransformer):
    """Undoes patches to the usual assertions, and refuses a value that equals everything."""

    def __init__(self) -> None:
        self._originals = [
            (owner, name, value)
            for owner in (builtins, math, np, numpy.testing, unittest.TestCase)
            for name, value in vars(owner).items()
            if callable(value) and not name.startswith("_")
        ]
        self._helpers: dict[str, Any] = {}

    def remember(self, before: dict[str, Any], after: dict[str, Any]) -> None:
        """Note the functions that one of the instructor's locked cells has defined or imported."""
        self._helpers |= {
            name: value
            for name, value in after.items()
            if callable(value) and before.get(name) is not value and not name.startswith("_")
        }

    def restore(self, namespace: dict[str, Any], source: str) -> None:
        for owner, name, value in self._originals:
            if vars(owner).get(name) is not value:
                setattr(owner, name, value)
        namespace |= {name: value for name, value in self._helpers.items() if name in source}
        vars(builtins)[_VET] = _vet

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        node.args = [_vetted(each) if isinstance(each, ast.Name) else each for each in node.args]
        return _vetted(node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        node.left, *node.comparators = map(_vetted, [node.left, *node.comparators])
        return node


def _vetted(node: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(_VET, ast.Load()), [node], []), node)


def _vet(value: Any) -> Any:
    for part in value[:100] if type(value) in (list, tuple) else [value]:
        try:
            equals_anything = (part == object()) is True
        except Exception:
            continue
        if equals_anything and type(part).__module__ != "unittest.mock":
            raise AssertionError(f"This {type(part).__name__} claims to equal everything.")
    return value
