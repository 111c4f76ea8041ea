"""Find a person among others, from whatever name and ids each side happens to have."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Generic, TypeVar

from priorkit.course.names import spellings, words
from priorkit.course.submissions.receipts import Someone

Key = TypeVar("Key")
_WEIGHTS = {"id": 4, "part of an id": 2, "name": 1}


class People(Generic[Key]):
    def __init__(self, known: Mapping[Key, Someone]) -> None:
        self._known = known
        self._holders: dict[tuple[str, str], list[Key]] = defaultdict(list)
        for key, person in known.items():
            for clue in set(_clues(person)):
                self._holders[clue].append(key)

    def find(self, who: Someone) -> list[Key]:
        """Those who fit best. Ids count for more than a name, unless the name is clearly another's.

        >>> people = People({1: Someone("Jo Ng", ("7",)), 2: Someone("Jo Ng", ("jn@example.org",))})
        >>> people.find(Someone("Ng, Jo")), people.find(Someone("Jo Ng", ("JN",)))
        ([1, 2], [2])
        """
        hits = {(key, clue) for clue in _clues(who) for key in self._holders.get(clue, ())}
        scores: Counter[Key] = Counter()
        for key, kind, _ in {(key, kind, kind != "name" and text) for key, (kind, text) in hits}:
            if not _are_strangers(who, self._known[key]):
                scores[key] += _WEIGHTS[kind]
        best = max(scores.values(), default=0)
        return sorted((key for key in scores if scores[key] == best), key=str)


def typed(text: str) -> Someone:
    """What an instructor typed, which may be a name or an id."""
    return Someone(text, (text,))


def _clues(who: Someone) -> Iterator[tuple[str, str]]:
    for spelling in spellings(who.name):
        yield "name", spelling
    for each in filter(None, who.ids):
        yield "id", each.casefold()
        # A login is often the start of an email, and a spreadsheet drops leading zeros.
        yield "part of an id", each.casefold().partition("@")[0].lstrip("0")


def _are_strangers(one: Someone, other: Someone) -> bool:
    """One person's student number can be another's id in the LMS."""
    if any(not words(each.name) or each.name in each.ids for each in (one, other)):
        return False
    ours, theirs = words(one.name), words(other.name)
    shared = [word for word in ours if word in "".join(theirs)]
    return not (shared or any(word in "".join(ours) for word in theirs))
