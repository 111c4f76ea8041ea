"""How a feedback page shows each mark: in its table, and under the cell that it is for."""

from dataclasses import replace
from html import escape

import nbformat
from nbformat import NotebookNode

from priorkit.course.gradebook.marks import Mark
from priorkit.course.gradebook.submission_marks import NotebookMarks
from priorkit.teaching.judging.verdict import LOOKS, Verdict, panel, paragraph, verdicts_in
from priorkit.teaching.notebooks import cells

_BY_HAND = "Marked by your instructor"
_HELD = "Your instructor will look at this"
_COLOUR = "#0072b2"


def pending(mark: Mark) -> str:
    """What stands in place of a mark that is not final."""
    return "not marked yet" if mark.score is None else "not final yet"


def marks_table(notebook: NotebookNode, part: NotebookMarks) -> str:
    rows, heading = [], ""
    for cell in notebook.cells:
        grading = cell.metadata.get("nbgrader", {})
        label = grading.get("grade_id", "")
        if label.startswith("statement-"):
            heading = cell.source.partition("\n")[0].partition(". ")[2]  # This drops its number.
        if label not in part.marks:
            continue
        mark, verdict = part.marks[label], _verdict_in(cell)
        title = heading if label.startswith(cells.WRITTEN) and heading else label
        # nbgrader's template gives a task no anchor but its comment's.
        anchor = f"comment-{label}" if grading.get("task") else label
        link = f'<a href="#{escape(anchor)}">{escape(verdict.title if verdict else title)}</a>'
        points = part.points[label]
        worth = pending(mark) if mark.final is None else f"{mark.final:g} of {points:g}"
        commented = bool(part.manual_comments.get(label))
        said = _summary(mark, verdict, commented)
        rows.append(f"<tr><td>{link}</td><td>{worth}</td><td>{escape(said)}</td></tr>")
    return f'<table class="marks tex2jax_ignore">{"".join(rows)}</table>'


def restated_outputs(cell: NotebookNode, mark: Mark, points: float) -> list[NotebookNode]:
    """A test cell's outputs, which show no mark but the one in the gradebook."""
    outputs = [each for each in cell.outputs if "priorkit_held" not in each.get("metadata", {})]
    verdict = _verdict_in(cell)
    if not (mark.hold or mark.by_hand):
        return [_display(replace(verdict, points=points).html())] if verdict else outputs
    if mark.final is None:
        headline, why = f"{_HELD}: {pending(mark)}", mark.hold
    else:
        headline, why = f"{_BY_HAND}: {mark.final:g} of {points:g} points", _extra_credit(mark)
    parts = [f"<div><b>{escape(headline)}</b></div>", paragraph(why) if why else ""]
    # What the grader found is still worth reading, unless the instructor saw no fault.
    faultless = mark.final is not None and mark.final - (mark.extra or 0.0) >= points
    if verdict and not faultless:
        parts += _findings(verdict)
    said = _display(panel("".join(parts), _COLOUR))
    if verdict or faultless:
        return [said]
    return [said, *filter(_is_no_verdict, outputs)]


def _verdict_in(cell: NotebookNode) -> Verdict | None:
    return next(reversed(verdicts_in(cell)), None)


def _summary(mark: Mark, verdict: Verdict | None, commented: bool) -> str:
    if mark.hold:
        return f"{_HELD}. {mark.hold}"
    words = []
    if mark.manual is not None:
        words.append(_BY_HAND)
    elif verdict:
        words.append(" ".join(LOOKS[verdict.status][:2]))
    if mark.extra:
        words.append(f"{mark.extra:g} of extra credit")
    if commented:
        words.append("See the comment")
    return ". ".join(words)


def _extra_credit(mark: Mark) -> str:
    return f"That includes {mark.extra:g} of extra credit." if mark.extra else ""


def _findings(verdict: Verdict) -> list[str]:
    said = " ".join(filter(None, [verdict.diagnosis, verdict.message]))
    if verdict.score is None or not said:
        return []
    rows = verdict.evidence.rows() if verdict.evidence else []
    lines = [f"What the automatic check found: {said}", *(f"{a}: `{b}`" for a, b in rows)]
    return list(map(paragraph, lines))


def _is_no_verdict(output: NotebookNode) -> bool:
    """nbgrader reads a test cell's last value as its mark."""
    return bool(output.output_type != "execute_result" and output.get("ename") != "GraderError")


def _display(html: str) -> NotebookNode:
    shown: NotebookNode = nbformat.from_dict(
        {"output_type": "display_data", "data": {"text/html": html}, "metadata": {}}
    )
    return shown
