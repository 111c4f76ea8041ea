"""Stop an answer that is too slow or is interrupted, even one that catches every exception."""

import _signal
import _thread
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType
from typing import Any, Literal

_POLL_SECONDS = 0.05


class Stopped(BaseException):
    """Unwinds an answer. If a bare `except` drops it, `when_dropped` has it raised again."""

    def __init__(self, when_dropped: Callable[[], None]) -> None:
        super().__init__()
        self._when_dropped = when_dropped

    def __del__(self) -> None:
        self._when_dropped()


class Stopper:
    """Runs calls under one limit on their processor time, which may be None.

    Windows has no timer signal, so a thread watches the clock and interrupts the main thread.
    Python lets only that thread be interrupted. In any other, a call runs to its end first.

    Attributes:
        reason: Why the calls were stopped, if they were.
        stack: The frames and line numbers that were running then, outermost first.
    """

    def __init__(self, seconds: float | None) -> None:
        self.reason: Literal["timed-out", "interrupted"] | None = None
        self.stack: list[tuple[FrameType, int]] = []
        self._seconds = seconds
        self._began = time.process_time(), time.monotonic()
        self._caller: FrameType | None = None

    @contextmanager
    def watching(self) -> Iterator[None]:
        tracer = sys.gettrace()
        with ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():
                # `signal.signal` is slow, since it tries to name the old handler.
                handler = _signal.signal(signal.SIGINT, self._on_interrupt)
                stack.callback(_signal.signal, signal.SIGINT, handler)
                if self._seconds is not None:
                    finished = threading.Event()
                    clock = threading.Thread(target=self._watch_clock, args=[finished], daemon=True)
                    clock.start()
                    stack.callback(clock.join)
                    stack.callback(finished.set)
            yield
        if self.reason:
            sys.settrace(tracer)

    def run(self, call: Callable[[], Any]) -> Any:
        """What `call` returns, which means nothing once `reason` is set."""
        try:
            self._caller = sys._getframe()
            return None if self.reason else call()
        except Stopped:
            return None
        finally:
            self._caller = None
            if not self.reason and self._out_of_time():
                self.reason = "timed-out"

    def _out_of_time(self) -> bool:
        if self._seconds is None:
            return False
        # Processor time adds up over numpy's threads, and the wall clock over other programs.
        used = min(time.process_time() - self._began[0], time.monotonic() - self._began[1])
        return used > self._seconds

    def _watch_clock(self, finished: threading.Event) -> None:
        while not finished.wait(_POLL_SECONDS):
            if self.reason or self._out_of_time():
                self.reason = self.reason or "timed-out"
                _thread.interrupt_main()

    def _frames_of_call(self, frame: FrameType | None) -> list[FrameType]:
        """The frames from `frame` out to the running call, or none if it is outside that call."""
        frames = []
        while frame and frame is not self._caller:
            frames.append(frame)
            frame = frame.f_back
        return frames if frame else []

    def _on_interrupt(self, number: int, frame: FrameType | None) -> None:
        self.reason = self.reason or "interrupted"
        frames = self._frames_of_call(frame)
        # An exception raised inside a finaliser would only be printed.
        if frames and not any(each.f_code is Stopped.__del__.__code__ for each in frames):
            self.stack = self.stack or [(each, each.f_lineno) for each in reversed(frames)]
            self._trace(frames)
            raise Stopped(self._trace_again)

    def _trace(self, frames: list[FrameType]) -> None:
        for frame in frames:
            frame.f_trace = self._on_event
        sys.settrace(lambda *event: None)

    def _on_event(self, frame: FrameType, event: str, argument: Any) -> Any:
        """Let handlers tidy up, but stop the first line that carries on as if nothing happened."""
        if event == "line" and not isinstance(sys.exception(), Stopped):
            raise Stopped(self._trace_again)
        return self._on_event

    def _trace_again(self) -> None:
        """Python drops a tracer that raises. The two innermost frames are the finaliser's."""
        if frames := self._frames_of_call(sys._getframe())[2:]:
            self._trace(frames)
