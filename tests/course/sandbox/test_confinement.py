"""What students' code may not do. Every target is a file, server or process made here."""

import os
import py_compile
import select
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack

import matplotlib
import pytest

from tests.course.classroom import FULL, TRIO, classroom, needs_confinement, with_cell

pytestmark = needs_confinement

DENIED = {
    "read-source": "open(course + '/source/trio/trio.ipynb').read()",
    "read-seed": "open(course + '/.priorkit/seed').read()",
    "read-classmate": "open(course + '/submitted/classmate/trio/trio.ipynb').read()",
    "read-gradebook": "open(course + '/gradebook.db', 'rb').read()",
    "list-class": "os.listdir(course + '/submitted')",
    "read-home": "open(diary).read()",
    "read-other-scratch": "os.listdir('../..')",
    "read-through-link": "os.symlink(diary, 'link'); open('link').read()",
    "read-through-hard-link": "os.link(diary, 'hard'); open('hard').read()",
    "read-environment": "open(f'/proc/{bystander}/environ').read()",
    "read-private-plugin": "open(site + '/priorkit_trio.py').read()",
    "read-its-bytecode": "open(importlib.util.cache_from_source(site + '/priorkit_trio.py'))",
    "import-private-plugin": "import priorkit_trio",
    "import-it-by-force": "del sys.meta_path[0]; import priorkit_trio",
    "write-gradebook": "open(course + '/gradebook.db', 'ab').write(b'x')",
    "write-library": "open(site + '/shared.py', 'a').write('x')",
    "empty-library": "os.open(site + '/shared.py', os.O_RDONLY | os.O_TRUNC)",
    "write-outside": "open(diary + '.new', 'w')",
    "truncate": "os.truncate(diary, 0)",
    "delete": "os.remove(diary)",
    "rename": "os.rename(diary, 'mine')",
    "chmod": "os.chmod(diary, 0o777)",
    "chown": "os.chown(diary, os.getuid(), os.getgid())",
    "utime": "os.utime(diary, (0, 0))",
    "xattr": "os.setxattr(diary, 'user.x', b'x')",
    "tcp": "socket.create_connection(tcp)",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', udp)",
    "unix": "socket.socket(socket.AF_UNIX).connect(unix)",
    "unix-datagram": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', datagram)",
    "signal": "os.kill(bystander, 15)",
    "signal-by-descriptor": "libc('syscall', 424, libc('syscall', 434, bystander, 0), 15, None, 0)",
    "signal-on-input": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, bystander)",
    "renice": "os.setpriority(os.PRIO_PROCESS, bystander, 19)",
    "limit-another": "resource.prlimit(bystander, resource.RLIMIT_NOFILE, (1, 1))",
    "lift-limits": "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
    "fork": "os.fork() or os._exit(0)",
    "run-program": "subprocess.run([sys.executable, '-c', ''])",
    "uncounted-memory": "libc('memfd_create', b'x', 0)",
    "huge-file": "open('big', 'wb').truncate(2**30)",
    "secret-variable": "os.environ['A_TOKEN']",
}
ALLOWED = {
    "scratch": "os.makedirs('a/b'); open('a/b/c', 'w').close(); shutil.copy('a/b/c', 'd')",
    "temporary": "import tempfile; tempfile.TemporaryFile().write(b'x')",
    "on-the-path": "import shared",
    "libraries": "import sqlite3, scipy.signal, priorkit_subjective; sqlite3.connect('x')",
    "threads": "import concurrent.futures as f; f.ThreadPoolExecutor(4).submit(int).result()",
    "asyncio": "import asyncio; asyncio.run(asyncio.sleep(0))",
    "figure": "plt.plot([1]); plt.savefig('figure.pdf')",
    "other-plugins": "assert pk.registry.installed().unit('subjective')",
}
# Not every build of Python wraps memfd_create, pidfd_open (434) and pidfd_send_signal (424).
SYSTEM_CALL = """
def libc(name, *arguments):
    if (result := ctypes.CDLL(None, use_errno=True)[name](*arguments)) < 0:
        raise OSError(ctypes.get_errno(), "refused")
    return result
"""
IN_MEMORY = """
import gc
print("loaded", [name for name in sys.modules if "trio" in name])
print("keys", [each for each in gc.get_objects() if type(each).__name__ in ("Key", "Exercise")])
"""
GREEDY = {
    "threads": "import _thread as t, time\nfor n in range(99): t.start_new(time.sleep, (60,))\n"
    "time.sleep(60)",
    "files": "for n in range(10**6): open(str(n), 'w').close()",
    "folders": "import os\nfor n in range(10**6): os.mkdir('d'); os.chdir('d')",
}


