"""A worked example: one function, whose docstring is the narrative and whose body is shown."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

Slider = tuple[float, float, float] | list[Any]
Results = Mapping[str, Any]

_CLAIM = re.compile(r"\[\[([^|\[\]]+)\|(.+?)\]\](?!\])", re.DOTALL)
_POWER_OF_TEN = re.compile(r"\\times10\^\{?(-?\d+)\}?")


@dataclass(frozen=True)
class Claim:
    """A number in the prose, written `[[0.43|posterior mean]]`, and the result that backs it."""

    text: str
    result: str

    def holds_for(self, value: float) -> bool:
        """Whether `value` rounds to the number as it is written."""
        digits = re.sub(r"\{,\}|[,\s]|\\?%", "", self.text).replace("−", "-")
        written = Decimal(_POWER_OF_TEN.sub(r"e\1", digits))
        last_place = 10.0 ** int(written.as_tuple().exponent)
        scaled = value * 100 if "%" in self.text else value
        return abs(scaled - float(written)) <= 0.5 * last_place * (1 + 1e-9)


@dataclass(frozen=True)
class Example:
    """What `@example` makes. Calling it runs the example."""

    function: Callable[..., Results]
    title: str
    sliders: Mapping[str, Slider]

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def narrative(self) -> tuple[str, str]:
        """The Markdown before the code, and after it."""
        text = _CLAIM.sub(r"\1", inspect.getdoc(self.function) or "")
        before, _, after = text.partition("\n---\n")
        return before.strip(), after.strip()

    @property
    def claims(self) -> list[Claim]:
        found = _CLAIM.findall(self.function.__doc__ or "")
        return [Claim(text, " ".join(result.split())) for text, result in found]

    def __call__(self, **settings: Any) -> Results:
        return self.function(**settings)


def example(
    *, title: str, sliders: Mapping[str, Slider] | None = None
) -> Callable[[Callable[..., Results]], Example]:
    """Make a function a worked example.

    The docstring is Markdown with LaTeX. A line holding only `---` divides what comes before
    the code from what to notice after it. Write a computed number as `[[0.43|posterior mean]]`:
    readers see 0.43, and `verify` checks that the result of that name rounds to it.

    The body is the code that students see, and may use whatever its module imports. It draws
    with pyplot and returns `{label: result}`. Numbers and text are tabulated, and anything else
    (a comparison, a derivation) is displayed.

    Args:
        title: The heading in the lesson.
        sliders: For some of the keyword parameters, `(low, high, step)` or a list of choices.
    """
    return lambda function: Example(function, title, dict(sliders or {}))
