"""Find work that may be a hand-marked answer, typed somewhere other than in its own cell."""

import itertools
import keyword
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from priorkit.course.submissions.match_cells import Cell
from priorkit.course.submissions.released_notebook import ReleasedCell, ReleasedNotebook, squeezed
from priorkit.toolkit.wording import printable

# The fewest words that are taken for an answer. Remarks on code are common, and are short.
_WORDS_BELOW_QUESTION = 4
_WORDS_ABOVE_QUESTION = 7
_WORDS_BESIDE_CODE = 15
_WORDS_INSIDE_CODE = 40
_QUOTED = 50
_DOCUMENTS = {".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".md", ".txt", ".tex"}
_PICTURES = {".png", ".jpg", ".jpeg", ".heic"}
# Each sign of Chinese or Japanese counts as a word, since those have no spaces.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_]+")
_PAIR = re.compile(r"(?=\b([^\W\d]\w*) +([^\W\d]\w*))|[\u3040-\u9fff]{2}")
_PARTICULARS = re.compile(
    r"\W*(\w+ )?(names?|id|authors?|date|e-?mail|course|section|group|collaborators?|partners?)"
    r"[*_ ]*:.{0,80}",
    re.IGNORECASE,
)
_COMMAND = re.compile(r"[\s#]*([!%]|(pip|conda) install )")
_NO_CODE = re.compile(r"""\s*(#|["']*\s*$)""")
_MATHS_OR_PICTURE = re.compile(r"\$.+\$|!\[|<img|\\begin", re.DOTALL)


def misplaced_answer(
    released: ReleasedNotebook, cells: Sequence[Cell], original: ReleasedCell, files: Iterable[str]
) -> str:
    """Where the answer to an untouched cell might be, or "". `files` are the student's own."""
    own = [cell for cell in cells if cell.words and not (cell.untouched or cell.stand_in)]
    if original.kind == "code":
        found = _code_below(cells, original)
    else:
        title = _title(released, original)
        question = released.cells[max(original.index - 1, 0)]
        above = set(itertools.takewhile(lambda c: c.original not in (question, original), cells))
        fewest = {c: _WORDS_ABOVE_QUESTION if c in above else _WORDS_BELOW_QUESTION for c in own}
        found = next((c for c in own if _may_be_essay(released, c, title, fewest[c])), None)
    if found:
        added = " ".join(_added_lines(released, found.content.source))
        is_code = found.content.kind == original.kind == "code"
        words = squeezed(added if is_code else next(iter(prose_in(released, added)), added))
        quote = words if len(words) <= _QUOTED else f"{words[:_QUOTED].rsplit(' ', 1)[0]} ..."
        return f'the cell that has "{printable(quote)}"'
    code = "\n".join(cell.content.source for cell in cells if cell.content.kind == "code")
    for path in map(PurePosixPath, files):
        if path.suffix.lower() in _DOCUMENTS | _PICTURES and path.name not in code:
            return f"the file {path}"
    return ""


def prose_in(released: ReleasedNotebook, source: str) -> list[str]:
    """The lines of a code cell that are the student's sentences, as comments, strings or bare."""
    return [line for line in _added_lines(released, source) if _is_prose(line)]


def _code_below(cells: Sequence[Cell], original: ReleasedCell) -> Cell | None:
    """A new cell that follows the answer's own, or new code at the end of the notebook."""

    def new_cells(run: Sequence[Cell]) -> list[Cell]:
        gap = itertools.takewhile(lambda each: not (each.original and each.original.label), run)
        return [cell for cell in gap if cell.words and not (cell.untouched or _is_remark(cell))]

    start = next(at for at, cell in enumerate(cells) if cell.original is original)
    at_the_end = [cell for cell in new_cells(cells[:start:-1]) if cell.content.kind == "code"]
    return next(iter(new_cells(cells[start + 1 :]) + at_the_end), None)


def _is_remark(cell: Cell) -> bool:
    """It has a few words and no code, such as the student's name."""
    source = cell.content.source
    lines = [line for line in source.splitlines() if not _PARTICULARS.fullmatch(line)]
    if cell.content.kind != "code" or not all(map(_NO_CODE.match, lines)):
        return not any(map(str.strip, lines))
    is_work = any(sign in source for sign in "=($") or _MATHS_OR_PICTURE.search(source)
    return not (is_work or _is_sentence(lines, _WORDS_BELOW_QUESTION))


def _title(released: ReleasedNotebook, original: ReleasedCell) -> str:
    above = released.cells[max(original.index - 1, 0)].source
    heading = re.match(r"#+ [\d. ]*(.{12,})", above)
    return heading[1].strip().casefold() if heading else original.label.casefold()


def _may_be_essay(released: ReleasedNotebook, cell: Cell, title: str, fewest: int) -> bool:
    added = _added_lines(released, cell.content.source)
    lines = [line for line in added if not _PARTICULARS.fullmatch(line)]
    text = "\n".join(lines)
    if cell.content.kind == "code":
        return _holds_prose(lines, fewest)
    if cell.original and cell.original.role == "answer" and not cell.gathered:
        # Two answers may share one cell, under their titles.
        return len(title) > 8 and title in text.casefold()
    body = " ".join(line for line in lines if not line.startswith("#") or len(line.split()) > 8)
    return _is_sentence([body], fewest) or bool(_MATHS_OR_PICTURE.search(text))


def _holds_prose(lines: list[str], fewest: int) -> bool:
    if all(_is_prose(line) or _NO_CODE.match(line) for line in lines):
        return _is_sentence(filter(_is_prose, lines), fewest)
    for prose, run in itertools.groupby(lines, lambda x: _is_prose(x) or bool(_NO_CODE.match(x))):
        block = list(filter(_is_prose, run)) if prose else []
        margin = [line for line in block if not line[0].isspace()]
        comments = [line for line in block if line.lstrip().startswith("#")]
        if _count(margin) >= _WORDS_BESIDE_CODE or _count(comments) >= _WORDS_INSIDE_CODE:
            return True
    return False


def _is_prose(line: str) -> bool:
    """Python never has two names in a row, and a sentence nearly always does."""
    if _COMMAND.match(line):
        return False
    return any(not any(map(keyword.iskeyword, pair)) for pair in _PAIR.findall(line))


def _is_sentence(lines: Iterable[str], fewest: int) -> bool:
    """A few words that nearly all begin with a capital are a name, a date or a title."""
    words = [word for line in lines for word in _WORD.findall(line)]
    plain = sum(not word.istitle() for word in words)
    return len(words) >= _WORDS_BESIDE_CODE or (len(words) >= fewest and plain >= fewest // 2 + 1)


def _count(lines: Iterable[str]) -> int:
    return sum(len(_WORD.findall(line)) for line in lines)


def _added_lines(released: ReleasedNotebook, source: str) -> list[str]:
    known = _released_lines(released)
    return [line for line in source.splitlines() if line.strip() and line.strip() not in known]


@lru_cache(maxsize=32)
def _released_lines(released: ReleasedNotebook) -> frozenset[str]:
    return frozenset(line.strip() for each in released.cells for line in each.source.splitlines())
