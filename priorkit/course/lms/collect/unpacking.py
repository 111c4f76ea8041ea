"""One student's uploads as a folder's worth of files, with safe names and zips opened."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from priorkit.course import files
from priorkit.course.lms.collect.download import (
    DownloadEntry,
    UnreadableUpload,
    check_size,
    inner_entries,
)
from priorkit.course.lms.collect.uploads import Upload
from priorkit.course.names import file_name, shortened
from priorkit.course.submissions.folders import EXCHANGE_FILES, TIMESTAMP_NAME
from priorkit.course.submissions.limits import MAX_FILES, MAX_TOTAL_MB, MB
from priorkit.course.submissions.receipts import RECEIPT_NAME
from priorkit.toolkit.wording import printable

_MAX_ZIP_DEPTH = 3
_MAX_FOLDER_DEPTH = 5
# nbgrader and priorkit believe what these say, so a student cannot be allowed to supply them.
_RESERVED = (RECEIPT_NAME, f".{RECEIPT_NAME}.partial", *EXCHANGE_FILES)


@dataclass
class StudentFiles:
    """Files by their path in the student's folder. `notes` and `remarks` are a `Receipt`'s.

    `attachments` has Canvas's id for the upload that each came in, by its path on arrival.
    `worked` is that path for the notebook that is to be graded, if one was picked. `room` is the
    length that a path may have.
    """

    room: int
    files: dict[PurePosixPath, bytes] = field(default_factory=dict)
    attachments: dict[PurePosixPath, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    worked: PurePosixPath | None = None
    timestamp: bytes | None = None
    unpacked_bytes: int = 0
    unpacked_files: int = 0
    _taken: dict[str, bool] = field(default_factory=dict)

    def add(self, parts: Sequence[str], data: bytes) -> PurePosixPath:
        """Store a file under the nearest name that is free, whatever the file system's case."""
        names = [file_name(part) for part in parts if part != ".."][-_MAX_FOLDER_DEPTH:] or ["_"]
        names, path = shortened(names, self.room), PurePosixPath()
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
        named = {str(path): self.files[path] for path in sorted(self.files)}
        return files.digest(named, start=self.timestamp or b"")

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        for path, data in self.files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)
        if self.timestamp is not None:
            (folder / TIMESTAMP_NAME).write_bytes(self.timestamp)


def unpack(uploads: Sequence[Upload], room: int) -> StudentFiles:
    """The files of one attempt, which all belong together."""
    received = StudentFiles(room)
    # Small files first, so that a huge one cannot crowd out the notebook.
    for upload in sorted(uploads, key=lambda upload: upload.entry.size):
        if upload.submitter.layout == "folder" and upload.entry.parts == (TIMESTAMP_NAME,):
            received.timestamp = _read(received, upload.entry)
        else:
            _take(received, upload.entry, 0)
        for path in received.files.keys() - received.attachments.keys():
            received.attachments[path] = upload.attachment
    return received


def _read(received: StudentFiles, entry: DownloadEntry) -> bytes | None:
    try:
        if received.unpacked_bytes + entry.size > MAX_TOTAL_MB * MB:
            raise UnreadableUpload(f"takes this student past the limit of {MAX_TOTAL_MB} MB")
        if received.unpacked_files >= MAX_FILES:
            raise UnreadableUpload(f"takes this student past the limit of {MAX_FILES:,} files")
        received.unpacked_bytes += entry.size
        received.unpacked_files += 1
        return entry.read()
    except UnreadableUpload as error:
        received.notes.append(f"Not collected: {printable(entry.path)} {error}.")
        return None


def _take(received: StudentFiles, entry: DownloadEntry, depth: int) -> None:
    if (data := _read(received, entry)) is None:
        return
    if entry.is_zip:
        try:
            inside = _opened(replace(entry, read=lambda: data), depth)
        except UnreadableUpload as error:
            received.notes.append(f"Kept unopened: {printable(entry.path)} {error}.")
        else:
            for inner in sorted(inside, key=lambda inner: inner.size):
                _take(received, inner, depth + 1)
            return
    received.add(entry.parts, data)


def _opened(entry: DownloadEntry, depth: int) -> list[DownloadEntry]:
    if depth >= _MAX_ZIP_DEPTH:
        raise UnreadableUpload(f"is more than {_MAX_ZIP_DEPTH} zips deep")
    inside = inner_entries(entry)
    if not inside:
        raise UnreadableUpload("is empty")
    check_size(inside, MAX_FILES, MAX_TOTAL_MB)
    # Zipping a folder wraps its files in it; a notebook expects its data files beside it.
    while len({each.parts[0] for each in inside}) == 1 and all(each.parts[1:] for each in inside):
        inside = [replace(each, parts=each.parts[1:]) for each in inside]
    return inside
