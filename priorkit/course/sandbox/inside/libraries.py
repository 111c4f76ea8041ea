"""Libraries that are slow to import, and that the host loads only once a notebook uses them.

An assignment's first cell imports them whether it needs them or not. Until the host has one, that
import binds a placeholder. At the first use of it, or at any other import of the library, the
process asks for the library and ends. The notebook then starts again in a process that has it, so
no student's code ever works with a placeholder.
"""

import ast
import os
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, NoReturn

from priorkit.course.sandbox.protocol import ON_DEMAND, wanting

# Pyplot's hook would draw each figure for a window, just before it is drawn again for the notebook.
_PLOT = """
import matplotlib.pyplot as plt
plt.plot([1], label="$x$")
plt.legend()
plt.uninstall_repl_displayhook()
"""
_WARM_UP = {
    "matplotlib": _PLOT,
    "scipy.stats": "from scipy import stats; _ = stats.beta(2, 3).ppf(0.5)",
}
# Once pyplot is loaded, code can reach parts of these without importing the part.
_WITH_MATPLOTLIB = ("matplotlib", "mpl_toolkits", "PIL", "dateutil", "fontTools", "xml")


def warm_up_of(library: str) -> str:
    return _WARM_UP.get(library, f"import {library}")


class Libraries:
    """It is also a finder for `sys.meta_path`, which is asked only about what is not loaded."""

    def __init__(self) -> None:
        self.loaded: set[str] = set()
        self.lacking: set[str] = set()
        self._replies = -1

    def ask_through(self, replies: int, packages: Sequence[str]) -> None:
        self._replies = replies
        self.lacking = {*ON_DEMAND, *packages} - self.loaded
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        library = "matplotlib" if name.partition(".")[0] in _WITH_MATPLOTLIB else name
        if library in self.lacking:
            self._ask_for(library)

    def put_off(self, statement: ast.stmt, namespace: dict[str, Any]) -> bool:
        """Whether this is the usual import of a library that is lacking, and is now dealt with."""
        match statement:
            case ast.Import([ast.alias("matplotlib.pyplot", str(name))]):
                library = "matplotlib"
            case ast.ImportFrom("scipy", [ast.alias("stats" as name, None)], 0):
                library = "scipy.stats"
            case _:
                return False
        if library in self.lacking:
            namespace[name] = _placeholder(name, lambda: self._ask_for(library))
        return library in self.lacking

    def _ask_for(self, library: str) -> NoReturn:
        try:
            os.write(self._replies, wanting(library))
        finally:
            os._exit(0)


def _placeholder(name: str, used: Callable[[], NoReturn]) -> ModuleType:
    class Placeholder(ModuleType):
        def __getattribute__(self, name: str) -> Any:
            return ModuleType if name == "__class__" else used()

        def __setattr__(self, name: str, value: Any) -> None:
            used()

    return Placeholder(name)
