"""One student's uploads as a folder's worth of files, with safe names and zips opened."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from priorkit.course.lms.collect.download import MB, Entry, Unreadable, check_size, inner_entries
from priorkit.course.lms.collect.whose_files import Upload
from priorkit.course.lms.text import file_name, printable
from priorkit.course.submissions.receipts import RECEIPT_NAME

MAX_STUDENT_FILES = 1_000
MAX_STUDENT_MB = 200
TIMESTAMP_NAME = "timestamp.txt"
_MAX_ZIP_DEPTH = 3
_MAX_FOLDER_DEPTH = 5
# nbgrader and priorkit believe what these say, so a student cannot be allowed to supply them.
_RESERVED = (RECEIPT_NAME, f".{RECEIPT_NAME}.partial", TIMESTAMP_NAME, "submission_secret.txt")


@dataclass
class Bundle:
    """Files by their path in the student's folder. `notes` and `remarks` are a `Receipt`'s.

    `attachments` has Canvas's id for the upload that each came in, by its path on arrival.
    """

    files: dict[PurePosixPath, bytes] = field(default_factory=dict)
    attachments: dict[PurePosixPath, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    timestamp: bytes | None = None
    unpacked_bytes: int = 0
    unpacked_files: int = 0
    _taken: dict[str, bool] = field(default_factory=dict)

    def add(self, parts: Sequence[str], data: bytes) -> PurePosixPath:
        """Store a file under the nearest name that is free, whatever the file system's case."""
        names = [file_name(part) for part in parts if part != ".."][-_MAX_FOLDER_DEPTH:] or ["_"]
        path = PurePosixPath()
        for depth, name in enumerate(names, 1):
            is_folder, wanted, copy = depth < len(names), path / name, 1
            path = wanted
            while not self._claim(path, is_folder):
                copy += 1
                path = wanted.with_stem(f"{wanted.stem}-{copy}")
        self.files[path] = data
        return path

    def _claim(self, path: PurePosixPath, is_folder: bool) -> bool:
        key = str(path).casefold()
        if path.name.casefold() in _RESERVED:
            return False
        if key in self._taken:
            return is_folder and self._taken[key]
        self._taken[key] = is_folder
        return True

    def move(self, path: PurePosixPath, name: str) -> PurePosixPath:
        del self._taken[str(path).casefold()]
        return self.add([name], self.files.pop(path))

    def digest(self) -> str:
        total = hashlib.sha256(self.timestamp or b"")
        for path in sorted(self.files):
            total.update(f"{path}\0{len(self.files[path])}\0".encode())
            total.update(self.files[path])
        return total.hexdigest()

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        for path, data in self.files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)
        if self.timestamp is not None:
            (folder / TIMESTAMP_NAME).write_bytes(self.timestamp)


def unpack(uploads: Sequence[Upload]) -> Bundle:
    """An LMS's download holds one attempt of each student, so all their files belong together."""
    bundle = Bundle()
    # Small files first, so that a huge one cannot crowd out the notebook.
    for upload in sorted(uploads, key=lambda upload: upload.entry.size):
        if upload.sender.layout == "folder" and upload.entry.parts == (TIMESTAMP_NAME,):
            bundle.timestamp = _read(bundle, upload.entry)
        else:
            _take(bundle, upload.entry, 0)
        for path in bundle.files.keys() - bundle.attachments.keys():
            bundle.attachments[path] = upload.attachment
    return bundle


def _read(bundle: Bundle, entry: Entry) -> bytes | None:
    try:
        if bundle.unpacked_bytes + entry.size > MAX_STUDENT_MB * MB:
            raise Unreadable(f"takes this student past the limit of {MAX_STUDENT_MB} MB")
        if bundle.unpacked_files >= MAX_STUDENT_FILES:
            raise Unreadable(f"takes this student past the limit of {MAX_STUDENT_FILES:,} files")
        bundle.unpacked_bytes += entry.size
        bundle.unpacked_files += 1
        return entry.read()
    except Unreadable as error:
        bundle.notes.append(f"Not collected: {printable(entry.path)} {error}.")
        return None


def _take(bundle: Bundle, entry: Entry, depth: int) -> None:
    if (data := _read(bundle, entry)) is None:
        return
    if entry.is_zip:
        try:
            inside = _opened(replace(entry, read=lambda: data), depth)
        except Unreadable as error:
            bundle.notes.append(f"Kept unopened: {printable(entry.path)} {error}.")
        else:
            for inner in sorted(inside, key=lambda inner: inner.size):
                _take(bundle, inner, depth + 1)
            return
    bundle.add(entry.parts, data)


def _opened(entry: Entry, depth: int) -> list[Entry]:
    if depth >= _MAX_ZIP_DEPTH:
        raise Unreadable(f"is more than {_MAX_ZIP_DEPTH} zips deep")
    inside = inner_entries(entry)
    if not inside:
        raise Unreadable("is empty")
    check_size(inside, MAX_STUDENT_FILES, MAX_STUDENT_MB)
    # Zipping a folder wraps its files in it; a notebook expects its data files beside it.
    while len({each.parts[0] for each in inside}) == 1 and all(each.parts[1:] for each in inside):
        inside = [replace(each, parts=each.parts[1:]) for each in inside]
    return inside
