"""The same data under many priors, side by side."""

from __future__ import annotations

import html
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from priorkit.bayes.arguments import as_model
from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.families.joint import Joint
from priorkit.bayes.models.base import Model
from priorkit.bayes.models.counting import Binomial
from priorkit.bayes.showing.summary import Summary, summarise
from priorkit.bayes.updating.bayes_rule import matched_to_model
from priorkit.errors import AccuracyError, BayesError, NotApplicable
from priorkit.toolkit.arrays import Array
from priorkit.toolkit.wording import show

if TYPE_CHECKING:
    from matplotlib.axes import Axes

IMPROPER = "improper posterior"
SAW_THE_DATA = "chosen after seeing these data, so it counts them twice"
_HEADINGS = ["prior", "source", "posterior mean", "sd", "95% interval", "log marginal"]


@dataclass(frozen=True)
class Candidate:
    """A prior to try. `build` takes the data, or None to see whether it can do without."""

    name: str
    source: str
    build: Callable[[Any], Distribution]


@dataclass(frozen=True)
class Row:
    """One prior and what it leads to. If `posterior` is None, `problem` says why."""

    name: str
    source: str
    prior: Distribution
    posterior: Distribution | None
    problem: str = ""
    # One for each parameter.
    summaries: tuple[Summary, ...] = ()
    # None where it has no meaning: for an improper prior, or one fitted to the data.
    log_marginal: float | None = None
    uses_data: bool = False


def _needs_data(candidate: Candidate, prior: Distribution, data: Array) -> bool:
    # A table of counts also tells how many categories there are, which any prior may know.
    blank = np.roll(data + 1, 1, axis=1) if data.ndim == 2 and isinstance(prior, Joint) else None
    try:
        other = candidate.build(blank)
    except Exception:
        return True
    return blank is not None and other != prior


def _row(candidate: Candidate, model: Model, data: Any) -> Row:
    observations = model.validate(data)
    prior = candidate.build(observations.copy())  # In case it writes to it.
    uses_data = _needs_data(candidate, prior, observations)
    head = candidate.name, candidate.source
    try:
        prior = matched_to_model(prior, model)
        posterior = prior.update(model, data, allow_improper=True)
        if not posterior.is_proper:
            return Row(*head, prior, None, IMPROPER, uses_data=uses_data)
        parts = posterior._marginals() if isinstance(posterior, Joint) else [posterior]
        summaries = tuple(map(summarise, parts))
    except BayesError as error:
        return Row(*head, prior, None, str(error), uses_data=uses_data)
    try:
        evidence = prior.log_marginal(model, data) if prior.is_proper and not uses_data else None
    except AccuracyError:
        evidence = None
    return Row(*head, prior, posterior, "", summaries, evidence, uses_data)


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` returns: a table when printed or displayed, and a figure from `plot`."""

    model: Model
    rows: tuple[Row, ...]
    # Why each of the other recipes gave no prior.
    skipped: dict[str, str]
    # The data, in a few words.
    caption: str

    @property
    def posteriors(self) -> dict[str, Distribution]:
        """The proper posteriors, by the name of their prior."""
        return {row.name: row.posterior for row in self.rows if row.posterior is not None}

    @property
    def parameter_names(self) -> tuple[str, ...]:
        first = next(iter(self.posteriors.values()), None)
        return first.names if isinstance(first, Joint) else (self.model.parameter,)

    def plot(self, ax: Axes | None = None, *, parameter: int = 0) -> Axes:
        """A row for each prior. In your own `ax`, only the posteriors are drawn.

        If the model has several parameters, `parameter` picks the one to show.
        """
        from priorkit.bayes.comparison.plot import plot

        return plot(self, ax, parameter)

    def cells(self, row: Row, parameter: int = 0) -> tuple[str, str, str]:
        """A row's mean, sd and interval, to the digits that the other rows have."""
        spreads = sorted(r.summaries[parameter].spread for r in self.rows if r.summaries)
        own = row.summaries[parameter]
        return own.cells(min(spreads[len(spreads) // 2], 5 * own.spread))

    def _lines(self) -> Iterator[list[str]]:
        """The table's cells. A row that has no posterior has only three."""
        names = self.parameter_names
        for row in self.rows:
            label = row.name + " *" * row.uses_data
            if row.posterior is None:
                yield [label, row.source, row.problem]
                continue
            evidence = "–" if row.log_marginal is None else f"{row.log_marginal:.2f}"
            for index, name in enumerate(names):
                part = f": {name}" if len(names) > 1 else ""
                yield [label + part, row.source, *self.cells(row, index), "" if index else evidence]

    def _notes(self) -> list[str]:
        notes = [f"* {SAW_THE_DATA.capitalize()}."] * any(row.uses_data for row in self.rows)
        if any(row.posterior is not None and not row.prior.is_proper for row in self.rows):
            notes.append("An improper prior has no marginal likelihood.")
        return notes + [f"No {name} prior: {why}" for name, why in self.skipped.items()]

    def __repr__(self) -> str:
        lines = [_HEADINGS, *self._lines()]
        widths = [
            max(len(line[column]) for line in lines if column < 2 or len(line) > 3)
            for column in range(len(_HEADINGS))
        ]
        table = [
            "  ".join(
                cell.rjust(width) if column > 1 and len(line) > 3 else cell.ljust(width)
                for column, (cell, width) in enumerate(zip(line, widths, strict=False))
            ).rstrip()
            for line in lines
        ]
        return "\n".join([self.caption, *table, *self._notes()])

    def _repr_html_(self) -> str:
        def tags(tag: str, line: list[str]) -> str:
            cells = []
            for column, cell in enumerate(line):
                problem = len(line) == 3 and column == 2
                side = "left" if column < 2 or problem else "right"
                span = ' colspan="4"' * problem
                cells.append(f'<{tag}{span} style="text-align:{side}">{html.escape(cell)}</{tag}>')
            return f"<tr>{''.join(cells)}</tr>"

        body = "".join(tags("td", line) for line in self._lines())
        notes = "<br>".join(map(html.escape, self._notes()))
        return (
            f'<div class="mathjax_ignore tex2jax_ignore"><p><b>{html.escape(self.caption)}</b></p>'
            f"<table><thead>{tags('th', _HEADINGS)}</thead><tbody>{body}</tbody></table>"
            f'<p style="font-size:90%;opacity:0.8">{notes}</p></div>'
        )


def compare_candidates(model: Model, data: Any, candidates: Iterable[Candidate]) -> Comparison:
    """Try each candidate. One that is faulty, or does not apply, does not spoil the rest."""
    observations = as_model(model).validate(data)
    rows, skipped = [], {}
    for candidate in candidates:
        try:
            rows.append(_row(candidate, model, data))
        except NotApplicable as reason:
            skipped[candidate.name] = str(reason)
        except Exception as fault:
            skipped[candidate.name] = f"its recipe failed ({type(fault).__name__}: {fault})"
    return Comparison(model, tuple(rows), skipped, _caption(model, observations))


def _counted(count: float, one: str, many: str) -> str:
    return f"{count:,.0f} {one if count == 1 else many}"


def _caption(model: Model, data: Array) -> str:
    if isinstance(model, Binomial):
        trials = _counted(np.broadcast_to(model.n, data.shape).sum(), "trial", "trials")
        return f"{_counted(data.sum(), 'success', 'successes')} in {trials}"
    seen = f"The observation {show(data[0])}" if len(data) == 1 else f"{len(data):,} observations"
    return f"{seen} from {model!r}"
