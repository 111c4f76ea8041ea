"""Let a student write `answer = 33%` or `answer = B`, which Python itself would not read."""

import ast
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from priorkit.teaching.display import ipython_shell
from priorkit.teaching.judging.short_key import ShortKey
from priorkit.teaching.judging.typed_answers import read_choice, read_number

_ASSIGNMENT = re.compile(r"^(\w+)[ \t]*=(?!=)([^#\n]{1,400})(?=#|$)", re.MULTILINE)
_HINT = re.compile(r"(?<=\bpk\.hint\()\w+(?=\))")
_ONE_LETTER = re.compile(r"\(?[A-Za-z][).]?")

# The options of each short question that this kernel knows. One that takes a number has none.
_known: dict[str, Sequence[str]] = {}


def options_in(keys: Iterable[object]) -> dict[str, Sequence[str]]:
    return {key.exercise: key.options for key in keys if isinstance(key, ShortKey)}


def quoted(source: str, options: Mapping[str, Sequence[str]] = _known, own: str = "") -> str:
    """A cell with such answers in quotes. The cell of the question `own` may hold nothing else."""

    def quote(line: re.Match[str]) -> str:
        name, typed = line[1], line[2].strip()
        needed = name in options and _needs_quotes(typed, tuple(options[name]))
        return f"{name} = {typed!r} " if needed else line[0]

    if own in options and "=" not in (alone := re.sub("#.*", "", source).strip()):
        source = f"{own} = {alone}" if _is_answer(alone, options[own]) else source
    return _ASSIGNMENT.sub(quote, source) if options else source


def read_bare_answers(keys: Iterable[object]) -> None:
    """From now on, have this kernel quote the answers to these questions as it runs each cell."""
    _known.update(options_in(keys))
    shell = ipython_shell()
    if _known and shell and _transform not in shell.input_transformers_cleanup:
        shell.input_transformers_cleanup.append(_transform)


def _transform(lines: list[str]) -> list[str]:
    # A number or a letter cannot say which question it answers, so a hint needs the name.
    source = _HINT.sub(lambda name: repr(name[0]) if name[0] in _known else name[0], "".join(lines))
    return quoted(source).splitlines(keepends=True)


def _is_answer(typed: str, options: Sequence[str]) -> bool:
    if options:
        return bool(_ONE_LETTER.fullmatch(typed)) or read_choice(typed, options) is not None
    return read_number(typed) is not None


@lru_cache(1024)  # A class gives few different answers.
def _needs_quotes(typed: str, options: tuple[str, ...]) -> bool:
    if not _is_answer(typed, options):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(typed, mode="eval")
    except SyntaxError:
        return True
    if options:
        return not isinstance(tree.body, ast.Constant)
    # These are Python too, but not as they are meant: 0,5 and 10^-3 and 1 in 4.
    misread = ast.Tuple | ast.BitXor | ast.Compare
    return any(isinstance(node, misread) for node in ast.walk(tree))
