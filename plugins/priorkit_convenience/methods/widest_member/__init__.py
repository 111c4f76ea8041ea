"""The member of a family with the largest entropy, given the mass in an interval."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import priorkit as pk
from priorkit import toolkit
from priorkit_convenience.methods.widest_member import families

Widest = TypeVar("Widest", bound=pk.Distribution)

_LINE, _POSITIVE = (-math.inf, math.inf), (0.0, math.inf)
_FAMILIES: dict[type, tuple[Callable[..., Any], tuple[float, float]]] = {
    pk.Beta: (families.widest_beta, (0.0, 1.0)),
    pk.Gamma: (families.widest_gamma, _POSITIVE),
    pk.InverseGamma: (families.widest_inverse_gamma, _POSITIVE),
    pk.Exponential: (families.widest_exponential, _POSITIVE),
    pk.HalfNormal: (families.widest_half_normal, _POSITIVE),
    pk.LogNormal: (families.widest_lognormal, _POSITIVE),
    pk.Normal: (families.widest_normal, _LINE),
    pk.Cauchy: (families.widest_cauchy, _LINE),
    pk.StudentT: (families.widest_student, _LINE),
}


def widest(
    family: type[Widest], low: float, high: float, mass: float = 0.9, *, df: float | None = None
) -> Widest:
    """The member of `family` with the largest entropy that has exactly `mass` in `[low, high]`.

    >>> beta = widest(pk.Beta, 0.1, 0.4, mass=0.9)
    >>> round(beta.alpha, 2), round(beta.beta, 2)
    (5.24, 15.51)

    Args:
        family: Beta, Gamma, InverseGamma, Exponential, HalfNormal, LogNormal, Normal, Cauchy or
            StudentT.
        low: The interval's lower end, which may be the end of the family's range.
        high: Its upper end, likewise.
        mass: The probability inside.
        df: For StudentT only, the degrees of freedom.

    Raises:
        InfeasibleError: No member has that mass there.
        NoMaximiserError: Ever wider members do.
        NotUniqueError: Two different members are equally wide.
    """
    low, high = toolkit.checked_interval("the interval", (low, high))
    mass = toolkit.checked_number("mass", mass, "strictly between 0 and 1")
    if not isinstance(family, type) or family not in _FAMILIES:
        names = ", ".join(f"pk.{each.__name__}" for each in _FAMILIES)
        raise pk.BayesError(f"family must be one of {names}, not {family!r}")
    if (df is None) == (family is pk.StudentT):
        raise pk.BayesError("give df= for pk.StudentT, and for no other family")
    solve, (start, end) = _FAMILIES[family]
    if low < start or high > end or (low, high) == (start, end):
        raise pk.InfeasibleError(
            f"{family.__name__} lives on ({start:g}, {end:g}), so the interval must be a part of "
            f"that range, and not ({low:g}, {high:g})"
        )
    fixed = {} if df is None else {"df": toolkit.checked_number("df", df)}
    try:
        member: Widest = solve(low, high, mass, **fixed)
        if not member.is_proper:  # Its rate underflowed.
            raise OverflowError
        # If the search ran out of floats while thinning one tail, that end does not bind.
        if low > start and member.cdf(low) < 1e-290:
            member = solve(start, high, mass, **fixed)
        elif high < end and member.sf(high) < 1e-290:
            member = solve(low, end, mass, **fixed)
        if abs(member.probability(low, high) - mass) <= _allowed_miss(family, low, high, mass):
            return member
    except (ArithmeticError, pk.AccuracyError):
        pass
    raise pk.AccuracyError(
        f"floats cannot hold the {family.__name__} with mass {mass:g} in ({low!r}, {high!r})"
    )


def _allowed_miss(family: type, low: float, high: float, mass: float) -> float:
    """Eight digits, or what rounding the parameters leaves in a narrow interval, but at least 4."""
    rounding = 1e-15 * max(abs(low), abs(high)) / (high - low) if math.isfinite(high - low) else 0
    if family is pk.LogNormal and rounding:
        rounding *= 1 + abs(math.log(high))
    smaller = min(mass, 1 - mass)
    return min((1e-8 + rounding) * smaller + 1e-11, 1e-4 * smaller + 1e-15)
