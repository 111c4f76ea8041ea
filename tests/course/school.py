"""Simulated downloads, and marks put straight into the gradebook, to save grading."""

import csv
import io
import json
import uuid
import zipfile

from click.testing import CliRunner
from nbgrader.api import Grade, SubmittedAssignment, SubmittedNotebook

from priorkit.cli import main
from priorkit.course.gradebook import records
from priorkit.course.submissions.folders import submission_digest
from priorkit.registry import installed
from priorkit.teaching.judging.verdict import GroupMark, Verdict


def run(*arguments, fails=False):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert (result.exit_code != 0) == fails, result.output
    return result.output


def worked(course, answer, assignment="sample"):
    """The released notebook with a comment in its first answer, as bytes."""
    notebook = json.loads((course.root / f"release/{assignment}/{assignment}.ipynb").read_bytes())
    cell = next(cell for cell in notebook["cells"] if cell["id"].startswith("answer-"))
    cell["source"] = [f"# {answer}\n", *cell["source"]]
    return json.dumps(notebook).encode()


def zipped(files, day=1):
    """`files` maps names, or `ZipInfo`s, to bytes. `day` dates the download."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            dated = zipfile.ZipInfo(name, (2027, 3, day, 9, 0, 0)) if type(name) is str else name
            archive.writestr(dated, content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return data.getvalue()


def collect(course, files, *options, day=1, assignment="sample", fails=False):
    path = course.root.parent / "submissions.zip"
    path.write_bytes(zipped(files, day))
    return run("collect", assignment, path, *options, fails=fails)


def tree(folder):
    """Every visible file under a folder, by its relative path."""
    found = (path for path in folder.rglob("*") if path.is_file())
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in found if p.name[0] != "."}


def roster(course):
    with course.gradebook() as gradebook:
        return {s.id: (s.first_name, s.last_name, s.lms_user_id) for s in gradebook.students}


def exported(*options, assignment="sample"):
    """The plain CSV's rows by student id, and what the command printed."""
    said = run("export", assignment, "--out", "marks.csv", *options)
    with open("marks.csv", encoding="utf-8-sig", newline="") as file:  # noqa: PTH123
        return {row["student_id"]: row for row in csv.DictReader(file)}, said


def report_for(name, points, result):
    """`result` is "right", "blank", a status, or a misconception's name.

    A wrong answer passes the last group of cases only.
    """
    exercise = installed().exercise(name)
    status = {"right": "passed", "blank": "not-attempted"}.get(result, result)
    slips = {each.name: each.sentence for each in exercise.misconceptions}
    partly = result in slips or status == "wrong-values"
    groups = tuple(
        GroupMark(each.name, each.share, status == "passed" or (partly and each is last))
        for last in exercise.cases[-1:]
        for each in exercise.cases
    )
    if result in slips:
        slip = {"misconception": result, "diagnosis": slips[result]}
        return Verdict(name, exercise.title, "misconception", points, groups, **slip)
    return Verdict(name, exercise.title, status, points, groups)


def grade(course, results, written=None, assignment="sample", **record):
    """Leave what `priorkit grade` would, for students who are on the roster and not yet graded.

    `results[student]` is one result for every exercise, a dict of them, or None if unreadable.
    `written` is the manual mark of every written answer.
    """
    with course.gradebook() as gradebook:
        stored = gradebook.find_assignment(assignment)
        (notebook,) = stored.notebooks
        cells = [(cell.id, cell.name, cell.max_score) for cell in notebook.grade_cells]
        rows = {SubmittedAssignment: [], SubmittedNotebook: [], Grade: []}

        def add(kind, **values):
            rows[kind].append({"id": uuid.uuid4().hex, **values})
            return rows[kind][-1]["id"]

        for student, result in results.items():
            folder = course.folder("submitted", assignment, student)
            timestamp = course.directory.get_existing_timestamp(str(folder))
            whole = add(
                SubmittedAssignment,
                assignment_id=stored.id,
                student_id=student,
                timestamp=timestamp,
            )
            part = add(SubmittedNotebook, assignment_id=whole, notebook_id=notebook.id)
            reports = []
            for cell_id, cell_name, points in cells:
                kind, _, name = cell_name.partition("-")
                auto, manual = None, written if kind == "written" and result else None
                if kind == "check" and result:
                    chosen = result[name] if isinstance(result, dict) else result
                    reports.append(report_for(name, points, chosen))
                    auto = reports[-1].score
                scores = {"auto_score": auto, "manual_score": manual}
                pending = auto is None and manual is None
                add(Grade, notebook_id=part, cell_id=cell_id, needs_manual_grade=pending, **scores)
            made = records.Record(
                student, submission_digest(folder), "", bool(result), tuple(reports), **record
            )
            records.write_record(course, assignment, made)
            if result:
                feedback = course.folder("feedback", assignment, student)
                feedback.mkdir(parents=True, exist_ok=True)
                (feedback / f"{assignment}.html").write_text(
                    f"<meta charset=utf-8>Feedback for {student}", encoding="utf-8"
                )
        for kind, values in rows.items():
            gradebook.db.bulk_insert_mappings(kind, values, render_nulls=True)
        gradebook.db.commit()


def mark(course, student, cell, score, assignment="sample", extra=None):
    """As formgrader does."""
    with course.gradebook() as gradebook:
        found = gradebook.find_grade(cell, assignment, assignment, student)
        found.manual_score, found.extra_credit, found.needs_manual_grade = score, extra, False
        gradebook.db.commit()


def add_assignment(course, name, exercises):
    with (course.root / "priorkit.toml").open("a") as settings:
        settings.write(f"\n[assignments.{name}]\nexercises = {json.dumps(exercises)}\n")
    run("init", ".")
