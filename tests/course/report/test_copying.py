"""The report lists hard evidence of shared work, and nothing about an honest class."""

import inspect
import random

import pytest

from priorkit.course.gradebook.class_marks import StudentResult
from priorkit.course.gradebook.roster import Student
from priorkit.course.report import likeness
from priorkit.course.report.copying import shared_work
from priorkit.course.report.own_work import Given, OwnWork
from priorkit.course.submissions.receipts import Receipt, Submitter
from priorkit.hookspecs import SOURCES
from priorkit.registry import installed
from priorkit.teaching.judging.verdict import Verdict
from tests.course.report.honest_class import honest_work, renamed
from tests.objective import second_solutions

UNIT = installed().unit("subjective").unit
QUESTION = UNIT.questions[0].name
ESSAY = (
    "My aunt ran a chemist's shop, and never trusted more than a shelf or two of what she sold. "
    "So I read the pharmacist as sceptical but fair, and went for something worth seven tests, "
    "which keeps a twentieth of my belief above one half. If nine of ten worked I would first ask "
    "whether the patients knew which pill they had been given, and only then move my estimate."
)
# Nobody in the simulated class writes anything like these.
ODD_CODE = [inspect.getsource(f) for f in vars(second_solutions).values() if inspect.isfunction(f)]


@pytest.fixture(scope="module")
def given(_built, tmp_path_factory):
    course = _built(tuple(SOURCES), tmp_path_factory.mktemp("copying") / "course")
    return Given.of(course, "subjective")


@pytest.fixture(scope="module")
def honest():
    return honest_work(UNIT, 60)


def found(work, given, **details):
    results = [StudentResult(Student(who), "marked", **details.get(who, {})) for who in work]
    return {
        frozenset(findings[0].students): " ".join(each.sentence for each in findings)
        for findings in shared_work(results, work, given, {})
    }


@pytest.mark.parametrize("students", [2, 12, 120, 1000])
def test_an_honest_class_raises_no_flag_and_few_pairs_are_compared(given, students, monkeypatch):
    compared, compare = [], likeness._share_in_common
    monkeypatch.setattr(
        likeness, "_share_in_common", lambda *two: compared.append(1) or compare(*two)
    )
    work = honest_work(UNIT, students, seed=students)
    assert found(work, given) == {}
    assert len(compared) <= 3 * sum(1 + len(own.essays) for own in work.values())


@pytest.mark.parametrize(
    ("copied", "said"),
    [
        (ESSAY.replace(". ", ".\n"), "are the same"),
        (ESSAY.upper().replace(",", ""), "nearly the same"),
        (ESSAY.replace("aunt", "uncle").replace("seven", "eight") + " That is all.", "nearly"),
    ],
)
def test_an_essay_is_found_through_small_changes(given, honest, copied, said):
    work = honest | {"al": OwnWork({QUESTION: ESSAY}), "bo": OwnWork({QUESTION: copied})}
    ((students, sentence),) = found(work, given).items()
    assert (students, said in sentence) == ({"al", "bo"}, True)


def test_the_same_model_answer_is_evidence_though_a_lessons_words_are_not(given, honest):
    def pair(text):
        return found(honest | {who: OwnWork({QUESTION: text}) for who in ("al", "bo")}, given)

    assert not pair(UNIT.closing)
    assert not pair(ESSAY[:120])
    two = {who: OwnWork({QUESTION: UNIT.questions[0].model_answer}) for who in ("al", "bo")}
    assert found(two, given).keys() == {frozenset(two)}


def test_a_notebook_is_found_through_new_names_and_comments(given, honest):
    disguised = [f"# Mine\n{renamed(cell, random.Random(0))}" for cell in ODD_CODE[::-1]]
    work = honest | {"al": OwnWork({}, ODD_CODE), "bo": OwnWork({}, disguised)}
    ((students, sentence),) = found(work, given).items()
    assert (students, "code is nearly the same" in sentence) == ({"al", "bo"}, True)


def test_a_few_short_formulas_are_not_evidence_even_in_a_class_of_two(given):
    short = [
        f"def f(a, b, x):\n    m = {each}\n    return m / (a + b)"
        for each in ("a*x", "b**x+1", "1-a")
    ]
    assert not found({"al": OwnWork({}, short), "bo": OwnWork({}, short)}, given)


def test_117_copies_are_one_finding(given, honest):
    textbook = honest_work(UNIT, 30)
    code = max(
        (own.code for own in textbook.values()), key=[o.code for o in textbook.values()].count
    )
    copies = {f"copy-{n}": OwnWork({QUESTION: ESSAY[:80]}, code) for n in range(117)}
    ((students, sentence),) = found(honest | copies, given).items()
    assert (students, "the same throughout" in sentence) == (copies.keys(), True)


def test_a_shared_id_is_listed_unless_no_work_was_done_with_it(given):
    def typed(text, status="passed"):
        return {"verdicts": {"study": Verdict("study", "Study", status, 1, student_id=text)}}

    ids = {"al": typed("a1"), "bo": typed("a1"), "cy": typed(""), "di": typed("")}
    ids |= {"ed": typed("id", "not-attempted"), "fa": typed("id", "not-attempted")}
    ((students, sentence),) = found(dict.fromkeys(ids, OwnWork()), given, **ids).items()
    assert (students, "a1" in sentence) == ({"al", "bo"}, True)


def test_a_team_may_share_its_work_but_not_with_others(given):
    work = dict.fromkeys(["al", "bo", "cy"], OwnWork({QUESTION: ESSAY}, ODD_CODE))
    team = {
        who: {"receipt": Receipt(Submitter("canvas", who), "", group="Owls")}
        for who in ("al", "bo")
    }
    assert found(work, given, **team).keys() == {frozenset(work)}
    del work["cy"]
    assert not found(work, given, **team)
