"""How formgrader shows a button's refusal."""

import functools
from typing import Any

from nbgrader.apps import api


def show_refusals_without_tracebacks() -> None:
    """Formgrader shows a traceback for any failure, also one that the log has explained."""
    capture_log = api.capture_log
    if hasattr(capture_log, "__wrapped__"):  # The server is configured at every request.
        return

    @functools.wraps(capture_log)
    def explained(step: Any, *arguments: Any) -> Any:
        result = capture_log(step, *arguments)
        if getattr(step, "refused", False):
            result.pop("error", None)
        return result

    api.capture_log = explained
