"""Where a likelihood is high, for methods that must look beyond one prior's posterior."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorkit.bayes.arguments import as_model
from priorkit.bayes.integration.integrand import Evaluator, Integrand, UserFunction
from priorkit.bayes.integration.scan import Scan, lay_out
from priorkit.bayes.models.base import Model
from priorkit.toolkit.arrays import Array, floats


@np.errstate(all="ignore")
def likelihood_peaks(model: Model, data: Any, near: ArrayLike) -> Array:
    """Ordered points on and around the peaks of a likelihood of one parameter.

    A `CustomModel` is searched as in an update: finely between the points `near`, such as a
    prior's quantiles, and more coarsely over the rest of its range.
    """
    model, observations = as_model(model)._informative_data(None, data)
    likelihood, marks = model._likelihood(observations), np.unique(floats(near))
    if not likelihood.is_custom:
        return np.sort(likelihood.landmarks())
    marks = marks[np.isfinite(marks)]

    def plausible(x: Array) -> Array:
        """Each interval between the marks has the same mass."""
        logs = np.concatenate([[-math.inf], -np.log(np.diff(marks)), [-math.inf]])
        return floats(logs[np.searchsorted(marks, x)])

    user_function = UserFunction(
        likelihood.size, plausible if len(marks) > 1 else None, likelihood.objections
    )
    scan = Scan(
        lay_out(likelihood.support, likelihood.anchors, 2**10),
        Evaluator(Integrand(likelihood, likelihood.support)),
    )
    scan.add(np.concatenate([marks, likelihood.landmarks()]))
    skeleton = scan.x
    scan.probe(likelihood.probes()[: 2 * user_function.first_points])
    scan.probe_densely(50, 1 + user_function.size // 2500)
    scan.zoom(most=24)
    scan.search(user_function, skeleton)
    x, logs = scan.evaluate.history()
    logs = np.where(logs < np.inf, logs, -np.inf)
    high = (logs > logs.max() - 50) & (np.abs(x) < 1e100)
    return floats(x[high | np.roll(high, 1) | np.roll(high, -1)])
