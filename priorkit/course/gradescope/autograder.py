"""What the zip's scripts run: `python -m priorkit.course.gradescope.autograder BASE`.

With `--self-test` it only proves that it could grade, so that a fault stops the image's build.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from priorkit.course.gradescope.bundle import read_bundle
from priorkit.course.gradescope.results import results
from priorkit.course.grading.assignment import ReleasedAssignment
from priorkit.course.grading.grade_submission import grade_submission, make_sandbox
from priorkit.course.sandbox import access, confinement
from priorkit.course.sandbox.launcher import Launcher
from priorkit.course.sandbox.session import Sandbox, Session
from priorkit.errors import PriorkitError

_NOBODY = 65534


def autograde(base: Path, self_test: bool = False) -> None:
    with Launcher() as launcher:
        assignment, visibility = read_bundle(base / "source")
        sandbox = _sandbox(base, assignment, launcher)
        if self_test:
            assignment.require_keys()
            Session(sandbox, {}).close()
            return
        graded = grade_submission(assignment, base / "submission", sandbox, _senders(base))
    print(*graded.attention, sep="\n")  # Gradescope shows this to instructors only
    text = json.dumps(results(assignment, graded, visibility), indent=1)
    (base / "results" / "results.json").write_text(text, encoding="utf-8")


def _senders(base: Path) -> list[str]:
    """What Gradescope knows of each student in the submission, which a group may share."""
    path = base / "submission_metadata.json"
    users = json.loads(path.read_bytes()).get("users") or [] if path.exists() else []
    known = (user.get(field) for user in users for field in ("sid", "email", "name", "id"))
    return [str(each) for each in known if each]


def _sandbox(base: Path, assignment: ReleasedAssignment, launcher: Launcher) -> Sandbox:
    """Every protection that the container offers. Another user, or Landlock, is the least."""
    (base / "results").mkdir(exist_ok=True)
    secret = [base / "source", base / "results"]
    user = _NOBODY if _can_become_nobody() else None
    if user:
        for path in filter(Path.exists, [*secret, *access.private_plugins().paths]):
            os.chown(path, 0, 0)
            path.chmod(0o700)
        base.chmod(base.stat().st_mode & ~0o022)
        launcher.root.chmod(0o711)
    elif fault := confinement.confinement_fault():
        raise PriorkitError(
            f"Students' code cannot be confined here ({fault}), nor run as another user: that "
            f"needs root, and every user must be able to run {sys.executable}."
        )
    forbidden = None if confinement.landlock_fault() else [base, *secret, Path.home()]
    return make_sandbox(assignment, launcher, forbidden, not confinement.seccomp_fault(), user)


def _can_become_nobody() -> bool:
    command = [sys.executable, "-P", "-c", f"open({__file__!r})"]
    try:
        subprocess.run(
            command, user=_NOBODY, group=_NOBODY, extra_groups=[], check=True, capture_output=True
        )
    except (OSError, subprocess.CalledProcessError):
        return False
    return True


if __name__ == "__main__":
    try:
        autograde(Path(sys.argv[1]).resolve(), self_test="--self-test" in sys.argv)
    except PriorkitError as error:
        sys.exit(f"Error: {error}")
