"""Spare the grader's processes the parts of numpy and scipy that scipy loads for rare needs."""

import importlib
from types import ModuleType
from typing import Any

_PARTS = ("numpy.f2py", "numpy.testing", "scipy.spatial")


class _Part(ModuleType):
    """Unlike importlib's lazy modules in Python 3.11, it is safe for two threads to use at once."""

    def __getattr__(self, name: str) -> Any:
        return getattr(importlib.import_module(self.__name__), name)

    def __dir__(self) -> list[str]:
        return dir(importlib.import_module(self.__name__))


def load_only_when_used() -> None:
    """Call it before any part of scipy is imported. An `import` of a part still loads it."""
    for module in _PARTS:
        package, _, name = module.partition(".")
        vars(importlib.import_module(package)).setdefault(name, _Part(module))
