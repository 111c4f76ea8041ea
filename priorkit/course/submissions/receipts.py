"""What `priorkit collect` knows of a submission. It is kept in the submission's own folder."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from priorkit.course import files
from priorkit.errors import PriorkitError

FORMAT_VERSION = 2
RECEIPT_NAME = ".priorkit-receipt.json"
Layout = Literal["canvas", "moodle", "blackboard", "brightspace", "folder"]


@dataclass(frozen=True)
class Someone:
    """A person as a file or an instructor names them: by a name, by ids of any kind, or both."""

    name: str
    ids: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return self.name or self.ids[0]


@dataclass(frozen=True)
class Submitter:
    """Who handed something in, as the download says. It may be a `group` of the file of groups.

    `number` is a Canvas user id, or `anon_` and an anonymous id; a Blackboard username;
    Brightspace's `USER-FOLDER`; or a Moodle participant id, which holds for one assignment only.
    A folder has none.
    """

    layout: Layout
    name: str
    number: str = ""
    group: bool = False

    @property
    def anonymous(self) -> bool:
        return self.layout == "canvas" and self.number.startswith("anon_")

    @property
    def user_id(self) -> str:
        """The LMS's id for this person in every assignment, if the download shows it."""
        if self.group or self.anonymous or self.layout == "moodle":
            return ""
        return self.number.partition("-")[0] if self.layout == "brightspace" else self.number


@dataclass(frozen=True)
class Receipt:
    """One version of one student's submission.

    Attributes:
        content: A digest of the files as they arrived, so a repair by hand is not undone.
        attachment: The newest Canvas attachment id, or 0.
        downloaded: When the download was made, as its files' dates tell.
        time: When it was handed in, in ISO form with no zone, if the download says.
        stamp: The time that `collect` wrote in `timestamp.txt`, if any.
        by_hand: The files came outside the LMS, in place of those that came through it.
        one_off: The student's id is for this assignment alone, as it may be a namesake's.
        notes: What became of files that were not simply taken, a sentence each.
        remarks: What is amiss with the notebook, until `priorkit grade` has its own say.
        reply_to: What feedback must be named after: Canvas's `ATTACHMENT_FILE`, or
            Brightspace's folder.
        listed_ids: The ids that the class list has for the submitter, or for any namesake.
        group: The group whose work it is, as the file of groups names it.
        shared_with: The members of that group who get this mark, though they did not hand it in.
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
    time: str = ""
    reply_to: str = ""
    listed_ids: tuple[str, ...] = ()
    group: str = ""
    shared_with: tuple[Someone, ...] = ()

    @property
    def members(self) -> tuple[str, ...]:
        """The names of all whose work it is, if it is a group's."""
        uploader = [self.submitter.name] if self.shared_with and not self.submitter.group else []
        return (*uploader, *(each.label for each in self.shared_with))

    @property
    def other_ids(self) -> tuple[str, ...]:
        """Whatever else names someone whose work it is, beside the submitter's name and number."""
        members = (text for each in self.shared_with for text in (each.name, *each.ids))
        return tuple(filter(None, (self.submitter.user_id, *self.listed_ids, *members)))


def read_receipt(folder: Path) -> Receipt | None:
    """Returns None for a submission that arrived some other way."""
    path = folder / RECEIPT_NAME
    try:
        if not (stored := files.read_state(path, FORMAT_VERSION).get("receipt")):
            return None
        stored |= {name: tuple(stored.get(name, ())) for name in ("notes", "remarks", "listed_ids")}
        shared = (
            Someone(each["name"], tuple(each["ids"])) for each in stored.pop("shared_with", ())
        )
        return Receipt(Submitter(**stored.pop("sender")), **stored, shared_with=tuple(shared))
    except (ValueError, KeyError, TypeError) as error:
        raise PriorkitError(f"{path} is damaged. Delete it and collect again.") from error


def write_receipt(folder: Path, receipt: Receipt) -> None:
    stored = asdict(receipt)
    stored["sender"] = stored.pop("submitter")
    files.write_state(folder / RECEIPT_NAME, {"version": FORMAT_VERSION, "receipt": stored})
