"""All that grading one assignment needs, made once for the whole class."""

import hashlib
import json
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from priorkit.course import files
from priorkit.course.grading.load_release import read_cells, released_notebooks, unreleased
from priorkit.course.layout import Course
from priorkit.course.settings import Limits
from priorkit.course.submissions.released_notebook import ReleasedNotebook
from priorkit.errors import GraderError, PriorkitError
from priorkit.registry import installed
from priorkit.teaching.authoring.value_task import ValueTask
from priorkit.teaching.checking.bare_answers import options_in
from priorkit.teaching.judging import codec
from priorkit.teaching.judging.key import PUBLIC_SEED, Key, make_key
from priorkit.teaching.judging.practice import make_value_key
from priorkit.teaching.judging.value_key import ValueKey
from priorkit.teaching.judging.verdict import Verdict
from priorkit.teaching.plain_data import numbers_in

_RULES = Path(__file__).parents[2]
_MOST_IN_A_VALUE = 20_000  # This leaves room in a reply for a case study's prior.


@dataclass(frozen=True)
class CaseSet:
    """A key, and what a student's process is told of it: the inputs and a bound on answers.

    `judged` remembers verdicts, since students with the same formula return the same numbers.
    """

    key: Key | ValueKey
    cases: str
    count: int
    most: int
    judged: dict[Hashable, Verdict] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of(cls, exercise: str, seed: str, final: bool = False) -> "CaseSet":
        task = installed().exercise(exercise)
        if isinstance(task, ValueTask):
            value_key = make_value_key(task)
            value_key = value_key.after_grading() if final else value_key
            inputs = value_key.inputs
            return cls(value_key, codec.dumps(inputs), len(inputs), _MOST_IN_A_VALUE)
        key = make_key(task, seed)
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
class CaseSets:
    public: CaseSet
    secret: CaseSet


@dataclass(frozen=True)
class ReleasedAssignment:
    """`support` holds the instructor's files by relative name; a student may replace `editable`.

    `ignored_stderr` is the pattern of nbgrader's `IgnorePattern`, where that is switched on.
    `final` is False where students see their results while they can still hand in again.
    """

    name: str
    notebooks: Sequence[ReleasedNotebook]
    support: Mapping[str, Path]
    editable: Sequence[str]
    limits: Limits
    seed: str
    ignored_stderr: str = ""
    final: bool = True

    @classmethod
    def of(cls, course: Course, name: str) -> "ReleasedAssignment":
        """Load the assignment as it was released."""
        course.require(name)
        notebooks = released_notebooks(course, name)
        ignoring = course.config.IgnorePattern
        assignment = cls(
            name,
            notebooks,
            course.support_files(name),
            course.config.Autograde.get("exclude_overwriting", {}).get(name, []),
            course.settings.limits_of(name),
            course.seed(),
            ignoring.get("pattern", "") if ignoring.get("enabled") else "",
        )
        if not notebooks:
            raise unreleased(name)
        for exercise in assignment.exercises:
            try:
                installed().exercise(exercise)
            except PriorkitError as error:
                cause = (
                    f"{name} cannot be graded: the plugin that provides {exercise!r} is not "
                    "installed. Install it again, or put back or mend its file in units/."
                )
                raise PriorkitError(" ".join([cause, *map(str, installed().problems)])) from error
        return assignment

    @property
    def exercises(self) -> list[str]:
        return list(
            dict.fromkeys(original.exercise for each in self.notebooks for original in each.checks)
        )

    @cached_property
    def case_sets(self) -> dict[str, CaseSets | GraderError]:
        """By exercise. One whose plugin fails is a grader error, and the others are graded."""
        made: dict[str, CaseSets | GraderError] = {}
        for name in self.exercises:
            try:
                public = CaseSet.of(name, PUBLIC_SEED, self.final)
                secret = public if isinstance(public.key, ValueKey) else CaseSet.of(name, self.seed)
                made[name] = CaseSets(public, secret)
            except GraderError as error:
                made[name] = error
        return made

    @cached_property
    def short_questions(self) -> dict[str, Sequence[str]]:
        """The options of each, by name."""
        made = (each for each in self.case_sets.values() if isinstance(each, CaseSets))
        return options_in(each.public.key for each in made)

    @property
    def longest_seconds(self) -> float:
        """What one submission can take at most: two runs of each notebook, and a last step."""
        return (
            2 * len(self.notebooks) * (self.limits.notebook_seconds + self.limits.exercise_seconds)
        )

    def require_keys(self) -> None:
        """Raises the first grader error, if there is one."""
        for case_sets in self.case_sets.values():
            if isinstance(case_sets, GraderError):
                raise GraderError(f"{self.name} cannot be graded: {case_sets}.")

    @cached_property
    def digest(self) -> str:
        """Changes when anything but the submission could change a mark or a diagnosis."""
        notebooks = [(p.name, p.notebook.cells, p.sources, p.assigned) for p in self.notebooks]
        about = [self.seed, self.ignored_stderr, vars(self.limits), notebooks]
        support = [files.digest(self.support), *self.editable]
        total = hashlib.sha256(json.dumps([*about, support]).encode())
        for case_sets in self.case_sets.values():
            for case_set in (
                (case_sets.public, case_sets.secret) if isinstance(case_sets, CaseSets) else ()
            ):
                for group in case_set.key.groups if isinstance(case_set.key, Key) else ():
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


def unreleased_changes(course: Course, assignment: ReleasedAssignment) -> list[str]:
    """The test cells and points that have been edited in `source/` since it was released."""
    changed = []
    for released in assignment.notebooks:
        path = course.folder("source", assignment.name) / f"{released.name}.ipynb"
        originals = {each.label: each for each in released.cells}
        for cell in read_cells(path).cells if path.exists() else []:
            if not (grading := cell.metadata.get("nbgrader", {})).get("grade"):
                continue
            original = originals.get(grading.get("grade_id"))
            same = original and original.points == grading.get("points")
            if same and original and original.role == "test" and "AUTOTEST" not in cell.source:
                same = cell.source.split() == released.sources[original.label].split()
            if not same:
                changed.append(str(grading.get("grade_id")))
    return changed
