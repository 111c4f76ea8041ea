"""Priors by name, from whichever plugins are installed."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from priorkit.bayes.arguments import as_model, as_prior
from priorkit.bayes.comparison.rows import Candidate
from priorkit.bayes.comparison.table import Comparison, compare_candidates
from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.models.base import Model
from priorkit.errors import BayesError
from priorkit.registry import installed

if TYPE_CHECKING:
    from priorkit.teaching.authoring.unit import Recipe


def _from_recipe(recipe: Recipe, source: str, model: Model) -> Candidate:
    def build(data: Any) -> Distribution:
        result = recipe.build(model, data)
        if not isinstance(result, Distribution):
            raise BayesError(f"the recipe {recipe.name!r} returned {result!r}, not a distribution")
        return result

    return Candidate(recipe.name, source, build)


def _installed_candidates(model: Model) -> dict[str, Candidate]:
    return {
        recipe.name: _from_recipe(recipe, provided.source, model)
        for provided in installed().units
        for recipe in provided.unit.recipes
    }


def _find(name: str, known: dict[str, Candidate]) -> Candidate:
    spelt = {known_name.lower(): known_name for known_name in known}
    wanted = str(name).strip().lower()
    if name in known or wanted in spelt:
        return known[name if name in known else spelt[wanted]]
    close = difflib.get_close_matches(wanted, known, n=1)
    advice = f"Did you mean {close[0]!r}?" if close else f"Choose from {', '.join(known)}."
    problems = map(str, installed().problems)
    raise BayesError(" ".join([f"No installed recipe is named {name!r}.", advice, *problems]))


def prior(name: str, model: Model, data: Any = None) -> Distribution:
    """The prior that a named recipe gives for this model. Some recipes need the data too.

    >>> from priorkit import Binomial
    >>> prior("jeffreys", Binomial(n=20))
    Beta(0.5, 0.5)
    """
    observations = None if data is None else as_model(model).validate(data).copy()
    return _find(name, _installed_candidates(as_model(model))).build(observations)


def _own(label: str, given: Any) -> Candidate:
    distribution = as_prior(given)
    return Candidate(label, "yours", lambda _: distribution)


def _listed(priors: Any) -> list[Any]:
    if priors is None:
        return []
    is_one = isinstance(priors, Distribution | str) or not isinstance(priors, Iterable)
    return [priors] if is_one else list(priors)


def compare(
    model: Model,
    data: Any,
    priors: Mapping[str, Any] | Iterable[Any] | Distribution | None = None,
) -> Comparison:
    """The posterior under every installed recipe that applies, and under your own `priors`.

    Give those as a list, or as a dict from label to prior. If you name any recipes among them,
    only those recipes are used.

    >>> from priorkit import Beta, Binomial
    >>> compare(Binomial(n=20), 7, ["flat", Beta(10, 10)]).posteriors
    {'flat': Beta(8, 14), 'Beta(10, 10)': Beta(17, 23)}
    """
    known = _installed_candidates(as_model(model))
    if isinstance(priors, Mapping):
        labelled = [(str(label), given) for label, given in priors.items()]
    else:
        labelled = [(p if isinstance(p, str) else repr(as_prior(p)), p) for p in _listed(priors)]
    chosen = [] if any(isinstance(given, str) for _, given in labelled) else [*known.values()]
    for label, given in labelled:
        # Two rows with one name would hide each other.
        unique, copies = label, 1
        while any(candidate.name == unique for candidate in chosen):
            copies += 1
            unique = f"{label} ({copies})"
        found = _find(given, known) if isinstance(given, str) else _own(unique, given)
        chosen.append(Candidate(unique, found.source, found.build))
    return compare_candidates(model, data, chosen)
