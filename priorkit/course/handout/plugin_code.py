"""The part of the plugins' code that students need, found by following imports from there.

A module that has nothing to do with a task is taken whole. Of any other, only the statements
that are needed are taken, and it is an error if one of those is secret.
"""

import ast
import importlib.util
import sys
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from importlib.metadata import packages_distributions
from pathlib import Path

from priorkit.course.files import by_name, files_in
from priorkit.course.handout.pruning import bound_in, keep_only_recipes, pruned, unit_calls
from priorkit.course.handout.secrets import Secrets
from priorkit.errors import PriorkitError
from priorkit.registry import InstalledUnit

_ALWAYS_THERE = {"priorkit", "numpy", "scipy", "matplotlib", "mpl_toolkits", "pluggy", "IPython"}
_LIBRARY_MODULES = ("methods", "datasets")


class Module:
    """One file of a plugin. Its `tree` has no relative or star imports, and no tasks in units."""

    def __init__(self, name: str, path: Path, secrets: Secrets) -> None:
        if path.suffix != ".py":
            raise PriorkitError(f"{path} is compiled code, which a student's wheel cannot hold.")
        self.name, self.path, self._secrets = name, path, secrets
        self.is_package = path.name == "__init__.py"
        source = path.read_bytes()
        self.tree = ast.parse(source)
        self.values = vars(sys.modules[name]) if name in sys.modules else {}
        for node in ast.walk(self.tree):
            if isinstance(node, ast.ImportFrom):
                self._spell_out(node)
        self._makes_units = b"Unit" in source and bool(unit_calls(self.tree))
        if self._makes_units:
            keep_only_recipes(self.tree)

    def _spell_out(self, node: ast.ImportFrom) -> None:
        package = self.name if self.is_package else self.name.rpartition(".")[0]
        node.module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
        node.level = 0
        if node.names[0].name == "*" and (origin := sys.modules.get(node.module)):
            public = [name for name in vars(origin) if not name.startswith("_")]
            node.names = [ast.alias(name) for name in getattr(origin, "__all__", public)]

    @cached_property
    def is_open(self) -> bool:
        """Whether students may have all of it."""
        if self._makes_units or str(self.path) in self._secrets.places:
            return False
        return not any(self._secrets.is_secret(self.values.get(n)) for n in bound_in(self.tree))

    def part(self, names: Iterable[str], purpose: str) -> ast.Module:
        """The code that defines `names`. An error says that `purpose` needs it."""
        tree = pruned(self.tree, names)
        places = self._secrets.places.get(str(self.path), {})
        secret = [places[place] for place in _functions_in(tree) if place in places]
        secret += [
            f"`{name}`, which belongs to a task"
            for name in sorted(bound_in(tree))
            if self._secrets.is_secret(self.values.get(name))
        ]
        if secret:
            raise PriorkitError(
                f"{purpose} cannot be handed out: in {self.path}, that would take {secret[0]}. "
                "Change the plugin so that students' code does not depend on it."
            )
        return tree


