"""`priorkit.toml`: the instructor's choice of exercises, points, due dates and limits."""

import datetime as dt
import difflib
import math
import re
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from priorkit.course.dates import in_utc, read_time
from priorkit.errors import PriorkitError
from priorkit.teaching.judging.withholding import HINTS, VERDICTS
from priorkit.toolkit.formats import refuse_later_version

FILE_NAME = "priorkit.toml"
FORMAT_VERSION = 1
ENGINES = ("podman", "docker")
_IMAGE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_./:@-]*")
_PACKAGE_NAME = re.compile(r"[A-Za-z0-9]([A-Za-z0-9_.-]*[A-Za-z0-9])?(==[0-9]+(\.[0-9]+)*)?")
_WITHHOLDABLE = (HINTS, VERDICTS)
_ASSIGNMENT_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")
# TOML's own dates need seconds and leading zeros, which people leave out, so they are read as text.
_BARE_DUE = re.compile(r"(?im)^([ \t]*due[ \t]*=[ \t]*)(\d[^#\r\n\"']*)")
# Text that was copied from a web page or a word processor often has no-break spaces.
_QUOTED_OR_ODD_SPACE = re.compile(r"(\"[^\"\n]*\"|'[^'\n]*')|[^\S \t\r\n]")


@dataclass(frozen=True)
class Limits:
    """What one submission may use. `exercise_seconds` holds for each cell and each check."""

    exercise_seconds: float = 30
    notebook_seconds: float = 600
    memory_mb: float = 2048


_LIMITS = [each.name for each in fields(Limits)]


@dataclass(frozen=True)
class AssignmentSettings:
    """`due` is in UTC without a time zone, as nbgrader stores it.

    `zone` is the one in which it was written, or None for this machine's.
    """

    name: str
    title: str
    exercises: tuple[str, ...] = ()
    points: Mapping[str, float] = field(default_factory=dict)
    due: dt.datetime | None = None
    limits: Limits = Limits()
    zone: dt.tzinfo | None = None
    withhold: frozenset[str] = frozenset()


@dataclass(frozen=True)
class ContainerSettings:
    """What is empty is chosen by priorkit."""

    engine: str = ""
    base: str = ""
    packages: tuple[str, ...] = ()


@dataclass(frozen=True)
class Settings:
    limits: Limits
    assignments: Mapping[str, AssignmentSettings]
    container: ContainerSettings = ContainerSettings()
    address: str = ""

    def withheld(self, task: str) -> frozenset[str]:
        """What one assignment withholds of a task, no other may give away."""
        setting = (each for each in self.assignments.values() if task in each.exercises)
        return frozenset().union(*(each.withhold for each in setting))

    def limits_of(self, assignment: str) -> Limits:
        """Also for an assignment that was made with nbgrader alone."""
        known = self.assignments.get(assignment)
        return known.limits if known else self.limits

    def zone_of(self, assignment: str) -> dt.tzinfo | None:
        known = self.assignments.get(assignment)
        return known.zone if known else None


