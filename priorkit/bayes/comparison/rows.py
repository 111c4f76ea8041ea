"""What each of many priors makes of the same data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.models.base import Model
from priorkit.bayes.showing.summary import Summary, summarise
from priorkit.bayes.updating.bayes_rule import matched_to_model
from priorkit.errors import AccuracyError, BayesError
from priorkit.toolkit.arrays import Array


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
    # There is one for each parameter.
    summaries: tuple[Summary, ...] = ()
    # It has no meaning, and is None, for an improper prior, or one fitted to the data.
    log_marginal: float | None = None
    uses_data: bool = False

    @property
    def star(self) -> str:
        """The mark after the name of a prior that was fitted to the data."""
        return " *" if self.uses_data else ""


def _needs_data(candidate: Candidate, prior: Distribution, data: Array) -> bool:
    # A table of counts also tells how many categories there are, which any prior may know.
    blank = np.roll(data + 1, 1, axis=1) if data.ndim == 2 and isinstance(prior, Joint) else None
    try:
        other = candidate.build(blank)
    except Exception:
        return True
    return blank is not None and other != prior


def row_for(candidate: Candidate, model: Model, data: Any) -> Row:
    observations = model.validate(data)
    prior = candidate.build(observations.copy())  # A recipe may write to its data.
    uses_data = _needs_data(candidate, prior, observations)
    head = candidate.name, candidate.source
    try:
        prior = matched_to_model(prior, model)
        posterior = prior.update(model, data, allow_improper=True)
        if not posterior.is_proper:
            return Row(*head, prior, None, "improper posterior", uses_data=uses_data)
        parts = posterior._marginals() if isinstance(posterior, Joint) else [posterior]
        summaries = tuple(map(summarise, parts))
    except BayesError as error:
        return Row(*head, prior, None, str(error), uses_data=uses_data)
    try:
        is_proper = prior._is_known_proper if isinstance(prior, Joint) else prior.is_proper
        evidence = prior.log_marginal(model, data) if is_proper and not uses_data else None
    except AccuracyError:
        evidence = None
    return Row(*head, prior, posterior, "", summaries, evidence, uses_data)


@dataclass(frozen=True, repr=False)
class Rows:
    """The numbers that a comparison's table and its figure both show."""

    model: Model
    rows: tuple[Row, ...]
    # This says why each of the other recipes gave no prior.
    skipped: dict[str, str]
    # This gives the data in a few words.
    caption: str

    @property
    def posteriors(self) -> dict[str, Distribution]:
        """The proper posteriors, by the name of their prior."""
        return {row.name: row.posterior for row in self.rows if row.posterior is not None}

    @property
    def parameter_names(self) -> tuple[str, ...]:
        first = next(iter(self.posteriors.values()), None)
        return first.names if isinstance(first, Joint) else (self.model.parameter,)

    def cells(self, row: Row, parameter: int = 0) -> tuple[str, str, str]:
        """A row's mean, sd and interval, to the digits that the other rows have."""
        spreads = sorted(r.summaries[parameter].spread for r in self.rows if r.summaries)
        own = row.summaries[parameter]
        return own.cells(min(spreads[len(spreads) // 2], 5 * own.spread))

    def _star_notes(self) -> list[str]:
        if not any(row.uses_data for row in self.rows):
            return []
        return ["* Chosen after seeing these data, so it counts them twice."]
