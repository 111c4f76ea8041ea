"""Say so when the course has a late policy that cannot act."""

import datetime as dt

from priorkit.course.layout import CONFIG_NAME, Course
from priorkit.course.lists import some
from priorkit.course.lms.collect.unpacking import TIMESTAMP_NAME
from priorkit.course.submissions.receipts import read_receipt, submitted_folders


def late_policy_notice(course: Course, assignment: str, due: dt.datetime | None) -> str:
    """Empty if there is no policy, or if it knows when all the work arrived."""
    config = course.config
    method = config.LateSubmissionPlugin.get("penalty_method", "none")
    if method == "none" and "plugin_class" not in config.AssignLatePenalties:
        return ""
    opening = f"The late policy in {CONFIG_NAME} cannot act"
    if due is None:
        return f"{opening}, as {assignment} has no due date."
    untimed = [
        student
        for student, folder in submitted_folders(course, assignment).items()
        if not (folder / TIMESTAMP_NAME).exists()
        and not ((receipt := read_receipt(folder)) and receipt.sender.layout == "canvas")
    ]
    if not untimed:
        return ""
    return (
        f"{opening} on {some(untimed)}, as nothing says when the work arrived. For late work, "
        f"write the time in {TIMESTAMP_NAME} in its folder under submitted/, as "
        "2027-03-02 09:30:00 UTC, and grade again."
    )
