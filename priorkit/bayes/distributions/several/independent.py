"""A prior for several parameters that is made of a prior for each."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.families.symmetric import Normal
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.distributions.scipy_bridge import as_distribution
from priorkit.bayes.likelihoods import log_product
from priorkit.errors import BayesError
from priorkit.toolkit.arguments import wrong_argument
from priorkit.toolkit.arrays import Array, Values, floats
from priorkit.toolkit.labels import is_labelled
from priorkit.toolkit.wording import some


class Independent(Joint):
    """Parameters that are independent, each with its own distribution, which may be improper.

    Give the `parts` as a list, as a dict from label to part, or as an array of distributions.

    >>> from priorkit import Gamma, Normal
    >>> Independent({"mean": Normal(0, sd=10), "sd": Gamma(2, rate=1)}).mean()
    array([0., 2.])
    """

    parts: tuple[Distribution, ...]
    _fields = ("parts",)

    def __init__(self, parts: Iterable[Any] | Mapping[Hashable, Any] | Distribution) -> None:
        given: Any = parts
        labels = None
        if isinstance(given, Distribution) and len(given._batch_shape) == 1:
            labels, given = given._labels, given._all_members()
        elif isinstance(given, Mapping) or is_labelled(given):
            labels, given = tuple(given.keys()), [part for _, part in given.items()]
        elif isinstance(given, Distribution | str) or not isinstance(given, Iterable):
            raise wrong_argument("parts", "a list or a dict of distributions", given)
        own = tuple(as_distribution(part, "each of the parts") for part in given)
        if not own:
            raise BayesError("Independent needs at least one part")
        for part in own:
            if isinstance(part, Joint) or part._batch_shape:
                raise wrong_argument("each of the parts", "a distribution of one number", part)
        self._set(parts=own, _labels=labels)

    def __repr__(self) -> str:
        if self._labels is None:
            return f"Independent([{some(map(repr, self.parts))}])"
        pairs = zip(self._labels, self.parts, strict=True)
        return f"Independent({{{some(f'{label!r}: {part!r}' for label, part in pairs)}}})"

    @property
    def _count(self) -> int:
        return len(self.parts)

    @property
    def is_proper(self) -> bool:
        return all(part.is_proper for part in self.parts)

    @property
    def is_discrete(self) -> bool:
        return all(part.is_discrete for part in self.parts)

    @property
    def has_point_masses(self) -> bool:
        return all(part.has_point_masses for part in self.parts)

    @property
    def _is_normal(self) -> bool:
        return all(isinstance(part, Normal) for part in self.parts)

    def _marginal(self, index: int) -> Distribution:
        return self.parts[index]

    def _part(self, indices: list[int]) -> Joint:
        return Independent([self.parts[index] for index in indices])

    def _logpdf(self, x: Array) -> Values:
        logs = self.parts[0].logpdf(x[..., 0])
        for index, part in enumerate(self.parts[1:], 1):
            logs = log_product(logs, part.logpdf(x[..., index]))
        return logs

    def _unnormalised_logpdf(self, x: Array) -> Values:
        if not self._is_normal:
            return self._logpdf(x)
        # No value is outside a normal's range, and testing for that takes longer than the density.
        return sum(part._logpdf(x[..., index]) for index, part in enumerate(self.parts))

    def _cov(self) -> Array:
        return np.diag(self._var())

    def _entropy(self) -> Values:
        return sum(part.entropy() for part in self.parts)

    def _mode(self) -> Values:
        return floats([part.mode() for part in self.parts])

    def _typical(self) -> Values:
        return floats([part._typical() for part in self.parts])

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        return np.stack([floats(part._draw(shape, rng)) for part in self.parts], axis=-1)
