"""A container's first process. It runs one student's process at a time, for the grader outside.

Students are kept apart without Landlock, which an engine's kernel may lack. A student's process
is forked from a host that no student's data passes through. It cannot signal or inspect this
process or that one, and cannot start another. All that it can write is erased before the next.
"""

import importlib.util
import json
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from priorkit.course.sandbox import confinement, scratch
from priorkit.course.sandbox.container.messages import Channel, Message
from priorkit.course.sandbox.launcher import Launcher
from priorkit.course.sandbox.process import POLL_SECONDS, LocalProcess
from priorkit.course.sandbox.protocol import Start
from priorkit.errors import PriorkitError

SCRATCH = "/scratch"
_QUEUES = "/dev/mqueue"  # Every container has its own, and anyone may write there.
_CHUNK_BYTES = 2**16


def serve(root: Path, writable: Sequence[Path]) -> None:
    """Until the grader goes. `writable` are the folders to erase, `root` among them."""
    channel = Channel(sys.stdin.buffer, sys.stdout.buffer)
    launcher = Launcher(root)
    try:
        while process := _start(channel, launcher):
            if not _relay(channel, process):
                return
            for folder in writable:
                scratch.empty(folder)
            if any(any(folder.iterdir()) for folder in writable):
                return  # The grader starts a new container for the next student.
            channel.write("cleared")
    except (PriorkitError, OSError) as error:
        channel.write("failed", str(error))


def _start(channel: Channel, launcher: Launcher) -> LocalProcess | None:
    arrived = launcher.root / "arrived"
    arrived.mkdir()
    files: dict[str, Path] = {}
    while (message := channel.read()) and message.kind == "file":
        files[message.text] = path = arrived / str(len(files))
        path.write_bytes(message.content)
    if message is None:
        return None
    process = launcher.start(_here(message), files)
    scratch.remove(arrived)
    process.written = launcher.root
    channel.write("started")
    return process


def _here(message: Message) -> Start:
    """The plugins are in other places than on the grader's machine."""
    start = Start(**json.loads(message.text))
    specs = filter(None, map(importlib.util.find_spec, start.packages))
    plugins = []
    for spec in specs:
        folders = [f"{folder}{os.sep}" for folder in spec.submodule_search_locations or []]
        plugins += folders or [str(spec.origin)]
    return replace(start, plugins=plugins, filtered=True)


def _relay(channel: Channel, process: LocalProcess) -> bool:
    """Whether it was the grader that ended the process. Nothing here waits on the student."""
    over = threading.Event()

    def pass_replies() -> None:
        while chunk := process.receive(_CHUNK_BYTES):
            channel.write("reply", content=chunk)
        channel.write("ended", process.cause)

    def watch() -> None:
        while not over.wait(POLL_SECONDS):
            process.hold_to_limits()

    with ThreadPoolExecutor(2) as helpers, ThreadPoolExecutor(1) as sender:
        for job in (pass_replies, watch):
            helpers.submit(job)
        try:
            while (message := channel.read()) and message.kind == "send":
                sender.submit(process.send, message.content)
        finally:
            over.set()
            process.end()
    process.discard()
    return message is not None


def _writable_places() -> Iterator[str]:
    for mount in Path("/proc/self/mounts").read_text().splitlines():
        _, place, _, options, *_ = mount.split()
        if "rw" in options.split(",") and not place.startswith(("/proc", "/sys")):
            inside = (Path(at, name) for at, *kinds in os.walk(place) for k in kinds for name in k)
            for path in (Path(place), *inside):
                stored = not path.is_symlink() and (path.is_dir() or path.is_file())
                if stored and os.access(path, os.W_OK):
                    yield str(path)


def _fault() -> str:
    """An engine's own configuration can undo what the grader asked of it."""
    if os.getpid() != 1 or os.getuid() == 0:
        return "it must be the container's first process, and not root's"
    if others := sorted({*_writable_places()} - {SCRATCH, _QUEUES}):
        return f"students could leave files for each other in {others[0]}"
    return confinement.seccomp_fault() or ""


def main() -> None:
    if fault := _fault():
        sys.exit(f"students' code cannot be confined in it: {fault}")
    confinement.set_inspectable(False)
    serve(Path(SCRATCH), [Path(each) for each in (SCRATCH, _QUEUES) if os.access(each, os.W_OK)])


if __name__ == "__main__":
    main()
