"""The program that students' code runs in. It is given no key, no seed and no private plugin.

With a socket's number as its argument it warms up once, and forks a process for each request.
Without, it is itself that one process, and talks on its standard input and output.
"""

import ctypes
import gc
import importlib.util
import json
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NoReturn

from priorkit.course.sandbox import confinement, scratch
from priorkit.course.sandbox.protocol import READY, Start

if TYPE_CHECKING:
    from priorkit.course.sandbox.inside.kernel import Kernel

_PR_SET_PDEATHSIG = 1


def _session(kernel: "Kernel", read: int, write: int, bind: Callable[[Start], None]) -> NoReturn:
    try:
        with os.fdopen(read, "rb") as requests, os.fdopen(write, "wb") as replies:
            _set_up(kernel, Start(**json.loads(requests.readline())), replies, bind)
            kernel.serve(requests, replies)
    finally:
        os._exit(0)


def _set_up(
    kernel: "Kernel", start: Start, replies: BinaryIO, bind: Callable[[Start], None]
) -> None:
    try:
        null = os.open(os.devnull, os.O_RDWR)
        for standard in range(3):
            os.dup2(null, standard)
        kernel.settle(start)
        if bind is _confine:  # Only a fork has a host that could load anything for it.
            kernel.libraries.ask_through(replies.fileno(), start.packages)
        bind(start)
    except Exception as error:
        replies.write(f"{error!r}\n".encode())
        raise
    if hasattr(os, "register_at_fork"):
        # A fork that kept this open would keep the grader waiting after the process had ended.
        os.register_at_fork(after_in_child=lambda: os.dup2(null, replies.fileno()))
    replies.write(READY)
    replies.flush()


def _confine(start: Start) -> None:
    os.setsid()
    confinement.set_inspectable(True)
    confinement.limit_resources(start.memory_mb)
    if start.user is not None:
        os.setgroups([])
        os.setgid(start.user)
        os.setuid(start.user)
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # A change of user would clear it.
    if start.readable is not None:
        confinement.restrict_files(start.readable, start.scratch)
    if start.filtered:
        confinement.restrict_system_calls()


def _follow_parent(start: Start) -> None:
    import psutil

    def watch(grader: psutil.Process) -> None:
        while grader.is_running():
            time.sleep(0.5)
        os._exit(0)

    threading.Thread(target=watch, args=[psutil.Process().parent()], daemon=True).start()


def _fork_on_request(kernel: "Kernel", control: socket.socket) -> None:
    """A request has a new process's channels and libraries, or the id of a process to end.

    The reply is the id.
    """
    children: set[int] = set()
    try:
        while True:
            message, channels, _, _ = socket.recv_fds(control, 2**16, 2)
            if not message:
                return
            if not channels:
                _end(pid := int(message))
                children.remove(pid)
            else:
                with _kept_for_good():
                    kernel.load(message.decode().split()[1:])
                # Refreshes Python's list of each folder on sys.path, which the child may not list.
                importlib.util.find_spec("priorkit_no_such_module")
                if not (pid := os.fork()):
                    control.close()
                    _session(kernel, channels[0], channels[1], _confine)
                children.add(pid)
                for channel in channels:
                    os.close(channel)
            control.send(b"%d" % pid)
    finally:  # The grader has gone, perhaps by kill -9.
        for pid in children:
            _end(pid)
        scratch.remove(Path.cwd())


def _end(pid: int) -> None:
    os.kill(pid, signal.SIGKILL)
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    os.waitpid(pid, 0)


@contextmanager
def _kept_for_good() -> Iterator[None]:
    gc.disable()  # Nothing that is imported is garbage.
    yield
    gc.freeze()  # Collecting would otherwise copy every page in every fork.
    gc.enable()


def main() -> None:
    with _kept_for_good():
        from priorkit.course.sandbox.inside.kernel import Kernel

        kernel = Kernel()
        if sys.argv[1:]:
            confinement.set_inspectable(False)
            kernel.warm_up()
            confinement.prepare()
    if not sys.argv[1:]:
        _session(kernel, os.dup(0), os.dup(1), _follow_parent)
    with suppress(ConnectionError):
        _fork_on_request(kernel, socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)


if __name__ == "__main__":
    main()
