"""Wrong numbers that stand in a simple relation to the right ones."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from priorkit.teaching.judging.attempt import Outcome
from priorkit.teaching.judging.misreadings import numeric
from priorkit.teaching.judging.slips.miss import Miss, comparable, distinct, fit_of
from priorkit.teaching.plain_data import conform
from priorkit.toolkit.arrays import Array


@dataclass(frozen=True)
class Relation:
    """`words` completes "your answer is", and `check` says where to look."""

    words: str
    check: str


_Guess = Callable[[Miss], Array | None]
_Operations = list[tuple[np.ufunc, str, str]]

_SIGN = "Check each minus sign, and the order of each subtraction."
_PERCENT = "Check for a percentage in place of a proportion, or the reverse."
_POWER = "Check each square and square root: a variance is the square of a standard deviation."
_BASE = "Check the base: `np.log` is the natural logarithm."
_ODDS = "Check whether a probability, its odds or its log-odds is asked for."
_ONE_OFF = "Check for a 1 too many or too few, and where any count or range starts and ends."
_FACTOR = "Check for a factor that is missing, or one too many."
_TERM = "Check for a term that is missing, or one too many."
_EACH_USE = "Check each place where that enters your working."
_ORDER = "Check the order that the statement asks for."

_FUNCTIONS: list[tuple[Callable[[Array], Array], str, str]] = [
    (np.negative, "the right one with its sign flipped", _SIGN),
    (np.abs, "the right one without its minus signs", "Check that negative values stay negative."),
    (lambda x: np.maximum(x, 0), "the right one with 0 for each negative value", _SIGN),
    (lambda x: 1 - x, "1 minus the right one", "Check which event, tail or share is asked for."),
    (lambda x: 100 * x, "100 times the right one", _PERCENT),
    (lambda x: x / 100, "a hundredth of the right one", _PERCENT),
    (lambda x: 100 * (1 - x), "the complement of the right one, as a percentage", _PERCENT),
    (
        lambda x: 1 / x,
        "the reciprocal of the right one",
        "Check which way up each ratio goes: a scale is 1 over a rate, and a precision is 1 over "
        "a variance.",
    ),
    (np.square, "the square of the right one", _POWER),
    (np.sqrt, "the square root of the right one", _POWER),
    (lambda x: x**-2.0, "1 over the square of the right one", _POWER),
    (lambda x: x**-0.5, "1 over the square root of the right one", _POWER),
    (np.log, "the logarithm of the right one", "Check for a missing `exp`, or a `log` too many."),
    (np.exp, "`exp` of the right one", "Check for a missing `log`, or an `exp` too many."),
    (lambda x: -np.log(x), "minus the logarithm of the right one", "Check for a missing `exp`."),
    (np.log10, "the logarithm to base 10 of the right one", "Check for a logarithm too many."),
    (lambda x: x / math.log(10), "the right one divided by log 10, as base 10 would give", _BASE),
    (lambda x: x / math.log(2), "the right one divided by log 2, as base 2 would give", _BASE),
    (lambda x: x * math.log(10), "the right one times log 10", _BASE),
    (lambda x: x * math.log(2), "the right one times log 2", _BASE),
    (lambda x: x + 1, "1 more than the right one", _ONE_OFF),
    (lambda x: x - 1, "1 less than the right one", _ONE_OFF),
    (lambda x: x / (1 - x), "`p / (1 - p)`, where `p` is the right one", _ODDS),
    (lambda x: x / (1 + x), "`r / (1 + r)`, where `r` is the right one", _ODDS),
    (lambda x: np.log(x / (1 - x)), "the log-odds of the right one", _ODDS),
]
_FACTORS = {"2": 2.0, "3": 3.0, "4": 4.0, "10": 10.0, "1,000": 1e3, "sqrt(2)": math.sqrt(2)} | {
    "pi": math.pi,
    "2 pi": math.tau,
    "sqrt(2 pi)": math.sqrt(math.tau),
}
_TERMS = {"1/2": 0.5, "2": 2.0, "log 2": math.log(2), "log(2 pi) / 2": math.log(math.tau) / 2}
_SCALINGS: _Operations = [(np.multiply, "times", _FACTOR), (np.divide, "divided by", _FACTOR)]
_SHIFTS: _Operations = [(np.add, "plus", _TERM), (np.subtract, "minus", _TERM)]
_ORDERS: list[tuple[Callable[[Array], Array], str, str]] = [
    (lambda x: x[::-1], "the right one in reverse order", _ORDER),
    (np.sort, "the right one, sorted", _ORDER),
    (lambda x: np.sort(x)[::-1], "the right one, sorted downwards", _ORDER),
]
_RUNS: list[tuple[Callable[[Array], Array], str, str]] = [
    (np.cumsum, "the running total of the right one", "Check for a sum too many."),
    (lambda x: np.diff(x, prepend=0), "the steps of the right one", "Check for a missing sum."),
    (
        lambda x: x / x.sum(),
        "the right one, scaled to add up to 1",
        "Check for a division too many.",
    ),
]


def find(misses: Sequence[Miss]) -> str | None:
    relation = relation_of(misses) if comparable(misses) else None
    return f"your answer is {relation.words}. {relation.check}" if relation else None


def relation_of(misses: Sequence[Miss], widely: bool = True) -> Relation | None:
    """The simplest relation that holds exactly or, if none does, that holds nearly.

    Unless `widely`, only the few commonest are tried.
    """
    if rounded := _rounding(misses):
        return rounded
    if distinct(misses) < 2:
        return None
    nearly = None
    for guess, relation, one_of_many in _guesses(misses):
        if one_of_many and not widely:
            return nearly
        fit = fit_of(misses, guess, one_of_many)
        if fit == "exactly":
            return _qualified(misses, relation, "")
        if fit and not nearly:
            nearly = _qualified(misses, relation, "about ")
    return _misreading(misses) or nearly or _fitted(misses)


def _qualified(misses: Sequence[Miss], relation: Relation, about: str) -> Relation:
    ending = ", up to a constant" if any(miss.is_up_to_constant for miss in misses) else ""
    return Relation(f"{about}{relation.words}{ending}", relation.check)


def _guesses(misses: Sequence[Miss]) -> Iterator[tuple[_Guess, Relation, bool]]:
    """Each guess at the returned numbers, what it means, and whether it is one of many."""

    def of_right(function: Callable[[Array], Array]) -> _Guess:
        return lambda miss: function(miss.right)

    longest = 0 if misses[0].is_draws else max(miss.right.size for miss in misses)
    functions = list(_FUNCTIONS)
    if longest > 1:  # The order comes first: swapping (p, 1 - p) takes their complements too.
        functions[:0] = _ORDERS
    if longest > 2:
        functions += _RUNS
    for function, words, check in functions:
        yield of_right(function), Relation(words, check), False
    for name, factor in _FACTORS.items():
        yield from _applied(_SCALINGS, name, partial(_constant, factor), factor != 2)
    for name, term in _TERMS.items():
        yield from _applied(_SHIFTS, name, partial(_constant, term), True)
    for name, quantity in _quantities(misses):
        yield from _applied(_SCALINGS + _SHIFTS, name, quantity, True)


def _constant(value: float, miss: Miss) -> Array:
    return np.array(value)


def _combined(operation: np.ufunc, quantity: _Guess, miss: Miss) -> Array | None:
    by = quantity(miss)
    return None if by is None or by.size not in (1, miss.right.size) else operation(miss.right, by)


def _applied(
    operations: _Operations, name: str, by: _Guess, many: bool
) -> Iterator[tuple[_Guess, Relation, bool]]:
    for operation, words, check in operations:
        relation = Relation(f"the right one {words} {name}", check)
        yield partial(_combined, operation, by), relation, many


def _quantities(misses: Sequence[Miss]) -> Iterator[tuple[str, _Guess]]:
    """Simple functions of one input, as a student would type them, that vary between the cases."""
    of_value: dict[str, Callable[[Array], Array]] = {
        "{}": np.ravel,
        "abs({})": lambda x: np.abs(x.ravel()),
        "{} ** 2": lambda x: x.ravel() ** 2,
        "sqrt({})": lambda x: np.sqrt(x.ravel()),
        "log({})": lambda x: np.log(x.ravel()),
    }
    of_sequence: dict[str, Callable[[Array], float]] = {
        "len({})": len,
        "sqrt(len({}))": lambda x: math.sqrt(len(x)),
        "log(len({}))": lambda x: np.log(len(x)),
        "len({0}) / (len({0}) - 1)": lambda x: np.divide(len(x), len(x) - 1),
        "sqrt(len({0}) / (len({0}) - 1))": lambda x: np.sqrt(np.divide(len(x), len(x) - 1)),
        "sum({})": np.sum,
        "mean({})": lambda x: np.divide(x.sum(), x.size),
    }
    inputs = [numeric(miss.case.inputs) for miss in misses]
    for name in inputs[0]:
        if any(name not in each for each in inputs):
            continue
        values = [each[name].astype(float) for each in inputs]
        forms = of_value | of_sequence if all(value.ndim for value in values) else of_value
        for form, function in forms.items():
            found = {id(m): np.asarray(function(v)) for m, v in zip(misses, values, strict=True)}
            if len({each.tobytes() for each in found.values()}) > 1:
                yield f"`{form.format(name)}`", partial(_looked_up, found)


def _looked_up(found: dict[int, Array], miss: Miss) -> Array:
    return found[id(miss)]


def _fitted(misses: Sequence[Miss]) -> Relation | None:
    """A relation with any constant, which is left unsaid: an answer could hide a secret in it."""
    got = np.concatenate([miss.got for miss in misses])
    right = np.concatenate([miss.right for miss in misses])
    # Where the right answers hardly vary, any wrong ones are nearly a constant away from them.
    middles = np.abs([_middle(miss.right) for miss in misses])
    if not np.ptp(middles) > 0.01 * middles.max():
        return None
    factor, term = _middle(got / right), _middle(got - right)
    if fit_of(misses, lambda miss: miss.right * factor, one_of_many=True) == "exactly":
        return Relation("the right one times the same constant", "Check each constant factor.")
    # Beside a huge term the right answers would vanish, so the gaps are compared too.
    steady = np.ptp(got - right) < 1e-6 * np.ptp(middles)
    if steady and fit_of(misses, lambda miss: miss.right + term, one_of_many=True) == "exactly":
        return Relation(
            "the right one plus or minus the same constant", "Check each constant term."
        )
    return None


def _middle(numbers: Array) -> float:
    finite = numbers[np.isfinite(numbers)]
    return float(np.median(finite)) if finite.size else math.nan


def _rounding(misses: Sequence[Miss]) -> Relation | None:
    got = np.concatenate([miss.got for miss in misses])
    right = np.concatenate([miss.right for miss in misses])
    finite = np.isfinite(right)
    if misses[0].is_draws or not np.array_equal(got[~finite], right[~finite], equal_nan=True):
        return None
    got, right = got[finite], right[finite]
    magnitude = 10 ** np.floor(np.log10(np.where(right == 0, 1, np.abs(right))))
    units = {"a whole number": 1.0, "1 decimal place": 0.1}
    units |= {f"{places} decimal places": 10.0**-places for places in range(2, 11)}
    figures = {f"{n} significant figures": magnitude * 10.0 ** (1 - n) for n in range(2, 7)}
    for words, unit in (units | figures).items():
        steps, true_steps = got / unit, right / unit
        on_grid = (np.abs(steps - np.round(steps)) < 1e-6) & (np.abs(steps) < 1e9)
        lost = (np.abs(true_steps - np.round(true_steps)) > 1e-3) & (got != 0)
        if not (on_grid & (np.abs(steps - true_steps) < 1)).all():
            continue
        # A few digits that agree and then stop dead are no accident, as one 0.5 or 1 may be.
        digits = {f"{abs(step):.0f}".strip("0") for step in steps[lost]}
        if sum(map(len, digits)) > 2:
            check = "Check for rounding, or a coarse grid or integer array, which lose digits too."
            return Relation(f"the right one cut short to {words}", check)
    return None


def _misreading(misses: Sequence[Miss]) -> Relation | None:
    def answer(words: str, miss: Miss) -> Array | None:
        value = conform(miss.case.misread.get(words), miss.case.expected)
        return None if value is None else miss.numbers(value)

    def contradicted(words: str) -> bool:
        """Whether it would have failed a case of these groups that the answer passed."""
        failed = {id(miss.case) for miss in misses}
        others = (
            Miss(group, case, Outcome("returned", case.expected))
            for group in {id(miss.group): miss.group for miss in misses}.values()
            for case in group.cases
            if id(case) not in failed
        )
        return any(not each.accepts(each.case.misread.get(words)) for each in others)

    fits = {
        words: fit_of(misses, partial(answer, words), one_of_many=True)
        for words in misses[0].case.misread
    }
    for wanted, about in (("exactly", ""), ("about", "about ")):
        if found := [
            words for words, fit in fits.items() if fit == wanted and not contradicted(words)
        ]:
            # Several misreadings can come to the same, and the values cannot tell them apart.
            found = [words for words in found if " each " not in words] or found
            words = f"what a right one gives with {', or with '.join(found[:3])}"
            checks = {_where_to_look(each) for each in found}
            check = checks.pop() if len(checks) == 1 else _EACH_USE
            return _qualified(misses, Relation(words, check), about)
    return None


def _where_to_look(misreading: str) -> str:
    if misreading.endswith("swapped") or " in place of " in misreading:
        return "Check which is which, in your `def` line and wherever they are used."
    if misreading.endswith(("squared", "square root")):
        return f"{_POWER} The `scale` of scipy's normal is a standard deviation."
    if misreading.endswith("reciprocal"):
        return "Check which way up each ratio goes: scipy's `scale` is 1 over a rate."
    return _EACH_USE
