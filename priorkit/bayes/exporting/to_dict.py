"""A distribution as plain data."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from priorkit.bayes.distributions.affine import Affine
from priorkit.bayes.distributions.arrays import DistributionArray
from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.changes_of_variable import NAMED
from priorkit.bayes.distributions.discrete import Atomic, Discrete
from priorkit.bayes.distributions.families.base import Family, joined
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.distributions.mixtures.mixture import Mixture
from priorkit.bayes.distributions.mixtures.quadrature import QuadratureMixture
from priorkit.bayes.distributions.mixtures.stack import Stack
from priorkit.bayes.distributions.numerical import Truncated
from priorkit.bayes.distributions.scipy_bridge import FromScipy
from priorkit.bayes.distributions.several.independent import Independent
from priorkit.bayes.distributions.several.normal import MultivariateNormal, NormalCoefficients
from priorkit.bayes.distributions.simulated import Simulated
from priorkit.bayes.distributions.tabulated import Tabulated, tabulated
from priorkit.bayes.distributions.transformed import Transformed
from priorkit.bayes.exporting.dict_format import (
    FAMILIES,
    LONGEST_TEXT,
    MOST_TABLES,
    MOST_TRUNCATIONS,
    SCIPY_NAMES,
    VERSION,
)
from priorkit.bayes.exporting.from_dict import require_within_limits
from priorkit.errors import BayesError

Data = dict[str, Any]


def _plain(numbers: Any) -> Any:
    """Floats in lists. JSON has no infinity, so that is text."""
    array = np.asarray(numbers, dtype=float)
    if np.isfinite(array).all():
        return array.tolist()
    return [_plain(each) for each in array] if array.ndim else str(float(array))


def _label(label: Any) -> Any:
    is_number = isinstance(label, int) or (isinstance(label, float) and math.isfinite(label))
    return label if is_number or label is None else str(label)


def _points(kind: str, points: Discrete) -> Data:
    logs = points.log_probabilities
    weights = {"log_weights": _plain(logs)} if np.ptp(logs) else {}
    return {"kind": kind, "values": _plain(points.values), **weights}


def _mixture(mixture: Mixture) -> Data:
    parts: Any = mixture.components
    if len(parts) > 8 and len(set(map(type, parts))) == 1 and isinstance(parts[0], Family):
        components: Any = _described(joined(parts))
    elif len(parts) > MOST_TRUNCATIONS and not mixture.has_point_masses:
        return _table(tabulated(mixture))
    elif len(parts) > MOST_TRUNCATIONS and mixture.is_discrete:
        return _points("Discrete", mixture._as_discrete())
    else:
        components = [_described(part) for part in parts]
        tables = sum(part["kind"] == "Tabulated" for part in components)
        if tables > MOST_TABLES and not mixture.has_point_masses:
            return _table(tabulated(mixture))
    return {"kind": "Mixture", "components": components, "log_weights": _plain(mixture.log_weights)}


def _table(density: Tabulated) -> Data:
    table = density._logs
    return {
        "kind": "Tabulated",
        "support": _plain(density.support()),
        "centre": table.line.centre,
        "scale": table.line.scale,
        "edges": _plain(table.edges),
        "log_density": _plain(table.logs),
        "breaks": _plain(density._breaks),
    }


def _scipy(frozen: Any) -> Data | None:
    from scipy import stats

    family = getattr(frozen, "dist", None)
    if family is None or family.name not in SCIPY_NAMES:
        return None
    if type(family) is not type(getattr(stats, family.name)):
        return None
    names = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
    given = {**dict(zip(names, frozen.args, strict=False)), **frozen.kwds}
    parameters = {name: _plain(value) for name, value in given.items()}
    return {"kind": "scipy", "name": family.name, "parameters": parameters}


def _by_its_recipe(prior: Distribution) -> Data | None:
    """How to build it again exactly, if no function of the user's went into it."""
    for name, family in FAMILIES.items():
        if isinstance(prior, family):
            return {"kind": name, **{key: _plain(value) for key, value in prior.parameters.items()}}
    match prior:
        case DistributionArray():
            members = [_described(member) for member in prior.members]
            return {"kind": "Array", "members": members, "shape": list(prior._shape)}
        case Independent():
            return {"kind": "Independent", "parts": [_described(part) for part in prior.parts]}
        case MultivariateNormal():
            return {
                "kind": "MultivariateNormal",
                "mean": _plain(prior.mean()),
                "cov": _plain(prior.cov()),
            }
        case NormalCoefficients():
            return {
                "kind": "Coefficients",
                "count": prior._squares.count,
                "fixed": _plain(prior._squares.fixed),
                "scaled": _plain(prior._squares.scaled),
                "sd": None if prior.sd is None else _described(prior.sd),
            }
        case QuadratureMixture():
            return {
                "kind": "QuadratureMixture",
                "fine": _described(prior._fine),
                "coarse": _described(prior._coarse),
                "advice": prior._remedy[:LONGEST_TEXT],
                "moments": {name: _plain(value) for name, value in prior._moments.items()},
            }
        case Mixture():
            return _mixture(prior)
        case Simulated():
            return _points("Simulated", prior._sample)
        case FromScipy():
            return _scipy(prior.frozen)
        case Tabulated():
            return _table(prior)
        case Truncated() | Transformed() if isinstance(prior.base, Stack | Mixture):
            return None
        case Truncated():
            ends = {"low": _plain(prior.low), "high": _plain(prior.high)}
            return {"kind": "Truncated", "base": _described(prior.base), **ends}
        case Affine():
            line = {"slope": prior.slope, "intercept": prior.intercept}
            return {"kind": "Affine", "base": _described(prior.base), **line}
        case Transformed() if prior._change.name in NAMED:
            name = prior._change.name
            return {"kind": "Transformed", "base": _described(prior.base), "name": name}
    return None


def _by_its_values(prior: Distribution) -> Data:
    if isinstance(prior, Joint):
        raise BayesError(
            f"{prior!r} has no form as plain data: save its marginal(index), or the prior that it "
            "came from"
        )
    if isinstance(prior, Atomic):
        x, logs = prior._atoms()
        listed = prior if isinstance(prior, Discrete) else Discrete.from_log_weights(x, logs)
        return _points("Discrete", listed)
    return _table(tabulated(prior))


def _described(prior: Distribution) -> Data:
    data = _by_its_recipe(prior) or _by_its_values(prior)
    if prior._labels is not None and (prior._batch_shape or isinstance(prior, Joint)):
        data["labels"] = [_label(label) for label in prior._labels]
    if isinstance(prior, Joint) and prior._names:
        data["names"] = list(prior._names)
    return data


@np.errstate(all="ignore")
def to_dict(prior: Distribution) -> Data:
    data = {"version": VERSION, **_described(prior)}
    require_within_limits(data)  # What could not be read again is not written.
    return data
