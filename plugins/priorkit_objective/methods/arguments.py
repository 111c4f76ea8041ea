"""Checks on the kinds of argument that several methods take."""

import priorkit as pk
from priorkit import toolkit


def require_model(model: object) -> None:
    if not isinstance(model, pk.Model):
        raise pk.BayesError(f"expected a model, such as pk.Binomial(n=20), not {model!r}")


def require_distribution(distribution: object) -> None:
    if not isinstance(distribution, pk.Distribution):
        raise pk.BayesError(
            f"expected a priorkit distribution, such as pk.Beta(2, 8), not {distribution!r}. "
            "pk.from_scipy converts one of scipy's"
        )


def require_numbers(**named: float) -> None:
    for name, value in named.items():
        toolkit.as_number(name, value)
