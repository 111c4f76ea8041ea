"""A letter means the option that it stood for in the student's own copy of the question."""

import copy
from collections.abc import Sequence
from dataclasses import replace

from priorkit.course.grading.assignment import CaseSets, ReleasedAssignment
from priorkit.course.submissions.match_cells import Cell
from priorkit.teaching.judging.short_key import ShortKey
from priorkit.teaching.notebooks.cells import STATEMENT
from priorkit.teaching.notebooks.short_question_cells import options_shown


def as_they_saw_it(
    assignment: ReleasedAssignment, cells: Sequence[Cell]
) -> tuple[ReleasedAssignment, list[str]]:
    """The assignment with their keys, and a note on each that differs.

    The author may since have moved or added options. A student gains nothing by doing so.
    """
    changed = {}
    for cell in cells:
        label = cell.original.label if cell.original else ""
        if not assignment.short_questions.get(name := label.removeprefix(STATEMENT)):
            continue
        sets = assignment.case_sets[name]
        assert isinstance(sets, CaseSets) and isinstance(sets.public.key, ShortKey)
        key = sets.public.key.starting_with(options_shown(cell.content.source))
        if key != sets.public.key:
            case_set = replace(sets.public, key=key)
            changed[name] = CaseSets(case_set, case_set)
    if not changed:
        return assignment, []
    theirs = copy.copy(assignment)
    vars(theirs)["case_sets"] = assignment.case_sets | changed
    return theirs, [f"Marked {name} by the order of its options in this copy." for name in changed]
