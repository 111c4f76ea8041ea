"""The three models for many groups, each with its conjugate population."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import priorkit as pk
from priorkit import toolkit
from priorkit_empirical.methods.group_models.base import Centre, Groups
from priorkit_empirical.methods.group_models.beta_binomial import BinomialGroups
from priorkit_empirical.methods.group_models.gamma_poisson import PoissonGroups
from priorkit_empirical.methods.group_models.normal_normal import NormalGroups

_MOST_WRITTEN_OUT = 10_000_000


def groups_for(model: pk.Model, data: ArrayLike, centre: Centre) -> Groups:
    """Each observation as a group of its own, in the order of the data."""
    if not isinstance(model, pk.Binomial | pk.Poisson | pk.NormalMean):
        raise pk.NotApplicable(
            "a population is fitted only for Binomial, Poisson and NormalMean models, "
            f"not {model!r}"
        )
    model = model.in_order_of(data)
    observed = model.validate(data)
    groups: Groups
    if isinstance(model, pk.Binomial):
        groups = BinomialGroups(observed, model.n, centre)
    elif isinstance(model, pk.Poisson):
        groups = PoissonGroups(observed, model.exposure, centre)
    else:
        groups = NormalGroups(observed, model.sd, centre)
    groups.labels = model.labels or toolkit.labels_of(data)
    return groups


def table_for(model: pk.Model, data: Any, frequencies: Any, centre: Centre) -> Groups:
    """As `groups_for`, where an observation may stand for many groups."""
    labels = None
    if isinstance(data, Mapping):
        if frequencies is not None:
            raise pk.BayesError("give either {observation: number of groups} or frequencies=")
        if any(isinstance(key, str) for key in data):
            raise pk.DataError(
                "a dict is read as a frequency table, {observation: number of groups}. For groups "
                "with names, give a pandas Series"
            )
        labels, data, frequencies = tuple(data), list(data), list(data.values())
    groups = groups_for(model, data, centre)
    if frequencies is not None:
        own = toolkit.labels_of(frequencies)
        whole = "a whole number, zero or more"
        counts = toolkit.checked_list("frequencies", frequencies, whole, error=pk.DataError)
        if own is not None and groups.labels is not None:
            counts = counts[toolkit.positions(groups.labels, own, ("the data", "frequencies"))]
        if counts.size != groups.observed.size or not counts.any():
            wanted = f"{groups.observed.size} counts, one for each observation and not all 0"
            raise toolkit.wrong_argument("frequencies", wanted, counts, error=pk.DataError)
        groups.frequencies, groups.labels = counts, groups.labels or labels
    return groups


def written_out(table: Groups, centre: Centre) -> Groups:
    """The groups of a frequency table one by one. The table takes on their origin."""
    counts = np.asarray(table.frequencies)
    if counts.sum() > _MOST_WRITTEN_OUT:
        raise pk.DataError(
            f"a frequency table may hold at most {_MOST_WRITTEN_OUT:,} groups, unless "
            'population="nonparametric"'
        )
    rows = np.repeat(np.arange(counts.size), counts.astype(int))
    if isinstance(table, BinomialGroups | PoissonGroups):
        return type(table)(table.observed[rows], table.sizes[rows], centre)
    with np.errstate(divide="ignore"):
        errors = np.where(table.exact, 0, table.sizes**-0.5)
    groups = NormalGroups(np.nan_to_num(table.raw)[rows], errors[rows], centre)
    table.origin, table.observed = groups.origin, np.nan_to_num(table.raw - groups.origin)
    return groups
