"""An IPython shell that runs a cell statement by statement, and carries on past an obstacle."""

import ast
import bdb
import functools
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any

from IPython.core.history import HistoryManager
from IPython.core.inputtransformer2 import classic_prompt, leading_indent
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from priorkit.course.sandbox.inside import rewriting
from priorkit.course.sandbox.inside.capture import INSTRUCTORS_FILES, OUTPUTS, Display, Result
from priorkit.course.sandbox.inside.history import History
from priorkit.course.sandbox.inside.libraries import Libraries
from priorkit.course.sandbox.inside.obstacles import ShellUnavailable
from priorkit.course.sandbox.protocol import MAX_OBSTACLES, Obstacle, Step

_REPEATS = re.compile(r"\s*(-\w+\s+(\d+\s+)?)*-[a-z]*[nr]")
# These answer "no" for a file that grading lacks, and raise nothing.
_LOOKS_FOR_FILES = re.compile(r"\b(exists|is_?file|is_?dir|r?glob|walk)\(")
_SIGNS_OF_LOOKING = ("exists(", "file(", "dir(", "glob(", "walk(")
_OUTSIDE_PATH = re.compile(r"""["']((?:/\w|~/|\.\./|[A-Za-z]:[\\/])[^"'\n]*)""")
# IPython's own syntax: `!ls`, `%time`, `x = !ls`, `len?` and the like.
_MAY_BE_SPECIAL = re.compile(r"\n[^\S\n]*[!%,;/]|=[\s\\]*[!%]|\?|\r|\f")
_MAY_HAVE_PROMPTS = re.compile(r">>>|\n\.\.\.")
_MAY_BE_DEDENTED = re.compile(r"\A\n\s|\n[^\S\n]+\n")
_STOPPED = Obstacle("stopped", "")
_Transform = Callable[[list[str]], list[str]]


@dataclass
class Progress:
    """How one step is going.

    Attributes:
        expired: Whether its time is up.
        done: How many of the cell's statements ended before that.
        noticed: The obstacles that the running code has met without failing.
        obstacles: Those that may have cost the step its marks.
    """

    step: Step
    expired: bool = False
    done: int = 0
    noticed: list[Obstacle] = field(default_factory=list)
    obstacles: list[Obstacle] = field(default_factory=list)

    def notice(self, obstacles: Iterable[Obstacle]) -> None:
        self.noticed = list(dict.fromkeys([*self.noticed, *obstacles]))[:MAX_OBSTACLES]


class _Inputs(HistoryManager):
    # As traits, the last four inputs take longer to store than most cells take to run.
    _i00 = _i = _ii = _iii = ""


