"""The code that `priorkit handout` adds to a notebook, which grading passes over.

It stands at the top of a cell. Editors drop ids and metadata, so it ends with a digest of its own
text. If a student changes it, that no longer matches, and it runs like any code of theirs.
"""

import hashlib

_MARK = "\n# Added by priorkit handout: "


def sealed(source: str) -> str:
    return f"{source}{_MARK}{_digest(source)}"


def without_added(source: str) -> str | None:
    """The rest of a cell, or None if a handout added all of it."""
    added, mark, after = source.partition(_MARK)
    digest, _, rest = after.partition("\n")
    if not mark or digest.strip() != _digest(added):
        return source
    return rest if rest.strip() else None


def without_first_cell(source: str) -> str:
    """The same for a student's own check, which installs nothing but may need the keys."""
    return source if "use_answer_keys" in source else without_added(source) or ""


def _digest(source: str) -> str:
    return hashlib.sha256("".join(source.split()).encode()).hexdigest()[:12]
