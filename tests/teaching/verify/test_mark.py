"""`pk.mark` gives a plugin's test the verdict that a student would get."""

import pytest

import priorkit as pk
from tests.teaching.verify.sound import third


@pytest.mark.parametrize(
    ("answer", "status", "score"),
    [
        (lambda x: x * (1 / 3), "passed", 2),
        (lambda x: x + x, "misconception", 0),
        (lambda x: 1 / 0, "exception", 0),
        (lambda x: pk.Normal(x / 3, sd=1).mean(), "delegated", 0),
    ],
)
def test_an_answer_is_marked_and_nothing_is_shown(answer, status, score, capsys):
    verdict = pk.mark(third, answer)
    assert (verdict.status, verdict.score, verdict.points) == (status, score, 2)
    assert capsys.readouterr() == ("", "")


def test_the_default_seed_gives_what_a_check_shows(capsys):
    def decay_chance(half_life, years):
        return 2 ** (-years / half_life)

    pk.check(decay_chance)
    assert capsys.readouterr().out.strip() == pk.mark("decay_chance", decay_chance).text()


def test_a_seed_chooses_the_cases():
    calls = [pk.mark(third, lambda x: 0, seed=seed).evidence.call for seed in (1, "1", 2)]
    assert calls[0] == calls[1] != calls[2]


def test_a_wrong_call_names_its_cause():
    with pytest.raises(TypeError, match="exercise must be an exercise or its name"):
        pk.mark(lambda x: x / 3, third)
    with pytest.raises(TypeError, match="answer must be a function, not 2"):
        pk.mark(third, 2)
    with pytest.raises(pk.PriorkitError, match="Did you mean 'decay_chance'"):
        pk.mark("decay_chanse", abs)
