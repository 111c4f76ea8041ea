"""`priorkit new-plugin`: write a plugin that works as it stands."""

import re
from dataclasses import dataclass
from pathlib import Path

import jinja2

from priorkit.errors import PriorkitError
from priorkit.hookspecs import SOURCES
from priorkit.registry import installed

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
    names = Names(_unit_name(name))
    _refuse_clashes(names)
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    texts = {
        path: templates.get_template(f"{template}.jinja").render(
            names=names, source=source, private=private
        )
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


def _unit_name(typed: str) -> str:
    name = re.sub(r"[\s._-]{2,}|[\s.]", "-", typed.strip().lower())
    name = re.sub(r"^priorkit[_-]", "", name)
    if not re.fullmatch(r"[a-z]([a-z0-9_-]*[a-z0-9])?", name) or len(name) > MAX_NAME:
        raise PriorkitError(
            f"{typed!r} cannot name a plugin. Use up to {MAX_NAME} letters (a to z), digits and "
            "hyphens, from a letter to a letter or digit, as in `priorkit new-plugin clinical`."
        )
    return name


def _refuse_clashes(names: Names) -> None:
    owners = dict.fromkeys(SOURCES, "priorkit itself")
    for each in installed().units:
        taken = (each.unit.name, each.plugin, each.package.removeprefix("priorkit_"))
        for name in taken:
            owners.setdefault(Names(name).identifier, f"the installed {each.distribution}")
    if owner := owners.get(names.identifier):
        raise PriorkitError(f"The name {names.unit!r} is taken by {owner}. Choose another.")
