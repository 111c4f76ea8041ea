"""Make `handout/` hold this handout, without losing anything that an instructor put there."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from priorkit.course import files
from priorkit.course.layout import Course
from priorkit.toolkit.wording import some

FOLDER = "handout"


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def replace_files(
    course: Course, wanted: Mapping[str, bytes], earlier: Mapping[str, list[str]]
) -> Iterator[str]:
    """`earlier` has the fingerprints of what priorkit wrote before, by name. Yields notes."""
    folder = course.root / FOLDER
    present = {n: (folder / n).read_bytes() for n in {*wanted, *earlier} if (folder / n).is_file()}
    going = sorted(name for name, content in present.items() if content != wanted.get(name))
    if edited := [
        name for name in going if fingerprint(present[name]) not in earlier.get(name, [])
    ]:
        (course.state / "replaced").mkdir(exist_ok=True)
        kept = Path(tempfile.mkdtemp(prefix=f"{FOLDER}-", dir=course.state / "replaced"))
        files.copy_into(kept, {name: folder / name for name in edited})
        yield f"Kept your changes to {some(edited)} in {kept.relative_to(course.root)}."
    for name, content in wanted.items():
        if content != present.get(name):
            with files.replacing(folder / name) as partial:
                partial.write_bytes(content)
    for name in (each for each in going if each not in wanted):
        (folder / name).unlink()
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):  # It is not empty.
                (folder / parent).rmdir()
    # Trying a notebook here leaves a hidden copy of it, with whatever answers were typed in.
    for checkpoints in [*folder.glob(".ipynb_checkpoints"), *folder.glob("*/.ipynb_checkpoints")]:
        (course.state / "replaced").mkdir(exist_ok=True)
        shutil.move(
            checkpoints, tempfile.mkdtemp(prefix=f"{FOLDER}-", dir=course.state / "replaced")
        )
    if others := sorted(files.by_name(folder, files.files_in(folder)).keys() - wanted.keys()):
        yield f"{FOLDER}/ also holds {some(others)}, which priorkit did not write and left alone."
