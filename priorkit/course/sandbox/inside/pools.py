"""Pools of threads in place of pools of processes, which confinement does not allow."""

import concurrent.futures
import multiprocessing
import threading
from multiprocessing.context import BaseContext
from multiprocessing.pool import ThreadPool
from typing import Any

_WORKERS = 4


def _pool(
    processes: int | None = None, initializer: Any = None, initargs: Any = (), *_: Any, **__: Any
) -> ThreadPool:
    return ThreadPool(min(processes or _WORKERS, _WORKERS), initializer, initargs)


class _Executor(concurrent.futures.ThreadPoolExecutor):
    def __init__(
        self,
        max_workers: int | None = None,
        mp_context: Any = None,
        initializer: Any = None,
        initargs: Any = (),
        **_: Any,
    ) -> None:
        super().__init__(min(max_workers or _WORKERS, _WORKERS), "", initializer, initargs)


def use_threads() -> None:
    context: Any = BaseContext
    context.Pool = staticmethod(_pool)
    # Even a ThreadPool asks for a lock between processes, which is a file in /dev/shm.
    context.Lock = staticmethod(threading.Lock)
    vars(multiprocessing).update(Pool=_pool, Lock=threading.Lock)
    vars(concurrent.futures).update(ProcessPoolExecutor=_Executor)
