"""A distribution from plain data, which may come from anyone and is trusted in nothing."""

from __future__ import annotations

import functools
import inspect
import math
import reprlib
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from priorkit.bayes.distributions import tabulated
from priorkit.bayes.distributions.affine import affine
from priorkit.bayes.distributions.arrays import array_of
from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.discrete import Discrete
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.distributions.mixtures.groups import mixture_attributes
from priorkit.bayes.distributions.mixtures.mixture import Mixture
from priorkit.bayes.distributions.mixtures.quadrature import QuadratureMixture
from priorkit.bayes.distributions.scipy_bridge import from_scipy
from priorkit.bayes.distributions.several.independent import Independent
from priorkit.bayes.distributions.several.least_squares import LeastSquares
from priorkit.bayes.distributions.several.normal import MultivariateNormal, normal_coefficients
from priorkit.bayes.distributions.simulated import Simulated
from priorkit.bayes.exporting.dict_format import (
    FAMILIES,
    LONGEST_TEXT,
    MOST_COMPONENTS,
    MOST_LEVELS,
    MOST_NUMBERS,
    MOST_PARTS,
    MOST_TABLES,
    MOST_TRUNCATIONS,
    SCIPY_NAMES,
    VERSION,
)
from priorkit.errors import BayesError, PriorkitError
from priorkit.toolkit.arguments import (
    checked_interval,
    checked_list,
    checked_number,
    normalised_logs,
)
from priorkit.toolkit.arrays import Array, read_only
from priorkit.toolkit.coordinates import Coordinate
from priorkit.toolkit.formats import refuse_later_version
from priorkit.toolkit.wording import some

_NOT_FINITE = {"inf": math.inf, "-inf": -math.inf, "nan": math.nan}


def _wrong(name: str, wanted: str, value: Any) -> BayesError:
    return BayesError(f"{name} must be {wanted}, not {reprlib.repr(value)}")


def _at_most(count: int, most: int, things: str) -> None:
    if count > most:
        raise BayesError(f"a distribution as plain data may have at most {most:,} {things}")


