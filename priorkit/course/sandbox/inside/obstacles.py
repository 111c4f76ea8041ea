"""Tell an error that grading's own environment may have caused from a student's mistake."""

import bdb
import re
import sys
import traceback
from collections.abc import Iterator

from IPython.core.error import UsageError

from priorkit.course.sandbox.protocol import Obstacle, ObstacleKind

# Every student has these, so a part of one that cannot be found is a slip of the hand.
_EVERYWHERE = {"numpy", "scipy", "matplotlib", "priorkit", "math", "os", "collections"}
# Names that only older or only newer versions have. Students' machines have all sorts.
_VERSIONED = {
    "numpy": "trapz trapezoid in1d math float int bool object complex float_ complex_ NaN NAN Inf "
    "Infinity infty PINF NINF product cumproduct round_ alltrue sometrue asfarray row_stack mat",
    "scipy": "misc differentiate",
    "scipy.misc": "derivative comb factorial logsumexp",
    "scipy.integrate": "simps trapz cumtrapz romberg quadrature tanhsinh nsum",
    "scipy.special": "btdtr btdtri sph_harm lpmn lpn",
    "scipy.stats": "binom_test itemfreq",
    "matplotlib.cm": "get_cmap register_cmap",
    "math": "sumprod fma",
    "itertools": "batched",
}
_NO_SUCH_NAME = (
    re.compile(r"cannot import name '(?P<name>\w+)' from '(?P<module>[\w.]+)'"),
    re.compile(r"[Mm]odule '(?P<module>[\w.]+)' has no attribute '(?P<name>\w+)'"),
    re.compile(r"No module named '(?P<module>[\w.]+)\.(?P<name>\w+)'"),
)
_REMOVED = re.compile(r"`(np\.\w+)` was removed")
_BY_MODULE: dict[str, ObstacleKind] = {
    **dict.fromkeys(("socket", "ssl", "http", "urllib", "urllib3", "requests"), "network"),
    **dict.fromkeys(("subprocess", "multiprocessing", "pty"), "process"),
}
# What libraries say, without an OSError, when this machine or this shell lacks something.
_DENIALS = re.compile(
    r"unable to open database file|unsupported locale|TclError|getpwuid\(\)|no running event loop"
    r"|unknown file extension: \.(mp4|mov|avi)|was not found in history|MovieWriter|'Shell' object"
)
_MAX_CHAIN = 10


class ShellUnavailable(OSError):
    """Raised in place of running a shell command, which is its one argument."""

    __module__ = "builtins"  # A traceback then gives its name without priorkit's path.

    def __str__(self) -> str:
        return f"{self.args[0]} is not run in grading"


def obstacle_in(error: BaseException) -> Obstacle | None:
    """What the code wanted and grading lacks, also where a library has wrapped the error."""
    return next(filter(None, map(_obstacle, _chain(error))), None)


def _chain(error: BaseException) -> Iterator[BaseException]:
    link: BaseException | None = error
    for _ in range(_MAX_CHAIN):
        if link is None:
            return
        yield link
        link = link.__cause__ or link.__context__


def _obstacle(error: BaseException) -> Obstacle | None:
    match error:
        case ShellUnavailable():
            return Obstacle("shell", error.args[0])
        case ImportError() | AttributeError() if "'Shell' object" not in str(error):
            return _lacking(error)
        case FileExistsError():
            return None
        case OSError():
            return _denied(error)
        case EOFError() if str(error) in ("", "EOF when reading a line"):
            return Obstacle("input", "input()")
        case bdb.BdbQuit():
            return Obstacle("input", "the debugger")
        case UsageError() if magic := re.search(r"`(%%?\w+)` not found", str(error)):
            return Obstacle("magic", magic[1])
        case KeyError() if _modules(error)[-1:] == ["os"]:
            return Obstacle("variable", str(error.args[0]))
        case MemoryError():
            return Obstacle("memory", "")
    if _DENIALS.search(text := f"{type(error).__name__}: {error}"):
        return Obstacle("denied", text.partition("\n")[0])
    return None


def _lacking(error: ImportError | AttributeError) -> Obstacle | None:
    text = str(error)
    if removed := _REMOVED.match(text):
        return Obstacle("version", removed[1])
    if found := next(filter(None, (each.match(text) for each in _NO_SUCH_NAME)), None):
        module, name = found["module"], found["name"]
        if name in _VERSIONED.get(module, "").split():
            return Obstacle("version", f"{module}.{name}")
        package = module.partition(".")[0]
        if package in _EVERYWHERE or package in sys.stdlib_module_names:
            return None
        return Obstacle("module", error.name or "") if type(error) is ModuleNotFoundError else None
    if isinstance(error, AttributeError) or "relative import" in text:
        return None
    name = error.name or text.partition("\n")[0]
    return Obstacle("module", "google.colab" if name == "google" else name)


def _denied(error: OSError) -> Obstacle | None:
    modules = _modules(error)
    if error.filename is not None and "subprocess" not in modules:
        return Obstacle("file", str(error.filename))
    for module in modules:
        if kind := _BY_MODULE.get(module):
            return Obstacle(kind, module)
    if isinstance(error, FileNotFoundError):  # numpy says "data.csv not found."
        return Obstacle("file", str(error).removesuffix(" not found."))
    raised_by_a_library = modules[-1:] != ["__main__"]
    if isinstance(error, PermissionError) or error.errno or raised_by_a_library:
        return Obstacle("denied", str(error))
    return None


def _modules(error: BaseException) -> list[str]:
    """The packages that the error passed through, from the outermost in."""
    frames = traceback.walk_tb(error.__traceback__)
    return [str(frame.f_globals.get("__name__")).partition(".")[0] for frame, _ in frames]
