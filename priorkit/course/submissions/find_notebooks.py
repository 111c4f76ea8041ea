"""Find the worked notebooks, by their content, among the files that a student handed in."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from priorkit.course.files import by_name, files_in
from priorkit.course.submissions import limits
from priorkit.course.submissions.folders import EXCHANGE_FILES
from priorkit.course.submissions.limits import MAX_FILES, MAX_NOTEBOOK_MB, MAX_TOTAL_MB, MB
from priorkit.course.submissions.match_cells import Cell, likeness, match_cells
from priorkit.course.submissions.reading import Edition, UnreadableNotebook, read_work
from priorkit.course.submissions.released_notebook import ReleasedNotebook
from priorkit.toolkit.wording import printable, some

_NOTEBOOK_SUFFIXES = (".json", ".txt", ".ipy", ".py", "")
_LISTED = 3


@dataclass
class Submission:
    """`notebooks` lacks one that was not found. `files` are the others, by relative name."""

    notebooks: dict[ReleasedNotebook, list[Cell]] = field(default_factory=dict)
    editions: dict[ReleasedNotebook, Edition] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Candidate:
    name: str
    cells: list[Cell]
    worked: int
    recognised: int
    well_named: bool
    edition: Edition

    @property
    def rank(self) -> tuple[int, bool, int]:
        return self.worked, self.well_named, self.recognised

    @property
    def text(self) -> list[str]:
        return [cell.words for cell in self.cells]


def open_submission(folder: Path, notebooks: Sequence[ReleasedNotebook]) -> Submission:
    paths = itertools.islice(files_in(folder), MAX_FILES + len(EXCHANGE_FILES) + 1)
    named = {name: p for name, p in by_name(folder, paths).items() if name not in EXCHANGE_FILES}
    handed = {printable(name): path for name, path in named.items()}
    sizes = {name: path.stat().st_size for name, path in handed.items()}
    small = {name: path for name, path in handed.items() if sizes[name] <= MAX_NOTEBOOK_MB * MB}
    if len(named) > MAX_FILES or sum(map(sizes.__getitem__, small)) > MAX_TOTAL_MB * MB:
        return _refused(f"{MAX_FILES:,} files or {MAX_TOTAL_MB} MB")

    candidates: dict[ReleasedNotebook, list[_Candidate]] = {released: [] for released in notebooks}
    faults: dict[str, str] = {}
    for name, path in handed.items():
        try:
            if not (_is_named_notebook(name) or path.suffix.lower() in _NOTEBOOK_SUFFIXES):
                raise UnreadableNotebook("is not a notebook")
            released, candidate = _best_match(name, path, notebooks)
            candidates[released].append(candidate)
        except UnreadableNotebook as fault:
            faults[name] = f"{name} {fault}"
        if sum(map(len, candidates.values())) > limits.MAX_NOTEBOOKS:
            return _refused(f"{limits.MAX_NOTEBOOKS} notebooks")
    others = {
        name: small[name]
        for name in faults
        if small.get(name) == folder / name and not _is_named_notebook(name)
    }
    submission = Submission(files=others)
    for released in notebooks:
        _choose(submission, released, candidates[released], faults)
    return submission


def _add_neighbours(files: dict[str, Path], notebook: str) -> None:
    """A notebook that was handed in inside a folder looks for its files beside it."""
    folder = notebook[: notebook.rfind("/") + 1]
    taken = {name.partition("/")[0] for name in files}
    for name, path in list(files.items()):
        beside = name.removeprefix(folder)
        if beside.partition("/")[0] not in taken:
            files[beside] = path


def _refused(limit: str) -> Submission:
    return Submission(attention=[f"Not graded: the submission is over the limit of {limit}."])


def _is_named_notebook(name: str) -> bool:
    return ".ipynb" in name.lower()


def _best_match(
    name: str, path: Path, notebooks: Sequence[ReleasedNotebook]
) -> tuple[ReleasedNotebook, _Candidate]:
    contents, edition = read_work(path)
    matches = {}
    for released in notebooks:
        cells = match_cells(released, contents)
        well_named = name == f"{released.name}.ipynb"
        matches[released] = _Candidate(name, cells, *likeness(released, cells), well_named, edition)

    def fit(released: ReleasedNotebook) -> tuple[bool, int]:
        match = matches[released]
        tasks = any(each.role in ("answer", "test") for each in released.cells)
        return match.well_named and (match.recognised > 0 or not tasks), match.recognised

    best = max(notebooks, key=fit)
    if not any(fit(best)):
        raise UnreadableNotebook("is a notebook, but holds none of this assignment's exercises")
    return best, matches[best]


def _choose(
    submission: Submission,
    released: ReleasedNotebook,
    candidates: list[_Candidate],
    faults: dict[str, str],
) -> None:
    broken = [fault for name, fault in faults.items() if _is_named_notebook(name)]
    best = max(candidates, key=lambda each: each.rank, default=None)
    # Beside a damaged notebook, a blank one is no evidence that the student did nothing.
    damaged = [fault for fault in broken if "holds none" not in fault]
    if best is None or (damaged and not best.worked):
        causes = some(broken or list(faults.values()) or ["no file holds it"], _LISTED, "; ")
        submission.attention.append(f"{released.name} is not graded: {causes}.")
        return
    submission.notebooks[released], submission.editions[released] = best.cells, best.edition
    _add_neighbours(submission.files, best.name)
    if not best.well_named:
        submission.repairs.append(f"Graded {best.name} as {released.name}.ipynb.")
    if not best.worked and any(each.names for each in released.answers):
        submission.attention.append(f"{best.name} has no answers in it.")
    rivals = [each.name for each in candidates if each.worked and each.text != best.text]
    if rivals:
        submission.attention.append(
            f"Graded {best.name}, but there are other answers in {some(rivals, 4)}."
        )
    submission.attention += [f"Graded {best.name}, but {fault}." for fault in damaged[:_LISTED]]
