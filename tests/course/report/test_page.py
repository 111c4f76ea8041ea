"""The class report says what the gradebook and the reports hold."""

import html
import re
import shutil
from dataclasses import replace
from urllib.parse import unquote

import pytest

from priorkit.course import files
from priorkit.course.demo.simulated_class import answered
from priorkit.course.gradebook.records import read_record, write_record
from priorkit.course.report import write_report
from priorkit.course.report.scores import ScoreSpread
from tests.course.school import collect, grade, mark, run, worked

JUPYTER_LINK = '<a class="name viewed .*?</a>'
HOSTILE = "<img src=x onerror=alert(1)>"
RESULTS = {"al": "right", "zoë-ng": "takes_the_mode", "cy": "takes_the_mode"}
RESULTS |= {"di": "ignores_the_prior", "ed": "blank", "fa": "grader-error", "gu": "takes_the_mode"}


@pytest.fixture
def course(sample_course):
    """Out of 7. A misconception keeps 1 of the exercise's 4, and every written answer has 2."""
    names = ["Al", "Zoë Ng", "Cy", "Di", "Ed", "Fa", "Gu", HOSTILE]
    folders = {name: f"{name}_{n}_assignsubmission_file/" for n, name in enumerate(names)}
    collect(sample_course, {f"{f}a.ipynb": worked(sample_course, f) for f in folders.values()})
    grade(sample_course, RESULTS, written=2)
    grade(sample_course, {"img-src-x-onerror-alert-1": None}, attention=(f"`{HOSTILE}`",))
    collect(sample_course, {f"{folders['Gu']}a.ipynb": worked(sample_course, "again")}, day=2)
    return sample_course


def sections(course):
    text = write_report(course, "sample").read_text(encoding="utf-8")
    text = re.sub(JUPYTER_LINK, "", text)
    found = re.findall(r'<section id="(\w+)".*?>(.*?)</section>', text, re.DOTALL)
    return {
        name: " ".join(html.unescape(re.sub("<.*?>", " ", inner)).split()) for name, inner in found
    }


def test_what_the_page_says(course):
    said = sections(course)
    assert "1. Pseudo-counts 1 of 5 solved it" in said["reteach"]
    assert re.search(
        r"2 of 5 · 40% Takes the mode .* costs 3 of 4 points That is the posterior's mode\..* "
        r"Cy Zoë Ng 1 of 5 · 20% Ignores the prior .* Di$",
        said["reteach"],
    )
    assert "5 students, out of 7 points: median 3 , mean 3.4, range 2 to 6." in said["scores"]
    assert "20% 1.4 / 4" in said["exercises"]
    assert "ordinary counts (3)." in said["exercises"]
    assert re.search(
        "Grader errors 1 .* Fa .* No notebook to grade 1 .* Changed since grading 1 .* Gu$",
        said["attention"],
    )


def test_a_manual_mark_overrules_the_diagnosis(course):
    mark(course, "cy", "check-sample_mean", 4)
    assert "Cy" not in sections(course)["reteach"]


def test_unmarked_answers_are_left_out_for_everyone(course):
    mark(course, "al", "written-sample_why", None)
    said = sections(course)
    assert "5 students, out of 4 points: median 1 , mean 1.4" in said["scores"]
    assert "Written answers to mark 1" in said["attention"]


def test_syntax_errors_remarks_and_slips_with_no_name(sample_course):
    results = {"al": "syntax-error", "bo": "wrong-values", "cy": "wrong-values", "di": "right"}
    results["ed"] = "interrupted"
    collect(sample_course, {f"{who}.ipynb": worked(sample_course, who) for who in results})
    grade(sample_course, results, written=2)
    flipped = {"diagnosis": "The sign is flipped."}
    for who, words in {"bo": flipped, "cy": flipped, "di": {"remark": "Try expm1."}}.items():
        record = read_record(sample_course, "sample", who)
        reports = (replace(record.reports[0], **words),)
        write_record(sample_course, "sample", replace(record, reports=reports))
    said = sections(sample_course)
    assert re.search(r"2 of 4 · 50% The same slip .* The sign is flipped\. bo cy$", said["reteach"])
    assert "Syntax error: 1 al" in said["exercises"] and "Blank" not in said["exercises"]
    assert "Interrupted: 1 ed" in said["exercises"]
    assert "Remarks, which cost nothing Try expm1. 1 student di" in said["exercises"]