def require_within_limits(data: Any) -> None:
    """Refuse what is not plain data, or is too large, before anything is built from it."""
    waiting, items, lists = [(data, 1)], 0, 0
    kinds: Counter[str] = Counter()
    while waiting:
        holder, level = waiting.pop()
        items, lists = items + len(holder), lists + 1
        _at_most(level, MOST_LEVELS, "levels of nesting")
        _at_most(items, MOST_NUMBERS, "numbers")
        _at_most(lists, MOST_NUMBERS // 50, "lists")
        if isinstance(holder, dict):
            kinds[kind if isinstance(kind := holder.get("kind"), str) else ""] += 1
            _at_most(kinds.total(), MOST_PARTS, "parts")
            _at_most(kinds["Truncated"], MOST_TRUNCATIONS, "truncations")
            _at_most(kinds["Tabulated"], MOST_TABLES, "tables")
            if not all(isinstance(key, str) for key in holder):
                raise BayesError("every key of a distribution as plain data must be text")
            holder = [*holder, *holder.values()]
        for item in () if set(map(type, holder)) == {float} else holder:
            if isinstance(item, dict | list):
                waiting.append((item, level + 1))
            elif isinstance(item, str):
                _at_most(len(item), LONGEST_TEXT, "characters in one text")
            elif isinstance(item, int):
                _at_most(item.bit_length(), 1000, "bits in a whole number")
            elif not (item is None or isinstance(item, float)):
                raise BayesError(
                    "a distribution as plain data holds only dicts, lists, numbers and text, "
                    f"not a {type(item).__name__}"
                )


def _numbers(name: str, value: Any) -> Any:
    """A float, or an array of them from lists of equal length."""
    if isinstance(value, list):
        rows = value if set(map(type, value)) == {float} else [_numbers(name, v) for v in value]
        try:
            return np.array(rows, dtype=float)
        except ValueError:
            raise _wrong(name, "lists of equal length", value) from None
    if isinstance(value, str) and value in _NOT_FINITE:
        return _NOT_FINITE[value]
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise _wrong(name, "a number", value)
    return float(value)


def _number(name: str, value: Any, rule: str = "a finite number") -> float:
    return checked_number(name, _numbers(name, value), rule)


def _listed(name: str, value: Any) -> list[Any]:
    if not isinstance(value, list) or not value:
        raise _wrong(name, "a list that is not empty", value)
    return value


def _log_weights(given: Any, count: int) -> Array:
    logs = np.zeros(count) if given is None else np.atleast_1d(_numbers("log_weights", given))
    normalised = normalised_logs(logs, count)
    # Normalising again would change their last digits.
    return logs if np.allclose(logs, normalised, rtol=1e-13, atol=1e-13) else normalised


def _discrete(values: Any, log_weights: Any = None) -> Discrete:
    points = _numbers("values", _listed("values", values))
    logs = _log_weights(log_weights, len(points))
    result = Discrete.from_log_weights(points, logs)
    in_order = np.array_equal(result.values, points)
    return result._with(log_probabilities=read_only(logs)) if in_order else result


def _simulated(values: Any, log_weights: Any = None) -> Distribution:
    sample = _discrete(values, log_weights)
    return Simulated(sample.values)._with(_sample=sample)


def _mixture(components: Any, log_weights: Any = None) -> Distribution:
    if isinstance(components, dict):
        parts: Any = _built(components)
        _at_most(math.prod(parts._batch_shape), MOST_COMPONENTS, "components in a mixture")
    else:
        parts = [_built(each) for each in _listed("components", components)]
    attributes = mixture_attributes(parts, lambda count: _log_weights(log_weights, count))
    return Mixture._unchecked(**attributes)


def _quadrature_mixture(fine: Any, coarse: Any, advice: Any, moments: Any) -> Distribution:
    if not isinstance(advice, str):
        raise _wrong("advice", "text", advice)
    if not isinstance(moments, dict) or not set(moments) <= {"mean", "var"}:
        raise _wrong("moments", "a dict of 'mean' and 'var'", moments)
    if not all(isinstance(each, str) and each in _NOT_FINITE for each in moments.values()):
        raise _wrong("each of moments", "'inf', '-inf' or 'nan'", moments)
    rules: list[Any] = [_built(fine), _built(coarse)]
    known = {name: _NOT_FINITE[value] for name, value in moments.items()}
    return QuadratureMixture(rules[0], rules[1], advice, known)


def _array(members: Any, shape: Any) -> Distribution:
    built = [_built(each) for each in _listed("members", members)]
    if any(member._batch_shape or isinstance(member, Joint) for member in built):
        raise BayesError("each of members must be one distribution of one number")
    sizes = _listed("shape", shape)
    whole = len(sizes) <= MOST_LEVELS and all(type(size) is int and size > 0 for size in sizes)
    if not whole or math.prod(sizes) != len(built):
        raise _wrong("shape", f"whole numbers whose product is {len(built)}", shape)
    return array_of(built, tuple(sizes))


def _base(data: Any) -> Distribution:
    # Cutting or changing anything else would multiply the work, and is never written.
    base = _built(data)
    if isinstance(base, Mixture | Joint | Simulated) or base._batch_shape or base.is_discrete:
        raise BayesError(f"base must be one density that is not a mixture, not {base!r}")
    return base


def _truncated(base: Any, low: Any, high: Any) -> Distribution:
    return _base(base).truncate(_number("low", low, "a number"), _number("high", high, "a number"))


def _transformed(base: Any, name: Any) -> Distribution:
    if not isinstance(name, str):
        raise _wrong("name", "the name of a transformation", name)
    return _base(base).transform(name)


def _affine(base: Any, slope: Any, intercept: Any) -> Distribution:
    return affine(_base(base), _number("slope", slope), _number("intercept", intercept))


def _scipy(name: Any, parameters: Any) -> Distribution:
    if not isinstance(name, str) or name not in SCIPY_NAMES:
        raise _wrong("name", f"one of scipy's {some(sorted(SCIPY_NAMES))}", name)
    if not isinstance(parameters, dict):
        raise _wrong("parameters", "a dict", parameters)
    from scipy import stats

    numbers = {key: _number(key, value, "a number") for key, value in parameters.items()}
    try:
        frozen = getattr(stats, name)(**numbers)
    except TypeError:
        raise _wrong("parameters", f"those of scipy's {name}", parameters) from None
    return from_scipy(frozen)


def _tabulated(
    support: Any, centre: Any, scale: Any, edges: Any, log_density: Any, breaks: Any
) -> Distribution:
    low, high = checked_interval("support", _numbers("support", support))
    line = Coordinate(low, high, _number("centre", centre), _number("scale", scale, "positive"))
    cuts = checked_list("edges", _numbers("edges", edges))
    jumps = checked_list("breaks", _numbers("breaks", breaks))
    _at_most(len(cuts) - 1, tabulated.MOST_PIECES, "pieces in a table")
    _at_most(len(jumps), tabulated.MOST_BREAKS, "breaks in a table")
    if len(cuts) < 2 or np.any(np.diff(cuts) <= 0) or np.abs(cuts).max() > 1e3:
        raise _wrong("edges", "two or more rising numbers between -1000 and 1000", edges)
    logs = _numbers("log_density", log_density)
    if np.shape(logs) != (len(cuts) - 1, tabulated.NODES):
        raise _wrong("log_density", f"{tabulated.NODES} numbers for each piece", log_density)
    finite = (np.abs(logs) < 1e300).all(axis=1)
    if not finite.any() or not (logs[~finite] == -np.inf).all():
        raise BayesError("each row of log_density must be finite or all '-inf', and one finite")
    table = tabulated.LogTable(line, cuts, logs)
    # No density gives such a table, and integrating one would take minutes.
    _at_most(table.roughness(), tabulated.MOST_BREAKS, "rough or ill-fitting pieces in a table")
    return tabulated.from_table(table, jumps.tolist())


def _independent(parts: Any) -> Distribution:
    return Independent([_built(part) for part in _listed("parts", parts)])


def _multivariate_normal(mean: Any, cov: Any) -> Distribution:
    return MultivariateNormal(_numbers("mean", mean), cov=_numbers("cov", cov))


def _coefficients(count: Any, fixed: Any, scaled: Any, sd: Any) -> Distribution:
    if type(count) is not int or not 0 < count <= MOST_PARTS:
        raise _wrong("count", f"a whole number from 1 to {MOST_PARTS:,}", count)
    rows = {}
    for name, value in (("fixed", fixed), ("scaled", scaled)):
        rows[name] = np.empty((0, count + 1)) if value == [] else _numbers(name, value)
        if np.shape(rows[name])[1:] != (count + 1,) or not np.isfinite(rows[name]).all():
            raise _wrong(name, f"rows of {count + 1} finite numbers", value)
    noise = None if sd is None else _built(sd)
    if noise is not None and (noise._batch_shape or noise.support()[0] < 0):
        raise BayesError(f"sd must be one distribution of a positive number, not {noise!r}")
    return normal_coefficients(LeastSquares.of(count, **rows), noise)


# The parameters of each function are the keys of that kind.
_BUILDERS: dict[str, Callable[..., Distribution]] = {
    "Discrete": _discrete,
    "Simulated": _simulated,
    "Mixture": _mixture,
    "QuadratureMixture": _quadrature_mixture,
    "Array": _array,
    "Truncated": _truncated,
    "Transformed": _transformed,
    "Affine": _affine,
    "scipy": _scipy,
    "Tabulated": _tabulated,
    "Independent": _independent,
    "MultivariateNormal": _multivariate_normal,
    "Coefficients": _coefficients,
}


def _checked_labels(prior: Distribution, name: str, labels: Any) -> tuple[Any, ...]:
    count = len(prior.names) if isinstance(prior, Joint) else (*prior._batch_shape, 0)[0]
    labels = _listed(name, labels)
    if len(labels) != count or any(isinstance(label, list | dict) for label in labels):
        raise _wrong(name, f"{count} texts or numbers", labels)
    return tuple(labels)


@functools.cache
def _signature(build: Any) -> inspect.Signature:
    # A class would give that of its __new__, which for a Student t takes anything.
    return inspect.signature(
        build if inspect.isfunction(build) else functools.partial(build.__init__, None)
    )


def _built(data: Any) -> Distribution:
    if not isinstance(data, dict):
        raise _wrong("each part", "a dict", data)
    fields = dict(data)
    kind, labels, names = (fields.pop(key, None) for key in ("kind", "labels", "names"))
    known = FAMILIES | _BUILDERS
    if not isinstance(kind, str) or kind not in known:
        raise _wrong("kind", f"one of {some(known)}", kind)
    build: Any = known[kind]
    try:
        _signature(build).bind(**fields)
    except TypeError as error:
        raise BayesError(f"these are not the keys of a {kind}: {error}") from None
    if kind in FAMILIES:
        fields = {name: _numbers(name, value) for name, value in fields.items()}
        if not all(map(np.size, fields.values())):
            raise BayesError(f"the parameters of a {kind} must not be empty lists")
        if any(np.ndim(value) > 1 for value in fields.values()):
            sizes = {np.shape(value): np.size(value) for value in fields.values()}
            _at_most(math.prod(sizes.values()), MOST_NUMBERS, "numbers")
    prior: Distribution = build(**fields)
    if names is not None:
        prior = prior._with(_names=tuple(map(str, _checked_labels(prior, "names", names))))
    if labels is not None:
        prior = prior._with(_labels=_checked_labels(prior, "labels", labels))
    return prior


@np.errstate(all="ignore")
def from_dict(data: dict[str, Any]) -> Distribution:
    """The distribution that `to_dict` wrote. Nothing in the data is ever run as code.

    Whatever is malformed, too large or too deeply nested raises `BayesError`.

    >>> from_dict({"version": 1, "kind": "Beta", "alpha": 2, "beta": 8})
    Beta(2, 8)
    """
    if not isinstance(data, dict):
        raise BayesError(
            f"from_dict takes the dict that to_dict() gives, not a {type(data).__name__}. "
            "Read JSON text with json.loads first"
        )
    require_within_limits(data)
    fields = dict(data)
    version = fields.pop("version", None)
    if type(version) is not int or version < 1:
        raise _wrong("version", "a whole number, 1 or more", version)
    try:
        refuse_later_version("This distribution", version, VERSION)
        return _built(fields)
    except BayesError:
        raise
    except (PriorkitError, ValueError, TypeError, ArithmeticError, LookupError) as error:
        raise BayesError(f"this is not a distribution that can be read: {error}") from error
