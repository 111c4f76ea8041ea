"""Start and end students' processes: forked from a warm one on Linux, spawned elsewhere."""

import os
import site
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

import psutil

from priorkit.course.sandbox import scratch
from priorkit.course.sandbox.process import Child, LocalProcess
from priorkit.course.sandbox.protocol import READY, Start, line
from priorkit.errors import PriorkitError

_HOST = ["-P", "-m", "priorkit.course.sandbox.inside.host"]
# All that is inherited. HOME lets matplotlib find its font cache, and changes before any cell runs.
_INHERITED = (
    *("HOME", "USERPROFILE", "LOCALAPPDATA", "SYSTEMROOT", "MPLCONFIGDIR", "XDG_CACHE_HOME"),
    *("PYTHONHOME", "PYTHONPYCACHEPREFIX", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"),
    *("LANG", "LC_ALL", "LC_CTYPE", "TZ"),
)
_ONE_THREAD = (
    *("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
    "MALLOC_ARENA_MAX",
)


class Launcher:
    """Use it in a `with` block. Make it early: it warms up while the grader does other work."""

    def __init__(self, root: Path | None = None) -> None:
        self.root = root or Path(tempfile.mkdtemp(prefix="priorkit-")).resolve()
        self.forks = sys.platform == "linux" and hasattr(os, "fork")
        self.closed = False
        self._lock = threading.Lock()
        self._spawned: set[subprocess.Popen[bytes]] = set()
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        if self.forks:
            self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                self._warm = self._run(subprocess.DEVNULL, [theirs.fileno()])
        self._used = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
        scratch.remove(self.root)
        self._errors.close()

    def stop(self) -> None:
        """End every process now. Whoever is waiting for one gets an error."""
        if self.closed:
            return
        self.closed = True
        if self.forks:
            self._control.shutdown(socket.SHUT_RDWR)
            if not self._used:
                self._warm.kill()
            self._warm.wait()
            self._control.close()
        with self._lock:
            for process in self._spawned:
                _kill_tree(process)

    def start(self, start: Start, files: Mapping[str, Path]) -> LocalProcess:
        given = scratch.Usage.of(files)
        start = replace(start, scratch=str(scratch.make(self.root, files, start.user)))
        child = self._fork(start.libraries) if self.forks else self._spawn()
        process = LocalProcess(child, start, given)
        process.send(line(start))
        if (greeting := process.receive(-1)) != READY:
            process.close()
            raise self.failure(greeting.decode(errors="replace").strip())
        return process

    def failure(self, cause: str = "") -> PriorkitError:
        self._errors.seek(0)
        lines = [*self._errors.read().decode(errors="replace").splitlines(), cause]
        detail = next(filter(None, reversed(lines)), "it was stopped")
        return PriorkitError(f"The process for students' code could not run: {detail}")

    def _run(self, streams: int, descriptors: Sequence[int] = ()) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [sys.executable, *_HOST, *map(str, descriptors)],
            stdin=streams,
            stdout=streams,
            stderr=self._errors,
            cwd=self.root,
            env=self._environment(),
            pass_fds=descriptors,
            start_new_session=True,  # Ctrl-C is for the grader, which then ends this in order
        )

    def _environment(self) -> dict[str, str]:
        paths = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        return {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            **dict.fromkeys(_ONE_THREAD, "1"),
            "LOGNAME": "student",  # Libraries ask, and the list of users cannot be read.
            "PATH": os.defpath,
            "PYTHONPATH": os.pathsep.join(str(Path(each).resolve()) for each in paths),
            "PYTHONUSERBASE": site.getuserbase(),
            "IPYTHONDIR": str(self.root),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "PYTHONBREAKPOINT": "0",
            "NBGRADER_EXECUTION": "autograde",
        }

    def _ask(self, message: bytes, descriptors: Sequence[int] = ()) -> int:
        with self._lock:
            try:
                socket.send_fds(self._control, [message], descriptors)
                pid = int(self._control.recv(32))
            except (OSError, ValueError) as error:
                raise self.failure() from error
            self._used = True
            return pid

    def _fork(self, libraries: Sequence[str]) -> Child:
        (their_input, requests), (replies, their_output) = os.pipe(), os.pipe()
        ours = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        try:
            pid = self._ask(" ".join(["fork", *libraries]).encode(), [their_input, their_output])
        finally:
            os.close(their_input)
            os.close(their_output)

        def end() -> None:
            self._ask(b"%d" % pid)

        return Child(pid, *ours, end)

    def _spawn(self) -> Child:
        with self._lock:
            if self.closed:
                raise self.failure()
            process = self._run(subprocess.PIPE)
            self._spawned.add(process)
        assert process.stdin and process.stdout

        def end() -> None:
            with self._lock:
                self._spawned.discard(process)
            _kill_tree(process)
            if self.closed:
                raise self.failure()

        return Child(process.pid, process.stdin, process.stdout, end)


def _kill_tree(process: "subprocess.Popen[bytes]") -> None:
    if process.returncode is None:
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
    process.kill()
    process.wait()