def test_a_shared_essay_is_shown_as_text_with_its_differences_marked(course):
    assert "None found." in sections(course)["shared"]
    essay = " ".join(f"word{number}" for number in range(60))
    release = files.read_notebook(course.root / "release/sample/sample.ipynb")
    for who, ending in {"al": HOSTILE, "cy": "fine"}.items():
        work = answered(release, {"sample_why": f"{essay} {ending}"})
        files.write_notebook(course.folder("autograded", "sample", who) / "sample.ipynb", work)
    assert "Al Cy Their answers to “Justify it” are nearly the same" in sections(course)["shared"]
    page = write_report(course, "sample").read_text(encoding="utf-8")
    assert "word59 <mark>fine</mark>" in page
    assert "<img" not in page
    assert '<section id="shared" class="private">' in page


def test_before_grading(sample_course):
    collect(sample_course, {"al.ipynb": worked(sample_course, 1)})
    said = sections(sample_course)
    assert "Nothing is graded yet" in said["reteach"]
    assert "Not graded yet 1" in said["attention"]


def test_every_link_resolves_after_the_course_is_moved(course, tmp_path):
    run("report", "sample", "--out", "pages/week #1/class.html")
    page = shutil.copytree(course.root, tmp_path / "moved") / "pages/week #1/class.html"
    text = re.sub(JUPYTER_LINK, "", page.read_text(encoding="utf-8").partition("<body>")[2])
    links = set(re.findall(r'(?:href|src)="([^#].*?)"', text))
    targets = {(page.parent / unquote(link)).resolve() for link in links}
    assert all(target.exists() for target in targets)
    assert {target.relative_to(tmp_path / "moved").as_posix() for target in targets} == {
        *(f"feedback/{who}/sample/sample.html" for who in RESULTS if who != "gu"),
        "submitted/gu/sample",
        "submitted/img-src-x-onerror-alert-1/sample",
    }


def test_bins_hold_their_lower_edge():
    counts = ScoreSpread([0, 0.7, 2.1, 6.29, 6.3, 7, 8], 7, final=True).counts
    assert counts == [1, 1, 0, 1, 0, 0, 0, 0, 1, 3]


@pytest.mark.browser
def test_in_a_browser(course, page):
    url, faults, requests = write_report(course, "sample").as_uri(), [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 360, "height": 800})
    page.goto(url)
    assert (faults, requests, page.locator("img").count()) == ([], [url], 0)
    assert HOSTILE in page.inner_text("#attention")
    page.click(".hardest a")
    assert page.is_visible("#exercise-1 .inside")
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.dblclick("[data-sort=score]")
    assert page.inner_text("tbody td") == "Al"
    page.check("#projecting")
    assert page.locator(".name:visible").count() == 0
    page.uncheck("#projecting")
    page.click("#reteach >> text=Zoë Ng")
    assert page.inner_text("body") == "Feedback for zoë-ng"


@pytest.mark.browser
def test_hidden_names_stay_hidden_across_a_reload(course, page):
    page.goto(write_report(course, "sample").as_uri())
    assert page.locator(".name:visible").count()
    page.check("#projecting")
    page.reload()
    assert page.locator(".name:visible").count() == 0
    page.uncheck("#projecting")
    page.reload()
    assert page.locator(".name:visible").count()
    # Until its script has run, a page shows no name.
    without_scripts = page.context.browser.new_page(java_script_enabled=False)
    without_scripts.goto(page.url)
    assert without_scripts.locator(".name:visible").count() == 0
