"""The steps of an explanation that belong to several parameters."""

from __future__ import annotations

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.distributions.several.integrated import Integrated
from priorkit.bayes.distributions.several.normal import NormalCoefficients
from priorkit.bayes.likelihoods import Likelihood
from priorkit.bayes.models.base import Model
from priorkit.bayes.models.regression_likelihoods import LinearLikelihood
from priorkit.bayes.showing.summary import summarise
from priorkit.toolkit.explanations import as_code
from priorkit.toolkit.tables import markdown_table
from priorkit.toolkit.wording import show

_MOST_LISTED = 12


def regression_likelihood(model: Model, likelihood: Likelihood) -> str:
    design = getattr(model, "X")  # noqa: B009
    origin = (
        ""
        if (np.ptp(design, axis=0) == 0).any()
        else " No column is constant, so there is no intercept."
    )
    if isinstance(likelihood, LinearLikelihood):
        return rf"Each is normal around $x_i \cdot \beta$, with sd $\sigma$.{origin}"
    return rf"Each trial succeeds with log-odds $x_i \cdot \beta$.{origin}"


def working(posterior: Distribution, route: str) -> list[str] | None:
    """None if it is not of a kind that this module explains."""
    if isinstance(posterior, Integrated):
        if not posterior.is_proper:
            return [f"Prior times likelihood has no finite integral: {posterior._why_improper}."]
        integral = posterior._integral
        way = (
            "on two unrelated lattices"
            if integral.lattice
            else "one parameter at a time, in each order"
        )
        return [
            f"Prior times likelihood is of no known family, so it was integrated, in logs, {way}. "
            f"The results agree to {max(integral.error, 1e-12):.0e}. Nothing was sampled."
        ]
    if not isinstance(posterior, NormalCoefficients):
        return None
    steps = [
        r"Given $\sigma$, precisions add: the coefficients are normal with precision "
        r"$P + X^T X / \sigma^2$, where $P$ is the prior's, and is 0 for a flat one. Their mean "
        "weights the prior's mean and the least-squares estimate by their shares of that."
    ]
    if posterior.sd is not None and route == "conjugate":
        steps.append(
            f"With the coefficients integrated out, the sd is {as_code(posterior.sd)}. Not knowing "
            "it turns each coefficient's normal into a t."
        )
    elif posterior.sd is not None:
        steps.append(
            "With the coefficients integrated out exactly, one numerical integral is left, over "
            "the sd. Each coefficient is a mixture of normals over it. Nothing was sampled."
        )
    return steps


def summary(belief: Joint) -> list[str]:
    """A table of the parameters, the closest tie between two of them, and any separate peaks."""
    names = [f"`{name.replace('`', chr(39))}`" for name in belief.names]
    shown = [*range(min(len(names), _MOST_LISTED) - 1), len(names) - 1]
    rows = [[names[i], *summarise(belief._marginal(i)).cells()] for i in shown]
    table = markdown_table(rows, ["`parameter`", "mean", "sd", "95% interval"])
    left_out = (
        f"\n\nThat leaves out {len(names) - len(shown):,} more." if len(names) > len(shown) else ""
    )
    told = [f"\n\n{table}{left_out}\n\n"]
    if len(names) > 1 and np.isfinite(sds := belief._std()).all():
        ties = np.triu(belief._cov() / sds / sds[:, None], 1)
        i, j = np.unravel_index(np.abs(ties).argmax(), ties.shape)
        if abs(ties[i, j]) > 0.005:
            digits = 2 if abs(ties[i, j]) < 0.99 else 6
            told[0] += (
                f"The strongest correlation is {ties[i, j]:.{digits}f}, "
                f"between {names[i]} and {names[j]}."
            )
    if isinstance(belief, Integrated):
        peaks = belief._integral.survey.peaks
        heavy = peaks.places[peaks.smooth & (peaks.log_masses > peaks.log_masses[0] - 7)]
        if len(heavy) > 1:
            places = ", ".join(
                show(each) for each in belief._complete(belief._integral.target.values(heavy[:6]))
            )
            told.append(
                f"It has {len(heavy)} peaks, near {places}, so a single summary may mislead."
            )
    return told
