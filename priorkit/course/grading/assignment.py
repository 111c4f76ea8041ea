"""All that grading one assignment needs, made once for the whole class."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nbgrader.utils import find_all_files

from priorkit.course import files
from priorkit.course.grading.releases import released_paper, unreleased
from priorkit.course.layout import Course
from priorkit.course.settings import Limits
from priorkit.course.submissions.released_notebook import Paper
from priorkit.errors import GraderError, PriorkitError
from priorkit.registry import installed
from priorkit.teaching.judging import codec
from priorkit.teaching.judging.key import PUBLIC_SEED, Key, make_key
from priorkit.teaching.plain_data import numbers_in

_RULES = Path(__file__).parents[2]


@dataclass(frozen=True)
class Trial:
    """A key, and what a student's process is told of it: the inputs and a bound on answers."""

    key: Key
    cases: str
    count: int
    most: int

    @classmethod
    def of(cls, exercise: str, seed: str) -> "Trial":
        key = make_key(installed().exercise(exercise), seed)
        try:
            cases = codec.dumps(key.inputs)
        except TypeError as error:
            raise GraderError(f"an input of {exercise} cannot be sent: {error}") from error
        answers = (
            value
            for group in key.groups
            for case in group.cases
            for value in (case.expected, *(each.value for each in case.mistaken))
        )
        largest = max(numbers_in(value).size for value in answers)
        return cls(key, cases, len(key.inputs), 4 * largest + 2000)


@dataclass(frozen=True)
class Trials:
    public: Trial
    secret: Trial


@dataclass(frozen=True)
class Assignment:
    """`support` holds the instructor's files by relative name; a student may replace `editable`.

    `ignored_stderr` is the pattern of nbgrader's `IgnorePattern`, where that is switched on.
    """

    name: str
    papers: Sequence[Paper]
    support: Mapping[str, Path]
    editable: Sequence[str]
    limits: Limits
    seed: str
    ignored_stderr: str = ""

    @classmethod
    def of(cls, course: Course, name: str) -> "Assignment":
        """As released."""
        course.require(name)
        with course.gradebook() as gradebook:
            stored = sorted(gradebook.find_assignment(name).notebooks, key=lambda each: each.name)
            papers = [released_paper(course, name, notebook) for notebook in stored]
        source = course.folder("source", name)
        found = map(Path, find_all_files(str(source), [*course.directory.ignore, "*.ipynb"]))
        ignoring = course.config.IgnorePattern
        assignment = cls(
            name,
            papers,
            {path.relative_to(source).as_posix(): path for path in sorted(found)},
            course.config.Autograde.get("exclude_overwriting", {}).get(name, []),
            course.settings.limits_of(name),
            course.seed(),
            ignoring.get("pattern", "") if ignoring.get("enabled") else "",
        )
        if not stored:
            raise unreleased(name)
        for exercise in assignment.exercises:
            try:
                installed().exercise(exercise)
            except PriorkitError as error:
                cause = (
                    f"{name} cannot be graded: the plugin that provides {exercise!r} is not "
                    "installed. Install it again."
                )
                raise PriorkitError(" ".join([cause, *map(str, installed().problems)])) from error
        return assignment

    @property
    def exercises(self) -> list[str]:
        return list(dict.fromkeys(slot.exercise for each in self.papers for slot in each.checks))

    @cached_property
    def trials(self) -> dict[str, Trials | GraderError]:
        """By exercise. One whose plugin fails is a grader error, and the others are graded."""
        made: dict[str, Trials | GraderError] = {}
        for name in self.exercises:
            try:
                made[name] = Trials(Trial.of(name, PUBLIC_SEED), Trial.of(name, self.seed))
            except GraderError as error:
                made[name] = error
        return made

    @property
    def longest_seconds(self) -> float:
        """What one submission can take at most: two passes of each notebook, and a last step."""
        return 2 * len(self.papers) * (self.limits.notebook_seconds + self.limits.exercise_seconds)

    def require_keys(self) -> None:
        """Raises the first grader error, if there is one."""
        for trials in self.trials.values():
            if isinstance(trials, GraderError):
                raise GraderError(f"{self.name} cannot be graded: {trials}.")

    @cached_property
    def digest(self) -> str:
        """Changes when anything but the submission could change a mark or a diagnosis."""
        papers = [(p.name, p.released.cells, p.sources, p.assigned) for p in self.papers]
        about = [self.seed, self.ignored_stderr, vars(self.limits), papers]
        total = hashlib.sha256(json.dumps([*about, [*self.support], [*self.editable]]).encode())
        for path in self.support.values():
            total.update(path.read_bytes())
        for trials in self.trials.values():
            for trial in (trials.public, trials.secret) if isinstance(trials, Trials) else ():
                for group in trial.key.groups:
                    # The answers to misread inputs follow from the rest, and are slow to work out.
                    cases = [(case.inputs, case.expected, case.mistaken) for case in group.cases]
                    total.update(codec.dumps(cases).encode())
        # The grader's rules, comparators and tutors' sentences are code.
        plugins = {at for name in self.exercises for at in installed().provider(name).locations}
        for code in _code_in([_RULES, *map(Path, sorted(plugins))]):
            total.update(code)
        return total.hexdigest()


def _code_in(places: Iterable[Path]) -> Iterator[bytes]:
    for place in places:
        for path in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
            yield path.read_bytes()


def unreleased_changes(course: Course, assignment: Assignment) -> list[str]:
    """The test cells and points that have been edited in `source/` since it was released."""
    changed = []
    for paper in assignment.papers:
        path = course.folder("source", assignment.name) / f"{paper.name}.ipynb"
        slots = {slot.label: slot for slot in paper.slots}
        for cell in files.read_notebook(path).cells if path.exists() else []:
            grading = cell.metadata.get("nbgrader", {})
            slot = slots.get(grading.get("grade_id"))
            if grading.get("grade") and not (
                slot
                and slot.cell.metadata.nbgrader.get("points") == grading.get("points")
                and (
                    slot.role != "test"
                    or "AUTOTEST" in cell.source
                    or cell.source.split() == paper.sources[slot.label].split()
                )
            ):
                changed.append(str(grading.get("grade_id")))
    return changed
