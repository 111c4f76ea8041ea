"""Confine this process for good, without root: Landlock for files, seccomp for the rest."""

import ctypes
import errno
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from landlockpy import Ruleset
    from seccompy import Filter

MAX_FILE_MB = 100
_MAX_OPEN_FILES = 64

# Whatever is not listed fails. So nothing can start a process, open a socket, change a file's
# mode, owner, dates or attributes, or take memory that the limit on address space does not count.
_SYSTEM_CALLS = """
    read write readv writev pread64 pwrite64 lseek sendfile close close_range dup dup2 dup3 pipe
    pipe2 fsync fdatasync ftruncate stat lstat fstat newfstatat statx statfs fstatfs access
    faccessat faccessat2 readlink readlinkat getdents getdents64 getcwd chdir fchdir umask mkdir
    mkdirat rmdir unlink unlinkat rename renameat renameat2 flock
    brk mmap munmap mremap mprotect madvise msync mbind get_mempolicy membarrier
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigtimedwait rt_sigsuspend
    sigaltstack restart_syscall pause alarm setitimer getitimer kill tgkill wait4 waitid
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom getsockname getpeername getsockopt shutdown
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid getgroups getpgrp getrlimit
    uname sysinfo getrandom
"""
_PR_SET_DUMPABLE = 4
_CLONE_THREAD = 0x10000
_SOCKET_KIND = 0xF


def confinement_fault() -> str | None:
    """Why students' code cannot be confined on this machine, or None if it can."""
    return landlock_fault() or seccomp_fault()


def landlock_fault() -> str | None:
    if sys.platform != "linux" or not hasattr(os, "fork"):
        return "it needs Linux"
    from landlockpy import Ruleset

    try:
        Ruleset().close()
    except OSError:
        return "this kernel does not offer Landlock, which came with Linux 5.13"
    return None


def seccomp_fault() -> str | None:
    import seccompy

    with suppress(OSError):
        if seccompy.supported():
            return None
    return "it needs seccomp, on an x86-64 or ARM64 processor"


def prepare() -> None:
    """Do once, before forking, what every confined process would otherwise repeat."""
    import resource  # noqa: F401

    if not landlock_fault():
        _file_rules([(os.devnull, True)], str(Path.cwd())).close()
    if not seccomp_fault():
        _ = _own_signals_only().program, _allowed_calls().program


def set_inspectable(allowed: bool) -> None:
    """Whether the same user's other processes may reach this one's memory and open files."""
    if ctypes.CDLL(None, use_errno=True).prctl(_PR_SET_DUMPABLE, int(allowed), 0, 0, 0):
        raise OSError(ctypes.get_errno(), "prctl was refused")


def limit_resources(memory_mb: float) -> None:
    import resource

    pages = int(Path("/proc/self/statm").read_bytes().split()[0])
    limits = {
        resource.RLIMIT_AS: pages * resource.getpagesize() + int(memory_mb * 2**20),
        resource.RLIMIT_FSIZE: MAX_FILE_MB * 2**20,
        resource.RLIMIT_NOFILE: _MAX_OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    for kind, wanted in limits.items():
        ceiling = resource.getrlimit(kind)[1]
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (limit, limit))
    with suppress(OSError):  # If memory runs out, this process goes and the grader stays.
        Path("/proc/self/oom_score_adj").write_bytes(b"1000")


def restrict_files(readable: Sequence[tuple[str, bool]], scratch: str) -> None:
    with _file_rules(readable, scratch) as rules:
        rules.restrict()


def _file_rules(readable: Sequence[tuple[str, bool]], scratch: str) -> "Ruleset":
    from landlockpy import AccessFS, Ruleset, Scope

    read = AccessFS.READ_FILE | AccessFS.READ_DIR
    write = AccessFS.WRITE_FILE | AccessFS.TRUNCATE
    make = AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.REFER
    remove = AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR
    rules = Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET)
    for path, whole in readable:
        access = read if os.path.isdir(path) else AccessFS.READ_FILE  # noqa: PTH112
        with suppress(FileNotFoundError, PermissionError):
            rules.allow_path(path, access if whole else AccessFS.READ_DIR)
    rules.allow_path(os.devnull, AccessFS.READ_FILE | write)
    rules.allow_path(scratch, read | write | make | remove)
    return rules


def restrict_system_calls() -> None:
    _own_signals_only().load()
    _allowed_calls().load()


def _own_signals_only() -> "Filter":
    """Filters stack. This one differs from process to process, and is short enough to make anew."""
    from seccompy import CmpOp, Filter

    signals = Filter()
    for name in ("kill", "tgkill"):
        signals.errno(name, errno.EPERM, args=[(0, CmpOp.NE, os.getpid())])
    return signals


@cache
def _allowed_calls() -> "Filter":
    import fcntl
    import socket
    import termios

    from seccompy import Action, CmpOp, Filter

    calls = Filter(default=Action.ERRNO | errno.EPERM)
    for name in _SYSTEM_CALLS.split():
        with suppress(ValueError):  # ARM64 lacks the older calls
            calls.allow(name)
    for name, flags in (("open", 1), ("openat", 2)):
        with suppress(ValueError):
            # Before Linux 6.2, Landlock lets a read-only open empty the file.
            emptying = (flags, CmpOp.MASKED_EQ, os.O_TRUNC, os.O_TRUNC | os.O_ACCMODE)
            modeless = (flags, CmpOp.MASKED_EQ, os.O_ACCMODE, os.O_ACCMODE)
            calls.errno(name, errno.EACCES, args=[emptying])
            calls.errno(name, errno.EACCES, args=[modeless])
            calls.allow(name)
    calls.allow("clone", args=[(0, CmpOp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD)])
    calls.errno("clone3", errno.ENOSYS)  # Its flags are hidden, so libc must use clone.
    calls.allow("prlimit64", args={0: 0, 2: 0})
    # asyncio needs a pair. A pair of datagram sockets could send to any other socket.
    calls.allow("socketpair", args=[(1, CmpOp.MASKED_EQ, socket.SOCK_STREAM, _SOCKET_KIND)])
    descriptor = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC)
    for command in (*descriptor, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_GETLK, fcntl.F_SETLK):
        calls.allow("fcntl", args={1: command})
    for request in (termios.FIONBIO, termios.FIONREAD, termios.FIOCLEX, termios.FIONCLEX):
        calls.allow("ioctl", args={1: request})
    calls.errno("ioctl", errno.ENOTTY)
    return calls
