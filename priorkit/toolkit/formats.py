"""The refusal of a stored format that is too new to read."""

from priorkit.errors import PriorkitError


def refuse_later_version(what: object, version: int, latest: int) -> None:
    """Raise if `what`, a path or the subject of a sentence, has a version above `latest`."""
    if version > latest:
        raise PriorkitError(
            f"{what} was written by a later priorkit: it has version {version}, and this one "
            f"reads up to version {latest}. Upgrade priorkit."
        )
