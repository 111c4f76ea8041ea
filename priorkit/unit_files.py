"""A course's own units: the files `units/NAME.py`, each a plugin that needs no installing."""

import json
import sys
import traceback
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

FOLDER = "units"


@dataclass(frozen=True)
class UnitFile:
    """`stamp` changes whenever the file does, or any data beside it."""

    path: Path
    stamp: tuple[tuple[str, int, int], ...]

    @property
    def name(self) -> str:
        return f"{FOLDER}/{self.path.name}"

    def load(self) -> ModuleType:
        """Run the file afresh. No compiled copy is kept, to go stale or to be handed out."""
        module = ModuleType(f"priorkit_course_{self.path.stem.replace('.', '_')}")
        module.__file__ = str(self.path)
        sys.modules[module.__name__] = module
        code = compile(self.path.read_bytes(), self.path, "exec", dont_inherit=True)
        with redirect_stdout(sys.stderr):  # A draft's prints must not spoil `list --json`.
            exec(code, vars(module))
        return module

    def line_of(self, error: BaseException) -> int | None:
        """The line of this file at which `error` arose."""
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == str(self.path)]
        return lines[-1] if lines else None


def unit_files(root: Path) -> tuple[UnitFile, ...]:
    """Those in use come first, so that a draft copied from one cannot take over its names."""
    folder = root.resolve() / FOLDER
    paths = [path for path in sorted(folder.glob("*.py")) if _is_unit(path)]
    if not paths:
        return ()
    in_use: list[str] = []
    with suppress(OSError, ValueError, KeyError):  # `init` reports a damaged state file.
        in_use = json.loads((root / ".priorkit" / "generated.json").read_bytes())["unit_files"]
    stamp = tuple(
        (str(path), path.stat().st_mtime_ns, path.stat().st_size)
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    )
    found = [UnitFile(path, stamp) for path in paths]
    return tuple(sorted(found, key=lambda each: each.name not in in_use))


def _is_unit(path: Path) -> bool:
    """A course may keep other scripts in a folder of this name, and they must not be run."""
    try:
        return not path.name.startswith((".", "_")) and b"priorkit" in path.read_bytes()
    except OSError:
        return False
