"""Makes priorkit and its course's plugins importable, wherever they are not installed in full.

This is the `__init__.py` of the student's wheel, and Python imports it as it starts. The wheel
keeps those packages in a folder of its own, so that installing or removing it never touches a
file of a full install, and a full install always wins.
"""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

# pathlib would slow the start of every Python program.
_FOLDER = os.path.join(os.path.dirname(__file__), "packages")  # noqa: PTH118, PTH120


class _LastResort:
    """It is asked first, since a student's own folder named priorkit would pass for a package."""

    def __init__(self) -> None:
        self._names = {name.removesuffix(".py") for name in os.listdir(_FOLDER)}  # noqa: PTH208

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self._names:
            return None
        elsewhere = (other.find_spec(name, None) for other in sys.meta_path if other is not self)
        if any(spec and spec.origin for spec in elsewhere):
            return None
        return PathFinder.find_spec(name, [_FOLDER])


if os.path.isdir(_FOLDER):  # noqa: PTH112
    # The one from an earlier wheel gives way.
    _others = [finder for finder in sys.meta_path if type(finder).__module__ != __name__]
    sys.meta_path[:] = [_LastResort(), *_others]
