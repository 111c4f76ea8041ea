"""A base image made from this machine's Python and libraries, so that no registry is needed."""

import ensurepip
import os
import re
import subprocess
import sys
import sysconfig
import tarfile
from contextlib import contextmanager
from importlib.metadata import distribution
from importlib.util import cache_from_source
from pathlib import Path

from priorkit.course.sandbox.container.image import build_files
from priorkit.course.settings import ContainerSettings

LIBRARIES = "/opt/libraries"
_UNUSED = {"test", "tests", "site-packages", "dist-packages", "idlelib", "ensurepip", "tkinter"}


def podman(*arguments):
    done = subprocess.run(["podman", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@contextmanager
def base_image():
    """Its name. It is removed afterwards, with every image that was built on it."""
    name = f"priorkit-test-base:{os.getpid()}"
    label = f"priorkit-test={os.getpid()}"
    changes = ["ENV PATH=/bin", f"ENV PYTHONPATH={LIBRARIES}:/opt/pip.whl", f"LABEL {label}"]
    command = ["podman", "import", "--quiet", *(f"--change={each}" for each in changes), "-", name]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as importing:
        write_system(importing.stdin, python_files() | library_files())
    assert importing.returncode == 0
    try:
        yield name
    finally:
        while images := podman("images", "--quiet", f"--filter=label={label}"):
            podman("rmi", "--force", images[0])


def python_files():
    library = Path(sysconfig.get_path("stdlib"))
    found = [Path(sys.executable).resolve(), Path("/bin/sh")]
    for folder, folders, names in os.walk(library):
        folders[:] = [each for each in folders if each not in _UNUSED]
        found += [Path(folder, name) for name in names if not re.search(r"\.opt-|\.a$", name)]
    (pip,) = Path(ensurepip.__file__).parent.glob("_bundled/pip-*.whl")
    return {str(path): path for path in found} | {"/opt/pip.whl": pip}


def library_files():
    """With these in place, pip finds that it has nothing to fetch."""
    found = {}
    for name in re.findall(
        r"(\S+)==", build_files(ContainerSettings())["constraints.txt"].decode()
    ):
        for file in distribution(name).files:
            path = Path(file.locate())
            if ".." not in file.parts and "tests" not in file.parts and path.is_file():
                found[f"{LIBRARIES}/{file}"] = path
                if path.suffix == ".py" and Path(cache_from_source(path)).is_file():
                    found[cache_from_source(f"{LIBRARIES}/{file}")] = Path(cache_from_source(path))
    return found


def write_system(stream, files):
    """A tar of `files`, by their names in it, and of the shared libraries that they need."""
    python = Path(sys.executable).resolve()
    binaries = [python, "/bin/sh", *(path for path in files.values() if path.suffix == ".so")]
    linked = subprocess.run(["ldd", *binaries], capture_output=True, text=True).stdout
    shared = {os.path.normpath(each) for each in re.findall(r"(/\S+) \(0x", linked)}
    files = files | {each: Path(each) for each in shared if "-packages/" not in each}
    with tarfile.open(fileobj=stream, mode="w|", dereference=True, bufsize=2**20) as tar:
        for name, path in files.items():
            entry = tar.gettarinfo(path, name.lstrip("/"))
            entry.mode, entry.uid, entry.gid, entry.mtime = 0o755, 0, 0, int(entry.mtime)
            with path.open("rb") as file:
                tar.addfile(entry, file)
        link = tarfile.TarInfo("bin/python3")
        link.type, link.linkname = tarfile.SYMTYPE, str(python)
        tar.addfile(link)
