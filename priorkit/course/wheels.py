"""Write a wheel of pure Python."""

import base64
import csv
import hashlib
import io
import zipfile
from collections.abc import Mapping

_WHEEL = b"Wheel-Version: 1.0\nGenerator: priorkit\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def pack_wheel(stem: str, contents: Mapping[str, bytes]) -> tuple[str, bytes]:
    """The file's name and bytes, which are the same for the same `contents`.

    `stem` is `name-version`, and `contents` must hold `STEM.dist-info/METADATA`.
    """
    contents = {**contents, f"{stem}.dist-info/WHEEL": _WHEEL}
    record, listing = f"{stem}.dist-info/RECORD", io.StringIO()
    rows = [(name, _hash(content), len(content)) for name, content in contents.items()]
    csv.writer(listing).writerows([*rows, (record, "", "")])
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as wheel:
        for name, content in (contents | {record: listing.getvalue().encode()}).items():
            wheel.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return f"{stem}-py3-none-any.whl", packed.getvalue()


def _hash(content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest())
    return f"sha256={digest.rstrip(b'=').decode()}"
