"""Commands that grade."""

import atexit
import ctypes
import gc
import math
import os
import struct
import sys
from pathlib import Path

import click

from priorkit.cli.late_imports import FOR_LESSONS, put_off
from priorkit.course import unused_libraries
from priorkit.registry import installed


@click.command()
@click.argument("unit")
@click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    help="How many submissions to run at once.  [default: one for each core]",
)
@click.option(
    "--student", "students", multiple=True, metavar="ID", help="Only this one. May be repeated."
)
@click.option("--force", is_flag=True, help="Grade unchanged submissions again too.")
@click.option(
    "--container",
    is_flag=True,
    help="Run students' code in Docker or Podman.  [default: where Linux's Landlock is missing]",
)
@click.option(
    "--unconfined",
    is_flag=True,
    help="Let students' code do whatever you can do on this machine.",
)
def grade(
    unit: str,
    jobs: int | None,
    students: tuple[str, ...],
    force: bool,
    container: bool,
    unconfined: bool,
) -> None:
    """Grade the assignment UNIT, and write feedback.

    Run it in the course's folder. It fills nbgrader's gradebook, autograded/ and feedback/ from
    submitted/. A second run grades only what has changed, keeps the marks and comments that you
    gave by hand, and adds them to the feedback.
    """
    from priorkit.course.grading import grade_assignment
    from priorkit.course.layout import Course

    if container and unconfined:
        raise click.UsageError("Give --container or --unconfined, not both.")
    course = Course.here()
    _work_in_bulk()
    unused_libraries.load_only_when_used()
    with put_off(*FOR_LESSONS):
        installed()
    summary = grade_assignment(
        course,
        unit,
        jobs=jobs,
        students=students or None,
        confined=not unconfined,
        container=container,
        force=force,
        progress=True,
    )
    click.echo(summary.text())


def _work_in_bulk() -> None:
    # Nearly all that is made from here on is kept, so looking for garbage often is wasted work.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    if sys.platform == "linux":
        import seccompy

        from priorkit.course.sandbox.confinement import seccomp_fault

        # Long turns keep each reply from interrupting a notebook that shares the grader's core.
        # os.sched_setscheduler cannot ask for them, and a kernel that refuses only costs time.
        size, nanoseconds = 48, 100_000_000
        settings = struct.pack("IIQiIQ16x", size, os.SCHED_BATCH, 0, os.nice(0), 0, nanoseconds)
        if seccomp_fault() is None:  # Then seccompy knows this processor's system calls.
            ctypes.CDLL(None).syscall(seccompy.syscall_nr("sched_setattr"), 0, settings, 0)


@click.command()
@click.argument("unit")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write the zip.  [default: UNIT-autograder.zip]",
)
@click.option(
    "--visibility",
    type=click.Choice(["visible", "after_due_date", "after_published"]),
    help="When students see their results.  [default: visible, or after_published if the "
    "assignment withholds verdicts]",
)
def gradescope(unit: str, out: Path | None, visibility: str | None) -> None:
    """Write a Gradescope autograder zip for the assignment UNIT.

    It installs this very priorkit and these plugins, and gives the same marks as `priorkit grade`.
    It holds the course's secret seed and the solutions, so keep it from students.
    """
    from priorkit.course.gradescope.bundle import LONGEST_MINUTES, withholds_verdicts, write_bundle
    from priorkit.course.layout import Course

    out = out or Path(f"{unit}-autograder.zip")
    course = Course.here()
    if visibility is None and withholds_verdicts(course, unit):
        visibility = "after_published"
        click.echo(f"{unit} withholds its verdicts, so students see them once you publish grades.")
    assignment = write_bundle(course, unit, out, visibility or "visible")
    originals = [each for released in assignment.notebooks for each in released.cells]
    automatic = sum(each.points for each in originals if each.role == "test")
    by_hand = sum(each.points for each in originals) - automatic
    minutes = math.ceil(assignment.longest_seconds / 60)
    timeout = f"{minutes} minutes or more"
    if minutes >= LONGEST_MINUTES:
        timeout = f"{LONGEST_MINUTES} minutes, which is the most"
    click.echo(
        f"Wrote {out}. It holds the secret seed: keep it from students.\n"
        f"On Gradescope, set the autograder's points to {automatic:g}, its timeout to {timeout}, "
        f"and its memory to {assignment.limits.memory_mb / 1024 + 1:g} GB."
    )
    if minutes > LONGEST_MINUTES:
        click.echo(
            f"This course's limits let a very slow submission take {minutes} minutes, and "
            "Gradescope would stop it with no mark. To rule that out, lower notebook_seconds."
        )
    if by_hand:
        click.echo(f"Enable manual grading for the other {by_hand:g} points.")


COMMANDS = [grade, gradescope]
