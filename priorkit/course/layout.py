"""A course folder: where its files are, and nbgrader's view of it."""

import os
import secrets
import sysconfig
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from priorkit.course.settings import FILE_NAME, Settings, read_settings
from priorkit.errors import PriorkitError

if TYPE_CHECKING:
    from nbgrader.api import Gradebook
    from nbgrader.coursedir import CourseDirectory
    from traitlets.config import Config

CONFIG_NAME = "nbgrader_config.py"
Step = Literal["source", "release", "submitted", "autograded", "feedback"]


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def here(cls) -> "Course":
        """The course in the working directory."""
        root = Path.cwd()
        if not (root / FILE_NAME).is_file():
            raise PriorkitError(
                f"{root} is not a course: it has no {FILE_NAME}. Run this in the course's folder, "
                "or make a course with `priorkit init DIR`."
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
        return read_settings(self.root / FILE_NAME)

    @cached_property
    def config(self) -> "Config":
        """The course's nbgrader configuration, with whatever the instructor has added."""
        from traitlets.config.loader import PyFileConfigLoader

        try:
            config: Config = PyFileConfigLoader(CONFIG_NAME, path=str(self.root)).load_config()
        except PriorkitError:
            raise
        except Exception as error:
            raise PriorkitError(f"{CONFIG_NAME} could not be read: {error!r}") from error
        return config

    @cached_property
    def directory(self) -> "CourseDirectory":
        from nbgrader.coursedir import CourseDirectory

        return CourseDirectory(config=self.config)

    def folder(self, step: Step, assignment: str, student: str = ".") -> Path:
        """Such as `submitted/STUDENT/ASSIGNMENT`, or `source/ASSIGNMENT`."""
        name = getattr(self.directory, f"{step}_directory")
        return Path(self.directory.format_path(name, student, assignment))

    def gradebook(self) -> "Gradebook":
        """Use it in a `with` block."""
        from nbgrader.api import Gradebook

        put_alembic_on_path()
        return Gradebook(self.directory.db_url, self.directory.course_id)

    def require(self, assignment: str) -> None:
        """Refuse an assignment that the gradebook does not have, and name those that it has."""
        with self.gradebook() as gradebook:
            names = sorted(each.name for each in gradebook.assignments)
        if assignment not in names:
            raise PriorkitError(
                f"This course has no assignment {assignment!r}. "
                f"It has: {', '.join(names) or 'none'}. "
                f"To add one, list it in {FILE_NAME} and run `priorkit init .`"
            )


def put_alembic_on_path() -> None:
    """nbgrader runs `alembic` by name, which fails if its environment was never activated."""
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", "")
    if scripts not in path.split(os.pathsep):
        os.environ["PATH"] = os.pathsep.join([scripts, path])