def _functions_in(tree: ast.AST) -> Iterator[tuple[str, int]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            yield node.name, (node.decorator_list[0] if node.decorator_list else node).lineno
        elif isinstance(node, ast.Lambda):
            yield "<lambda>", node.lineno


class PluginCode:
    """Gathers the code of some public `plugins`.

    Attributes:
        outside: The other packages that this code imports, which students must get themselves.
    """

    def __init__(self, plugins: Iterable[InstalledUnit], secrets: Secrets) -> None:
        self._plugins, self._secrets = list(plugins), secrets
        self._homes = {each.package: Path(each.locations[0]).parent for each in self._plugins}
        self._wanted: dict[Module, set[str]] = {}
        self._pending: list[Module] = []
        self._mentioned = set[str]()
        self.outside = set[str]()
        self.module = cache(self._load)

    def _load(self, name: str) -> Module | None:
        """None for a module that is not the plugins' own."""
        top, *inner = name.split(".")
        if (home := self._homes.get(top) or self._beside_a_plugin(top)) is None:
            return None
        place = home.joinpath(top, *inner)
        files = [place / "__init__.py", *place.parent.glob(f"{place.name}.*")]
        path = next((f for f in files if f.suffix in (".py", ".so", ".pyd") and f.is_file()), None)
        return Module(name, path, self._secrets) if path else None

    def _beside_a_plugin(self, top: str) -> Path | None:
        """The folder of a second package in a plugin's distribution."""
        if top in _ALWAYS_THERE or top in sys.stdlib_module_names:
            return None
        for plugin in (each for each in self._plugins if each.distribution != "priorkit"):
            home = self._homes[plugin.package]
            there = (home / top).is_dir() or (home / f"{top}.py").is_file()
            if there and plugin.distribution in _distributions().get(top, [plugin.distribution]):
                self._homes[top] = home
                return home
        return None

    def add_library(self, package: str) -> None:
        """What a package offers at its top, and in its `methods` and `datasets`."""
        self.add(package, [])
        if (top := self.module(package)) and not top.is_open:
            origins = {n: getattr(top.values.get(n), "__module__", "") for n in bound_in(top.tree)}
            self.add(package, [n for n, origin in origins.items() if self._is_open(origin or "")])
        home = self._homes[package]
        for path in files_in(home / package):
            parts = path.relative_to(home).with_suffix("").parts
            if path.suffix == ".py" and parts[1] in _LIBRARY_MODULES:
                self.add(".".join(parts).removesuffix(".__init__"), [])

    def _is_open(self, name: str) -> bool:
        return bool(name and (module := self.module(name)) and module.is_open)

    def add(self, name: str, names: Iterable[str]) -> None:
        """Make a module importable, with at least these names in it."""
        if parent := name.rpartition(".")[0]:
            self.add(parent, [])
        if module := self.module(name):
            before = self._wanted.get(module)
            self._wanted[module] = {*(before or ()), *names}
            if before is None or (before != self._wanted[module] and not module.is_open):
                self._pending.append(module)

    def add_imports_of(self, code: ast.Module) -> None:
        nodes = list(ast.walk(code))
        attributes: dict[str, set[str]] = {}
        for node in nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                self._mentioned.update(node.value.replace("\\", "/").split("/"))
            elif isinstance(node, ast.Attribute) and isinstance(
                node.value, ast.Name | ast.Attribute
            ):
                attributes.setdefault(ast.unparse(node.value), set()).add(node.attr)
        for node in (each for each in nodes if isinstance(each, ast.Import | ast.ImportFrom)):
            origin = getattr(node, "module", None)
            for alias in node.names:
                if origin:
                    self.add(origin, [alias.name])
                # What is imported may be a module, whose names are then reached as attributes.
                name = f"{origin}.{alias.name}" if origin else alias.name
                self.add(name, attributes.get(alias.asname or alias.name, ()))
                if node in code.body and (top := name.partition(".")[0]) not in self._homes:
                    self.outside |= {top} - _ALWAYS_THERE - sys.stdlib_module_names

    def files(self) -> dict[str, bytes]:
        """All that has been added and all that it needs, by path from the packages' folder."""
        code: dict[Path, bytes] = {}
        while self._pending:
            module = self._pending.pop()
            if module.is_open:
                tree, code[module.path] = module.tree, module.path.read_bytes()
            else:
                tree = module.part(self._wanted[module], "The recipes, methods and notebooks")
                code[module.path] = ast.unparse(tree).encode()
            self.add_imports_of(tree)
        found: dict[str, bytes] = {}
        for top, home in self._homes.items():
            paths = [*files_in(home / top), home / f"{top}.py"]
            held = code | {path: path.read_bytes() for path in self._data(home / top, code)}
            found |= {name: held[p] for name, p in by_name(home, paths).items() if p in held}
        self._secrets.refuse_texts_in(found)
        return found

    def _data(self, package: Path, code: dict[Path, bytes]) -> Iterator[Path]:
        """The files that students' code names, by name, suffix or folder, and no task's own."""
        paths = list(files_in(package))
        sources = [path for path in paths if path.suffix == ".py"]
        whole = b"".join(path.read_bytes() for path in sources)
        kept = b"".join(code.get(path, b"") for path in sources)
        for path in (each for each in paths if each.suffix not in (".py", ".pyc", ".ipynb")):
            near = {*path.relative_to(package).parts[:-1], path.suffix, f"*{path.suffix}"} - {""}
            for_tasks = path.name.encode() in whole and path.name.encode() not in kept
            if path.name in self._mentioned or (near & self._mentioned and not for_tasks):
                yield path


_distributions = cache(packages_distributions)
