"""The image that students' code runs in. It holds nothing of a course, and no private plugin.

Libraries are installed inside it, at the versions that are installed here, so the machine that
builds it may be of any kind. Only priorkit and the public plugins are copied from this one.
"""

import subprocess
import sys
import tempfile
from importlib.metadata import entry_points
from pathlib import Path

from packaging.utils import canonicalize_name

from priorkit.course import files
from priorkit.course.installed_packages import is_installed, needs_of
from priorkit.course.sandbox.access import private_plugins
from priorkit.course.sandbox.container.engine import ULIMITS, Engine, last_line
from priorkit.course.settings import FILE_NAME, ContainerSettings
from priorkit.errors import PriorkitError
from priorkit.registry import installed

NAME = "priorkit-grader"
# Those of priorkit's requirements that a student's process has a use for.
_FOR_STUDENTS = {
    *("ipython", "ipywidgets", "landlockpy", "matplotlib", "numpy", "pluggy", "psutil", "scipy"),
    "seccompy",
}
# Students reach for these unasked. Each goes in if it is installed here, where it would work too.
USUAL = ("mpmath", "pandas", "scikit-learn", "seaborn", "statsmodels", "sympy", "tqdm")
_RECIPE = """\
FROM {base}
USER 0
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore \\
    PIP_BREAK_SYSTEM_PACKAGES=1
COPY requirements.txt constraints.txt /priorkit/
RUN python3 -m pip install -r /priorkit/requirements.txt -c /priorkit/constraints.txt
COPY wheels /priorkit/wheels
RUN python3 -m pip install --no-index --no-deps --force-reinstall /priorkit/wheels/*.whl \\
    && python3 -c "import matplotlib.figure, priorkit.course.sandbox.inside.kernel, scipy.linalg"
"""


def image_for(engine: Engine, settings: ContainerSettings) -> str:
    """Its name comes from what is in it, so it is built again only when that changes."""
    contents = build_files(settings)
    image = f"{NAME}:{files.digest(contents)[:16]}"
    asked = subprocess.run([engine.program, "image", "inspect", image], capture_output=True)
    if asked.returncode:
        _build(engine, image, contents)
    return image


def build_files(settings: ContainerSettings) -> dict[str, bytes]:
    """All that the engine is given to build from, by name."""
    hidden = {*private_plugins().packages}
    hidden |= {each.package for each in installed().units if each.in_course}
    packages = [
        (str(canonicalize_name(entry.dist.name)), entry.module.partition(".")[0])
        for entry in entry_points(group="priorkit")
        if entry.dist
    ]
    private = {name for name, package in packages if package in hidden} - {"priorkit"}

    def follows(parent: str, name: str) -> bool:
        return name not in private and (parent != "priorkit" or name in _FOR_STUDENTS)

    needs = needs_of(
        {"priorkit", *(name for name, _ in packages)} - private,
        others=[*filter(is_installed, USUAL), *settings.packages],
        follows=follows,
        hidden=hidden,
    )
    # No version is below 0, so pip cannot fetch a private plugin on another package's behalf.
    constraints = [*needs.pins, *(f"{name}<0" for name in private)]
    base = settings.base or f"python:{sys.version_info.major}.{sys.version_info.minor}-slim"
    texts = {
        "Dockerfile": _RECIPE.format(base=base),
        "requirements.txt": "".join(f"{each}\n" for each in sorted(needs.requirements)),
        "constraints.txt": "".join(f"{each}\n" for each in sorted(constraints)),
    }
    wheels = {f"wheels/{name}": wheel for name, wheel in sorted(needs.wheels.items())}
    return {name: text.encode() for name, text in texts.items()} | wheels


def _build(engine: Engine, image: str, contents: dict[str, bytes]) -> None:
    print(
        f"Building the image for students' code with {engine.title}. The first time, this needs "
        "the network and a few minutes.",
        file=sys.stderr,
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "wheels").mkdir()
        for name, content in contents.items():
            Path(folder, name).write_bytes(content)
        command = [engine.program, "build", "--force-rm", *ULIMITS, "--tag", image, folder]
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as build:
            assert build.stdout
            output = b""
            for line in build.stdout:
                print(f"  {line.decode(errors='replace').rstrip()[:200]}", file=sys.stderr)
                output = output[-2000:] + line
    if build.returncode:
        raise PriorkitError(
            f"Nothing was graded, because {engine.title} could not build the image "
            f"({last_line(output)}). Check the network, and [container] in {FILE_NAME}."
        )
