"""`priorkit new-plugin` and `new-unit`: write a plugin, or one file, that works as it stands."""

import re
from dataclasses import dataclass
from pathlib import Path

import jinja2

from priorkit.errors import PriorkitError
from priorkit.hookspecs import SOURCES
from priorkit.registry import installed
from priorkit.unit_files import FOLDER

# Leaves room for suffixes within the 50 characters that any name may have.
MAX_NAME = 30


@dataclass(frozen=True)
class Names:
    """All that a plugin is called. Its parts' names start with its own, so no two plugins clash."""

    unit: str

    @property
    def identifier(self) -> str:
        return self.unit.replace("-", "_")

    @property
    def distribution(self) -> str:
        return f"priorkit-{self.unit}"

    @property
    def package(self) -> str:
        return f"priorkit_{self.identifier}"

    @property
    def file(self) -> str:
        return f"{FOLDER}/{self.unit}.py"

    @property
    def title(self) -> str:
        return self.identifier.replace("_", " ").capitalize()

    @property
    def recipe(self) -> str:
        return f"{self.unit}-starter"

    @property
    def exercise(self) -> str:
        return f"{self.identifier}_starter"


def scaffold(parent: Path, name: str, *, source: str, private: bool) -> Names:
    """Write `parent/priorkit-NAME`, whose unit comes through the hook of `source`."""
    names = Names(_unit_name(name, "plugin"))
    _refuse_clashes(names)
    texts = {
        path: _render(template, names=names, source=source, private=private)
        for template, path in _layout(names).items()
    }
    folder = parent / names.distribution
    try:
        folder.mkdir()
    except FileExistsError as error:
        raise PriorkitError(
            f"{folder} already exists, and was left as it is. Choose another name, or move it."
        ) from error
    for path, text in texts.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    return names


def scaffold_unit(course: Path, name: str, *, source: str) -> Names:
    """Write `course/units/NAME.py`, whose unit comes through the hook of `source`."""
    names = Names(_unit_name(name.strip().removeprefix(f"{FOLDER}/").removesuffix(".py"), "unit"))
    path = course / names.file
    if path.exists():
        raise PriorkitError(f"{names.file} already exists, and was left as it is.")
    _refuse_clashes(names)
    path.parent.mkdir(exist_ok=True)
    path.write_text(_render("unit.py", names=names, source=source), encoding="utf-8")
    return names


def _render(template: str, **values: object) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    return templates.get_template(f"{template}.jinja").render(**values)


def _layout(names: Names) -> dict[str, str]:
    """Where each template goes. Under src/, an editable install exposes the package alone."""
    package = f"src/{names.package}"
    return {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        "gitignore": ".gitignore",
        "init.py": f"{package}/__init__.py",
        "plugin.py": f"{package}/plugin.py",
        "examples.py": f"{package}/examples.py",
        "exercises.py": f"{package}/exercises.py",
        "test.py": f"tests/test_{names.package}.py",
    }


def _unit_name(typed: str, kind: str) -> str:
    name = re.sub(r"[\s._-]{2,}|[\s.]", "-", typed.strip().lower())
    name = re.sub(r"^priorkit[_-]", "", name)
    if not re.fullmatch(r"[a-z]([a-z0-9_-]*[a-z0-9])?", name) or len(name) > MAX_NAME:
        raise PriorkitError(
            f"{typed!r} cannot name a {kind}. Use up to {MAX_NAME} letters (a to z), digits and "
            "hyphens, from a letter to a letter or digit, as in `priorkit new-{kind} clinical`."
        )
    return name


def _refuse_clashes(names: Names) -> None:
    owners = dict.fromkeys(SOURCES, "priorkit itself")
    for each in installed().units:
        taken = (each.unit.name, each.plugin, each.package.removeprefix("priorkit_"))
        holder = each.plugin if each.in_course else f"the installed {each.distribution}"
        for name in taken:
            owners.setdefault(Names(name).identifier, holder)
    if owner := owners.get(names.identifier):
        raise PriorkitError(f"The name {names.unit!r} is taken by {owner}. Choose another.")
