"""Carry out the grader's steps, inside the student's process."""

import ast
import json
import os
import shutil
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

import priorkit
from priorkit.course.grading.sandbox.capture import OUTPUTS, Stream, in_cell, new_shell
from priorkit.course.grading.sandbox.fair_tests import FairTests
from priorkit.course.grading.sandbox.protocol import Ending, Start, Step
from priorkit.teaching import check, codec
from priorkit.teaching.attempt import Outcome, attempt
from priorkit.teaching.plain import Opaque, describe, leaves
from priorkit.teaching.source import SETUP

_WARM_UP = """
plt.plot([0, 1], [0, 1], label="$x$"); plt.legend()
stats.beta(2, 3).ppf(0.5), integrate.quad(math.exp, 0, 1), optimize.minimize(np.cosh, 1.0)
"""


class Kernel:
    def __init__(self) -> None:
        self._shell = new_shell()
        self._tests = FairTests()
        self._answers: dict[str, Callable[..., Any] | None] = {}
        self._plugins: Sequence[str] = ()
        self._expired = False
        _disarm_checks()
        sys.stdout, sys.stderr = Stream("stdout"), Stream("stderr")

    def warm_up(self) -> None:
        """Import and exercise what notebooks use, so that each fork finds it ready."""
        self._shell.run_cell(SETUP + _WARM_UP)
        self._call(Step("keep", "len", exercise="warm-up", cases=codec.dumps([{"x": [1]}])))
        self._answers.clear()
        self._shell.reset(new_session=False)

    def settle(self, start: Start) -> None:
        """Make the scratch folder this process's world."""
        work, home = Path(start.scratch, "work"), str(Path(start.scratch, "home"))
        os.chdir(work)
        libraries = [at for at, folder in enumerate(sys.path) if folder.endswith("-packages")]
        sys.path.insert(min(libraries, default=0), "")  # where a Jupyter kernel puts it
        sys.meta_path.insert(0, _Hidden(start.hidden))
        sys.dont_write_bytecode = True
        os.environ |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), home)
        tempfile.tempdir = home
        np.random.seed()
        self._plugins = start.plugins
        if start.filtered:  # so that copying a file works although changing its mode does not
            vars(shutil).update(copymode=_nothing, copystat=_nothing)

    def serve(self, requests: BinaryIO, replies: BinaryIO) -> None:
        for request in requests:
            for index, fields in enumerate(json.loads(request)):
                replies.write(codec.dumps([index, *self._take(Step(**fields))]).encode() + b"\n")
                replies.flush()

    def _take(self, step: Step) -> tuple[Ending, Any]:
        OUTPUTS.clear()
        result: list[Any] = []
        calling = step.action in ("keep", "call")
        with suppress(KeyboardInterrupt), self._interrupted_after(step.seconds):
            result = self._call(step) if calling else self._run(step)
        errors = [each.error if calling else each[1].get("name") for each in result]
        ending: Ending = "out-of-memory" if "MemoryError" in errors else "finished"
        return "timed-out" if self._expired else ending, result

    @contextmanager
    def _interrupted_after(self, seconds: float) -> Iterator[None]:
        """An interrupt keeps what the notebook has defined. If it fails, the grader ends this."""

        def interrupt(number: int, frame: Any) -> None:
            self._expired = True
            raise KeyboardInterrupt

        self._expired = False
        if not hasattr(signal, "setitimer"):
            yield
            return
        signal.signal(signal.SIGALRM, interrupt)
        signal.setitimer(signal.ITIMER_REAL, seconds)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _run(self, step: Step) -> list[Any]:
        shell, namespace = self._shell, self._shell.user_ns
        if step.action == "skip":
            return []
        before = dict(namespace)
        if step.action == "run-test":
            self._tests.restore(namespace, step.source)
        rewriters = {"run-test": self._tests, "salvage": _Definitions()}
        shell.ast_transformers = [rewriters[step.action]] if step.action in rewriters else []
        error = shell.run_cell(step.source, store_history=True).error_in_exec
        if step.action == "run" and error and (self._expired or isinstance(error, PermissionError)):
            self._define_the_rest(step.source, error)
        if step.action == "run-locked":
            self._tests.remember(before, namespace)
        return OUTPUTS.items

    def _define_the_rest(self, source: str, error: BaseException) -> None:
        """The grader stopped this cell, so what it defines further down should not be lost."""
        frames = traceback.walk_tb(error.__traceback__)
        lines = (line for frame, line in frames if in_cell(frame.f_code.co_filename))
        self._shell.ast_transformers = [_Definitions(after_line=next(lines, 0))]
        self._shell.run_cell(source)

    def _call(self, step: Step) -> list[Any]:
        if step.action == "keep":
            self._answers[step.exercise] = None
            with suppress(Exception):
                self._answers[step.exercise] = eval(step.source, self._shell.user_ns)
        function, cases = self._answers.get(step.exercise), codec.loads(step.cases)
        if function is None:
            return [Outcome("missing")] * len(cases)
        outcomes = attempt(function, cases, self._plugins if step.watch else None) if cases else []
        return [_trimmed(outcome, step.most) for outcome in outcomes]


def _trimmed(outcome: Outcome, most: int) -> Outcome:
    size = sum(each.size if isinstance(each, np.ndarray) else 50 for each in leaves(outcome.value))
    return outcome if size <= most else replace(outcome, value=Opaque(describe(outcome.value)))


class _Definitions(ast.NodeTransformer):
    """Keeps the statements that define something without calling anything."""

    def __init__(self, after_line: int = 0) -> None:
        self._after_line = after_line

    def visit_Module(self, node: ast.Module) -> ast.Module:
        defining = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef
        rest = [each for each in node.body if each.lineno > self._after_line]
        node.body = [
            each
            for each in rest
            if isinstance(each, defining)
            or (
                isinstance(each, ast.Assign | ast.AnnAssign)
                and not any(isinstance(part, ast.Call) for part in ast.walk(each))
            )
        ]
        return node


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


def _disarm_checks() -> None:
    """The grader does the checking, so a notebook's own calls load no plugin and do no work."""
    for module in (priorkit, check):
        vars(module).update(
            check=lambda *args, **kwargs: _NoMark(), hint=_nothing, use_answer_keys=_nothing
        )
