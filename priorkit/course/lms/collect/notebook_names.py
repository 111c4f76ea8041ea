"""Give the worked notebook the assignment's name, by which formgrader lists it."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from priorkit.course.layout import Course
from priorkit.course.lists import some
from priorkit.course.lms.collect.unpacking import Bundle
from priorkit.teaching.notebooks.cells import functions_defined

_ENTRIES = {"text.html": "a text entry", "onlinetext.html": "a text entry", "link.html": "a link"}
_COPY_NUMBER = re.compile(r"(-[0-9]+| ?\([0-9]+\))+(?=\.ipynb$)")


def _sources(data: bytes) -> list[str] | None:
    """The text of each cell, or None if this is no notebook."""
    if not data[:64].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") or b'"cells"' not in data:
        return None
    try:
        return ["".join(cell["source"]).strip() for cell in json.loads(data)["cells"]]
    except (ValueError, KeyError, TypeError, RecursionError):
        return None


class Handout:
    """An assignment as it was released."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.assignment = assignment
        released = sorted(course.folder("release", assignment).glob("*.ipynb"))
        self._names = [path.name for path in released] or [f"{assignment}.ipynb"]
        self._blank = {text for path in released for text in _sources(path.read_bytes()) or []}
        self._exercises: Mapping[str, Sequence[str]] = {
            name: each.exercises for name, each in course.settings.assignments.items()
        }

    def _answers(self, sources: Sequence[str]) -> str | None:
        """The assignment of this course whose functions a notebook defines, ours on a tie."""
        defined = set(functions_defined("\n".join(sources)))
        hits = {name: len(defined.intersection(each)) for name, each in self._exercises.items()}
        best = max(hits, key=lambda name: (hits[name], name == self.assignment), default=None)
        return best if best and hits[best] else None

    def is_in(self, folder: Path) -> bool:
        """Whether a folder that was collected before holds a notebook of this assignment."""
        found = filter(None, (_sources(path.read_bytes()) for path in folder.rglob("*.ipynb")))
        return any(self._answers(sources) in (self.assignment, None) for sources in found)

    def arrange(self, bundle: Bundle) -> str | None:
        """Rename and add remarks. Returns the assignment answered, or None without a notebook."""
        read = {path: _sources(data) for path, data in bundle.files.items()}
        notebooks = {path: sources for path, sources in read.items() if sources is not None}
        if not notebooks:
            bundle.remarks.append(_no_notebook(list(bundle.files)))
            return None
        answers = {path: self._answers(sources) for path, sources in notebooks.items()}
        ours = [path for path in notebooks if answers[path] == self.assignment]
        if not ours and (other := next(filter(None, answers.values()), None)):
            bundle.remarks.append(f"The notebook is of the assignment {other}.")
            return other
        candidates = ours or list(notebooks)
        worked = [path for path in candidates if not self._blank.issuperset(notebooks[path])]
        distinct = list({tuple(notebooks[path]): path for path in worked or candidates}.values())
        if len(self._names) > 1:
            return self.assignment
        if len(distinct) > 1:
            names = some(map(str, distinct))
            bundle.remarks.append(f"More than one notebook: {names}. Grading picks one by content.")
        # Of versions that are worked alike, grading takes the one with the assignment's name.
        last = max(distinct, key=bundle.attachments.__getitem__)
        versions = len({_COPY_NUMBER.sub("", str(path)) for path in distinct}) == 1
        if len(distinct) == 1 or (versions and bundle.attachments[last]):
            self._rename(bundle, last)
        return self.assignment

    def _rename(self, bundle: Bundle, worked: PurePosixPath) -> None:
        (name,) = self._names
        for path in list(bundle.files):
            if path != worked and str(path).casefold() == name.casefold():
                bundle.move(path, f"{path.stem}-other.ipynb")
        bundle.move(worked, name)


def _no_notebook(paths: Sequence[PurePosixPath]) -> str:
    if not paths:
        return "No notebook."
    described = [
        f"{path} (empty or damaged)"
        if path.suffix.lower() == ".ipynb"
        else f"{_ENTRIES[path.name]} ({path})"
        if path.name in _ENTRIES
        else str(path)
        for path in paths
    ]
    return f"No notebook, only {some(described)}."
