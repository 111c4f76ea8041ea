"""One student's process, as the grader holds it, wherever it runs."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple, Protocol

import psutil

from priorkit.course.sandbox import scratch
from priorkit.course.sandbox.protocol import Start
from priorkit.errors import PriorkitError

MAX_THREADS = 64
POLL_SECONDS = 0.1
SPARE_MEMORY_MB = 500  # Python and the libraries
_FULL_DISK_BYTES = 2**20


class Process(Protocol):
    """It has been set up and confined. `cause` says which limit it was ended for, if any."""

    cause: str

    def send(self, text: bytes) -> None:
        """If the process has gone, `receive` will tell."""

    def receive(self, limit: int) -> bytes:
        """A line, or `limit` bytes of one. It is cut short if the process has ended."""

    def hold_to_limits(self) -> None:
        """End it if it has too many threads or files, or too much memory."""

    def end(self) -> None:
        """Kill it, and whatever it has started. Any thread may call this, at any time."""

    def close(self) -> None:
        """End it, and remove what it wrote."""


class ProcessSource(Protocol):
    def start(self, start: Start, files: Mapping[str, Path]) -> Process:
        """A new process, working among copies of `files`."""

    def stop(self) -> None:
        """End every process now. Whoever is waiting for one gets an error."""


class Child(NamedTuple):
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    kill: Callable[[], None]


class LocalProcess:
    """A process on this machine. `written` is the folder whose growth counts against it."""

    def __init__(self, child: Child, start: Start, given: scratch.Usage) -> None:
        self.cause = ""
        self.written = self._folder = Path(start.scratch)
        self._child, self._memory_mb, self._given = child, start.memory_mb, given
        self._ending = threading.Lock()
        self._ended = False

    def send(self, text: bytes) -> None:
        with suppress(OSError, ValueError):
            self._child.requests.write(text)
            self._child.requests.flush()

    def receive(self, limit: int) -> bytes:
        return self._child.replies.readline(limit)

    def hold_to_limits(self) -> None:
        if not self._ended and (breach := self._breach()):
            self.cause = breach
            self.end()

    def end(self) -> None:
        with self._ending:
            if not self._ended:
                self._ended = True
                self._child.kill()

    def discard(self) -> None:
        try:
            self.end()
        finally:
            self._child.replies.close()
            with suppress(OSError):
                self._child.requests.close()
            scratch.remove(self._folder)

    def close(self) -> None:
        self.discard()
        # With the disk full, an honest notebook could have failed through no fault of its own.
        root = self._folder.parent
        if psutil.disk_usage(str(root)).free < _FULL_DISK_BYTES:
            raise PriorkitError(f"The disk that holds {root.parent} is full.")

    def _breach(self) -> str:
        with suppress(psutil.Error):
            process = psutil.Process(self._child.pid)
            if process.num_threads() > MAX_THREADS:
                return f"It started more than {MAX_THREADS} threads."
            if process.memory_info().rss > (self._memory_mb + SPARE_MEMORY_MB) * 2**20:
                return f"It used more than {self._memory_mb:g} MB."
        if scratch.overfull(self.written, self._given):
            return f"It wrote over {scratch.MAX_FILES} files or {scratch.MAX_MB} MB."
        return ""
