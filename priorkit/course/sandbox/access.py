"""What a student's code may read: Python and its libraries, less the course and private plugins.

Landlock can only allow. So a folder with something forbidden inside is allowed entry by entry.
"""

import importlib.metadata
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import priorkit
from priorkit.course.installed_packages import editable_project
from priorkit.registry import installed

_SYSTEM = (
    *("/usr/lib", "/usr/lib64", "/usr/local/lib", "/lib", "/lib64", "/nix/store"),
    *("/usr/share/fonts", "/usr/local/share/fonts", "/usr/share/zoneinfo", "/usr/share/locale"),
    *("/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types", "/dev/urandom", "/dev/zero"),
    *("/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
)
_HOST = Path(priorkit.__file__).resolve().parent


@dataclass(frozen=True)
class Private:
    """The plugins that students may not see: their packages' names, and their files."""

    packages: tuple[str, ...]
    paths: tuple[Path, ...]


def private_plugins() -> Private:
    """A plugin that failed to load counts too, since it cannot say whether it is private."""
    registry = installed()
    public = {each.package for each in registry.units}
    private = {each.package for each in registry.units if each.unit.private}
    packages: set[str] = set()
    paths = {
        Path(at) for each in registry.units if each.package in private for at in each.locations
    }
    for entry in importlib.metadata.entry_points(group="priorkit"):
        package = entry.module.partition(".")[0]
        if package in private or package not in public:
            packages.add(package)
            if entry.dist and entry.dist.name != "priorkit":
                paths.update(_files_of(entry.dist))
    compiled = [
        each
        for path in paths
        if path.suffix == ".py"
        for each in path.parent.glob(f"__pycache__/{path.stem}.*")
    ]
    resolved = {path.resolve() for path in [*paths, *compiled]}
    return Private(tuple(sorted(packages)), tuple(sorted(resolved)))


def _files_of(distribution: importlib.metadata.Distribution) -> Iterator[Path]:
    """All that was installed with a plugin and, if it is editable, its whole project."""
    for top in {file.parts[0] for file in distribution.files or []} - {"..", "__pycache__"}:
        if not top.endswith(".dist-info"):
            yield Path(str(distribution.locate_file(top)))
    project = editable_project(distribution)
    if project and not _HOST.is_relative_to(project):
        yield project


def readable_paths(forbidden: Iterable[Path], private: Private) -> list[tuple[str, bool]]:
    """`(path, whole)` for Landlock. A library inside a forbidden folder stays readable."""
    secret = [path.resolve() for path in forbidden]
    libraries = _libraries()
    roots = [*map(Path, _SYSTEM), *libraries, _HOST]
    roots += [
        Path(location)
        for each in installed().units
        if each.package not in private.packages
        for location in each.locations
    ]
    listed = []
    for folder in _other_import_folders(libraries):
        if folder not in secret and not any(map(folder.is_relative_to, private.paths)):
            roots += filter(_importable, folder.iterdir())
            listed += [] if _holds(folder, secret) else [(str(folder), False)]
    rules = [rule for root in roots for rule in _allow(root, secret, private.paths)]
    return sorted({*rules, *listed})


def _libraries() -> list[Path]:
    prefixes = (sys.prefix, sys.base_prefix, sys.base_exec_prefix)
    folders = [Path(prefix, name) for prefix in prefixes for name in ("lib", "lib64")]
    folders += [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]
    folders += map(Path, [*site.getsitepackages(), site.getusersitepackages()])
    folders += [Path(each) for each in sys.path if Path(each).name.endswith("-packages")]
    folders += map(Path, filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)))
    return [folder.resolve() for folder in folders if folder.is_absolute()]


def _other_import_folders(libraries: Sequence[Path]) -> set[Path]:
    """From PYTHONPATH or an editable install. These may hold anything else besides code."""
    own = sys.path if sys.flags.safe_path else sys.path[1:]  # The first is the script's.
    given = [*own, *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    folders = {Path(each).resolve() for each in given if each and Path(each).is_dir()}
    return {each for each in folders if not any(map(each.is_relative_to, libraries))}


def _importable(path: Path) -> bool:
    suffixes = (".py", ".so", ".dist-info", ".egg-info", ".libs")
    return path.suffix in suffixes or os.access(path / "__init__.py", os.R_OK)


def _holds(folder: Path, places: Iterable[Path]) -> bool:
    return any(place.is_relative_to(folder) for place in places)


def _allow(
    path: Path, secret: Sequence[Path], private: Sequence[Path]
) -> Iterator[tuple[str, bool]]:
    path = path.resolve()
    if path in secret or path in private or not os.access(path, os.F_OK):
        return
    if not _holds(path, [*secret, *private]):
        yield str(path), True
        return
    if not _holds(path, secret):
        yield str(path), False  # Imports list it, which shows only a plugin's file names.
    for entry in path.iterdir():
        if not entry.is_symlink():  # A link's target is allowed or not in its own right.
            yield from _allow(entry, secret, private)
