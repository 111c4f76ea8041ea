"""A distribution as a table for pandas."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.discrete import Discrete
from priorkit.bayes.distributions.families.base import Family, joined
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.distributions.mixtures.mixture import Mixture
from priorkit.bayes.showing.summary import summarise
from priorkit.toolkit.arguments import checked_number
from priorkit.toolkit.arrays import floats
from priorkit.toolkit.frames import data_frame

_HEADINGS = "mean", "sd", "low", "median", "high"


def summary_columns(beliefs: Sequence[Any], mass: float) -> dict[str, Any]:
    """A row for each distribution or None. What is undefined or out of reach is NaN."""
    mass = checked_number("mass", mass, "strictly between 0 and 1")
    if len(set(map(type, beliefs))) == 1 and isinstance(beliefs[0], Family):
        array = joined(beliefs)
        mean, (low, high) = array._summary("mean", array._mean), array.interval(mass)
        return dict(zip(_HEADINGS, (mean, array.std(), low, array.median(), high), strict=True))
    rows: list[Any] = []
    for belief in beliefs:
        if belief is None:
            rows.append([None] * len(_HEADINGS))
            continue
        summary = summarise(belief)
        low, high = summary.interval if mass == 0.95 else belief.interval(mass)
        rows.append([summary.mean, summary.sd, low, summary.median, high])
    return dict(zip(_HEADINGS, floats(rows).reshape(-1, len(_HEADINGS)).T, strict=True))


def to_frame(belief: Distribution, mass: float) -> Any:
    belief._require_proper("table")
    if isinstance(belief, Joint):
        return data_frame(
            summary_columns(belief._marginals(), mass), belief._labels or belief.names
        )
    if isinstance(belief, Discrete):
        return data_frame({"probability": belief.probabilities}, belief.values.tolist(), "value")
    if isinstance(belief, Mixture):
        parts = belief.components
        columns = {"component": list(map(repr, parts)), "weight": belief.weights}
        return data_frame(columns | summary_columns(parts, mass))
    if not (shape := belief._batch_shape):
        return data_frame(summary_columns([belief], mass), [repr(belief)])
    labels = belief._labels if len(shape) == 1 else list(itertools.product(*map(range, shape)))
    return data_frame(summary_columns(belief._all_members(), mass), labels)
