"""What a cell's saved outputs say. A student can alter them, so they never decide a mark."""

import re
from dataclasses import dataclass
from typing import Any

_HEADLINE = re.compile(r"\S [A-Za-z ]+: (\w+), (\d+\.?\d*) of (\d+\.?\d*) points")


@dataclass(frozen=True)
class Saved:
    """`checks` holds each reported exercise, with the share of its points that it earned."""

    ran_cleanly: bool = False
    checks: tuple[tuple[str, float], ...] = ()


def saved_in(cell: dict[str, Any]) -> Saved:
    outputs = cell.get("outputs")
    if not isinstance(outputs, list):
        return Saved()
    failed, checks = False, []
    for output in (each for each in outputs if isinstance(each, dict)):
        failed |= output.get("output_type") == "error" or output.get("name") == "stderr"
        # Some editors drop an output's metadata, so this goes by its text.
        data = output.get("data")
        text = data.get("text/plain") if isinstance(data, dict) else output.get("text")
        first = text[0] if isinstance(text, list) and text else text
        found = _HEADLINE.match(first[:300]) if isinstance(first, str) else None
        if found and float(found[3]):
            checks.append((found[1], min(1.0, float(found[2]) / float(found[3]))))
    return Saved(isinstance(cell.get("execution_count"), int) and not failed, tuple(checks))
