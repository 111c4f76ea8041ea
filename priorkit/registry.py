"""Find the installed plugins and validate what they provide. A broken one stops no other."""

import difflib
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pluggy

from priorkit import hookspecs
from priorkit.errors import PriorkitError
from priorkit.hookspecs import SOURCES
from priorkit.installation import IN_STUDENTS_WHEEL, PACKAGES_FOLDER
from priorkit.teaching.authoring.unit import Checked, Question, Unit
from priorkit.unit_files import FOLDER, UnitFile, unit_files

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

_HOOKS = {f"priorkit_{source}_units": source for source in SOURCES}
_COURSE = "this course"
_course_files: tuple[UnitFile, ...] = ()


@dataclass(frozen=True)
class InstalledUnit:
    """A unit and where it is from. `locations` are its package's folders, or its one file."""

    unit: Unit
    source: str
    plugin: str
    distribution: str
    package: str
    locations: tuple[str, ...]

    @property
    def in_course(self) -> bool:
        """Whether it is one of the course's own `units/`, and in no distribution."""
        return self.distribution == _COURSE


@dataclass(frozen=True)
class Problem:
    plugin: str
    cause: str

    @property
    def in_course(self) -> bool:
        return self.plugin.startswith(f"{FOLDER}/")

    def __str__(self) -> str:
        subject = self.plugin if self.in_course else f"The plugin {self.plugin!r}"
        return f"{subject} {self.cause}"


@dataclass(frozen=True)
class Registry:
    units: tuple[InstalledUnit, ...]
    problems: tuple[Problem, ...]

    @property
    def locations(self) -> list[str]:
        """Prefixes of the paths of every plugin's code."""
        return sorted({place for provided in self.units for place in provided.locations})

    def unit(self, name: str) -> InstalledUnit:
        return self._find("unit", name, {each.unit.name: each for each in self.units})

    def provider(self, name: str) -> InstalledUnit:
        """The unit that holds an exercise or a written question."""
        owners = {task.name: each for each in self.units for task in tasks_of(each.unit)}
        return self._find("exercise", name, owners)

    def task(self, name: str) -> Checked | Question:
        return next(task for task in tasks_of(self.provider(name).unit) if task.name == name)

    def exercise(self, name: str) -> Checked:
        task = self.task(name)
        if isinstance(task, Question):
            raise PriorkitError(f"{name!r} is a written question, which your instructor marks.")
        return task

    def _find(self, kind: str, name: str, known: dict[str, InstalledUnit]) -> InstalledUnit:
        if name in known:
            return known[name]
        for draft in (each for each in self.problems if each.plugin == f"{FOLDER}/{name}.py"):
            raise PriorkitError(str(draft))
        close = difflib.get_close_matches(name, known, n=1, cutoff=0.8)
        sentences = [
            f"No installed {kind} is named {name!r}.",
            *(f"Did you mean {each!r}?" for each in close),
            "If it is from an extra plugin, install that plugin.",
            *map(str, self.problems),
        ]
        raise PriorkitError(" ".join(sentences))


def tasks_of(unit: Unit) -> list[Checked | Question]:
    """A unit's assignment, in order."""
    return unit.tasks


def use_course(root: Path | None) -> None:
    """From now on, `installed` also has the `units/` of this course, and of no other."""
    global _course_files
    if (found := unit_files(root) if root else ()) != _course_files:
        _course_files = found
        installed.cache_clear()


def use_course_here() -> None:
    """The same for the working directory, if it is a course or a course's `units/`."""
    here = Path.cwd()
    root = here.parent if here.name == FOLDER else here
    if (root / "priorkit.toml").is_file():
        use_course(root)


@cache
def installed() -> Registry:
    """Every plugin in the `priorkit` entry-point group, and the units of the course in use."""
    from importlib.metadata import distributions, entry_points

    if IN_STUDENTS_WHEEL:  # It keeps its plugins where a full install does not find them.
        held = distributions(path=[str(PACKAGES_FOLDER)])
        return load(entry for each in held for entry in each.entry_points.select(group="priorkit"))
    return load(entry_points(group="priorkit"), _course_files)


def load(entry_points: Iterable["EntryPoint"], files: Iterable[UnitFile] = ()) -> Registry:
    """Load plugins. In a clash, priorkit's own keep the name; then the first in the alphabet."""
    units: list[InstalledUnit] = []
    problems: list[Problem] = []
    owners: dict[tuple[str, str], str] = {}

    def add(offered: Iterable[InstalledUnit], label: str) -> None:
        for provided in offered:
            try:
                _claim_names(_names(provided.unit), label, owners)
                units.append(provided)
            except _Fault as fault:
                cause = f"{fault}, so its unit {provided.unit.name!r} is left out."
                problems.append(Problem(provided.plugin, cause))

    for entry in sorted(entry_points, key=_precedence):
        label = f"{entry.name} (from {_distribution(entry)})"
        try:
            _claim_names([("plugin", entry.name)], label, owners)
            add(list(_units_of(entry)), label)
        except _Fault as fault:
            problems.append(Problem(entry.name, f"from {_distribution(entry)} {fault}."))
    for file in files:
        try:
            add(list(_units_in(file)), file.name)
        except _Fault as fault:
            line = file.line_of(fault.__cause__) if fault.__cause__ else None
            place = f" (line {line})" if line else ""
            problems.append(Problem(file.name, f"{str(fault).rstrip('.')}{place}."))
    units.sort(key=lambda each: (each.distribution != "priorkit", SOURCES.index(each.source)))
    return Registry(tuple(units), tuple(problems))


