"""A course folder: where its files are, and nbgrader's view of it."""

import os
import secrets
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from priorkit.course.database import Database, NbgraderDatabase, open_sqlite, sqlite_file
from priorkit.course.settings import FILE_NAME, Limits, Settings, read_settings
from priorkit.errors import PriorkitError
from priorkit.registry import use_course

if TYPE_CHECKING:
    from nbgrader.api import Gradebook
    from nbgrader.coursedir import CourseDirectory
    from traitlets.config import Config

CONFIG_NAME = "nbgrader_config.py"
Stage = Literal["source", "release", "submitted", "autograded", "feedback"]


@dataclass(frozen=True)
class Course:
    """A priorkit course, or a plain nbgrader one. `overrides` wins over its configuration."""

    root: Path
    overrides: "Config | None" = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        # Every way in opens the course first, and so finds its own units as they are now.
        use_course(self.root if (self.root / FILE_NAME).is_file() else None)

    @classmethod
    def here(cls) -> "Course":
        """The course in the working directory."""
        return cls.at(Path.cwd())

    @classmethod
    def at(cls, root: Path) -> "Course":
        if not any((root / name).is_file() for name in (FILE_NAME, CONFIG_NAME, "gradebook.db")):
            raise PriorkitError(
                f"{root} is not a course: it has neither {FILE_NAME} nor {CONFIG_NAME}. Run this "
                "in the course's folder, or make a course with `priorkit init DIR`."
            )
        return cls(root)

    @property
    def state(self) -> Path:
        """priorkit's own files."""
        return self.root / ".priorkit"

    @property
    def seed_file(self) -> Path:
        return self.state / "seed"

    def seed(self) -> str:
        """The secret that the grading cases are drawn from, made on first use."""
        if not self.seed_file.exists():
            self.state.mkdir(exist_ok=True)
            with open(
                self.seed_file, "x", opener=lambda p, flags: os.open(p, flags, 0o600)
            ) as file:
                file.write(secrets.token_hex(32))
        if seed := self.seed_file.read_text(encoding="utf-8").strip():
            return seed
        raise PriorkitError(f"{self.seed_file} is empty. Restore it, or delete it for a new seed.")

    @cached_property
    def settings(self) -> Settings:
        path = self.root / FILE_NAME
        return read_settings(path) if path.exists() else Settings(_limits_in(self.config), {})

    @cached_property
    def config(self) -> "Config":
        """nbgrader's configuration, from the same files as its own commands read here."""
        from jupyter_core.paths import jupyter_config_path
        from traitlets.config import Config

        config = Config()
        for folder in reversed(jupyter_config_path()):
            config.merge(_read_config(Path(folder)))
        config.CourseDirectory.root = str(self.root)
        config.merge(_read_config(self.root))
        config.merge(self.overrides or Config())
        return config

    @cached_property
    def directory(self) -> "CourseDirectory":
        from nbgrader.coursedir import CourseDirectory

        return CourseDirectory(config=self.config)

    def folder(self, step: Stage, assignment: str, student: str = ".") -> Path:
        """Such as `submitted/STUDENT/ASSIGNMENT`, or `source/ASSIGNMENT`."""
        name = getattr(self.directory, f"{step}_directory")
        return Path(self.directory.format_path(name, student, assignment))

    def set_permissions(self, step: Stage, assignment: str, student: str) -> None:
        """Give a student's autograded or feedback files the modes that nbgrader would."""
        shared = self.directory.groupshared
        job, usual = ("Autograde", 444) if step == "autograded" else ("GenerateFeedback", 644)
        usual = self.config.BaseConverter.get("permissions", 664 if shared else usual)
        mode = int(str(self.config[job].get("permissions", usual)), 8)
        folders = [self.folder(step, ".")]
        for folder, _, names in os.walk(self.folder(step, assignment, student)):
            folders.append(Path(folder))
            for name in names:
                Path(folder, name).chmod(mode)
        for each in folders if shared else ():
            with suppress(PermissionError):  # It is a colleague's.
                each.chmod(each.stat().st_mode & 0o777 | 0o2770)

    def support_files(self, assignment: str) -> dict[str, Path]:
        """The instructor's files that are released beside the notebooks, by relative name."""
        from nbgrader.utils import find_all_files

        source = self.folder("source", assignment)
        found = find_all_files(str(source), [*self.directory.ignore, "*.ipynb"])
        return {path.relative_to(source).as_posix(): path for path in sorted(map(Path, found))}

    def gradebook(self) -> "Gradebook":
        """Use it in a `with` block."""
        from nbgrader.api import Gradebook

        put_alembic_on_path()
        return Gradebook(self.directory.db_url, self.directory.course_id)

    @contextmanager
    def database(self) -> Iterator[Database]:
        """The same for plain SQL, which is much quicker to open."""
        if path := sqlite_file(self.directory.db_url):
            with open_sqlite(path) as database:
                yield database
        else:
            with self.gradebook() as gradebook:
                yield NbgraderDatabase(gradebook)

    def assignments(self) -> list[str]:
        """The names of those in the gradebook."""
        with self.database() as database:
            return sorted(name for (name,) in database.rows("SELECT name FROM assignment"))

    def require(self, assignment: str) -> None:
        """Refuse an assignment that the gradebook does not have, and name those that it has."""
        if assignment not in (names := self.assignments()):
            raise PriorkitError(
                f"This course has no assignment {assignment!r}. "
                f"It has: {', '.join(names) or 'none'}. "
                f"To add one, list it in {FILE_NAME} and run `priorkit init .`, or release a "
                "notebook of your own with `nbgrader generate_assignment`."
            )


def _limits_in(config: "Config") -> Limits:
    """A plain nbgrader course has only a time limit for each cell, which may be switched off."""
    inherited = config.ExecutePreprocessor.get("timeout", Limits.exercise_seconds)
    seconds = config.Execute.get("timeout", inherited)
    if seconds is None or float(seconds) <= 0:
        seconds = Limits.notebook_seconds
    cells_at_the_limit = Limits.notebook_seconds / Limits.exercise_seconds
    whole = max(Limits.notebook_seconds, cells_at_the_limit * float(seconds))
    return Limits(float(seconds), whole)


def _read_config(folder: Path) -> "Config":
    from traitlets.config import Config
    from traitlets.config.loader import PyFileConfigLoader

    if not (folder / CONFIG_NAME).is_file():
        return Config()
    sys.path.append(str(folder))  # As under nbgrader, it may import the files beside it.
    try:
        config: Config = PyFileConfigLoader(CONFIG_NAME, path=str(folder)).load_config()
    except Exception as error:
        raise PriorkitError(
            f"{folder / CONFIG_NAME} could not be read: {type(error).__name__}: {error}"
        ) from error
    finally:
        sys.path.remove(str(folder))
    return config


def put_alembic_on_path() -> None:
    """nbgrader runs `alembic` by name, which fails if its environment was never activated."""
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", "")
    if scripts not in path.split(os.pathsep):
        os.environ["PATH"] = os.pathsep.join([scripts, path])