def read_settings(path: Path) -> Settings:
    try:
        return parse_settings(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise PriorkitError(f"{FILE_NAME} is not UTF-8 text. Save it again as UTF-8.") from error


def parse_settings(text: str) -> Settings:
    text = _QUOTED_OR_ODD_SPACE.sub(lambda found: found[1] or " ", text)
    try:
        table = tomllib.loads(_BARE_DUE.sub(r'\1"\2"', text))
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = "\n    " + text.split("\n")[int(number[1]) - 1].strip() if number else ""
        raise PriorkitError(
            f"{FILE_NAME} is not valid TOML: {error}.{line}\n"
            'Names and text go in straight "quotes", with commas between the items of a list.'
        ) from error
    table = _known_keys(
        table, ["version", "address", "assignments", "container", *_LIMITS], "the top level"
    )
    version = _positive(table.get("version", FORMAT_VERSION), "version", "the top level")
    refuse_later_version(FILE_NAME, math.ceil(version), FORMAT_VERSION)
    limits = _limits(table, Limits(), "the top level")
    listed = _table(table.get("assignments", {}), "[assignments]")
    assignments = {name: _assignment(name, listed[name], limits) for name in listed}
    container, address = _container(table.get("container", {})), _address(table.get("address", ""))
    return Settings(limits, assignments, container, address)


def _fault(where: str, what: str) -> PriorkitError:
    return PriorkitError(f"{FILE_NAME}, {where}: {what}.")


def _table(value: Any, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _fault(where, f"expected a table, not {value!r}")
    return value


def _known_keys(value: Any, known: Iterable[str], where: str) -> dict[str, Any]:
    table = {key.lower(): item for key, item in _table(value, where).items()}
    for key in sorted(table.keys() - set(known)):
        nearest = difflib.get_close_matches(key, known, n=1)
        advice = f"did you mean {nearest[0]!r}" if nearest else f"use one of {', '.join(known)}"
        raise _fault(where, f"{key!r} is not known here; {advice}")
    return table


def _positive(value: Any, key: str, where: str) -> float:
    if isinstance(value, str):
        with suppress(ValueError):
            value = float(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < math.inf:
        raise _fault(where, f"{key} must be a positive number, not {value!r}")
    return float(value)


def _limits(table: dict[str, Any], defaults: Limits, where: str) -> Limits:
    return replace(defaults, **{k: _positive(table[k], k, where) for k in _LIMITS if k in table})


def _container(value: Any) -> ContainerSettings:
    where = "[container]"
    table = _known_keys(value, [each.name for each in fields(ContainerSettings)], where)
    engine, base = str(table.get("engine", "")).strip().lower(), str(table.get("base", "")).strip()
    if engine not in ("", *ENGINES):
        raise _fault(where, f'engine must be "docker" or "podman", not {engine!r}')
    if base and not _IMAGE_NAME.fullmatch(base):
        raise _fault(where, f'base must name an image, such as "python:3.12-slim", not {base!r}')
    listed = table.get("packages", [])
    packages = [
        "".join(str(each).split()) for each in (listed if isinstance(listed, list) else [listed])
    ]
    for odd in (each for each in packages if not _PACKAGE_NAME.fullmatch(each)):
        raise _fault(where, f'list packages as ["pymc", "arviz==0.20.0"], and not as {odd!r}')
    return ContainerSettings(engine, base, tuple(packages))


def _assignment(name: str, value: Any, limits: Limits) -> AssignmentSettings:
    where = f"[assignments.{name}]"
    if not _ASSIGNMENT_NAME.fullmatch(name):
        raise _fault(where, "an assignment's name takes only letters, digits, '_' and '-'")
    for key in (key.lower() for key in _table(value, where) if key.lower() in _WITHHOLDABLE):
        raise _fault(where, f'to withhold {key}, write withhold = ["{key}"]')
    keys = ["title", "exercises", "points", "due", "withhold", *_LIMITS]
    table = _known_keys(value, keys, where)
    exercises = table.get("exercises")
    if not (isinstance(exercises, list) and exercises and all(type(e) is str for e in exercises)):
        raise _fault(where, "exercises must be a list of names, which `priorkit list` shows")
    exercises = [each.strip().lower() for each in exercises]
    for repeated in (each for each in exercises if exercises.count(each) > 1):
        raise _fault(where, f"{repeated!r} is listed twice")
    points = _known_keys(table.get("points", {}), exercises, f"{where} points")
    due = _due(table["due"], where) if "due" in table else None
    return AssignmentSettings(
        name=name,
        title=str(table.get("title", name)),
        exercises=tuple(exercises),
        points={key: round(_positive(worth, key, where), 2) for key, worth in points.items()},
        due=in_utc(due) if due else None,
        limits=_limits(table, limits, where),
        zone=due.tzinfo if due else None,
        withhold=_withhold(table.get("withhold", []), where),
    )


def _withhold(value: Any, where: str) -> frozenset[str]:
    text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
    words = {word.removesuffix("s") + "s" for word in re.findall(r"\w+", text.lower())} - {"ands"}
    if not words <= set(_WITHHOLDABLE):
        raise _fault(where, f'withhold takes "hints", "verdicts" or both in a list, not {value!r}')
    return frozenset(words)


def _address(value: Any) -> str:
    if not (isinstance(value, str) and re.fullmatch(r"(https?://\S+)?", value.strip(), re.I)):
        raise _fault("the top level", f"address must start with https:// or http://, not {value!r}")
    return value.strip()


def _due(value: Any, where: str) -> dt.datetime:
    if not isinstance(value, str | dt.date) or (due := read_time(value)) is None:
        raise _fault(where, f"write due year first, as 2027-03-01 23:59:00+01:00, not {value!r}")
    return due
