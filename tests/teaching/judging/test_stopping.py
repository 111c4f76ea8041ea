"""A slow or interrupted answer is stopped, whatever it catches."""

import signal
import sys
import threading

import pytest
from scipy import integrate, optimize

from priorkit.teaching.judging.attempt import attempt, attempt_trusted
from priorkit.teaching.judging.judge import judge
from priorkit.teaching.judging.key import make_key
from tests.teaching import sample

KEY = make_key(sample.sample_mean)


def plain(step):
    while True:
        step()


def swallowing(step):
    while True:
        try:
            while True:
                step()
        except:  # noqa: E722
            continue


def swallowing_twice(step):
    while True:
        try:
            while True:
                try:  # noqa: SIM105
                    plain(step)
                except:  # noqa: E722
                    pass
        except:  # noqa: E722
            pass


def keeping_the_error(step):
    errors = []
    while True:
        try:
            plain(step)
        except BaseException as error:
            errors.append(error)


def falling_back(step):
    try:
        plain(step)
    except:  # noqa: E722
        return 0.5


def inside_scipy(step):
    def objective(x):
        try:
            return integrate.quad(lambda t: plain(step), 0, 1)[0]
        except:  # noqa: E722
            return 1e9

    while True:
        try:  # noqa: SIM105
            optimize.minimize(objective, [1.0])
        except:  # noqa: E722
            pass


LOOPS = [plain, swallowing, swallowing_twice, keeping_the_error, falling_back, inside_scipy]


@pytest.mark.parametrize("banned", [None, []])
@pytest.mark.parametrize("loop", LOOPS)
def test_a_slow_answer_is_stopped(loop, banned):
    before = sys.gettrace(), signal.getsignal(signal.SIGINT), threading.active_count()
    verdict = judge(KEY, attempt(lambda *case: loop(lambda: 1), KEY.inputs, banned, seconds=0.02))
    assert (verdict.status, verdict.score) == ("timed-out", 0)
    assert "stopped after 0.02 s" in verdict.message
    assert before == (sys.gettrace(), signal.getsignal(signal.SIGINT), threading.active_count())


@pytest.mark.parametrize("seconds", [None, 60])
@pytest.mark.parametrize("loop", LOOPS)
def test_one_interrupt_is_enough_and_is_not_counted(loop, seconds):
    pending = [signal.SIGINT]

    def step():
        if pending:
            signal.raise_signal(pending.pop())

    verdict = judge(KEY, attempt(lambda *case: loop(step), KEY.inputs, [], seconds))
    assert (verdict.status, verdict.score) == ("interrupted", None)
    assert f"interrupted at your line {step.__code__.co_firstlineno + 2}." in verdict.message
    assert "not counted" in verdict.text()


def test_an_interrupt_in_a_plugins_own_code_is_raised():
    with pytest.raises(KeyboardInterrupt):
        attempt_trusted(lambda *case: signal.raise_signal(signal.SIGINT), KEY.inputs)


def test_outside_the_main_thread_the_limit_holds_between_cases():
    found = []
    slow = lambda *case: sum(range(10**6))  # noqa: E731
    thread = threading.Thread(target=lambda: found.extend(attempt(slow, KEY.inputs, [], 1e-4)))
    thread.start()
    thread.join()
    assert {outcome.kind for outcome in found} == {"timed-out"}