class _Fault(Exception):
    """Why a plugin or a unit is left out, in words that follow the plugin's name."""


def _distribution(entry: "EntryPoint") -> str:
    return entry.dist.name if entry.dist else entry.module


def _precedence(entry: "EntryPoint") -> tuple[bool, str, str]:
    return _distribution(entry) != "priorkit", entry.name, _distribution(entry)


def _names(unit: Unit) -> list[tuple[str, str]]:
    return [
        ("unit", unit.name),
        *(("recipe", recipe.name) for recipe in unit.recipes),
        *(("exercise", task.name) for task in tasks_of(unit)),
        *((f"{unit.name} example", example.name) for example in unit.examples),
    ]


def _claim_names(
    names: list[tuple[str, str]], plugin: str, owners: dict[tuple[str, str], str]
) -> None:
    claimed: dict[tuple[str, str], str] = {}
    for kind, name in names:
        if owner := owners.get((kind, name)) or claimed.get((kind, name)):
            raise _Fault(f"takes the {kind} name {name!r}, which {owner} already uses")
        claimed[kind, name] = plugin
    owners.update(claimed)


def _units_of(entry: "EntryPoint") -> Iterator[InstalledUnit]:
    # pluggy's own loader stops at the first import error and skips a duplicate name in silence.
    try:
        plugin = entry.load()
    except (Exception, SystemExit) as error:
        raise _Fault(f"could not be imported: {type(error).__name__}: {error}") from error
    manager = _register(plugin)
    package = sys.modules[entry.module.split(".")[0]]
    folders = [f"{folder}{os.sep}" for folder in getattr(package, "__path__", [])]
    locations = tuple(folders or [str(package.__file__)])
    for hook, source in _HOOKS.items():
        for unit in _call(manager, hook):
            yield InstalledUnit(
                unit, source, entry.name, _distribution(entry), package.__name__, locations
            )


def _units_in(file: UnitFile) -> Iterator[InstalledUnit]:
    """They are private whatever they say, since students never have the file."""
    try:
        plugin = file.load()
    except (Exception, SystemExit) as error:
        raise _Fault(f"could not be loaded: {type(error).__name__}: {error}") from error
    manager = _register(plugin)
    for hook, source in _HOOKS.items():
        for unit in _call(manager, hook):
            private = replace(unit, private=True)
            yield InstalledUnit(
                private, source, file.name, _COURSE, plugin.__name__, (str(file.path),)
            )


def _register(plugin: Any) -> pluggy.PluginManager:
    manager = pluggy.PluginManager("priorkit")
    manager.add_hookspecs(hookspecs)
    try:
        manager.register(plugin)
    except pluggy.PluginValidationError as error:
        raise _Fault("has a hook that takes arguments; priorkit's hooks take none") from error
    callers = manager.get_hookcallers(plugin) or []
    implemented = {caller.name for caller in callers}
    # An optional hook that is unknown here may belong to a later priorkit.
    required = {
        caller.name
        for caller in callers
        if not all(each.optionalhook for each in caller.get_hookimpls())
    }
    for name in sorted(required - _HOOKS.keys()):
        nearest = difflib.get_close_matches(name, _HOOKS, n=1, cutoff=0)[0]
        raise _Fault(f"implements {name}, which is not a hook; the nearest is {nearest}")
    for name in sorted(_HOOKS.keys() & set(dir(plugin)) - implemented):
        raise _Fault(f"defines {name} without the decorator @priorkit.hookimpl")
    if not implemented:
        raise _Fault(f"implements none of the hooks ({', '.join(_HOOKS)})")
    return manager


def _call(manager: pluggy.PluginManager, hook: str) -> list[Unit]:
    caller = getattr(manager.hook, hook)
    try:
        results = caller()
        items = [
            item
            for result in results
            for item in (result if isinstance(result, Iterable) else [result])
        ]
    except (Exception, SystemExit) as error:
        raise _Fault(f"raised {type(error).__name__} in {hook}: {error}") from error
    if caller.get_hookimpls() and not results:
        raise _Fault(f"returns None from {hook}, which must yield priorkit.Unit objects")
    for item in items:
        if not isinstance(item, Unit):
            raise _Fault(f"yields a {type(item).__name__} from {hook}, not a priorkit.Unit")
    return items
