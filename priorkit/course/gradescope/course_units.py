"""What the zip must carry for the units that live in a course's `units/`."""

import ast
from collections.abc import Iterator, Sequence
from importlib.metadata import packages_distributions
from pathlib import Path

from priorkit.course.files import by_name, files_in
from priorkit.registry import InstalledUnit, installed


def files_for(units: Sequence[InstalledUnit]) -> dict[str, Path]:
    """Their own files and all the data beside them, by name in the zip. Drafts stay behind."""
    code = _code_of(units)
    if not code:
        return {}
    folder = code[0].parent
    data = [path for path in files_in(folder) if path.suffix != ".py"]
    return by_name(folder.parent, [*code, *data])


def imported_by(units: Sequence[InstalledUnit]) -> set[str]:
    """The distributions that their files import, such as pandas."""
    needed: set[str] = set()
    if imported := {name for path in _code_of(units) for name in _imports(path)}:
        providers = dict(packages_distributions())
        # An editable install lists no packages.
        providers |= {u.package: [u.distribution] for u in installed().units if not u.in_course}
        needed.update(each for name in imported for each in providers.get(name, []))
    return needed


def _code_of(units: Sequence[InstalledUnit]) -> list[Path]:
    return sorted({Path(each.locations[0]) for each in units if each.in_course})


def _imports(path: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]
