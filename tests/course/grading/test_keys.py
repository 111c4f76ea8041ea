import threading

from priorkit.course.demo.simulated_class import simulate_class
from priorkit.course.grading import assignment, confinement_fault, grade_assignment


def test_keys_are_made_once_for_the_class_and_outside_the_workers(sample_course, monkeypatch):
    threads, make_key = [], assignment.make_key

    def recorded(*arguments):
        threads.append(threading.current_thread())
        return make_key(*arguments)

    monkeypatch.setattr(assignment, "make_key", recorded)
    simulate_class(sample_course, "sample", 3)
    grade_assignment(sample_course, "sample", jobs=2, confined=confinement_fault() is None)
    assert threads == [threading.main_thread()] * 2  # the public key and the secret one
