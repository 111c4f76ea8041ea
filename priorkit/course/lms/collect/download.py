"""The files in a zip or a folder, listed without unpacking anything."""

import contextlib
import datetime as dt
import io
import os
import stat
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from priorkit.course.submissions.limits import MB
from priorkit.errors import PriorkitError

MAX_DOWNLOAD_FILES = 50_000
MAX_DOWNLOAD_MB = 5_000
_LITTER = {"__MACOSX", ".DS_Store", ".git", ".ipynb_checkpoints", "__pycache__"}
_LITTER |= {"Thumbs.db", "desktop.ini"}
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1
_INDEX_BYTES_A_FILE = 400
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, struct.error)


class UnreadableUpload(PriorkitError):
    """A zip, or a file in one, cannot be read. The message continues a sentence about it."""


@dataclass(frozen=True)
class DownloadEntry:
    """One file. `saved` is when it was written, in ISO form and an unknown time zone."""

    parts: tuple[str, ...]
    size: int
    saved: str
    read: Callable[[], bytes]

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def is_zip(self) -> bool:
        return self.parts[-1].lower().endswith(".zip")


@contextlib.contextmanager
def opened(path: Path) -> Iterator[list[DownloadEntry]]:
    """The files of a zip, a folder or a single notebook."""
    with contextlib.ExitStack() as stack:
        try:
            if path.is_dir():
                entries = list(islice(_walk(path, ()), MAX_DOWNLOAD_FILES + 1))
            elif path.suffix.lower() == ".ipynb":
                entries = [_file(path.resolve(), (path.name,))]
            else:
                entries = zip_entries(stack.enter_context(path.open("rb")))
            check_size(entries)
        except UnreadableUpload as error:
            raise PriorkitError(f"{path} {error}. Nothing was collected.") from error
        yield entries


def check_size(
    entries: Sequence[DownloadEntry], files: int | None = None, megabytes: int | None = None
) -> None:
    files, megabytes = files or MAX_DOWNLOAD_FILES, megabytes or MAX_DOWNLOAD_MB
    if len(entries) > files:
        raise UnreadableUpload(f"holds more than the limit of {files:,} files")
    if (size := sum(entry.size for entry in entries)) > megabytes * MB:
        raise UnreadableUpload(
            f"unpacks to {size / MB:,.0f} MB, above the limit of {megabytes:,} MB"
        )


def inner_entries(entry: DownloadEntry) -> list[DownloadEntry]:
    """The files of a zip that is itself in the download."""
    return zip_entries(io.BytesIO(entry.read()))


def zip_entries(file: IO[bytes]) -> list[DownloadEntry]:
    if _index_size(file) > MAX_DOWNLOAD_FILES * _INDEX_BYTES_A_FILE:
        raise UnreadableUpload(f"holds more than the limit of {MAX_DOWNLOAD_FILES:,} files")
    try:
        archive = zipfile.ZipFile(file)
    except _DAMAGE as error:
        raise UnreadableUpload("is not a zip file, or is cut short") from error
    entries = []
    for member in archive.infolist():
        name = _member_name(member).replace("\\", "/")
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        if parts and not name.endswith("/") and not any(map(_is_litter, parts)):
            saved = "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}".format(*member.date_time)
            entries.append(
                DownloadEntry(parts, member.file_size, saved, partial(_unzip, archive, member))
            )
    return entries


def _index_size(file: IO[bytes]) -> int:
    """zipfile would read an index of millions of files before it could be asked their number."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - 2**16))
    _, found, record = file.read().rpartition(b"PK\x05\x06")
    size = int.from_bytes(record[8:12], "little") if found else 0
    return 0 if size == 0xFFFFFFFF else size


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        # macOS and Ruby write UTF-8 names without saying so.
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)


def _is_litter(name: str) -> bool:
    return name in _LITTER or name.startswith("._")


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if stat.S_ISLNK(member.external_attr >> 16):
        raise UnreadableUpload("is a symbolic link")
    if member.flag_bits & _ENCRYPTED:
        raise UnreadableUpload("needs a password")
    # Python cannot bound what the other methods unpack to.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableUpload("is compressed by an unusual method; unzip it by hand")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except (*_DAMAGE, OSError) as error:
        raise UnreadableUpload("is damaged") from error


def _walk(folder: Path, above: tuple[str, ...]) -> Iterator[DownloadEntry]:
    for item in sorted(os.scandir(folder), key=lambda item: item.name):
        if _is_litter(item.name):
            continue
        parts = (*above, unicodedata.normalize("NFC", item.name))
        if item.is_dir(follow_symlinks=False):
            yield from _walk(Path(item), parts)
        else:
            yield _file(Path(item), parts)


def _file(path: Path, parts: tuple[str, ...]) -> DownloadEntry:
    status = path.lstat()

    def read() -> bytes:
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableUpload(
                "is a symbolic link" if path.is_symlink() else "is not a plain file"
            )
        return path.read_bytes()

    saved = dt.datetime.fromtimestamp(status.st_mtime).isoformat(timespec="seconds")
    return DownloadEntry(parts, status.st_size, saved, read)
