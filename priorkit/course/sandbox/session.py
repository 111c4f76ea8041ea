"""The grader's side of one student process: send it steps, and hold it to the limits."""

import math
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from priorkit.course.sandbox import scratch
from priorkit.course.sandbox.launcher import Launcher
from priorkit.course.sandbox.protocol import READY, Ending, Start, Step, line
from priorkit.course.sandbox.replies import MAX_CELL_REPLY, Reply, read_reply
from priorkit.errors import PriorkitError

MAX_THREADS = 64
_POLL_SECONDS = 0.1
_GRACE_SECONDS = 2.0
_SPARE_MEMORY_MB = 500  # Python and the libraries
_BYTES_PER_NUMBER = 64  # This is the worst case, a tuple of scalars.
_BYTES_PER_OUTCOME = 20_000
_FULL_DISK_BYTES = 2**20


@dataclass(frozen=True)
class Sandbox:
    """Where students' code runs. `start` is completed with a scratch folder for each process."""

    launcher: Launcher
    start: Start


class Session:
    """A new process, working among copies of `files`. Close it.

    Limits count `seconds`, a clock that stands still while the grader is suspended.
    """

    def __init__(self, sandbox: Sandbox, files: Mapping[str, Path]) -> None:
        self._sandbox, self._files = sandbox, files
        self.seconds = 0.0
        self._deadline = math.inf
        self._stopped: Reply | None = None
        self._ending = threading.Lock()
        self._ended = threading.Event()
        with ExitStack() as stack:
            stack.callback(self._require_room)
            self._folder = scratch.make(sandbox.launcher.root, files, sandbox.start.user)
            stack.callback(scratch.remove, self._folder)
            self._process = sandbox.launcher.start()
            stack.callback(self._end_and_hang_up)
            self._send(line(replace(sandbox.start, scratch=str(self._folder))))
            if (greeting := self._process.replies.readline()) != READY:
                raise sandbox.launcher.failure(greeting.decode(errors="replace").strip())
            self._cleanup = stack.pop_all()
        threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        self._cleanup.close()

    def run(self, steps: Sequence[tuple[Step, int | None]]) -> Iterator[Reply]:
        """Reply by reply, until the process is lost. A step comes with its number of cases."""
        self._deadline = self.seconds + steps[0][0].seconds + _GRACE_SECONDS
        self._send(line([step for step, _ in steps]))
        for index, (step, cases) in enumerate(steps):
            self._deadline = self.seconds + step.seconds + min(step.seconds, _GRACE_SECONDS)
            room = (cases or 1) * (_BYTES_PER_OUTCOME + _BYTES_PER_NUMBER * step.most)
            text = self._process.replies.readline(MAX_CELL_REPLY if cases is None else room)
            self._deadline = math.inf
            reply = read_reply(text, index, cases)
            if reply.ending == "crashed":
                self._end()
                yield self._stopped or reply
                return
            if reply.ending == "out-of-memory":  # What it still holds would starve later steps.
                self._end()
                yield reply
                return
            yield reply

    @property
    def alive(self) -> bool:
        return not self._ended.is_set()

    def _send(self, text: bytes) -> None:
        with suppress(OSError, ValueError):  # If the process has gone, reading will tell.
            self._process.requests.write(text)
            self._process.requests.flush()

    def _end(self) -> None:
        with self._ending:
            if self.alive:
                self._ended.set()
                self._process.end()

    def _end_and_hang_up(self) -> None:
        try:
            self._end()
        finally:
            self._process.replies.close()
            with suppress(OSError):
                self._process.requests.close()

    def _require_room(self) -> None:
        """With the disk full, an honest notebook could have failed through no fault of its own."""
        root = self._sandbox.launcher.root
        if psutil.disk_usage(str(root)).free < _FULL_DISK_BYTES:
            raise PriorkitError(f"The disk that holds {root.parent} is full.")

    def _watch(self) -> None:
        # An error here means that the whole run has ended.
        with suppress(PriorkitError):
            last = time.monotonic()
            while not self._ended.wait(_POLL_SECONDS):
                self.seconds += min(time.monotonic() - last, 5 * _POLL_SECONDS)
                last = time.monotonic()
                if breach := self._breach():
                    self._stopped = Reply(breach[0], cause=breach[1])
                    self._end()

    def _breach(self) -> tuple[Ending, str] | None:
        if self.seconds > self._deadline:
            return "timed-out", ""
        with suppress(psutil.Error):
            process, memory_mb = psutil.Process(self._process.pid), self._sandbox.start.memory_mb
            if process.num_threads() > MAX_THREADS:
                return "crashed", f"It started more than {MAX_THREADS} threads."
            if process.memory_info().rss > (memory_mb + _SPARE_MEMORY_MB) * 2**20:
                return "crashed", f"It used more than {memory_mb:g} MB."
        if scratch.overfull(self._folder, self._files):
            return "crashed", f"It wrote over {scratch.MAX_FILES} files or {scratch.MAX_MB} MB."
        return None
