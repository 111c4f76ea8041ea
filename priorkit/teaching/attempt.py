"""Call a function on cases and record, as plain data, what it did."""

import io
import logging
import os
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Any, Literal

import numpy as np

from priorkit.teaching.inputs import Inputs, realise
from priorkit.teaching.plain import Plain, to_plain

Kind = Literal["returned", "raised", "delegated", "missing", "timed-out", "crashed"]

_MAX_TEXT = 600
_HOST = Path(__file__).parent.parent
# A student's print() or input() runs code from these places, which is not delegation.
_PLUMBING = (__file__, f"{_HOST / 'course'}{os.sep}")


@dataclass(frozen=True)
class Outcome:
    """One call. `error` is an exception's type; `detail` and `line` say what happened where."""

    kind: Kind
    value: Plain = None
    error: str = ""
    detail: str = ""
    line: str = ""
    printed: str = ""


class _Printed(io.TextIOBase):
    """Keeps the start of what is printed."""

    text = ""

    def write(self, text: str) -> int:
        if len(self.text) < _MAX_TEXT:
            self.text += text[: _MAX_TEXT - len(self.text)]
        return len(text)


def attempt(
    function: Callable[..., Any], cases: Iterable[Inputs], banned: Sequence[str] | None = None
) -> list[Outcome]:
    """Call `function` once per case, by position, with nothing reaching the screen.

    Unless `banned` is None, a call that runs priorkit's own code, or any file whose path starts
    with one of `banned`, is recorded as delegated.
    """
    outcomes = []
    with _silenced() as printed:
        for inputs in cases:
            printed.text = ""
            arguments = [realise(value) for value in inputs.values()]
            borrowed: list[str] = []
            try:
                with _watching(banned, borrowed):
                    value = to_plain(function(*arguments))
                outcome = Outcome("returned", value, printed=printed.text)
            except (Exception, SystemExit, GeneratorExit) as error:
                outcome = _raised(error, function, printed.text)
            outcomes.append(Outcome("delegated", detail=borrowed[0]) if borrowed else outcome)
    return outcomes


@contextmanager
def _silenced() -> Iterator[_Printed]:
    """nbgrader gives zero for any text on stderr, and any output could reveal a secret case."""
    printed = _Printed()
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.enter_context(np.errstate(all="ignore"))
        stack.enter_context(redirect_stdout(printed))
        stack.enter_context(redirect_stderr(printed))
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        stack.callback(setattr, sys, "breakpointhook", sys.breakpointhook)
        sys.breakpointhook = lambda *args, **kwargs: None  # nobody could answer a debugger
        if "IPython" in sys.modules:
            from IPython.utils.capture import capture_output

            stack.enter_context(capture_output(stdout=False, stderr=False))
        pyplot = sys.modules.get("matplotlib.pyplot")
        figures = set(pyplot.get_fignums()) if pyplot else set()
        try:
            yield printed
        finally:
            if pyplot:
                for number in set(pyplot.get_fignums()) - figures:
                    pyplot.close(number)


@contextmanager
def _watching(banned: Sequence[str] | None, borrowed: list[str]) -> Iterator[None]:
    """Note every entry into banned code, whatever name it was reached by."""
    if banned is None:
        yield
        return
    places = (f"{_HOST}{os.sep}", *banned)
    allowed = (*_PLUMBING, to_plain.__code__.co_filename)

    def on_call(frame: FrameType, event: str, argument: Any) -> None:
        path = frame.f_code.co_filename
        if path.startswith(places) and not path.startswith(allowed) and not borrowed:
            borrowed.append(str(frame.f_globals.get("__name__")).split(".")[0][:_MAX_TEXT])

    previous, previous_in_threads = sys.gettrace(), threading.gettrace()
    threading.settrace(on_call)
    sys.settrace(on_call)
    try:
        yield
        if sys.gettrace() is not on_call:
            borrowed.append("a tracer that hides what it calls")
    finally:
        sys.settrace(previous)
        threading.settrace(previous_in_threads)


def _raised(error: BaseException, function: Callable[..., Any], printed: str) -> Outcome:
    own = getattr(function, "__globals__", None)
    frames = [
        (frame, number)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals is own or frame.f_globals.get("__name__") == "__main__"
    ]
    places = traceback.StackSummary.extract(iter(frames[-1:]))
    summary = str(traceback.TracebackException(type(error), error, None)).strip()
    return Outcome(
        "raised",
        error=type(error).__name__[:_MAX_TEXT],
        detail=summary[:_MAX_TEXT],
        line="".join(f"line {place.lineno}: {place.line}"[:_MAX_TEXT] for place in places),
        printed=printed,
    )
