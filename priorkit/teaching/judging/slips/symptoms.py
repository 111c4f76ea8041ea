"""What is easy to see in the wrong values, though it does not fix their cause."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from priorkit.teaching.judging.misreadings import numeric
from priorkit.teaching.judging.slips.miss import Miss, comparable, distinct
from priorkit.toolkit.arrays import Array

_EDGE = "Check the statement's edge cases, and exactly when each applies."

_SPECIAL_VALUES: list[tuple[Callable[[Miss], NDArray[np.bool_]], str]] = [
    (
        lambda miss: np.isnan(miss.got) & np.isfinite(miss.right),
        "your answer has NaN where a number is right. Check for 0 / 0, inf - inf or 0 * inf, for "
        "the logarithm or root of a negative number, and any `nan` that you return on purpose.",
    ),
    (
        lambda miss: ~np.isfinite(miss.got) & np.isfinite(miss.right),
        "your answer is not finite where the right one is. Check for an overflow, a division by "
        "0 or the logarithm of 0, and any `inf` or `nan` that you return on purpose.",
    ),
    (
        lambda miss: np.isnan(miss.right) & ~np.isnan(miss.got),
        f"the right answer has `nan` where yours does not. {_EDGE}",
    ),
    (
        lambda miss: np.isinf(miss.right) & (miss.got != miss.right),
        f"the right answer has an infinity where yours does not. {_EDGE}",
    ),
]


def find_obvious(misses: Sequence[Miss]) -> str | None:
    """A special value that is there, or missing, in every case."""
    if all(miss.outcome.value is not None and miss.shaped is None for miss in misses):
        texts = {
            (isinstance(m.outcome.value, str), isinstance(m.case.expected, str)) for m in misses
        }
        if texts == {(False, True)}:
            return f"the right answer is a text, and yours is not. {_EDGE}"
        if texts == {(True, False)}:
            return f"your answer is a text, where numbers are right. {_EDGE}"
    if not comparable(misses):
        return None
    for test, sentence in _SPECIAL_VALUES:
        if all(test(miss).any() for miss in misses):
            return sentence
    if len({miss.right.tobytes() for miss in misses}) < 2:
        return None
    if all(not miss.got.any() for miss in misses):
        return (
            "your answer is exactly 0. Check for rounding, an underflow, a whole-number division, "
            "and a sum or an integral that misses its terms."
        )
    if len(misses) > 2 and len({miss.got.tobytes() for miss in misses}) == 1:
        return (
            "your answer is the same, though the right one varies. Check which inputs it uses, and "
            "that no search stops at its start or at a bound."
        )
    return _unchanged_input(misses) or _proportions(misses) or _centre(misses)


def find_vague(misses: Sequence[Miss]) -> str | None:
    """The answer is nearly right, is spread wrongly, or ignores a limit that binds."""
    if not comparable(misses):
        return None
    if all(miss.is_draws for miss in misses):
        return _spread(misses)
    if len(misses) > 1 and all(((m.right == 0) & (m.got < -1e-3)).any() for m in misses):
        return f"your answer has a negative number where 0 is right. {_EDGE}"
    if len(misses) > 1 and all(not miss.right.any() for miss in misses):
        return f"the right answer is 0, and yours is not. {_EDGE}"
    aligned = [miss.group.compare.aligned(miss.got, miss.right) for miss in misses]
    if all(_close(got, miss.right, 0.01) for got, miss in zip(aligned, misses, strict=True)):
        free = any(miss.is_up_to_constant for miss in misses)
        return (
            f"your answer is within 1% of {'a' if free else 'the'} right one, which is not close "
            "enough. Check for a rounded constant, an approximation, a coarse grid or tolerance, "
            "and a small term that is wrong or missing."
        )
    return None


def _close(got: Array, other: Array, within: float = 1e-6) -> bool:
    return got.shape == other.shape and np.allclose(got, other, within, 1e-300, equal_nan=True)


def _mends(miss: Miss, mended: Array) -> bool:
    """Whether `mended` is the right answer, and far nearer to it than the returned one."""
    left, error = np.abs(mended - miss.right).sum(), np.abs(miss.got - miss.right).sum()
    return _close(mended, miss.right, 1e-3) and bool(left < 1e-3 * error)


def _unchanged_input(misses: Sequence[Miss]) -> str | None:
    inputs = [numeric(miss.case.inputs) for miss in misses]
    for name in inputs[0] if distinct(misses) > 2 else ():
        values = [np.ravel(each.get(name, [])) for each in inputs]
        if all(_close(miss.got, value) for miss, value in zip(misses, values, strict=True)):
            return f"your answer equals `{name}`, as it was passed in. Check what you return."
    return None


def _proportions(misses: Sequence[Miss]) -> str | None:
    """The numbers of each answer are right relative to one another, or do not add up."""
    if any(miss.is_draws or miss.is_up_to_constant for miss in misses):
        return None
    varied = sum(len(set(miss.right[miss.right != 0])) > 1 for miss in misses) > 1
    if not varied:
        return None
    shares = all(abs(miss.right.sum() - 1) < 1e-9 for miss in misses)
    if all(_mends(miss, miss.got * miss.right.sum() / miss.got.sum()) for miss in misses):
        if shares:
            return "your numbers are in the right proportions, but do not add up to 1. Normalise."
        return (
            "your numbers are in the right proportions, but their total is wrong. Check the factor "
            "that they share."
        )
    if all(_mends(miss, miss.got - np.mean(miss.got - miss.right)) for miss in misses):
        return "your numbers are all out by the same amount. Check the term that they share."
    if shares and all(abs(miss.got.sum() - 1) > 0.01 for miss in misses):
        return "your numbers do not add up to 1, as the right ones do. Check how you normalise."
    return None


def _centre(misses: Sequence[Miss]) -> str | None:
    if any(miss.right.size < 2 for miss in misses):
        return None
    if len({round(float(miss.right.sum()), 9) for miss in misses}) < 2:
        return None
    errors = [miss.got - miss.right for miss in misses]
    if not all(abs(error.sum()) < 1e-4 * np.abs(error).sum() for error in errors):
        return None
    if all(miss.right.size == 2 for miss in misses):
        return "your two numbers have the right midpoint. Check the distance between them."
    return "your numbers have the right average. Check how far each lies from it."


def _spread(misses: Sequence[Miss]) -> str | None:
    if any(getattr(miss.case.expected, "ndim", 0) != 1 or miss.right.size < 500 for miss in misses):
        return None

    def spread(draws: Array) -> np.float64:
        return np.float64(np.ptp(np.quantile(draws, [0.1, 0.9])))

    ratios = np.array([spread(miss.got) / spread(miss.right) for miss in misses])
    if (ratios < 0.75).all():
        return (
            "your draws are less spread out than right ones. Check that all that is uncertain is "
            "drawn, and afresh each time."
        )
    if (ratios > 1 / 0.75).all():
        return "your draws are more spread out than right ones. Check each scale that you pass."
    return None
