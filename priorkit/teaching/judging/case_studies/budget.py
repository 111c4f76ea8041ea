"""Stop the judge's own work on a prior that is too costly, in whatever thread it runs."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

_CALLS_BETWEEN_LOOKS = 64


class OverBudget(BaseException):
    """It is no `Exception`, so that no handler in a library takes it for a failed attempt."""


@contextmanager
def processor_budget(seconds: float) -> Iterator[None]:
    """Raises OverBudget at a function call, once this thread has worked for so long."""
    deadline, calls = time.thread_time() + seconds, 0

    def on_call(frame: FrameType, event: str, argument: Any) -> None:
        nonlocal calls
        calls += 1
        if calls % _CALLS_BETWEEN_LOOKS == 0 and time.thread_time() > deadline:
            raise OverBudget

    previous = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(previous)
