"""Find texts that are nearly the same, in time that grows with their number and not its square.

A text is reduced to its phrases: the hashes of its runs of a few words or tokens. Texts are alike
if they share most phrases. That counts only if many of those are found almost nowhere else, since
stock sentences and short formulas are alike by nature.
"""

import keyword
import re
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Phrases = NDArray[np.uint64]

_WORDS_IN_A_PHRASE = 3
_TOKENS_IN_A_PHRASE = 8
_MOST_CHARACTERS = 20_000
_MIXERS = np.random.default_rng(0).integers(2**63, size=8, dtype=np.uint64) * np.uint64(2) + 1
# Each sign of Chinese or Japanese counts as a word, since those have no spaces.
_WORD = re.compile(r"[\u3040-\u9fff]|\w+")
_COMMENT = re.compile(r'#.*|"""[^"]*"""')
_VARIABLE = re.compile(rf"(?<![\w.])(?!(?:{'|'.join(keyword.kwlist)})\b)[^\W\d]\w*\b(?![.(])")
_TOKEN = re.compile(r"\w+|\S")
# Texts that are alike share some of their smallest hashes, so only those are looked up.
_LOOKED_UP = 24
_MOST_UNDER_ONE_HASH = 8
_MOST_COMPARED = 3
_MOST_ELSEWHERE = 3


def prose_phrases(text: str) -> Phrases:
    """Case, spacing and punctuation make no difference."""
    plain = unicodedata.normalize("NFKC", text[:_MOST_CHARACTERS]).casefold()
    return _phrases(_WORD.findall(plain), _WORDS_IN_A_PHRASE)


def code_phrases(source: str) -> Phrases:
    """Comments, spacing and the names of variables make no difference."""
    plain = _VARIABLE.sub("_", _COMMENT.sub("", source[:_MOST_CHARACTERS]))
    return _phrases(_TOKEN.findall(plain), _TOKENS_IN_A_PHRASE)


def union(parts: Iterable[Phrases]) -> Phrases:
    return np.unique(np.concatenate([np.empty(0, np.uint64), *parts]))


def among(phrases: Phrases, known: Phrases) -> NDArray[np.bool_]:
    """Which of `phrases` are in `known`. It never reads the whole of that, which may be long."""
    if not known.size:
        return np.zeros(phrases.size, bool)
    found: NDArray[np.bool_] = known.take(known.searchsorted(phrases), mode="clip") == phrases
    return found


@dataclass(frozen=True)
class Match:
    """Those whose texts are like the first one's, each with the unusual phrases in common."""

    first: str
    others: Mapping[str, Phrases]


def matches(texts: Mapping[str, Phrases], share: float, unusual: int) -> Iterator[Match]:
    """Sets of texts with a `share` of their phrases in common, at least `unusual` of them rare."""
    followers = _gathered(texts, share, unusual)
    # Each set counts once, so that a text does not become usual by being copied often.
    usual = usual_phrases(texts[name] for name in followers)
    for first, others in followers.items():
        rare = texts[first][~among(texts[first], usual)] if others else texts[first]
        shared = {other: rare[among(rare, texts[other])] for other in others}
        if telling := {other: each for other, each in shared.items() if each.size >= unusual}:
            yield Match(first, telling)


def usual_phrases(texts: Iterable[Phrases]) -> Phrases:
    """Those that more than a few of the texts have."""
    everything = np.concatenate([np.empty(0, np.uint64), *texts])
    phrases, counts = np.unique(everything, return_counts=True)
    return phrases[counts > 1 + _MOST_ELSEWHERE]


def _share_in_common(one: Phrases, other: Phrases) -> float:
    return int(among(one, other).sum()) / max(one.size, other.size, 1)


def _gathered(texts: Mapping[str, Phrases], share: float, least: int) -> dict[str, list[str]]:
    """Each text follows an earlier one that it is like, or else starts a set of its own."""
    followers: dict[str, list[str]] = {}
    holders: dict[int, list[str]] = defaultdict(list)
    for name, phrases in texts.items():
        smallest = phrases[:_LOOKED_UP].tolist() if phrases.size >= least else []
        votes = Counter(holder for each in smallest for holder in holders[each])
        likely = (holder for holder, _ in votes.most_common(_MOST_COMPARED))
        first = next((e for e in likely if _share_in_common(phrases, texts[e]) >= share), None)
        if first is not None:
            followers[first].append(name)
            continue
        followers[name] = []
        for each in smallest:
            if len(holders[each]) < _MOST_UNDER_ONE_HASH:
                holders[each].append(name)
    return followers


def _phrases(tokens: Sequence[str], length: int) -> Phrases:
    if len(tokens) < length:
        return np.empty(0, np.uint64)
    hashes = np.array([zlib.crc32(token.encode()) for token in tokens], np.uint64)
    return np.unique(np.convolve(hashes, _MIXERS[:length], "valid"))
