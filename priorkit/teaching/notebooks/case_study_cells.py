"""A case study's cells: the brief, the student's data, what is asked, and the answer."""

import inspect
from collections.abc import Callable
from typing import Any

from nbformat import NotebookNode

from priorkit.teaching.authoring.case_parts import Asked, Chance, Conclusion, Interval, Quantile
from priorkit.teaching.authoring.case_study import CaseStudy
from priorkit.teaching.judging.case_studies.analysis import CHANCE_WITHIN, RELATIVE_WITHIN
from priorkit.teaching.judging.case_studies.conclusions import choices_of
from priorkit.teaching.judging.case_studies.demands import stated_range
from priorkit.teaching.notebooks import cells
from priorkit.teaching.notebooks.listings import SETUP_NAMES, imports_for, listing
from priorkit.toolkit.wording import counted

_ABOUT_THE_ID = """\
**Your id.** The case studies give each student their own data. Type your id between the quotes
below, as the class list has it, and run the cell. Capitals and spaces do not matter. Keep it there
when you hand in, because your answers are marked against the data for that id."""
_HOW = "# Replace the dots. Add as many lines or cells above the check as you need."
_TERMS = """\
Use priorkit as freely as you like here. The check marks whatever you have set so far, so try your
prior first. The conclusions are marked against your own prior, even one that misses the brief, and
a choice is marked against the number that you gave for it."""


def id_cells() -> list[NotebookNode]:
    return [
        cells.locked(cells.markdown, "about-student-id", _ABOUT_THE_ID),
        cells.code(cells.STUDENT_ID, 'student_id = ""'),
    ]


def case_study_cells(heading: str, study: CaseStudy, points: float) -> list[NotebookNode]:
    name = study.name
    blanks = "".join(
        f"{name}.{each} = ...\n" for each in ("prior", *(c.name for c in study.conclusions))
    )
    # The solution must run in the instructor's copy too, where no id is typed.
    opening = f'case = {name} = pk.open_case("{name}", {name}.student_id or "example")'
    solution = cells.solution(solution_code(study.solution, opening))
    first = next(iter(study.data), "prior")
    reading = f"*The next cell shows your data. In code, write `{name}.{first}` and so on.*"
    return [
        cells.locked(
            cells.markdown, cells.STATEMENT + name, f"{heading}\n\n{study.brief}\n\n{reading}"
        ),
        cells.locked(cells.code, cells.DATA + name, f'{name} = pk.open_case("{name}")\n{name}'),
        cells.locked(cells.markdown, f"asked-{name}", _asked(study, points)),
        cells.answer(cells.ANSWER + name, f"{_HOW}\n{blanks}{solution}"),
    ]


def solution_code(solution: Callable[[Any], None], opening: str) -> str:
    """A solution as the code of a cell. `opening` must set the variable `case`."""
    (parameter,) = inspect.signature(solution).parameters
    imports = "\n".join(imports_for([solution], skip=SETUP_NAMES))
    opening = parameter + opening.removeprefix("case")
    return f"{imports}\n\n{opening}\n{listing(solution).body}".strip()


def _asked(study: CaseStudy, points: float) -> str:
    half, name = counted(round(points / 2, 2), "point"), study.name
    demands = "\n".join(
        f"- *{_capital(each.name)}.* {_capital(each.says)} must be {stated_range(each)}."
        for each in study.demands
    )
    conclusions = "\n".join(
        f"- `{name}.{each.name}`: {' '.join(each.asks.split())} ({_form(each)})."
        for each in study.conclusions
    )
    return (
        f"**Your prior** ({half}). Set `{name}.prior` to a prior for {study.parameter}. It may be "
        f"of any family, as long as it honours the brief in these ways.\n\n{demands}\n\n"
        f"**Your conclusions** ({half}). Update that prior on your data, and set each of these.\n\n"
        f"{conclusions}\n\n{_TERMS}"
    )


def _capital(text: str) -> str:
    text = " ".join(text.split())
    return text[:1].upper() + text[1:]


def _form(asked: Asked) -> str:
    if not isinstance(asked, Conclusion):
        first, second = choices_of(asked)
        return f'`"{first}"` or `"{second}"`'
    within = f"{RELATIVE_WITHIN:.0%} of its value"
    if asked.within is not None or isinstance(asked.quantity, Chance):
        within = f"{CHANCE_WITHIN if asked.within is None else asked.within:g}"
    if isinstance(asked.quantity, Interval):
        return f"a pair `(low, high)` with equal tails, each to within {within}"
    if isinstance(asked.quantity, Quantile) and asked.within == 0:
        return "a whole number"
    return f"to within {within}"
