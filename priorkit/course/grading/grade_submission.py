"""Grade one folder of work, changing nothing. `priorkit grade` and Gradescope both call this."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from priorkit.course.grading.assignment import ReleasedAssignment
from priorkit.course.grading.graded_notebook import GradedNotebook, NotebookBuilder
from priorkit.course.grading.own_options import as_they_saw_it
from priorkit.course.grading.personal_data import case_keys, with_data
from priorkit.course.grading.run_and_judge import NotebookRun
from priorkit.course.sandbox import access
from priorkit.course.sandbox.launcher import Launcher
from priorkit.course.sandbox.process import ProcessSource
from priorkit.course.sandbox.protocol import Start
from priorkit.course.sandbox.session import Sandbox
from priorkit.course.submissions.find_notebooks import open_submission
from priorkit.course.submissions.repair import repair
from priorkit.course.submissions.student_id import identity_of
from priorkit.registry import installed


@dataclass
class GradedSubmission:
    """`notebooks` is by name, and lacks any that could not be read. `files` went with them."""

    notebooks: dict[str, GradedNotebook] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)


def make_sandbox(
    assignment: ReleasedAssignment,
    launcher: ProcessSource,
    forbidden: Iterable[Path] | None,
    filtered: bool,
    user: int | None = None,
) -> Sandbox:
    """With `forbidden` None, access to files is not restricted. A container holds none of them."""
    private = access.private_plugins()
    readable = None
    if forbidden is not None and isinstance(launcher, Launcher):
        readable = access.readable_paths([*forbidden, launcher.root], private)
    start = Start(
        scratch="",
        memory_mb=assignment.limits.memory_mb,
        readable=readable,
        filtered=filtered,
        user=user,
        plugins=installed().locations,
        hidden=private.packages,
        packages=sorted({each.package for each in installed().units} - {*private.packages}),
        support=[name for name in assignment.support if name not in assignment.editable],
        assigned=sorted({name for released in assignment.notebooks for name in released.assigned}),
    )
    return Sandbox(launcher, start)


def grade_submission(
    assignment: ReleasedAssignment, folder: Path, sandbox: Sandbox, sender: Sequence[str] = ()
) -> GradedSubmission:
    """`sender` holds every id that is known for whoever handed it in."""
    *_, graded = grade_in_stages(assignment, folder, sandbox, sender)
    return graded


def grade_in_stages(
    assignment: ReleasedAssignment, folder: Path, sandbox: Sandbox, sender: Sequence[str]
) -> Iterator[GradedSubmission]:
    """The result so far, after each stage. No student's process is left running between stages."""
    submission = open_submission(folder, assignment.notebooks)
    files = _with_support(assignment, submission.files)
    graded = GradedSubmission({}, files, list(submission.repairs), submission.attention)
    own = [name for name in submission.files if name not in assignment.support]
    for released, cells in submission.notebooks.items():
        theirs, moved = as_they_saw_it(assignment, cells)
        repaired = repair(released, cells, submission.editions[released])
        repaired.notes += moved
        studies = case_keys(assignment, released)
        identity = identity_of(repaired.cells, sender) if studies else None
        student_id = identity.used if identity else ""
        yield graded
        personal = with_data(sandbox, studies, student_id) if studies else sandbox
        notebook = NotebookRun(theirs, repaired.cells, personal, files, student_id)
        yield graded
        notebook.run()
        yield graded
        findings = notebook.judge()
        yield graded
        builder = NotebookBuilder(released, repaired, findings, own, identity)
        result = builder.build(submission.repairs + repaired.notes)
        graded.notebooks[released.name] = result
        prefix = f"{released.name}: " if len(assignment.notebooks) > 1 else ""
        graded.repairs += [prefix + note for note in repaired.notes]
        graded.attention += [prefix + note for note in result.attention]
    yield graded


def _with_support(assignment: ReleasedAssignment, own: dict[str, Path]) -> dict[str, Path]:
    """The instructor's files win, also over a student's folder of the same name."""
    fixed = {
        name: path
        for name, path in assignment.support.items()
        if not (name in assignment.editable and name in own)
    }
    kept = {
        name: path
        for name, path in own.items()
        if not any(name.startswith(f"{each}/") or each.startswith(f"{name}/") for each in fixed)
    }
    return kept | fixed
