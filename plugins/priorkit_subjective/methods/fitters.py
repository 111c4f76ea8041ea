"""The fitter for the family, degrees of freedom and bounds that the user names."""

import priorkit as pk
from priorkit import toolkit
from priorkit_subjective.methods import families, scale_families
from priorkit_subjective.methods.bounds import Bounded
from priorkit_subjective.methods.families import FamilyFitter, Pair

DEFAULT_DF = 4.0
_FIXED: dict[type, FamilyFitter] = {
    pk.Beta: families.BetaFitter(),
    pk.Gamma: families.GammaFitter(),
    pk.Normal: families.NormalFitter(),
    pk.LogNormal: families.LogNormalFitter(),
    pk.InverseGamma: scale_families.InverseGammaFitter(),
    pk.Exponential: scale_families.ExponentialFitter(),
    pk.HalfNormal: scale_families.HalfNormalFitter(),
}


def _unbounded(family: object, df: float | None) -> FamilyFitter:
    if family is pk.StudentT:
        degrees = DEFAULT_DF if df is None else toolkit.checked_number("df", df, "positive")
        return families.StudentTFitter(degrees)
    if not isinstance(family, type) or family not in _FIXED:
        names = ", ".join(f"pk.{each.__name__}" for each in _FIXED)
        raise pk.BayesError(
            f"the family must be {names} or pk.StudentT, "
            f"without brackets, not {getattr(family, '__name__', None) or repr(family)}"
        )
    if df is not None:
        raise pk.BayesError(f"df applies to pk.StudentT, not to a {family.__name__}")
    return _FIXED[family]


def fitter_for(family: object, df: float | None, bounds: Pair | None) -> FamilyFitter:
    fitter = _unbounded(family, df)
    if bounds is None or toolkit.checked_interval("bounds", bounds) == fitter.support:
        return fitter
    return Bounded(fitter, bounds)
