"""What `priorkit collect` knows of a submission. It is kept in the submission's own folder."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from priorkit.course import files
from priorkit.errors import PriorkitError

RECEIPT_NAME = ".priorkit-receipt.json"
Layout = Literal["canvas", "moodle", "folder"]


@dataclass(frozen=True)
class Submitter:
    """Who handed something in, as the download says.

    `number` is a Canvas user id, `anon_` and an anonymous id, or a Moodle participant id, which
    holds for one assignment only. A folder has none.
    """

    layout: Layout
    name: str
    number: str = ""

    @property
    def anonymous(self) -> bool:
        return self.number.startswith("anon_")


@dataclass(frozen=True)
class Receipt:
    """One version of one student's submission.

    Attributes:
        content: A digest of the files as they arrived, so a repair by hand is not undone.
        attachment: The newest Canvas attachment id, or 0.
        downloaded: When the download was made, as its files' dates tell.
        stamp: The time that stands for Canvas's late mark in `timestamp.txt`, if any.
        by_hand: The files came outside the LMS, in place of those that came through it.
        one_off: The student's id is for this assignment alone, as it may be a namesake's.
        notes: What became of files that were not simply taken, a sentence each.
        remarks: What is amiss with the notebook, until `priorkit grade` has its own say.
    """

    submitter: Submitter
    content: str = ""
    attachment: int = 0
    downloaded: str = ""
    late: bool = False
    one_off: bool = False
    notes: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    by_hand: bool = False
    stamp: str = ""


def read_receipt(folder: Path) -> Receipt | None:
    """Returns None for a submission that arrived some other way."""
    path = folder / RECEIPT_NAME
    try:
        if not (stored := files.read_state(path).get("receipt")):
            return None
        nested = {name: tuple(stored[name]) for name in ("notes", "remarks")}
        submitter = Submitter(**stored.pop("sender"))
        return Receipt(submitter, **stored | nested)
    except (ValueError, KeyError, TypeError) as error:
        raise PriorkitError(f"{path} is damaged. Delete it and collect again.") from error


def write_receipt(folder: Path, receipt: Receipt) -> None:
    stored = asdict(receipt)
    stored["sender"] = stored.pop("submitter")
    files.write_state(folder / RECEIPT_NAME, {"version": files.STATE_VERSION, "receipt": stored})
