"""An IPython shell that collects a cell's outputs as a kernel would, up to a limit."""

import base64
import functools
import io
import re
import sys
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from priorkit.course.grading.sandbox.protocol import (
    MAX_CELL_OUTPUTS,
    MAX_CELL_PICTURES,
    MAX_CELL_TEXT,
    PICTURES,
    TEXTS,
)

_CUT = "\n[The rest of this output is left out.]\n"
_TRACEBACK_FRAMES = 12
_REPEATS = re.compile(r"\s*(-\w+\s+(\d+\s+)?)*-[a-z]*[nr]")
_WARNING_MODULES = ("warnings", "_py_warnings", "logging")


class Outputs:
    """One cell's outputs, each `(kind, {part: text})`. What decides a mark is never left out."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.items: list[tuple[str, dict[str, str]]] = []
        self.room = dict.fromkeys(("stdout", "stderr", "shown"), MAX_CELL_TEXT)
        self.room["pictures"] = MAX_CELL_PICTURES

    def _fit(self, text: str, budget: str) -> str:
        room = self.room[budget]
        self.room[budget] -= len(text)
        return text if len(text) <= room else (text[:room] + _CUT) * (room >= 0)

    def write(self, stream: str, text: str) -> None:
        if not (text := self._fit(text, stream)):
            return
        if self.items and self.items[-1][0] == stream:
            self.items[-1][1]["text"] += text
        elif len(self.items) < MAX_CELL_OUTPUTS or all(kind != stream for kind, _ in self.items):
            self.items.append((stream, {"text": text}))

    def show(self, data: dict[str, Any], result: bool = False) -> None:
        if result:
            self.room["shown"] = MAX_CELL_TEXT
        elif len(self.items) >= MAX_CELL_OUTPUTS:
            return
        parts = {
            kind: text
            for kind in TEXTS
            if isinstance(data.get(kind), str) and (text := self._fit(data[kind], "shown"))
        }
        for kind in PICTURES:
            picture = data.get(kind)
            encoded = base64.b64encode(picture).decode() if isinstance(picture, bytes) else picture
            if isinstance(encoded, str) and len(encoded) <= self.room["pictures"]:
                self.room["pictures"] -= len(encoded)
                parts[kind] = encoded
        if parts:
            self.items.append(("result" if result else "display", parts))

    def fail(self, error: BaseException) -> None:
        frames = traceback.TracebackException.from_exception(error, lookup_lines=False)
        cells = [index for index, frame in enumerate(frames.stack) if in_cell(frame.filename)]
        frames.stack[:] = frames.stack[cells[0] :][-_TRACEBACK_FRAMES:] if cells else []
        text = "".join(frames.format(chain=False))[:MAX_CELL_TEXT]
        self.items.append(("error", {"name": type(error).__name__[:100], "text": text}))


def in_cell(filename: str) -> bool:
    return filename.startswith("<ipython-input")


OUTPUTS = Outputs()


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, name: str) -> None:
        self.name = name

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        name = self.name
        # nbgrader gives a test cell zero for anything on stderr. A warning should cost nothing.
        if name == "stderr" and sys._getframe(1).f_globals.get("__name__") in _WARNING_MODULES:
            name = "stdout"
        if OUTPUTS.room[name] >= 0:
            OUTPUTS.write(name, text)
        return len(text)


class _Result(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        OUTPUTS.show(format_dict, result=True)

    def finish_displayhook(self) -> None:
        self._is_active = False


class _Display(DisplayPublisher):
    def publish(self, data: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        OUTPUTS.show(data)

    def clear_output(self, wait: bool = False) -> None:
        OUTPUTS.clear()


class Shell(InteractiveShell):
    """Shell commands and package installs are passed over, so that the rest of a cell runs."""

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        if error := sys.exception():
            OUTPUTS.fail(error)

    showsyntaxerror = showindentationerror = showtraceback

    def show_usage_error(self, exc: BaseException) -> None:
        OUTPUTS.fail(exc)

    def _tee(self, channel: str) -> AbstractContextManager[None]:  # type: ignore[override]
        """IPython would keep a second, unlimited copy of all that is printed."""
        return nullcontext()

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit

    def system(self, cmd: str) -> None:
        OUTPUTS.write("stdout", "[Shell commands are not run in grading.]\n")

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList:
        self.system(cmd)
        return SList()


def _once(timeit: Callable[..., Any]) -> Callable[..., Any]:
    """Left to choose its own repeats, `%timeit` takes up to 14 seconds over anything."""

    @functools.wraps(timeit)
    def magic(line: str = "", *args: Any, **kwargs: Any) -> Any:
        return timeit(line if _REPEATS.match(line) else f"-n1 -r1 {line}", *args, **kwargs)

    return magic


def new_shell() -> InteractiveShell:
    config = Config()
    config.HistoryManager.enabled = False
    shell: InteractiveShell = Shell.instance(
        config=config, displayhook_class=_Result, display_pub_class=_Display
    )
    magics: Any = shell.magics_manager
    magics.magics["line"] |= dict.fromkeys(("pip", "uv", "conda", "mamba"), shell.system)
    # Figures stay inline PNGs, which feedback can show.
    magics.magics["line"] |= dict.fromkeys(("matplotlib", "config"), lambda line: None)
    timeit: Any = shell.find_line_magic("timeit")
    shell.register_magic_function(_once(timeit), "line_cell", "timeit")
    shell.db = {}  # `%cd` keeps its history here, and not on disk
    return shell
