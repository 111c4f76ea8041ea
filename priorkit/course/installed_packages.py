"""Pack installed distributions back into wheels, however they were installed."""

import importlib.util
import json
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from importlib.metadata import Distribution, PackageNotFoundError, distribution, distributions
from pathlib import Path
from urllib.parse import urlparse

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from priorkit.course.files import files_in
from priorkit.course.wheels import pack_wheel
from priorkit.errors import PriorkitError

_LINUX = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}
_COMPILED = (".so", ".pyd", ".dylib", ".dll")


@dataclass
class Needs:
    """`wheels` is by file name. `requirements` come from an index, at the versions in `pins`."""

    wheels: dict[str, bytes] = field(default_factory=dict)
    requirements: set[str] = field(default_factory=set)
    pins: set[str] = field(default_factory=set)


def needs_of(
    names: Iterable[str],
    others: Iterable[str] = (),
    follows: Callable[[str, str], bool] = lambda parent, name: True,
    hidden: Collection[str] = (),
) -> Needs:
    """Pack these distributions, and those of their dependencies that came from no index.

    Args:
        others: Further requirements, which are treated as such dependencies.
        follows: Whether a distribution's dependency is needed, by their canonical names.
        hidden: Packages to leave out of every wheel.
    """
    needs, ours = Needs(), set(map(canonicalize_name, names))
    pending = [(Requirement(name), True) for name in [*sorted(ours), *others]]
    seen = set()
    while pending:
        wanted, direct = pending.pop()
        if (key := (canonicalize_name(wanted.name), frozenset(wanted.extras), direct)) in seen:
            continue
        seen.add(key)
        try:
            found = distribution(wanted.name)
        except PackageNotFoundError:  # It is needed on Linux only.
            found = None
        packed = found is not None and (key[0] in ours or _from_no_index(found))
        if found and packed:
            needs.wheels.update([_wheel(found, hidden)])
        elif found:
            needs.pins.add(f"{key[0]}=={Version(found.version).public}")
        if direct and not packed:
            needs.requirements.add(str(wanted))
        pending += [
            (each, packed)
            for each in _requirements(found, wanted.extras)
            if follows(key[0], canonicalize_name(each.name))
        ]
    return needs


def editable_project(found: Distribution) -> Path | None:
    origin = json.loads(found.read_text("direct_url.json") or "{}")
    if not origin.get("dir_info", {}).get("editable"):
        return None
    from urllib.request import url2pathname  # It brings the whole of http and ssl.

    return Path(url2pathname(urlparse(origin["url"]).path)).resolve()


def is_installed(name: str) -> bool:
    return any(distributions(name=name))


def _requirements(found: Distribution | None, extras: set[str]) -> Iterator[Requirement]:
    for each in map(Requirement, (found and found.requires) or []):
        marker, each.marker = each.marker, None
        if marker is None or any(marker.evaluate(_LINUX | {"extra": e}) for e in ("", *extras)):
            yield each


def _from_no_index(found: Distribution) -> bool:
    # conda records the folder in which it built each package, though an index has them all.
    by_conda = (found.read_text("INSTALLER") or "").strip() == "conda"
    compiled = any(file.suffix in _COMPILED for file in found.files or [])
    return bool(found.read_text("direct_url.json")) and not (by_conda or compiled)


def _wheel(found: Distribution, hidden: Collection[str]) -> tuple[str, bytes]:
    stem = f"{canonicalize_name(found.name).replace('-', '_')}-{Version(found.version)}"
    contents = {
        name: path.read_bytes()
        for name, path in _code(found).items()
        if name.partition("/")[0].removesuffix(".py") not in hidden or found.name == "priorkit"
    }
    for name in (each for each in contents if each.endswith(_COMPILED)):
        raise PriorkitError(
            f"{found.name} holds compiled code ({name}), which cannot be carried to another system."
        )
    texts = {
        "METADATA": found.read_text("METADATA") or found.read_text("PKG-INFO"),
        "entry_points.txt": found.read_text("entry_points.txt"),
    }
    contents |= {f"{stem}.dist-info/{name}": text.encode() for name, text in texts.items() if text}
    return pack_wheel(stem, contents)


def _code(found: Distribution) -> dict[str, Path]:
    """By name inside the wheel. An editable install lists no code, so that is found by import."""
    project = editable_project(found)
    if project is None and found.read_text("RECORD"):
        return {
            file.as_posix(): Path(str(file.locate()))
            for file in found.files or []
            if not ({"..", "__pycache__"} & {*file.parts} or file.parts[0].endswith(".dist-info"))
        }
    packages = {entry.module.partition(".")[0] for entry in found.entry_points}
    packages.update((found.read_text("top_level.txt") or "").split())
    if project and found.name != "priorkit":
        packages.update(_loaded_from(project))
    code: dict[str, Path] = {}
    for spec in filter(None, map(importlib.util.find_spec, sorted(packages))):
        for folder in map(Path, spec.submodule_search_locations or []):
            code |= {path.relative_to(folder.parent).as_posix(): path for path in files_in(folder)}
        if spec.origin and not spec.submodule_search_locations:
            code[Path(spec.origin).name] = Path(spec.origin)
    return code


def _loaded_from(project: Path) -> Iterator[str]:
    for name, module in list(sys.modules.items()):
        path = Path(getattr(module, "__file__", None) or sys.prefix).resolve()
        own = path.is_relative_to(project) and not path.is_relative_to(Path(sys.prefix).resolve())
        if own and name.isidentifier() and name != "__main__":
            yield name
