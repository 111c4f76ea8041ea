import numpy as np
import pytest

import priorkit as pk
from priorkit.teaching.checking.bare_answers import quoted

THIRD = [pk.Right(1 / 3, "It is a third."), pk.Wrong("plugs_in", 1 / 4, "Average instead.")]
OPTIONS = [pk.Wrong("rises", "It rises.", "Look again."), pk.Right("It falls.", "So it does.")]


def question(answers, name="share", **more):
    return pk.ShortQuestion(name, "A title", "A prompt", answers, **more)


@pytest.mark.parametrize(
    ("status", "answers"),
    [
        ("passed", [1 / 3, "1/3", "33%", 0.33, 0.333, "33,3 %", np.float32(1 / 3), [1 / 3]]),
        ("misconception", [0.25, "25%", "1 in 4"]),
        ("wrong-values", [0.3, 0.35, 33, -1 / 3, 0]),
        ("wrong-shape", ["a third or so", [0.33, 0.25], np.nan, True, len, {0.33}]),
        ("not-attempted", [..., None, ""]),
    ],
)
def test_a_number_is_marked(status, answers):
    verdicts = [pk.mark(question(THIRD), answer) for answer in answers]
    assert {(v.status, v.score) for v in verdicts} == {(status, float(status == "passed"))}
    assert all(("It is a third" in v.text()) == (status == "passed") for v in verdicts)


def test_a_choice_is_marked():
    verdicts = [pk.mark(question(OPTIONS), each) for each in ("(b)", "it falls", "a", "C", 2)]
    assert [each.score for each in verdicts] == [1, 1, 0, 0, 0]
    assert (verdicts[2].misconception, verdicts[2].diagnosis) == ("rises", "Look again.")
    assert "one letter from A to B" in verdicts[3].message


@pytest.mark.parametrize(
    ("right", "within", "passes", "fails"),
    [
        (0.146, None, [0.15, 0.1455], [0.14, 0.151]),
        (2 / 3, None, [0.67, "66%"], [0.7, 0.65]),
        (120, None, [120.0, "120 flips", 0.1 * 1200], [119, 121]),
        (0, None, [0, 1e-16, "0%"], [0.001]),
        (12.5, None, ["12.5%", 12.5, 13], [0.125]),
        (113.49, 1, [113, 114], [112, 115]),
    ],
)
def test_the_tolerance_is_the_one_that_is_stated(right, within, passes, fails):
    asked = question([pk.Right(right, "Why.")], within=within)
    scores = [pk.mark(asked, each).score for each in [*passes, *fails]]
    assert scores == [1] * len(passes) + [0] * len(fails)


@pytest.mark.parametrize(
    ("cell", "share", "pick"),
    [
        ("share = 33%  # Replace the dots\npick = B", "33%", "B"),
        ("b = 2\nshare = b / 4\npick = (b)", 0.5, "(b)"),
        ("share=0,05\npick = b)", "0,05", "b)"),
        ("share = 10^-3\npick = “B”", "10^-3", "“B”"),
        ("share = 1 in 4\npick = 'B'", "1 in 4", "B"),
        ("e = 3\nshare = 1/e\npick = 'AB'[1]", 1 / 3, "B"),
        ("share = max(1,\n 2) % 3\npick = '#'", 2, "#"),
    ],
)
def test_an_answer_needs_no_quotes_and_python_stays_python(cell, share, pick):
    exec(quoted(cell, {"share": (), "pick": ("It rises.", "It falls.")}), names := {})
    assert (names["share"], names["pick"]) == (share, pick)


def test_grading_takes_an_answer_that_is_alone_in_its_own_cell():
    assert quoted("# Mine\n33%", {"share": ()}, own="share").strip() == "share = '33%'"
    assert quoted("33", {"share": ()}, own="other") == "33"


@pytest.mark.parametrize(
    ("faulty", "fault"),
    [
        (question([THIRD[0], pk.Wrong("near", 0.332, "No.")]), "taken for the right answer"),
        (question([*THIRD, pk.Wrong("same", 0.25, "No.")]), "taken for plugs_in"),
        (question([*THIRD, pk.Wrong("plugs_in", 2, "No.")]), "name of its own"),
        (question([THIRD[0], pk.Wrong("silent", 2, " ")]), "must not be empty"),
        (question([*OPTIONS, pk.Wrong("again", "it falls.", "No.")]), "options are the same"),
        (question([OPTIONS[0], pk.Right("$\theta$", "Yes.")]), "swallowed the backslash"),
        (question([pk.Right(np.nan, "Why.")]), "finite"),
        (question(THIRD, hints="One hint"), "a list"),
        (question(OPTIONS, within=1), "`within`"),
        *((question(THIRD, name), "Python variable") for name in ("my-share", "sum", "stats")),
    ],
)
def test_verify_names_a_fault(faulty, fault):
    with pytest.raises(pk.Unsound, match=fault):
        pk.verify(faulty)


def test_verify_holds_a_question_to_its_second_solution():
    with pytest.raises(pk.Unsound, match=r"second solution gives 0\.25"):
        pk.verify(question(THIRD), solutions={"share": lambda: 0.25})


@pytest.mark.parametrize(
    "answers", [THIRD[1:], THIRD[:1] * 2, [*THIRD, OPTIONS[0]], OPTIONS[1:], [1]]
)
def test_answers_that_make_no_question_are_refused(answers):
    with pytest.raises((TypeError, ValueError), match="the answers of 'share'"):
        question(answers)
