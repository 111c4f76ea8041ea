"""The cells that `priorkit handout` adds to a notebook, which grading passes over.

Editors drop ids and metadata, so such a cell ends with a digest of its own text. One that a
student has changed no longer matches, and runs like any cell of theirs.
"""

import hashlib

FIRST_CELL_ID = "get-priorkit"
KEYS_CELL_ID = "handout-keys"
_MARK = "# Added by priorkit handout: "


def sealed(source: str) -> str:
    return f"{source}\n{_MARK}{_digest(source)}"


def is_added(source: str) -> bool:
    text, mark, digest = source.rpartition(_MARK)
    return bool(mark) and digest.strip() == _digest(text)


def is_first_cell(source: str) -> bool:
    return "use_answer_keys" not in source and is_added(source)


def _digest(source: str) -> str:
    return hashlib.sha256("".join(source.split()).encode()).hexdigest()[:12]
