"""Give the worked notebook the assignment's name, by which formgrader lists it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from priorkit.course.layout import Course
from priorkit.course.lms.collect.unpacking import StudentFiles
from priorkit.course.submissions.reading import cells_in
from priorkit.teaching.notebooks.cells import functions_defined
from priorkit.toolkit.wording import some

_ENTRIES = dict.fromkeys(["text.html", "onlinetext.html", "text-entry.txt"], "a text entry")
_ENTRIES["link.html"] = "a link"
_COPY_NUMBER = re.compile(r"(-[0-9]+| ?\([0-9]+\))+(?=\.ipynb$)")


def _sources(data: bytes) -> list[str]:
    return [cell["source"].strip() for cell in cells_in(data)]


class NotebookNamer:
    """It knows the assignment as released, to tell which file is the worked notebook."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.assignment = assignment
        released = sorted(course.folder("release", assignment).glob("*.ipynb"))
        self._names = [path.name for path in released] or [f"{assignment}.ipynb"]
        self._blank = {text for path in released for text in _sources(path.read_bytes())}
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

    def could_be_ours(self, received: StudentFiles) -> bool:
        """Whether there is a notebook of this course, or one too damaged to tell."""
        named = [path for path in received.files if path.suffix.lower() == ".ipynb"]
        found = [_sources(data) for data in received.files.values()]
        if not any(found):
            return bool(named or received.notes)
        return any(self._answers(each) or any(self._blank.intersection(each)) for each in found)

    def arrange(self, received: StudentFiles) -> str | None:
        """Rename and add remarks. Returns the assignment answered, or None without a notebook."""
        notebooks = {p: found for p, data in received.files.items() if (found := _sources(data))}
        if not notebooks:
            received.remarks.append(_no_notebook(list(received.files)))
            return None
        answers = {path: self._answers(sources) for path, sources in notebooks.items()}
        ours = [path for path in notebooks if answers[path] == self.assignment]
        if not ours and (other := next(filter(None, answers.values()), None)):
            received.remarks.append(f"The notebook is of the assignment {other}.")
            return other
        candidates = ours or list(notebooks)
        worked = [path for path in candidates if not self._blank.issuperset(notebooks[path])]
        distinct = list({tuple(notebooks[path]): path for path in worked or candidates}.values())
        last = received.worked = max(distinct, key=received.attachments.__getitem__)
        if len(self._names) > 1:
            return self.assignment
        if len(distinct) > 1:
            names = some(map(str, distinct))
            received.remarks.append(
                f"More than one notebook: {names}. Grading picks one by content."
            )
        # Of versions that are worked alike, grading takes the one with the assignment's name.
        versions = len({_COPY_NUMBER.sub("", str(path)) for path in distinct}) == 1
        if len(distinct) == 1 or (versions and received.attachments[last]):
            self._rename(received, last)
        return self.assignment

    def _rename(self, received: StudentFiles, worked: PurePosixPath) -> None:
        (name,) = self._names
        for path in list(received.files):
            if path != worked and str(path).casefold() == name.casefold():
                received.move(path, f"{path.stem}-other.ipynb")
        received.move(worked, name)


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
