"""Keep an instructor's ordinary test cell from being fooled in the easy ways.

Such a cell shares the student's process, so this is a courtesy to the test, not a boundary.
"""

import ast
import builtins
import math
import re
import unittest
from collections.abc import Collection
from typing import Any

import numpy as np
import numpy.testing

_VET = "_priorkit_vet"
_HELPERS = "_priorkit_helpers"
_PATCH = re.compile(r"\.(\w+) *=(?!=)")


class FairTests(ast.NodeTransformer):
    """Undoes patches to the usual assertions, and refuses a value that equals everything.

    A test calls the instructor's own functions, even if the student has since reused their names.
    """

    def __init__(self) -> None:
        self._originals = {
            owner: {
                name: value
                for name, value in vars(owner).items()
                if callable(value) and not name.startswith("_")
            }
            for owner in (builtins, math, np, numpy.testing, unittest.TestCase)
        }
        self._helpers: dict[str, Any] = {}
        self._hidden: set[str] = set()
        self.assigned: Collection[str] = ()

    def remember(self, before: dict[str, Any], after: dict[str, Any], source: str) -> None:
        """Note the functions that one of the instructor's cells has defined, or has patched."""
        for name in before.keys() | after.keys():
            if before.get(name) is not after.get(name):
                self._helpers.pop(name, None)
                if callable(after.get(name)) and not name.startswith("_"):
                    self._helpers[name] = after[name]
        for name in _PATCH.findall(source):
            for owner, originals in self._originals.items():
                if name in originals:
                    originals[name] = vars(owner).get(name)

    def prepare(self, namespace: dict[str, Any]) -> None:
        for owner, originals in self._originals.items():
            for name, value in originals.items():
                if value is not None and vars(owner).get(name) is not value:
                    setattr(owner, name, value)
        self._hidden = {
            name
            for name, value in self._helpers.items()
            if namespace.get(name) is not value and name not in self.assigned
        }
        vars(builtins).update({_VET: _vet, _HELPERS: self._helpers})

    def visit_Module(self, node: ast.Module) -> ast.AST:
        if self._hidden:
            self._hidden -= {name for part in ast.walk(node) for name in _bound_by(part)}
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id not in self._hidden:
            return node
        helpers = ast.Name(_HELPERS, ast.Load())
        return ast.copy_location(ast.Subscript(helpers, ast.Constant(node.id), ast.Load()), node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        node.args = [_vetted(each) if isinstance(each, ast.Name) else each for each in node.args]
        return _vetted(node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        node.left, *node.comparators = map(_vetted, [node.left, *node.comparators])
        return node


def _bound_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name) | ast.ClassDef(name):
            return [name]
        case ast.FunctionDef(name):
            return [name]
        case ast.alias(name, asname):
            return [asname or name]
    return []


def _vetted(node: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(_VET, ast.Load()), [node], []), node)


def _vet(value: Any) -> Any:
    for part in value[:100] if type(value) in (list, tuple) else [value]:
        if type(part) is np.ndarray:  # The comparison would give an array, and slowly.
            continue
        try:
            equals_anything = (part == object()) is True
        except Exception:
            continue
        if equals_anything and type(part).__module__ != "unittest.mock":
            raise AssertionError(f"This {type(part).__name__} claims to equal everything.")
    return value
