"""Start students' processes in containers: one container for each job, used again and again.

Nothing is mounted. Files and steps go in through a pipe, and replies come out of one.
"""

import json
import subprocess
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

from priorkit.course.sandbox.container import gateway
from priorkit.course.sandbox.container.engine import ULIMITS, Engine, last_line
from priorkit.course.sandbox.container.image import image_for
from priorkit.course.sandbox.container.messages import Channel, Kind, Message
from priorkit.course.sandbox.process import MAX_THREADS, SPARE_MEMORY_MB
from priorkit.course.sandbox.protocol import Start
from priorkit.course.settings import ContainerSettings
from priorkit.errors import PriorkitError

# It is a backstop. The gateway holds a student to the usual limits, which are lower.
_SCRATCH_MB = 2048
_STOPPING_SECONDS = 10
_OPTIONS = (
    *("--rm", "--interactive", "--pull=never", "--init=false", "--no-healthcheck"),
    "--log-driver=none",  # The engine would keep a copy of every student's output.
    *("--network=none", "--ipc=none", "--read-only", "--workdir=/"),
    *("--user=65534:65534", "--cap-drop=all", "--security-opt=no-new-privileges"),
    *(f"--pids-limit={8 * MAX_THREADS}", *ULIMITS),
    f"--tmpfs={gateway.SCRATCH}:rw,exec,nosuid,nodev,mode=1777,size={_SCRATCH_MB}m",
    *(f"--env={name}={gateway.SCRATCH}" for name in ("HOME", "TMPDIR")),
    *("--env=LANG=C.UTF-8", "--env=OPENBLAS_NUM_THREADS=1", "--entrypoint=python3"),
)


class ContainerLauncher:
    """Use it in a `with` block, and call `prepare` before `start`."""

    def __init__(self, engine: Engine, settings: ContainerSettings) -> None:
        self.engine, self._settings = engine, settings
        self._image = ""
        self._lock = threading.Lock()
        self._closed = False
        self._all: list[_Container] = []
        self._idle: list[_Container] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
        for container in self._all:
            container.release()

    def prepare(self) -> None:
        self._image = image_for(self.engine, self._settings)

    def start(self, start: Start, files: Mapping[str, Path]) -> "_ContainedProcess":
        with self._lock:
            if self._closed:
                raise PriorkitError("Grading was stopped.")
            if not self._idle:
                self._all.append(_Container(self.engine, self._command(start.memory_mb)))
                self._idle.append(self._all[-1])
            container = self._idle.pop()
        try:
            for name, path in files.items():
                container.write("file", name, path.read_bytes())
        except OSError:  # No other student may be given the files that have gone in.
            container.hang_up()
            raise
        container.write("start", json.dumps(vars(start)))
        container.read()
        return _ContainedProcess(container, self._idle)

    def stop(self) -> None:
        with self._lock:
            self._closed = True
        for container in self._all:
            container.hang_up()
        for container in self._all:
            container.wait()

    def _command(self, memory_mb: float) -> list[str]:
        # The scratch folder is in memory too.
        memory = f"--memory={int(memory_mb) + 2 * SPARE_MEMORY_MB + _SCRATCH_MB}m"
        own = ["--read-only-tmpfs=false"] if self.engine.name == "podman" else []
        program = [self._image, "-P", "-m", gateway.__name__]
        return [self.engine.program, "run", *_OPTIONS, memory, *own, *program]


class _Container:
    def __init__(self, engine: Engine, command: list[str]) -> None:
        self._engine = engine
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._client = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            start_new_session=True,  # Ctrl-C is for the grader, which then ends this in order.
        )
        assert self._client.stdin and self._client.stdout
        self._input, self._output = self._client.stdin, self._client.stdout
        self._channel = Channel(self._output, self._input)

    def write(self, kind: Kind, text: str = "", content: bytes = b"") -> None:
        with suppress(OSError, ValueError):  # If it has gone, reading will tell.
            self._channel.write(kind, text, content)

    def read(self, may_exit: bool = False) -> Message | None:
        """The loss of a container stops the run, since it is no fault of the student's."""
        message = self._channel.read()
        if message and message.kind != "failed":
            return message
        self.hang_up()
        self.wait()
        if may_exit and message is None:
            return None
        self._errors.seek(0)
        cause = message.text.rstrip(".") if message else last_line(self._errors.read())
        raise PriorkitError(
            f"{self._engine.title}'s container for students' code stopped ({cause}), so put that "
            "right and run this again to carry on."
        )

    def hang_up(self) -> None:
        """The gateway then exits, and the engine removes the container."""
        with suppress(OSError):
            self._input.close()

    def wait(self) -> None:
        try:
            self._client.wait(_STOPPING_SECONDS)
        except subprocess.TimeoutExpired:
            self._client.kill()
            self._client.wait()

    def release(self) -> None:
        self._output.close()
        self._errors.close()


class _ContainedProcess:
    """Its container joins `idle` again once the gateway has erased what the process wrote."""

    def __init__(self, container: _Container, idle: list[_Container]) -> None:
        self.cause = ""
        self._container, self._idle = container, idle
        self._received = bytearray()
        self._writing = threading.Lock()
        self._told_to_end = self._ended = False

    def send(self, text: bytes) -> None:
        with self._writing:
            if not self._told_to_end:
                self._container.write("send", content=text)

    def receive(self, limit: int) -> bytes:
        # A message holds no more than one line.
        while not (self._ended or self._received.endswith(b"\n") or len(self._received) >= limit):
            self._received += self._next()
        line = bytes(self._received[:limit])
        del self._received[:limit]
        return line

    def hold_to_limits(self) -> None:
        """The gateway does that."""

    def end(self) -> None:
        with self._writing:
            if not self._told_to_end:
                self._told_to_end = True
                self._container.write("end")

    def close(self) -> None:
        self.end()
        while not self._ended:
            self._next()
        if self._container.read(may_exit=True):
            self._idle.append(self._container)

    def _next(self) -> bytes:
        message = self._container.read()
        assert message
        if message.kind == "ended":
            self._ended, self.cause = True, message.text
        return message.content
