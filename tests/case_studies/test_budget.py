"""The judge's limit counts its own processor time, and no stop outlives the work."""

import itertools
import time
from contextlib import suppress

import pytest

from priorkit.teaching.judging.case_studies.budget import OverBudget, within_budget


def test_endless_work_is_stopped_although_it_catches_errors():
    def work():
        for _ in itertools.count():
            with suppress(Exception):
                int("x")

    with pytest.raises(OverBudget):
        within_budget(0.02, work)


def test_time_spent_waiting_for_the_machine_does_not_count():
    tries = []

    def work():
        tries.append(None)
        time.sleep(0.4 if len(tries) == 1 else 0)
        return "judged"

    assert within_budget(0.1, work) == "judged"
    assert len(tries) > 1


def test_a_second_try_has_no_more_processor_time_than_the_first(monkeypatch):
    used = []
    monkeypatch.setattr(time, "thread_time", lambda: sum(used))

    def work():
        if not used:
            used.append(0)
            time.sleep(0.4)
        else:
            used.append(0.11)

    with pytest.raises(OverBudget):
        within_budget(0.1, work)


def test_no_stop_arrives_after_the_work_has_ended():
    assert within_budget(0.05, lambda: 3) == 3
    time.sleep(0.1)  # A late stop would be raised here.
