"""Carry out the grader's steps, inside the student's process."""

import _signal
import builtins
import io
import json
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

import priorkit
from priorkit.course import unused_libraries
from priorkit.course.sandbox.inside import pools, rehearsal, rewriting
from priorkit.course.sandbox.inside.capture import INSTRUCTORS_FILES, OUTPUTS, Stream
from priorkit.course.sandbox.inside.fair_tests import FairTests
from priorkit.course.sandbox.inside.libraries import warm_up_of
from priorkit.course.sandbox.inside.shell import Progress, new_shell
from priorkit.course.sandbox.protocol import MAX_OBSTACLES, Ending, Start, Step, line
from priorkit.teaching.checking import check
from priorkit.teaching.judging import codec
from priorkit.teaching.judging.attempt import Outcome, attempt
from priorkit.teaching.judging.case_studies.form import Case, Form
from priorkit.teaching.plain_data import Opaque, describe, leaves


class Kernel:
    def __init__(self) -> None:
        self._shell = new_shell()
        self.libraries = self._shell.libraries
        self._tests = FairTests()
        self._answers: dict[str, Callable[..., Any] | None] = {}
        self._plugins: Sequence[str] = ()
        self._home = ""
        _disarm_checks()
        vars(builtins)[rewriting.NOTICE] = self._shell.notice_error
        vars(builtins)[rewriting.IMPORT] = rewriting.import_now
        sys.stdout, sys.stderr = Stream("stdout"), Stream("stderr")

    def warm_up(self) -> None:
        """Import and exercise what notebooks use, so that each fork finds it ready."""
        unused_libraries.load_only_when_used()
        self._shell.run_and_forget(rehearsal.LIBRARIES)
        for _ in range(rehearsal.ROUNDS):
            for cell in rehearsal.CELLS:
                self._shell.run_and_forget(cell)
            self.serve(io.BytesIO(line(rehearsal.CALLS)), io.BytesIO())
        self._answers.clear()
        self._shell.progress = Progress(Step("skip"))

    def load(self, libraries: Sequence[str]) -> None:
        for library in sorted(set(libraries) - self.libraries.loaded):
            self.libraries.loaded.add(library)
            self._shell.run_and_forget(warm_up_of(library))

    def settle(self, start: Start) -> None:
        """Make the scratch folder this process's world."""
        work, home = Path(start.scratch, "work"), str(Path(start.scratch, "home"))
        os.chdir(work)
        libraries = [at for at, folder in enumerate(sys.path) if folder.endswith("-packages")]
        sys.path.insert(min(libraries, default=0), "")  # A Jupyter kernel puts it there.
        sys.meta_path.insert(0, _Hidden(start.hidden))
        sys.dont_write_bytecode = True
        os.environ |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), home)
        tempfile.tempdir = home
        np.random.seed()
        self._plugins, self._home = start.plugins, home
        self._tests.assigned = set(start.assigned)
        INSTRUCTORS_FILES.update(str(work / name) for name in start.support)
        if start.case_data:
            _open_cases_from(codec.loads(start.case_data))
        if start.filtered:
            pools.use_threads()
            # Copying a file should work, although changing its mode does not.
            vars(shutil).update(copymode=_nothing, copystat=_nothing)

    def serve(self, requests: BinaryIO, replies: BinaryIO) -> None:
        for request in requests:
            for index, fields in enumerate(json.loads(request)):
                replies.write(codec.dumps([index, *self._take(Step(**fields))]).encode() + b"\n")
                replies.flush()

    def _take(self, step: Step) -> tuple[Ending, list[Any], list[list[str]], int]:
        OUTPUTS.clear()
        progress = self._shell.progress = Progress(step)
        result: list[Any] = []
        calling = step.action in ("keep", "call")
        with suppress(KeyboardInterrupt), _interrupted_in_time(progress):
            result = self._call(step) if calling else self._run(step)
        errors = [each.error if calling else each[1].get("name") for each in result]
        ending: Ending = "out-of-memory" if "MemoryError" in errors else "finished"
        if calling:
            result = [_briefly(outcome, step.most) for outcome in result]
        obstacles = [
            [kind, subject.replace(self._home, "~")[:200]]
            for kind, subject in list(dict.fromkeys(progress.obstacles))[:MAX_OBSTACLES]
        ]
        return "timed-out" if progress.expired else ending, result, obstacles, progress.done

    def _run(self, step: Step) -> list[Any]:
        shell, namespace = self._shell, self._shell.user_ns
        if step.action == "skip":
            return []
        before = dict(namespace)
        if step.action == "run-test":
            self._tests.prepare(namespace)
            shell.ast_transformers = [self._tests]
        else:
            shell.ast_transformers = rewriting.transformers_for(step.source)
        shell.run(step.source)
        shell.progress.obstacles += shell.progress.noticed  # Figures are drawn after the cell.
        if step.action in ("run-locked", "run-test"):
            self._tests.remember(before, namespace, step.source)
        return OUTPUTS.items

    def _call(self, step: Step) -> list[Any]:
        shell, progress = self._shell, self._shell.progress
        if step.action == "keep":
            self._answers[step.exercise] = None
            try:
                self._answers[step.exercise] = eval(step.source, shell.user_ns)
            except Exception as error:
                shell.notice_error(error)
        function, cases = self._answers.get(step.exercise), codec.loads(step.cases)
        outcomes = [Outcome("missing")] * len(cases)
        if function is not None and cases:
            banned = self._plugins if step.watch else None
            # What a call displays goes to `OUTPUTS`, which its reply leaves out.
            outcomes = attempt(
                function, cases, banned, on_error=shell.notice_error, hide_displays=False
            )
        progress.obstacles = progress.noticed + shell.history.bearing_on(step.source)
        if progress.expired:
            outcomes = [
                replace(each, kind="timed-out") if each.kind == "interrupted" else each
                for each in outcomes
            ]
        return outcomes


