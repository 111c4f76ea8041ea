"""A failed case, and whether some other numbers account for what was returned."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from priorkit.teaching.authoring.comparators import Draws, UpToConstant
from priorkit.teaching.judging.attempt import Outcome
from priorkit.teaching.judging.key import Case, Group
from priorkit.teaching.plain_data import Plain, agrees, conform, numbers_in, texts_in, with_numbers
from priorkit.toolkit.arrays import Array

Fit = Literal["exactly", "about"]

_EXACT = 1e-6
# An inexact guess may leave this share of the error unexplained.
_UNEXPLAINED, _UNEXPLAINED_IN_DRAWS = 0.1, 0.25
# The product of those shares over the cases is roughly the chance of so good a match by luck.
_LUCK, _LUCK_AMONG_MANY = 1e-5, 1e-7
# Whole numbers up to this size agree by chance too easily.
_SMALL_COUNT = 100


@dataclass(frozen=True)
class Miss:
    """One failed case. `part` picks the numbers in question out of all those in the answer."""

    group: Group
    case: Case
    outcome: Outcome
    part: tuple[int, int | None] = (0, None)

    def only(self, start: int, stop: int | None) -> "Miss":
        return replace(self, part=(start, stop))

    @cached_property
    def shaped(self) -> Plain:
        """The answer in the right one's form, or None if more than its numbers differs."""
        shaped = conform(self.outcome.value, self.case.expected)
        return shaped if texts_in(shaped) == texts_in(self.case.expected) else None

    @property
    def is_draws(self) -> bool:
        return isinstance(self.group.compare, Draws)

    @property
    def is_up_to_constant(self) -> bool:
        return isinstance(self.group.compare, UpToConstant)

    @cached_property
    def got(self) -> Array:
        return self.numbers(self.shaped)

    @cached_property
    def right(self) -> Array:
        return self.numbers(self.case.expected)

    def numbers(self, value: Plain) -> Array:
        return numbers_in(value)[slice(*self.part)]

    def put_into(self, value: Plain, numbers: Array) -> Plain:
        """`value`, with `numbers` in place of this part."""
        whole = numbers_in(value)
        whole[slice(*self.part)] = numbers
        return with_numbers(value, whole)

    def part_is_right(self) -> bool:
        return self.accepts(self.put_into(self.case.expected, self.got))

    def accepts(self, value: Plain) -> bool:
        return self._asks(self.group.compare.accepts, value, self.case.expected)

    def unexplained(self, guess: Array) -> float | None:
        """The share of the error that `guess` leaves, or None if it is no match."""
        got, right, compare = self.got, self.right, self.group.compare
        if guess.shape != got.shape or self._far_from(guess):
            return None
        whole_guess = guess
        if self.is_draws:
            got, right, guess = np.sort(got), np.sort(right), np.sort(guess)
        got, right = compare.aligned(got, guess), compare.aligned(right, guess)
        finite = np.isfinite(guess)
        if not finite.all():
            if not np.array_equal(got[~finite], guess[~finite], equal_nan=True):
                return None
            got, right, guess = got[finite], right[finite], guess[finite]
        left, size = np.abs(got - guess), np.abs(guess)
        if (left <= _EXACT * size + 1e-14 * size.max(initial=0)).all():
            return 0.0
        error = np.nan_to_num(np.abs(guess - right), nan=np.inf).sum()
        share = float(left.sum() / min(error, size.sum()))
        if not share <= (_UNEXPLAINED_IN_DRAWS if self.is_draws else _UNEXPLAINED):
            return None
        guessed = self.put_into(self.shaped, whole_guess)
        return share if self._asks(compare.resembles, self.shaped, guessed) else None

    @cached_property
    def _worst(self) -> tuple[int, float, float] | None:
        """Where the answer is furthest out, its value there, and how near a guess must come."""
        if self.is_draws or self.is_up_to_constant:
            return None
        errors = np.abs(self.got - self.right)
        if not np.isfinite(errors).all():
            return None
        at = int(errors.argmax())
        room = 2 * _UNEXPLAINED * min(errors.sum(), np.abs(self.got).sum())
        return at, float(self.got[at]), float(room + 2 * _EXACT * abs(self.got[at]))

    def _far_from(self, guess: Array) -> bool:
        """One subtraction rules out nearly all of the hundreds of guesses."""
        if self._worst is None:
            return False
        at, got, room = self._worst
        return not abs(guess.item(at) - got) <= room

    def tells(self, guess: Array) -> bool:
        """Whether a match means much. Many a slip gives 0, 1, NaN or an infinity."""
        right = self.group.compare.aligned(self.right, guess)
        differs = ~np.isclose(guess, right, rtol=10 * _EXACT, atol=0)
        return bool((differs & np.isfinite(guess) & (guess != 0) & (np.abs(guess) != 1)).any())

    def _asks(self, test: Callable[..., bool], got: Plain, other: Plain) -> bool:
        try:
            return agrees(test, got, other, self.case.inputs)
        except Exception:  # A plugin's comparator need not cope with made-up values.
            return False


def comparable(misses: Sequence[Miss]) -> bool:
    """Whether nothing but numbers is wrong in any of these cases."""
    return all(miss.shaped is not None and miss.right.size for miss in misses)


def distinct(misses: Sequence[Miss]) -> int:
    """How many different right answers, and different returned ones, there are at least."""
    return min(len({m.right.tobytes() for m in misses}), len({m.got.tobytes() for m in misses}))


def fit_of(
    misses: Sequence[Miss], guess: Callable[[Miss], Array | None], one_of_many: bool = False
) -> Fit | None:
    """How well `guess` matches in all the cases, if there are too many for that to be chance.

    More is asked of a guess that is `one_of_many`.
    """
    exact, luck, telling = True, 1.0, []
    for miss in misses:
        numbers = guess(miss)
        if numbers is None or (share := miss.unexplained(numbers)) is None:
            return None
        exact = exact and share == 0
        if miss.tells(numbers):
            telling.append(miss)
            luck *= max(share, 1e-3) ** min(numbers.size, 2)
    right = np.concatenate([miss.right for miss in misses])
    counts = bool(np.all((right == np.round(right)) & (np.abs(right) <= _SMALL_COUNT)))
    needed = 3 if one_of_many or counts or not exact else 2
    if counts and all(numbers_in(miss.case.expected).size == 1 for miss in misses):
        # Any rough method is out by one here and there, so one case that passes tells against it.
        if len(misses) < sum({m.group.name: len(m.group.cases) for m in misses}.values()):
            return None
        needed += one_of_many
    if distinct(telling) < needed:
        return None
    if exact:
        return "exactly"
    return "about" if luck <= (_LUCK_AMONG_MANY if one_of_many else _LUCK) else None
