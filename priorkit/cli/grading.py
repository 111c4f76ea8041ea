"""Commands that grade."""

import click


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
    "--unconfined",
    is_flag=True,
    help="Let students' code do whatever you can do on this machine. Needed on macOS and Windows.",
)
def grade(
    unit: str, jobs: int | None, students: tuple[str, ...], force: bool, unconfined: bool
) -> None:
    """Grade the assignment UNIT, and write feedback.

    Run it in the course's folder. It fills nbgrader's gradebook, autograded/ and feedback/ from
    submitted/. A second run grades only what has changed, keeps the marks and comments that you
    gave by hand, and adds them to the feedback.
    """
    from priorkit.course.grading import grade_assignment
    from priorkit.course.layout import Course

    summary = grade_assignment(
        Course.here(),
        unit,
        jobs=jobs,
        students=students or None,
        confined=not unconfined,
        force=force,
        progress=True,
    )
    click.echo(summary.text())


COMMANDS = [grade]