@contextmanager
def _interrupted_in_time(progress: Progress) -> Iterator[None]:
    """An interrupt keeps what the notebook has defined. If it fails, the grader ends this."""

    def interrupt(number: int, frame: Any) -> None:
        progress.expired = True
        # While an answer is being called, this handler gets past a bare `except`.
        if callable(handler := signal.getsignal(signal.SIGINT)):
            handler(number, frame)
        else:
            raise KeyboardInterrupt

    if not hasattr(signal, "setitimer"):
        yield
        return
    # `signal.signal` would spend longer on naming the old handler than most steps take.
    _signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, progress.step.seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _briefly(outcome: Outcome, most: int) -> Outcome | np.ndarray | float:
    """Most calls return numbers and do nothing else, and then only the numbers are sent."""
    value = outcome.value
    if type(value) is np.ndarray and value.size <= most:
        if outcome.kind == "returned" and not (outcome.printed or outcome.by_position):
            return float(value) if value.ndim == 0 and value.dtype.kind == "f" else value
    elif sum(each.size if isinstance(each, np.ndarray) else 50 for each in leaves(value)) > most:
        return replace(outcome, value=Opaque(describe(value)))
    return outcome


class _Hidden:
    """To the student's code, a private plugin is not installed."""

    def __init__(self, packages: Sequence[str]) -> None:
        self._packages = packages

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        if name in self._packages:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


class _NoMark(float):
    """What a student's own `check` returns: a number, as ever, but one that is not shown."""

    def _ipython_display_(self) -> None:
        pass


def _nothing(*args: Any, **kwargs: Any) -> None:
    pass


def _open_cases_from(forms: dict[str, Form]) -> None:
    """The grader has read the student's id, and their answers are marked on that id's data."""
    usual = check.open_case

    def open_case(name: str, student_id: Any = None) -> Case:
        return Case(forms[name]) if name in forms else usual(name, student_id)

    for module in (priorkit, check):
        vars(module).update(open_case=open_case)


def _disarm_checks() -> None:
    """The grader does the checking, so a notebook's own calls load no plugin and do no work."""
    for module in (priorkit, check):
        vars(module).update(
            check=lambda *args, **kwargs: _NoMark(), hint=_nothing, use_answer_keys=_nothing
        )
