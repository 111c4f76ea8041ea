"""The one folder that a student's code may write in. Nothing about its contents is trusted."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MAX_FILES = 2_000
MAX_MB = 500


class Usage(NamedTuple):
    files: int
    size: int

    @classmethod
    def of(cls, files: Mapping[str, Path]) -> "Usage":
        return cls(len(files), sum(path.stat().st_size for path in files.values()))


def make(root: Path, files: Mapping[str, Path], owner: int | None) -> Path:
    """A new folder with an empty `home`, and with `files` copied into `work`."""
    folder = Path(tempfile.mkdtemp(dir=root))
    (folder / "home").mkdir()
    (folder / "work").mkdir()
    for name, source in files.items():
        (folder / "work" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / "work" / name)
    if owner is not None:
        for path in [folder, *folder.rglob("*")]:
            os.chown(path, owner, owner)
    return folder


def overfull(folder: Path, given: Usage) -> bool:
    """Whether more has been written than is allowed, beyond the files that were `given`."""
    files, size = -given.files, -given.size
    pending = [str(folder)]
    try:
        while pending:
            with suppress(FileNotFoundError), os.scandir(pending.pop()) as entries:
                for entry in entries:
                    files, size = files + 1, size + entry.stat(follow_symlinks=False).st_size
                    if files > MAX_FILES or size > MAX_MB * 2**20:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
    except OSError:  # A folder was made too deep or too closed to be measured.
        return True
    return False


def remove(folder: Path) -> None:
    empty(folder)
    with suppress(OSError):
        folder.rmdir()


def empty(folder: Path) -> None:
    """Subfolders are moved up before they are emptied, so that no depth of nesting is too deep."""
    pending = [folder]
    emptied = []
    with suppress(OSError):
        while pending:
            emptied.append(current := pending.pop())
            for entry in list(os.scandir(current)):
                if not entry.is_dir(follow_symlinks=False):
                    Path(entry).unlink()
                    continue
                Path(entry).chmod(0o700)
                moved = Path(entry) if current == folder else folder / os.urandom(8).hex()
                pending.append(Path(entry).rename(moved))
        for each in reversed(emptied[1:]):
            each.rmdir()
