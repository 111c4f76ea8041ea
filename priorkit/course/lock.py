"""One command at a time changes a course's submissions and marks."""

import errno
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from filelock import FileLock, Timeout

from priorkit.course.layout import Course


@contextmanager
def course_lock(course: Course, patience: float | None = None) -> Iterator[None]:
    """Waits its turn, or raises `Timeout` after `patience` seconds.

    The system frees the lock when its holder ends, however that happens.
    """
    course.state.mkdir(exist_ok=True)
    lock = FileLock(course.state / "lock")
    try:
        lock.acquire(timeout=patience or 0, poll_interval=0.01)
    except Timeout:
        if patience:
            raise
        print("Waiting for another priorkit command in this course to finish.", file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def reading_lock(course: Course) -> Iterator[None]:
    """The same for a command that only reads, which goes without in a read-only course."""
    with ExitStack() as stack:
        try:
            stack.enter_context(course_lock(course))
        except OSError as error:
            if not is_read_only(error):
                raise
        yield


def is_read_only(error: OSError) -> bool:
    return isinstance(error, PermissionError) or error.errno == errno.EROFS
