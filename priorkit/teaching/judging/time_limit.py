"""The time that grading allows an exercise, and the share of it that a student's check allows."""

DEFAULT_SECONDS = 30


def check_seconds(seconds: float) -> float:
    """A third, so that an answer which passes its check is safe on a slower grading machine."""
    return seconds / 3


def statement(seconds: float) -> str:
    return (
        f"The time limit is {seconds:g} seconds for all the cases together. To leave a margin, the "
        f"check stops after {round(check_seconds(seconds), 2):g}."
    )
