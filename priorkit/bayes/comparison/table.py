"""A comparison of priors as users see it: a table, an explanation and a figure."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from priorkit.bayes.arguments import as_model
from priorkit.bayes.comparison.rows import Candidate, Rows, row_for
from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.models.base import Model
from priorkit.bayes.models.counting import Binomial
from priorkit.bayes.showing.frames import summary_columns
from priorkit.errors import NotApplicable
from priorkit.toolkit.arrays import Array
from priorkit.toolkit.explanations import Explanation, as_code
from priorkit.toolkit.frames import data_frame
from priorkit.toolkit.tables import html_table, text_table
from priorkit.toolkit.wording import counted, show

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_HEADINGS = ["prior", "source", "posterior mean", "sd", "95% interval", "log marginal"]


class Comparison(Rows):
    """What `compare` returns: a table when printed or displayed, and a figure from `plot`."""

    def plot(self, ax: Axes | None = None, *, parameter: int = 0) -> Axes:
        """A row for each prior. In your own `ax`, only the posteriors are drawn.

        If the model has several parameters, `parameter` picks the one to show.
        """
        from priorkit.bayes.comparison.plot import plot

        return plot(self, ax, parameter)

    def explain(self) -> Explanation:
        """What each prior leads to, and how much the choice between them matters."""
        steps = []
        for row in self.rows:
            fitted = ", which was fitted to these data and so counts them twice"
            step = f"{as_code(row.name)} is {as_code(row.prior)}{fitted if row.uses_data else ''}."
            if row.posterior is None:
                step += f" It gives no answer: {as_code(row.problem)}."
            for index, name in enumerate(self.parameter_names if row.summaries else ()):
                mean, _, interval = self.cells(row, index)
                step += f" The {name} has posterior mean {mean} and 95% interval {interval}."
            steps.append(step)
        for index, name in enumerate(self.parameter_names if len(self.posteriors) > 1 else ()):
            summaries = [row.summaries[index] for row in self.rows if row.summaries]
            gap = np.ptp([summary.median for summary in summaries])
            width = np.median([np.ptp(summary.interval) for summary in summaries])
            steps.append(
                f"The choice of prior moves the posterior median of the {name} by up to {gap:.3g}, "
                f"where a typical 95% interval is {width:.3g} wide."
            )
        return Explanation(f"The same data under {counted(len(self.rows), 'prior')}", steps)

    def to_frame(self, mass: float = 0.95) -> Any:
        """The table as a pandas DataFrame, by prior, and also by parameter if there are several.

        A prior that gives no posterior has NaN for its numbers, and says why under "problem".
        """
        first = next(iter(self.posteriors.values()), None)
        names = (isinstance(first, Joint) and first._labels) or self.parameter_names
        lines = [(row, index) for row in self.rows for index in range(len(names))]
        parts = [
            row.posterior.marginal(position=index)
            if isinstance(row.posterior, Joint)
            else row.posterior
            for row, index in lines
        ]
        rows = [row for row, _ in lines]
        columns = {
            "source": [row.source for row in rows],
            **summary_columns(parts, mass),
            "log_marginal": np.array([row.log_marginal for row in rows], dtype=float),
            "uses_data": [row.uses_data for row in rows],
            "problem": [row.problem for row in rows],
        }
        if len(names) == 1:
            return data_frame(columns, [row.name for row in rows], "prior")
        frame = data_frame(columns, [(row.name, names[index]) for row, index in lines])
        return frame.rename_axis(["prior", "parameter"])

    def _lines(self) -> Iterator[list[str]]:
        """The table's cells. A row that has no posterior has only three."""
        names = self.parameter_names
        for row in self.rows:
            label = row.name + row.star
            if row.posterior is None:
                yield [label, row.source, row.problem]
                continue
            evidence = "–" if row.log_marginal is None else f"{row.log_marginal:.2f}"
            for index, name in enumerate(names):
                part = f": {name}" if len(names) > 1 else ""
                yield [label + part, row.source, *self.cells(row, index), "" if index else evidence]

    def _notes(self) -> list[str]:
        notes = self._star_notes()
        if any(row.posterior is not None and not _is_proper(row.prior) for row in self.rows):
            notes.append("An improper prior has no marginal likelihood.")
        return notes + [f"No {name} prior: {why}" for name, why in self.skipped.items()]

    def __repr__(self) -> str:
        table = text_table(self._lines(), _HEADINGS, right_from=2)
        return "\n".join([self.caption, table, *self._notes()])

    def _repr_html_(self) -> str:
        notes = "<br>".join(map(html.escape, self._notes()))
        return (
            f'<div class="mathjax_ignore tex2jax_ignore"><p><b>{html.escape(self.caption)}</b></p>'
            f"{html_table(self._lines(), _HEADINGS, right_from=2)}"
            f'<p style="font-size:90%;opacity:0.8">{notes}</p></div>'
        )


def compare_candidates(model: Model, data: Any, candidates: Iterable[Candidate]) -> Comparison:
    """Try each candidate. One that is faulty, or does not apply, does not spoil the rest."""
    observations = as_model(model).validate(data)
    rows, skipped = [], {}
    for candidate in candidates:
        try:
            rows.append(row_for(candidate, model, data))
        except NotApplicable as reason:
            skipped[candidate.name] = str(reason)
        except Exception as fault:
            skipped[candidate.name] = f"its recipe failed ({type(fault).__name__}: {fault})"
    return Comparison(model, tuple(rows), skipped, _caption(model, observations))


def _is_proper(prior: Distribution) -> bool:
    return prior._is_known_proper if isinstance(prior, Joint) else prior.is_proper


def _caption(model: Model, data: Array) -> str:
    if isinstance(model, Binomial):
        trials = counted(np.broadcast_to(model.n, data.shape).sum(), "trial")
        return f"{counted(data.sum(), 'success', 'successes')} in {trials}"
    seen = f"The observation {show(data[0])}" if len(data) == 1 else f"{len(data):,} observations"
    return f"{seen} from {model!r}"
