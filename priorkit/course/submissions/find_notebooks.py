"""Find the worked notebooks, by their content, among the files that a student handed in."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from priorkit.course.grading.wording import printable
from priorkit.course.lists import some
from priorkit.course.records import MAX_NOTEBOOK_MB, files_in
from priorkit.course.submissions.match_cells import Cell, identify, likeness
from priorkit.course.submissions.reading import Edition, Unreadable, read_work
from priorkit.course.submissions.released_notebook import Paper

MAX_FILES = 1_000
MAX_NOTEBOOKS = 50
MAX_TOTAL_MB = 200
EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")
_NOTEBOOK_SUFFIXES = (".json", ".txt", ".ipy", ".py", "")
_LISTED = 3


@dataclass
class Submission:
    """`notebooks` lacks a paper that was not found. `files` are the others, by relative name."""

    notebooks: dict[Paper, list[Cell]] = field(default_factory=dict)
    editions: dict[Paper, Edition] = field(default_factory=dict)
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


def open_submission(folder: Path, papers: Sequence[Paper]) -> Submission:
    paths = list(itertools.islice(files_in(folder), MAX_FILES + 1))
    named = {printable(path.relative_to(folder).as_posix()): path for path in paths}
    handed = {name: path for name, path in named.items() if name not in EXCHANGE_FILES}
    sizes = {name: path.stat().st_size for name, path in handed.items()}
    small = {name: path for name, path in handed.items() if sizes[name] <= MAX_NOTEBOOK_MB * 2**20}
    if len(paths) > MAX_FILES or sum(map(sizes.__getitem__, small)) > MAX_TOTAL_MB * 2**20:
        return _refused(f"{MAX_FILES:,} files or {MAX_TOTAL_MB} MB")

    candidates: dict[Paper, list[_Candidate]] = {paper: [] for paper in papers}
    faults: dict[str, str] = {}
    for name, path in handed.items():
        try:
            if not (_is_named_notebook(name) or path.suffix.lower() in _NOTEBOOK_SUFFIXES):
                raise Unreadable("is not a notebook")
            paper, candidate = _best_match(name, path, papers)
            candidates[paper].append(candidate)
        except Unreadable as fault:
            faults[name] = f"{name} {fault}"
        if sum(map(len, candidates.values())) > MAX_NOTEBOOKS:
            return _refused(f"{MAX_NOTEBOOKS} notebooks")
    others = {
        name: small[name]
        for name in faults
        if small.get(name) == folder / name and not _is_named_notebook(name)
    }
    submission = Submission(files=others)
    for paper in papers:
        _choose(submission, paper, candidates[paper], faults)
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


def _best_match(name: str, path: Path, papers: Sequence[Paper]) -> tuple[Paper, _Candidate]:
    written, edition = read_work(path)
    matches = {}
    for paper in papers:
        cells = identify(paper, written)
        well_named = name == f"{paper.name}.ipynb"
        matches[paper] = _Candidate(name, cells, *likeness(paper, cells), well_named, edition)

    def fit(paper: Paper) -> tuple[bool, int]:
        match = matches[paper]
        tasks = any(slot.role in ("answer", "test") for slot in paper.slots)
        return match.well_named and (match.recognised > 0 or not tasks), match.recognised

    best = max(papers, key=fit)
    if not any(fit(best)):
        raise Unreadable("is a notebook, but holds none of this assignment's exercises")
    return best, matches[best]


def _choose(
    submission: Submission, paper: Paper, candidates: list[_Candidate], faults: dict[str, str]
) -> None:
    broken = [fault for name, fault in faults.items() if _is_named_notebook(name)]
    best = max(candidates, key=lambda each: each.rank, default=None)
    # Beside a damaged notebook, a blank one is no evidence that the student did nothing.
    damaged = [fault for fault in broken if "holds none" not in fault]
    if best is None or (damaged and not best.worked):
        causes = broken or list(faults.values()) or ["no file holds it"]
        submission.attention.append(f"{paper.name} is not graded: {some(causes, _LISTED, '; ')}.")
        return
    submission.notebooks[paper], submission.editions[paper] = best.cells, best.edition
    _add_neighbours(submission.files, best.name)
    if not best.well_named:
        submission.repairs.append(f"Graded {best.name} as {paper.name}.ipynb.")
    if not best.worked and any(slot.role == "answer" and slot.names for slot in paper.slots):
        submission.attention.append(f"{best.name} has no answers in it.")
    rivals = [each.name for each in candidates if each.worked and each.text != best.text]
    if rivals:
        submission.attention.append(
            f"Graded {best.name}, but there are other answers in {some(rivals, 4)}."
        )
    submission.attention += [f"Graded {best.name}, but {fault}." for fault in damaged[:_LISTED]]
