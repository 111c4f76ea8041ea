"""What each student wrote themselves, read from their graded notebooks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from markupsafe import Markup

from priorkit.course.layout import Course
from priorkit.course.report.likeness import Phrases, code_phrases, prose_phrases, union
from priorkit.course.submissions.reading import cells_in, grading_of
from priorkit.teaching.notebooks.cells import WRITTEN


@dataclass(frozen=True)
class OwnWork:
    """`essays` is by question. `code` has each cell that is not as it was released."""

    essays: dict[str, str] = field(default_factory=dict)
    code: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Given:
    """What two students may share innocently: the course's own words, and the textbook's code."""

    cells: frozenset[str]
    prose: Phrases
    code: Phrases

    @classmethod
    def of(cls, course: Course, assignment: str) -> "Given":
        released = list(_cells(course.folder("release", assignment).glob("*.ipynb")))
        public = [*released, *_cells(course.root.glob("lessons/*.ipynb"))]
        solved = _cells(course.folder("source", assignment).glob("*.ipynb"))
        return cls(
            frozenset(source.strip() for _, _, source in released),
            union(prose_phrases(source) for kind, _, source in public if kind != "code"),
            union(code_phrases(source) for kind, _, source in [*public, *solved] if kind == "code"),
        )


def read_own_work(course: Course, assignment: str, student: str, given: Given) -> OwnWork:
    work, question = OwnWork(), ""
    folder = course.folder("autograded", assignment, student)
    for kind, label, source in _cells(folder.glob("*.ipynb")):
        # An essay runs on through the student's own cells below it.
        if label:
            question = "" if kind == "code" else label.removeprefix(WRITTEN)
        if not source.strip() or source.strip() in given.cells:
            continue
        if kind == "code":
            work.code.append(source)
        elif question:
            # Grading has turned Markdown that might be active into HTML.
            source = Markup(source).striptags() if source.startswith("<div>") else source
            work.essays[question] = f"{work.essays.get(question, '')}\n\n{source}".strip()
    return work


def _cells(paths: Iterable[Path]) -> Iterator[tuple[str, str, str]]:
    """The kind, nbgrader id and text of each."""
    for path in sorted(paths):
        for cell in cells_in(path.read_bytes()):
            yield cell.get("cell_type", ""), grading_of(cell).get("grade_id", ""), cell["source"]
