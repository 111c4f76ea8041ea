"""The marking page in Chromium for a large class, beside a small one and beside formgrader.

    python -m tests.benchmarks.marking [--students 1000] [--moves 30] [--no-formgrader]

Twenty simulated students are graded, and the large class is made of copies of them, with essays
that differ. A move is timed inside the page, from the key to the frame after the next answer is
drawn. A save is timed from the key to the server's reply.
"""

import argparse
import json
import shutil
import sqlite3
import statistics
import tempfile
import time
import uuid
from pathlib import Path

from playwright.sync_api import sync_playwright

from priorkit.course.build.new_course import init_course
from priorkit.course.demo.simulated_class import simulate_class
from priorkit.course.grading import grade_assignment
from priorkit.course.layout import Course
from priorkit.course.sandbox.confinement import confinement_fault
from tests.course.marking.server import marking_server

UNIT, SMALL = "subjective", 20
READING_MS = 600
ESSAY = (
    r"With $\theta \sim \mathrm{Beta}(COPY, 4)$ the **tail** is what she said it would be. " * 10
)
TIMED = """async ([key, id]) => {
  const element = document.getElementById(id), start = performance.now();
  const changed = new Promise((done) =>
    new MutationObserver(done).observe(element, { childList: true }));
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  await changed;
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""


def copy_rows(database, table, column, old, **new):
    """Returns the ids of the rows and of their copies."""
    pairs = []
    for row in database.execute(f"SELECT * FROM {table} WHERE {column} = ?", [old]).fetchall():
        made = dict(row) | {"id": uuid.uuid4().hex} | new
        names = ", :".join(made)
        database.execute(f"INSERT INTO {table} VALUES (:{names})", made)
        pairs.append((row["id"], made["id"]))
    return pairs


def enlarge(root, students):
    originals = sorted(each.name for each in (root / "autograded").iterdir())
    database = sqlite3.connect(root / "gradebook.db")
    database.row_factory = sqlite3.Row
    database.executescript(
        "CREATE INDEX g ON grade (notebook_id); CREATE INDEX c ON comment (notebook_id)"
    )
    for number in range(students - len(originals)):
        old, new = originals[number % len(originals)], f"copy-{number}"
        for step in ("submitted", "autograded"):
            shutil.copytree(root / step / old, root / step / new, copy_function=shutil.copyfile)
        notebook = root / "autograded" / new / UNIT / f"{UNIT}.ipynb"
        essay = json.dumps(ESSAY.replace("COPY", str(number)))[1:-1]
        notebook.write_text(notebook.read_text().replace("*A simulated", f"{essay}*A simulated"))
        records = root / ".priorkit" / "records" / UNIT
        record = json.loads((records / f"{old}.json").read_bytes()) | {"student": new}
        (records / f"{new}.json").write_text(json.dumps(record | {"feedback": ""}))
        copy_rows(database, "student", "id", old, id=new)
        (whole,) = copy_rows(database, "submitted_assignment", "student_id", old, student_id=new)
        (part,) = copy_rows(
            database, "submitted_notebook", "assignment_id", whole[0], assignment_id=whole[1]
        )
        for table in ("grade", "comment"):
            copy_rows(database, table, "notebook_id", part[0], notebook_id=part[1])
    database.executescript("DROP INDEX g; DROP INDEX c")
    database.close()


def timings(browser, root, moves, formgrader):
    """In milliseconds."""
    with marking_server(root, UNIT) as address:
        page = browser.new_page()
        page.goto(f"{address}?token=t")
        page.wait_for_selector("#desk:not([hidden])")
        found = {"open": page.evaluate("performance.now()")}
        saves, steps = [], []
        for _ in range(moves):
            page.wait_for_timeout(READING_MS)
            saves.append(page.evaluate(TIMED, ["1", "score"]))
            steps.append(page.evaluate(TIMED, ["Enter", "place"]))
        found |= {"move": statistics.median(steps), "slowest move": max(steps)}
        found["save"] = statistics.median(saves)
        if formgrader:
            path = page.evaluate("`${location.pathname}/answer?${location.hash.slice(1)}`")
            origin = address.partition("/priorkit")[0]
            notebook = page.request.get(origin + path).json()["notebook"]
            for _ in range(2):  # The first compiles its template.
                start = time.perf_counter()
                assert page.request.get(f"{origin}/formgrader/submissions/{notebook}/").ok
            found["formgrader's move"] = 1000 * (time.perf_counter() - start)
        page.close()
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--moves", type=int, default=30)
    parser.add_argument("--no-formgrader", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        init_course(small, [UNIT])
        simulate_class(Course(small), UNIT, SMALL)
        grade_assignment(Course(small), UNIT, confined=confinement_fault() is None)
        enlarge(shutil.copytree(small, large), options.students)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        few = timings(browser, small, min(options.moves, SMALL - 1), not options.no_formgrader)
        many = timings(browser, large, options.moves, not options.no_formgrader)
    print(f"{'Milliseconds':<20}{SMALL:>8}{options.students:>8}{'Ratio':>8}")
    for name, each in few.items():
        print(f"{name:<20}{each:8.0f}{many[name]:8.0f}{many[name] / each:8.1f}")


if __name__ == "__main__":
    main()
