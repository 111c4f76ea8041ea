"""Find Docker or Podman, and make sure that it is running."""

import shutil
import subprocess
from dataclasses import dataclass

from priorkit.course.settings import ENGINES
from priorkit.errors import PriorkitError

# Podman's own defaults can be more than the machine allows, and then nothing starts.
ULIMITS = ("--ulimit=nofile=1024:1024", "--ulimit=nproc=4096:4096")
_ABOUT = {
    "podman": "{{.Host.OS}} {{.Host.CPUs}} {{.Host.MemTotal}}",
    "docker": "{{.OSType}} {{.NCPU}} {{.MemTotal}}",
}
_PATIENCE_SECONDS = 60
_BYTES_PER_JOB = 2**30


@dataclass(frozen=True)
class Engine:
    """`jobs` is how many notebooks it has room for. On a laptop it is a small virtual machine."""

    name: str
    program: str
    jobs: int

    @property
    def title(self) -> str:
        return self.name.capitalize()


def installed_engines(chosen: str) -> dict[str, str]:
    """The programs by name. `chosen` is empty if either will do."""
    names = [chosen] if chosen else ENGINES
    return {name: program for name in names if (program := shutil.which(name))}


def running_engine(chosen: str) -> Engine:
    """The first that answers."""
    faults = []
    for name, program in installed_engines(chosen).items():
        try:
            return _ask(name, program)
        except PriorkitError as error:
            faults.append(str(error))
    if not faults:
        lacking = f"{chosen.capitalize()} is not" if chosen else "neither Docker nor Podman is"
        faults.append(f"{lacking} installed, or on your PATH")
    raise PriorkitError(f"Nothing was graded, because {', and '.join(faults)}.")


def _ask(name: str, program: str) -> Engine:
    try:
        done = subprocess.run(
            [program, "info", "--format", _ABOUT[name]],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise PriorkitError(f"{name.capitalize()} does not answer: restart it") from None
    match done.stdout.decode(errors="replace").split():
        case ["linux", cores, memory] if not done.returncode:
            return Engine(name, program, max(1, min(int(cores), int(memory) // _BYTES_PER_JOB)))
        case ["windows", _, _]:
            raise PriorkitError("Docker is set to Windows containers: switch it to Linux ones")
    said = last_line(done.stderr)
    raise PriorkitError(f"{name.capitalize()} is not running for you: start it ({said})")


def last_line(output: bytes) -> str:
    """What a program said last, which is where an engine names the cause."""
    lines = map(str.strip, reversed(output.decode(errors="replace").splitlines()))
    said = (line for line in lines if line and not line.startswith(("See '", "Run '")))
    return next(said, "it gave no reason").removeprefix("Error: ").rstrip(".")[:300]
