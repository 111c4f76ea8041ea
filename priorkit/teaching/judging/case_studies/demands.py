"""Whether a prior honours the brief."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from priorkit.errors import AccuracyError, BayesError, ImproperError
from priorkit.teaching.authoring.case_parts import Chance, Demand, Expression, Fit
from priorkit.teaching.judging.case_studies.analysis import Analysis
from priorkit.teaching.judging.case_studies.variants import Data

_SLACK = 1e-6  # A prior may be fitted to a limit itself, and a table of it is good to about this.


@dataclass(frozen=True)
class Measured:
    """`side` is "low" or "high" for a miss, "improper" or "undefined" if there is no `value`."""

    demand: Demand
    value: float
    low: float
    high: float
    side: str

    @property
    def given(self) -> str:
        """With enough digits to show that it is outside its limits."""
        limits = {_number(self.demand, each) for each in (self.low, self.high)}
        shown = (_number(self.demand, self.value, digits) for digits in range(2, 7))
        return next((each for each in shown if each not in limits), f"{self.value:.8g}")

    @property
    def wanted(self) -> str:
        return _range(self.low, self.high, lambda limit: _number(self.demand, float(limit), 4))

    def sentence(self, data: Data) -> str:
        says = with_values(self.demand.says, data)
        if self.side in ("low", "high"):
            return f"Under your prior, {says} is {self.given}. It must be {self.wanted}."
        why = "because it is improper" if self.side == "improper" else "so it cannot be checked"
        return f"Under your prior, {says} is not defined, {why}."


def measure(demand: Demand, analysis: Analysis) -> Measured:
    low, high = (float(analysis.evaluate(each)) for each in (demand.low, demand.high))
    try:
        (value,) = analysis.values(demand.quantity)
    except AccuracyError:
        raise
    except BayesError as error:
        side = "improper" if isinstance(error, ImproperError) else "undefined"
        return Measured(demand, math.nan, low, high, side)
    side = "undefined" if math.isnan(value) else ""
    if value < low - _SLACK * abs(low):
        side = "low"
    elif value > high + _SLACK * abs(high):
        side = "high"
    return Measured(demand, value, low, high, side)


def stated_range(demand: Demand) -> str:
    """For the statement, which is the same for everyone."""

    def shown(limit: Expression) -> str:
        return f"`{limit}`" if isinstance(limit, str) else _number(demand, limit, 4)

    return _range(demand.low, demand.high, shown)


def with_values(text: str, data: Data) -> str:
    """An author's words, with the student's own number for each `name` of one."""

    def value(found: re.Match[str]) -> str:
        known = data.get(found[1])
        return f"{known:g}" if isinstance(known, int | float) else found[0]

    return re.sub(r"`(\w+)`", value, " ".join(text.split()))


def _range(low: Expression, high: Expression, shown: Callable[[Expression], str]) -> str:
    if high == math.inf:
        return f"at least {shown(low)}"
    return f"at most {shown(high)}" if low == -math.inf else f"from {shown(low)} to {shown(high)}"


def _number(demand: Demand, value: float, digits: int = 2) -> str:
    if isinstance(demand.quantity, Chance):
        if 0 < value < 1e-6:
            return "under 0.0001%"
        return f"{float(f'{100 * value:.{digits}g}'):g}%"
    if isinstance(demand.quantity, Fit) and 0 < value < 0.5:
        return (
            "under 1/1,000,000" if value < 1e-6 else f"1/{float(f'{1 / value:.{digits}g}'):,.15g}"
        )
    return f"{value:.{digits + 1}g}"
