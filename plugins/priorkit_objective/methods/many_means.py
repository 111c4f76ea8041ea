"""A vector of normal means: its squared length, and soft thresholding."""

import functools
import math

import numpy as np
from numpy.typing import ArrayLike

import priorkit as pk
from priorkit import toolkit
from priorkit_objective.methods.arguments import require_numbers


def squared_length(centre: ArrayLike, *, sd: float = 1.0) -> pk.Distribution:
    """The distribution of |Y|^2, for Y normal about the vector `centre` with `sd` in each entry.

    With the observations as `centre`, it is the posterior of |mu|^2 under a flat prior. With an
    infinite `sd`, it is the improper prior that the flat one implies.

    >>> round(squared_length([3, 4, 0, 0]).mean(), 8)
    29.0
    """
    vector = np.atleast_1d(_finite(centre))
    if vector.ndim != 1 or not vector.size:
        raise pk.DataError("centre must be one vector, with at least one entry")
    require_numbers(sd=sd)
    if not sd > 0:
        raise pk.BayesError(f"sd must be positive, not {sd:g}")
    noncentrality = float(np.sum((vector / sd) ** 2))
    if noncentrality < 1e-18:
        return pk.Gamma(vector.size / 2, rate=0.5 / sd**2)
    log_density = functools.partial(_noncentral_log_density, vector.size, noncentrality, sd**2)
    mean = sd**2 * (vector.size + noncentrality)
    name = f"the squared length of a normal vector of {vector.size:,} entries"
    return pk.from_logpdf(log_density, (0, math.inf), points=[mean], name=name)


def _noncentral_log_density(d: int, noncentrality: float, scale: float, x: pk.Array) -> pk.Array:
    from scipy import stats

    # scipy's logpdf reaches far into the tails, but underflows everywhere when d is large.
    t = np.asarray(x / scale)
    logs = np.array(stats.ncx2.logpdf(t, d, noncentrality))
    if d > 100:
        bulk = np.abs(t - d - noncentrality) < 50 * math.sqrt(2 * d + 4 * noncentrality)
        densities = stats.ncx2.pdf(t[bulk], d, noncentrality)
        logs[bulk] = np.where(densities > 1e-290, np.log(densities), logs[bulk])
    return logs


def soft_threshold(x: ArrayLike, threshold: float) -> pk.Values:
    """Move each entry toward 0 by `threshold`, stopping at 0.

    >>> soft_threshold([-3, 0.5, 2], 1)
    array([-2.,  0.,  1.])
    """
    require_numbers(threshold=threshold)
    if not 0 <= threshold <= math.inf:
        raise pk.BayesError(f"the threshold must be zero or positive, not {threshold:g}")
    values = _finite(x)
    return toolkit.labelled_like(x, values - np.clip(values, -threshold, threshold))


def _finite(x: ArrayLike) -> pk.Array:
    values = toolkit.as_numbers("the entries", x, error=pk.DataError)
    if not np.isfinite(values).all():
        raise pk.DataError(
            f"the entries must be finite, but one is {values[~np.isfinite(values)][0]}"
        )
    return values