class Shell(InteractiveShell):
    """A student's own error ends its cell, as under nbgrader. So does any error in a test."""

    progress = Progress(Step("skip"))
    history: History
    libraries = Libraries()
    _error: BaseException | None = None
    _depth = 0
    # IPython sets these for every cell. As its traits, they take longer than most cells do.
    execution_count = 1
    last_execution_succeeded = True
    last_execution_result = None
    ast_transformers: Sequence[ast.NodeTransformer] = ()  # type: ignore[assignment]

    def init_history(self) -> None:
        self.history_manager = _Inputs(shell=self, parent=self)

    def run(self, source: str) -> None:
        InteractiveShell.run_cell(self, source, store_history=True)

    def run_and_forget(self, source: str) -> None:
        before = dict(self.user_ns)
        InteractiveShell.run_cell(self, source, store_history=False)
        self.user_ns.clear()
        self.user_ns.update(before)
        self.history = History(self.user_ns)

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """IPython finds out by compiling the cell an extra time."""
        possible = "await" in raw_cell or "async" in raw_cell
        return possible and super().should_run_async(raw_cell, **options)

    async def run_ast_nodes(  # type: ignore[override]
        self, nodelist: list[ast.stmt], cell_name: str, interactivity: str, **options: Any
    ) -> bool:
        progress, step = self.progress, self.progress.step
        if step.released:
            INSTRUCTORS_FILES.add(cell_name)
        statements = list(rewriting.one_import_each(nodelist))
        self._depth += 1  # %%capture runs a cell inside a cell
        try:
            for at, statement in enumerate(statements):
                salvaging = step.action == "salvage" and at >= step.whole
                if (salvaging or progress.expired) and not rewriting.only_defines(statement):
                    self.history.add(statement, [_STOPPED], finished=False)
                    continue
                last = at == len(statements) - 1
                shown = interactivity if last or interactivity == "all" else "none"
                error, obstacles = await self._run_statement(statement, cell_name, shown, options)
                if self._depth == 1 and not progress.expired:
                    progress.done += 1
                if step.action == "run-test":
                    self._account_for_test(error, obstacles, statement, statements[at + 1 :])
                if error and (step.action == "run-test" or not obstacles):
                    return True
        finally:
            self._depth -= 1
        return False

    async def _run_statement(
        self, statement: ast.stmt, cell_name: str, shown: str, options: dict[str, Any]
    ) -> tuple[BaseException | None, list[Obstacle]]:
        progress, in_time = self.progress, not self.progress.expired
        progress.noticed, self._error = _unseen_files(statement, progress.step.source), None
        failed = False
        if not self.libraries.put_off(statement, self.user_ns):
            failed = await super().run_ast_nodes([statement], cell_name, shown, **options)
        if failed and self._error is None:  # IPython shows nothing when a debugger quits
            self.show_usage_error(bdb.BdbQuit())
        error = self._error if failed else None
        obstacles = list(progress.noticed)
        if in_time and progress.expired:
            obstacles.append(_STOPPED)
        elif error:
            obstacles = obstacles or self.history.bearing_on(statement)
            if obstacles and progress.step.action != "run-test":
                if bare := rewriting.without_annotations(statement):
                    OUTPUTS.forget_error()
                    return await self._run_statement(bare, cell_name, shown, options)
                if not isinstance(error, MemoryError):
                    OUTPUTS.pass_over_error(statement.lineno)
        obstacles = list(dict.fromkeys(obstacles))[:MAX_OBSTACLES]
        self.history.add(statement, obstacles, finished=not error)
        return error, obstacles

    def _account_for_test(
        self,
        error: BaseException | None,
        obstacles: list[Obstacle],
        statement: ast.stmt,
        rest: list[ast.stmt],
    ) -> None:
        if error is None:
            self.progress.obstacles += obstacles + self.history.bearing_on(statement)
            return
        self.progress.obstacles = obstacles
        for each in rest if obstacles else ():  # A later test may need what these define.
            self.history.add(each, obstacles, finished=False)

    def notice_error(self, error: BaseException | None = None) -> None:
        """Note the obstacle behind an error that was caught, by default the one being handled."""
        if error := error or sys.exception():
            with suppress(Exception):  # A student's exception need not even turn into text.
                self.progress.notice(self.history.causing(error))

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        if error := sys.exception():
            self.show_usage_error(error)

    showsyntaxerror = showindentationerror = showtraceback

    def show_usage_error(self, exc: BaseException) -> None:
        self._error = exc
        OUTPUTS.fail(exc)
        self.notice_error(exc)  # `%run` shows an error, and does not raise it

    def _format_exception_for_storage(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """IPython would spend a tenth of a second on colouring a traceback that nobody reads."""
        return {"ename": "", "evalue": "", "traceback": []}

    def _tee(self, channel: str) -> AbstractContextManager[None]:  # type: ignore[override]
        """IPython would keep a second, unlimited copy of all that is printed."""
        return nullcontext()

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit

    def system(self, cmd: str) -> None:
        self.progress.notice([Obstacle("shell", f"!{cmd}")])
        OUTPUTS.write("stdout", "[Shell commands are not run in grading.]\n")

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList:
        if self.progress.step.action == "run-test":  # No output could pass for a success.
            raise ShellUnavailable(f"!{cmd}")
        self.system(cmd)
        return SList()


def _unseen_files(statement: ast.stmt, cell: str) -> list[Obstacle]:
    may_look = any(sign in cell for sign in _SIGNS_OF_LOOKING)  # The search is much slower.
    if may_look and _LOOKS_FOR_FILES.search(text := ast.unparse(statement)):
        paths = _OUTSIDE_PATH.findall(text) or _OUTSIDE_PATH.findall(cell)
        return [Obstacle("file", path) for path in paths[:1]]
    return []


def _once(timeit: Callable[..., Any]) -> Callable[..., Any]:
    """Left to choose its own repeats, `%timeit` takes up to 14 seconds over anything."""

    @functools.wraps(timeit)
    def magic(line: str = "", *args: Any, **kwargs: Any) -> Any:
        return timeit(line if _REPEATS.match(line) else f"-n1 -r1 {line}", *args, **kwargs)

    return magic


def _untimed(lines: list[str]) -> list[str]:
    """`%%time` would run its whole cell as one statement."""
    return ["\n", *lines[1:]] if lines and lines[0].strip() == "%%time" else lines


def _only_if(sign: re.Pattern[str], transform: _Transform) -> _Transform:
    """Looking through a cell for IPython's syntax takes longer than running it."""
    return lambda lines: transform(lines) if sign.search("\n" + "".join(lines)) else lines


def _refuse_script(name: str, line: str, cell: str) -> None:
    raise ShellUnavailable(f"%%{name}")


def new_shell() -> Shell:
    config = Config()
    config.HistoryManager.enabled = False
    shell: Shell = Shell.instance(
        config=config, displayhook_class=Result, display_pub_class=Display
    )
    shell.history = History(shell.user_ns)
    transformer: Any = shell.input_transformer_manager
    transformer.line_transforms.insert(0, _untimed)
    transformer.do_token_transforms = _only_if(_MAY_BE_SPECIAL, transformer.do_token_transforms)
    signs = {classic_prompt: _MAY_HAVE_PROMPTS, leading_indent: _MAY_BE_DEDENTED}
    transformer.cleanup_transforms = [
        _only_if(signs[each], each) if each in signs else each
        for each in transformer.cleanup_transforms
    ]
    magics: Any = shell.magics_manager
    magics.magics["line"] |= dict.fromkeys(("pip", "uv", "conda", "mamba"), shell.system)
    # Figures stay inline PNGs, which feedback can show.
    magics.magics["line"] |= dict.fromkeys(("matplotlib", "config"), lambda line: None)
    for name in ("bash", "sh", "script", "python", "python3", "perl", "ruby"):
        magics.magics["cell"][name] = functools.partial(_refuse_script, name)
    timeit: Any = InteractiveShell.find_line_magic(shell, "timeit")
    shell.register_magic_function(_once(timeit), "line_cell", "timeit")
    shell.db = {}  # `%cd` keeps its history here, and not on disk
    return shell
