"""Students' names as links to their feedback, from a file and inside JupyterLab.

JupyterLab shows a page without its scripts, and refuses that page's links to other files unless
they go through its `view/` address. That address depends on the folder in which JupyterLab was
started. So a name has a link for each likely folder, and a style rule shows the right one.
"""

import os
from collections import Counter
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

from priorkit.course.gradebook.class_marks import ClassMarks, StudentResult
from priorkit.course.layout import Course
from priorkit.toolkit.wording import printable

_FOLDERS_TRIED = 4
_LINK = Markup('<a class="name {}" dir="auto" href="{}">{}</a>')


class Links:
    """For the page at `out`."""

    def __init__(self, course: Course, marks: ClassMarks, out: Path) -> None:
        self._course, self._marks, self._page = course, marks, out.resolve()
        root = course.root.resolve()
        roots = [each for each in self._page.parents if root.is_relative_to(each)]
        self._paths_in_jupyter = [self._page.relative_to(each) for each in roots[:_FOLDERS_TRIED]]
        # From the page up to Jupyter's own address, and down through `view/` to the page's folder.
        self._views = [
            f"{'../' * len(path.parts)}view/{_url(path.parent)}/" for path in self._paths_in_jupyter
        ]
        bearers = Counter(result.student.name for result in marks.results)
        self._named = {
            each.student.id: self._links(each, _name(each, bearers)) for each in marks.results
        }

    def named(self, result: StudentResult) -> Markup:
        return self._named[result.student.id]

    def addresses_in_jupyter(self) -> list[Markup]:
        """How the page's own address ends, for each folder that JupyterLab may have started in."""
        return [Markup(f"/files/{_url(path)}") for path in self._paths_in_jupyter]

    def _links(self, result: StudentResult, name: str) -> Markup:
        if result.status == "no submission":
            return Markup('<span class="name" dir="auto">{}</span>').format(name)
        feedback = self._feedback(result)
        if feedback is None:
            folder = self._course.folder("submitted", self._marks.assignment, result.student.id)
            return _LINK.format("folder", self._relative(folder), name)
        address = self._relative(feedback)
        links = [_LINK.format("page", address, name)]
        for number, view in enumerate(self._views):
            links.append(_LINK.format(f"viewed viewed-{number}", view + address, name))
        return Markup().join(links)

    def _feedback(self, result: StudentResult) -> Path | None:
        """Returns None where there is none for this work."""
        folder = self._course.folder("feedback", self._marks.assignment, result.student.id)
        names = sorted({notebook for notebook, _ in result.marks})
        return next(filter(Path.is_file, (folder / f"{name}.html" for name in names)), None)

    def _relative(self, target: Path) -> str:
        try:
            return "./" + _url(Path(os.path.relpath(target, self._page.parent)))
        except ValueError:  # It is on another Windows drive.
            return target.as_uri()


def _url(path: Path) -> str:
    """Spelt as JupyterLab spells it."""
    return quote(os.fsencode(path.as_posix()), safe="/!'()*")


def _name(result: StudentResult, bearers: Counter[str]) -> str:
    """The name alone, unless two students share it or Canvas has run it together."""
    student = result.student
    unique = student.first_name and bearers[student.name] == 1
    return printable(student.name if unique else result.label)
