"""Read a course's lesson, and run it on the student's wheel for the figures of its web page."""

import copy
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from priorkit.course import files
from priorkit.course.build.lesson_files import current_lesson
from priorkit.course.handout.notebooks import clear_outputs
from priorkit.errors import PriorkitError
from priorkit.registry import InstalledUnit

_SECONDS_FOR_A_CELL = 600


@dataclass(frozen=True)
class Lesson:
    """`support` has the files in `lessons/` that the lesson names, such as pictures and data."""

    provider: InstalledUnit
    path: Path
    notebook: NotebookNode
    support: Mapping[str, Path]

    @classmethod
    def of(cls, root: Path, provider: InstalledUnit) -> Self:
        path = current_lesson(root, provider.unit.name)
        notebook = clear_outputs(files.read_notebook(path))
        text = "\n".join(cell.source for cell in notebook.cells).replace("%20", " ")
        beside = files.by_name(path.parent, files.files_in(path.parent))
        support = {
            name: file
            for name, file in beside.items()
            if file.suffix != ".ipynb" and any(f"{mark}{name}" in text for mark in "\"'(/")
        }
        return cls(provider, path, notebook, support)

    @property
    def stem(self) -> str:
        return f"{self.provider.unit.name}-lesson"

    def digest(self, wheel: str) -> str:
        """Changes with anything that could change the lesson's outputs."""
        return files.digest(
            {"": nbformat.writes(self.notebook).encode(), **self.support}, wheel.encode()
        )

    def run(self, environment: Mapping[str, str]) -> NotebookNode:
        """A copy with outputs. It runs in a folder of its own, as it would for a student."""
        notebook = copy.deepcopy(self.notebook)
        # With no folders to search, "python3" is this very Python.
        kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        client = NotebookClient(notebook, kernel, timeout=_SECONDS_FOR_A_CELL, record_timing=False)
        started: list[int] = []
        client.on_cell_execute = lambda cell, cell_index: started.append(cell_index + 1)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            files.copy_into(Path(folder), self.support)
            try:
                client.execute(
                    cleanup_kc=True,
                    cwd=folder,
                    env={name: text for name, text in environment.items() if name != "MPLBACKEND"},
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
            except CellExecutionError as error:
                raise self._failure(started[-1], f"raised {error.ename}: {error.evalue}") from error
            except (CellTimeoutError, DeadKernelError) as error:
                raise self._failure(started[-1], "made Python crash or hang") from error
        return notebook

    def _failure(self, cell: int, what: str) -> PriorkitError:
        return PriorkitError(
            f"lessons/{self.path.name} would not run for a student: cell {cell} "
            f"{what.rstrip('.')}. Mend it, or tag it raises-exception if it is meant to fail."
        )
