"""Stop the judge's own work on a prior that is too costly, in whatever thread it runs."""

import ctypes
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

Result = TypeVar("Result")


class OverBudget(BaseException):
    """It is no `Exception`, so that no handler in a library takes it for a failed attempt."""


def within_budget(seconds: float, work: Callable[[], Result]) -> Result:
    """Raises OverBudget if `work` needs more of this thread's processor time than `seconds`.

    Only a thread itself can read that time. So work that was stopped too soon, because the
    machine was busy with other things, starts again with longer to run.
    """
    patience = 1.2 * seconds
    while True:
        began = time.thread_time()
        with suppress(OverBudget):
            result = _stopped_after(patience, work)
            if time.thread_time() - began <= seconds:
                return result
        if time.thread_time() - began > seconds:
            raise OverBudget
        patience *= 2


def _stopped_after(seconds: float, work: Callable[[], Result]) -> Result:
    worker, outcome = ctypes.c_ulong(threading.get_ident()), threading.Lock()

    def stop() -> None:
        if outcome.acquire(blocking=False):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(worker, ctypes.py_object(OverBudget))

    timer = threading.Timer(seconds, stop)
    timer.daemon = True
    timer.start()
    try:
        return work()
    finally:
        timer.cancel()
        if not outcome.acquire(blocking=False):
            timer.join()  # The stop is on its way, and must not arrive in the caller's later work.
