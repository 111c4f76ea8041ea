"""Read and write a course's own files. A write is whole or not at all."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from priorkit.errors import PriorkitError

STATE_VERSION = 1


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_text(text, encoding="utf-8", newline="\n")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def copy_into(folder: Path, named: Mapping[str, Path]) -> None:
    """`named` gives each file's name within `folder`."""
    for name, path in named.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).unlink(missing_ok=True)
        shutil.copyfile(path, folder / name)


def write_notebook(path: Path, notebook: NotebookNode) -> None:
    write_text(path, nbformat.writes(notebook) + "\n")


def read_notebook(path: Path) -> NotebookNode:
    try:
        notebook: NotebookNode = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise PriorkitError(f"{path} is not a readable notebook: {error}") from error
    return notebook


def read_state(path: Path) -> dict[str, Any]:
    state: dict[str, Any] = {"version": STATE_VERSION}
    if path.exists():
        try:
            state = json.loads(path.read_bytes())
        except ValueError as error:
            raise PriorkitError(
                f"{path} is damaged. Delete it and run this again; it holds none of your work."
            ) from error
    if state["version"] > STATE_VERSION:
        raise PriorkitError(f"{path} was written by a later priorkit. Upgrade priorkit.")
    return state


def write_state(path: Path, state: dict[str, Any]) -> None:
    write_text(path, json.dumps(state, indent=1) + "\n")
