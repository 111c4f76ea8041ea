"""The grader's side of one student process: send it steps, and hold it to the limits."""

import math
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from priorkit.course.sandbox.process import POLL_SECONDS, ProcessSource
from priorkit.course.sandbox.protocol import ON_DEMAND, Start, Step, line, wanting
from priorkit.course.sandbox.replies import MAX_CELL_REPLY, Reply, read_reply
from priorkit.errors import PriorkitError

_GRACE_SECONDS = 2.0
_BYTES_PER_NUMBER = 64  # This is the worst case, a tuple of scalars.
_BYTES_PER_OUTCOME = 20_000


@dataclass(frozen=True)
class Sandbox:
    """Where students' code runs. `libraries` are those that it has asked for so far."""

    launcher: ProcessSource
    start: Start
    libraries: set[str] = field(default_factory=set)


class LibraryWanted(Exception):
    """The process has gone, for want of a library that every later one will find loaded."""


class Session:
    """A new process, working among copies of `files`. Close it.

    Limits count `seconds`, a clock that stands still while the grader is suspended.
    """

    def __init__(self, sandbox: Sandbox, files: Mapping[str, Path]) -> None:
        self._sandbox = sandbox
        self.seconds = 0.0
        self._deadline = math.inf
        self._timed_out = False
        self._ended = threading.Event()
        loaded = sorted(sandbox.libraries)
        offered = [*ON_DEMAND, *sandbox.start.packages]
        self._may_want = {wanting(each): each for each in offered if each not in loaded}
        self._process = sandbox.launcher.start(replace(sandbox.start, libraries=loaded), files)
        threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        self._ended.set()
        self._process.close()

    def run(self, steps: Sequence[tuple[Step, int | None]]) -> Iterator[Reply]:
        """Reply by reply, until the process is lost. A step comes with its number of cases."""
        self._deadline = self.seconds + steps[0][0].seconds + _GRACE_SECONDS
        self._process.send(line([step for step, _ in steps]))
        for index, (step, cases) in enumerate(steps):
            self._deadline = self.seconds + step.seconds + min(step.seconds, _GRACE_SECONDS)
            room = (cases or 1) * (_BYTES_PER_OUTCOME + _BYTES_PER_NUMBER * step.most)
            text = self._process.receive(MAX_CELL_REPLY if cases is None else room)
            self._deadline = math.inf
            if library := self._may_want.get(text):
                self._sandbox.libraries.add(library)
                self._end()
                raise LibraryWanted(library)
            reply = read_reply(text, index, cases)
            if reply.ending == "crashed":
                reply = Reply(
                    "timed-out" if self._timed_out else "crashed", cause=self._process.cause
                )
            elif reply.ending != "out-of-memory":  # What it still holds would starve later steps.
                yield reply
                continue
            self._end()
            yield reply
            return

    @property
    def alive(self) -> bool:
        return not self._ended.is_set()

    def _end(self) -> None:
        self._ended.set()
        self._process.end()

    def _watch(self) -> None:
        # An error here means that the whole run has ended.
        with suppress(PriorkitError):
            last = time.monotonic()
            while not self._ended.wait(POLL_SECONDS):
                self.seconds += min(time.monotonic() - last, 5 * POLL_SECONDS)
                last = time.monotonic()
                if self.seconds > self._deadline:
                    self._timed_out = True
                    self._end()
                else:
                    self._process.hold_to_limits()
