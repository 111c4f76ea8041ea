"""An answer of several parts, such as a mean and an sd, of which only some are wrong."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from priorkit.teaching.judging.slips.miss import Miss, comparable, distinct, fit_of
from priorkit.teaching.judging.slips.relations import relation_of
from priorkit.teaching.plain_data import numbers_in, parts_of
from priorkit.toolkit.arrays import Array

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


def find_slips(misses: Sequence[Miss]) -> str | None:
    """Two parts are swapped, or some wrong part stands in a simple relation to the right one."""
    parts = _parts(misses)
    right, wrong = _right_and_wrong(parts)
    if len(wrong) == 2 and _swapped(*(parts[name] for name in wrong)):
        return (
            f"the {_listed(wrong)} parts of your answer are swapped. Check the order that the "
            "statement asks for."
        )
    # Hundreds of guesses at each of several parts would match one of them by chance.
    widely = len(wrong) == 1
    relations = {name: found for name in wrong if (found := relation_of(parts[name], widely))}
    if not relations:
        return None
    claims = [f"the {name} part of your answer is {each.words}" for name, each in relations.items()]
    sentences = [", and ".join(claims) + "."]
    if right:
        sentences.append(f"The {_listed(right)} {'are' if right[1:] else 'is'} right.")
    sentences += dict.fromkeys(each.check for each in relations.values())
    if rest := [name for name in wrong if name not in relations]:
        sentences.append(f"Then look at the {_listed(rest)}.")
    return " ".join(sentences)


def find_wrong_part(misses: Sequence[Miss]) -> str | None:
    """Some parts are right every time, which narrows the search."""
    parts = _parts(misses)
    right, wrong = _right_and_wrong(parts)
    # A part that is right by luck, or because it is always 0, narrows nothing.
    if wrong and len(right) >= len(wrong) and any(distinct(parts[name]) > 1 for name in right):
        subject = "parts of your answer are" if right[1:] else "part of your answer is"
        return f"the {_listed(right)} {subject} right. Look at the {_listed(wrong)}."
    if not _separable(misses) or len(misses) < 2 or min(m.right.size for m in misses) < 2:
        return None
    for end, rest in (("last", (0, -1)), ("first", (1, None))):
        if all(miss.only(*rest).part_is_right() for miss in misses):
            return f"only the {end} number of your answer is wrong. Check that end of your loop."
    return None


def _right_and_wrong(parts: dict[str, list[Miss]]) -> tuple[list[str], list[str]]:
    right = [name for name, part in parts.items() if all(map(Miss.part_is_right, part))]
    return right, [name for name in parts if name not in right]


def _separable(misses: Sequence[Miss]) -> bool:
    """Whether a part can be right or wrong by itself, which some comparators do not allow."""
    joint = any(miss.is_draws or miss.is_up_to_constant for miss in misses)
    return not joint and comparable(misses)


def _parts(misses: Sequence[Miss]) -> dict[str, list[Miss]]:
    """The cases again for each part, if every answer in their groups has the same few."""
    if not _separable(misses):
        return {}
    answers = [case.expected for miss in misses for case in miss.group.cases]
    counts = {len(parts_of(each) or ()) for each in answers if not isinstance(each, str)}
    if len(counts) > 1 or not 2 <= (count := counts.pop()) <= len(ORDINALS):
        return {}
    parts: dict[str, list[Miss]] = {name: [] for name in ORDINALS[:count]}
    for miss in misses:
        sizes = (numbers_in(part).size for part in parts_of(miss.case.expected) or ())
        for name, ends in zip(parts, pairwise(accumulate(sizes, initial=0)), strict=True):
            parts[name].append(miss.only(*ends))
    return {name: part for name, part in parts.items() if all(m.right.size for m in part)}


def _swapped(first: Sequence[Miss], second: Sequence[Miss]) -> bool:
    other: dict[int, Array] = {}
    for one, two in zip(first, second, strict=True):
        other[id(one)], other[id(two)] = two.right, one.right
    return all(fit_of(part, lambda miss: other[id(miss)]) for part in (first, second))


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
