"""`nbgrader validate` and JupyterLab's Validate button, giving each check's own verdict.

nbgrader has no setting for its validator's class, so the files in `jupyter_config/`, which are
installed into Jupyter's configuration folder, have this one put in its place.
"""

import logging
from html import escape
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import find_kernel_specs
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.validator import Validator

from priorkit.course import files
from priorkit.course.checking.check_notebook import NOTHING_TO_MEND, CheckResult, run_plan
from priorkit.course.checking.running_order import Plan, is_assignment, plan_of
from priorkit.errors import PriorkitError
from priorkit.teaching.display import say

_SUCCESS = "Success! The checks find nothing to mend."
_NO_FAILURE = "<style>#validation-message > div:not(:last-child) {display: none}</style>"
_EDITED = "You have changed this test. Grading uses the original, so its result here means nothing."


class VerdictValidator(Validator):  # type: ignore[misc]
    """A notebook that is not a priorkit assignment is left to nbgrader."""

    def validate(self, filename: str) -> Any:
        notebook = self._assignment(filename)
        if notebook is None:
            return super().validate(filename)
        failures, summary = self._verdicts(notebook, Path(filename).parent)
        if not failures:
            return self._success(summary)
        # The dialog shows failures only, and just the first without scrolling.
        failures.insert(0, ("The notebook as a whole", summary))
        return {
            "failed": [
                {"source": source, "error": escape(text), "raw_error": text}
                for source, text in failures
            ]
        }

    def _success(self, summary: str) -> Any:
        return {}

    def validate_and_print(self, filename: str) -> None:
        notebook = self._assignment(filename)
        if notebook is None:
            super().validate_and_print(filename)
            return
        failures, summary = self._verdicts(notebook, Path(filename).parent)
        if failures:
            self._print_num_failed(len(failures))
        else:  # nbgrader would say that every test passes, though verdicts may be withheld.
            say(_SUCCESS, self.stream)
        # nbgrader's own layout cuts off every long line.
        parts = [f"\n{'=' * self.width}\n{source}\n\n{text}" for source, text in failures]
        say("\n".join([*parts, "", summary]), self.stream)

    def _assignment(self, filename: str) -> NotebookNode | None:
        try:
            notebook = files.read_notebook(Path(filename))
        except PriorkitError:
            return None
        return notebook if is_assignment(notebook) and not self.invert else None

    def _verdicts(self, notebook: NotebookNode, folder: Path) -> tuple[list[tuple[str, str]], str]:
        """Each failure's cell and what is wrong with it, and a summary of the whole notebook."""
        kernel = notebook.metadata.get("kernelspec", {}).get("name")
        plan = plan_of(notebook)
        result = run_plan(
            plan, notebook, folder, kernel if kernel in find_kernel_specs() else "python3"
        )
        failures = [
            (f"Exercise {verdict.exercise}", verdict.text())
            for verdict in result.verdicts
            if verdict.status not in NOTHING_TO_MEND
        ]
        failures += self._failed_tests(notebook, plan)
        failures += [(f"Question {each.question}", each.text()) for each in result.unanswered]
        if self.validate_all and result.cell_errors:
            failures.append(("Other cells", "\n".join(result.cell_errors)))
        return failures, _summary(result)

    def _failed_tests(self, notebook: NotebookNode, plan: Plan) -> list[tuple[str, str]]:
        """The instructor's own test cells, judged as nbgrader judges them."""
        checks = [cell for check in plan.checks for cell in check.replaced]
        failures = []
        for cell in notebook.cells:
            is_test = utils.is_grade(cell) and utils.is_locked(cell) and cell.cell_type == "code"
            if not is_test or cell in checks:
                continue
            alone = NotebookNode(cells=[cell])
            if self._get_changed_cells(alone):
                failures.append((cell.source.strip(), _EDITED))
            elif self._get_failed_cells(alone):
                failures.append((cell.source.strip(), strip_ansi(self._extract_error(cell))))
        return failures


class ButtonValidator(VerdictValidator):
    """For the toolbar's button, which should give the verdicts and the total on success too."""

    def _success(self, summary: str) -> Any:
        # nbgrader's dialog takes text only as a failure, so the style hides what calls it one.
        text = f"{_SUCCESS}\n\n{summary}"
        return {"failed": [{"source": "", "error": _NO_FAILURE + escape(text), "raw_error": text}]}


def _summary(result: CheckResult) -> str:
    texts = [each.text() for each in result.verdicts] + [each.text() for each in result.unanswered]
    lines = [text.partition("\n")[0] for text in texts]
    return "\n".join([result.total(), *lines, *result.cell_errors])


def use_in_command() -> logging.Filter:
    """Put the validator into `nbgrader validate`.

    A logging filter's factory is the only code that nbgrader_config.json can name. The Python
    form of that file is not ours to install: it would overwrite an administrator's own.
    """
    from nbgrader.apps import validateapp

    validateapp.Validator = VerdictValidator
    return logging.Filter()