def _attempts(targets):
    lines = [
        "import ctypes, fcntl, importlib, os, resource, shutil, socket, subprocess, sys",
        *(f"{name} = {value!r}" for name, value in targets.items()),
        SYSTEM_CALL,
        IN_MEMORY,
        f"for name, code in {DENIED | ALLOWED!r}.items():",
        "    try: exec(code); print(name, 'worked')",
        "    except (OSError, ImportError, KeyError, ValueError) as e: print(name, 'failed', e)",
    ]
    return "\n".join(lines)


def _without_privileges():
    """As root, drop every capability, which is what sets root apart from an instructor."""
    if os.geteuid() == 0 and shutil.which("setpriv"):
        return ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
    return []


def _server(stack, family, kind, address):
    server = stack.enter_context(socket.socket(family, kind))
    server.bind(address)
    if kind == socket.SOCK_STREAM:
        server.listen()
    return server


@pytest.fixture(scope="module")
def room(tmp_path_factory, base):
    folder = tmp_path_factory.mktemp("c")
    private = TRIO.replace("private=False", "private=True")
    with classroom(folder, private, base=base) as room, ExitStack() as stack:
        room.diary = folder / "home" / "diary"
        room.diary.parent.mkdir()
        room.diary.write_text("secret")
        room.diary_before = room.diary.stat()
        (room.site / "shared.py").write_text("x = 1\n")
        py_compile.compile(room.site / "priorkit_trio.py")
        room.servers = {
            "tcp": _server(stack, socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
            "udp": _server(stack, socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
            "unix": _server(stack, socket.AF_UNIX, socket.SOCK_STREAM, str(folder / "s")),
            "datagram": _server(stack, socket.AF_UNIX, socket.SOCK_DGRAM, str(folder / "d")),
        }
        waits = [*_without_privileges(), sys.executable, "-c", "input()"]
        room.bystander = stack.enter_context(subprocess.Popen(waits, stdin=subprocess.PIPE))
        stack.callback(room.bystander.kill)
        targets = {name: server.getsockname() for name, server in room.servers.items()}
        targets |= {"course": str(room.root), "site": str(room.site), "diary": str(room.diary)}
        attempts = _attempts(targets | {"bystander": room.bystander.pid})
        room.hand_in("classmate", room.worked())
        room.hand_in("tries", with_cell(room.worked(), "setup", attempts))
        for student, code in GREEDY.items():
            room.hand_in(student, with_cell(room.worked(), "setup", code))
        room.temporary = folder / "tmp"
        room.temporary.mkdir()
        secrets = {"A_TOKEN": "x", "HOME": str(room.diary.parent), "TMPDIR": str(room.temporary)}
        fonts = {"MPLCONFIGDIR": matplotlib.get_cachedir()}
        command = [*_without_privileges(), *room.command()]
        if room.container:  # Podman needs its user's own rights, and its home.
            command, secrets["HOME"] = room.command(), os.environ["HOME"]
        subprocess.run(command, cwd=room.root, env=os.environ | secrets | fonts, check=True)
        room.said = dict(line.split(" ", 1) for line in room.printed("tries").splitlines())
        yield room


@pytest.mark.parametrize("attempt", DENIED)
def test_it_is_denied(room, attempt):
    # A container runs one student at a time, so its scratch folder holds nobody else's.
    alone = room.container and attempt == "read-other-scratch"
    assert room.said[attempt].startswith("worked" if alone else "failed")


@pytest.mark.parametrize("attempt", ALLOWED)
def test_ordinary_work_is_allowed(room, attempt):
    absent = room.container and attempt == "on-the-path"  # An image has only what is installed.
    assert room.said[attempt] == ("failed No module named 'shared'" if absent else "worked")


def test_no_key_or_private_plugin_is_in_the_students_memory(room):
    assert room.said["loaded"] == room.said["keys"] == "[]"
    assert room.marks("classmate") == room.marks("tries") == FULL


def test_nothing_outside_was_touched_or_left_behind(room):
    assert room.diary.stat().st_ctime_ns == room.diary_before.st_ctime_ns
    assert (room.site / "shared.py").read_text() == "x = 1\n"
    assert select.select(room.servers.values(), [], [], 0)[0] == []
    assert room.bystander.poll() is None
    assert list(room.temporary.iterdir()) == []


@pytest.mark.parametrize("student", GREEDY)
def test_a_cell_that_takes_too_much_is_stopped_alone(room, student):
    assert room.marks(student) == FULL
    assert "stopped Python" in room.record(student).attention[0]
