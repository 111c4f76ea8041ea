"""The time that grading allows an exercise, and the share of it that a student's check allows."""

DEFAULT_SECONDS = 30


def check_seconds(seconds: float) -> float:
    """A third, so that an answer which passes its check is safe on a slower grading machine."""
    return seconds / 3


def statement(seconds: float) -> str:
    return (
        f"The time limit is {seconds:g} s for all the cases together; to leave a margin, the check "
        f"stops after {round(check_seconds(seconds), 2):g} s."
    )
