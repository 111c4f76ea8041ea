"""What the two kinds of fit need to know about a model for many groups."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np

import priorkit as pk
from priorkit import toolkit
from priorkit_empirical.methods.numerics.tally import Tally

# None if unknown, a number if known, or a prior.
Centre: TypeAlias = "float | pk.Distribution | None"
# On the first axis: a population's two parameters, and any doubt left about its centre.
Populations: TypeAlias = "pk.Array"
Pair: TypeAlias = "tuple[pk.Values, pk.Values]"

PARTIAL_POOLING = "partial pooling"
COMPLETE_POOLING = "complete pooling"
NO_POOLING = "no pooling"
COULD_ALL_BE_THE_SAME = "no data can rule out that all groups are the same"


class UnidentifiedError(pk.BayesError):
    """The data say nothing about how much the groups differ."""


class Rows(NamedTuple):
    """A row for each spread: its log-likelihood with the centre integrated out, and a rule for
    that integral, whose `shares` sum to 1 along the row."""

    log_mass: pk.Array
    centres: pk.Array
    shares: pk.Array


class Limit(NamedTuple):
    """A best population that is not a member of the conjugate family."""

    status: str
    prior: pk.Distribution
    log_marginal: float


class Groups(ABC):
    """One observation from each group, and the likelihood that they give to a population.

    A population has a centre and a spread. Both are handled on an unbounded scale: the centre on
    its model's own, and the spread (for counts really a concentration) as its logarithm.
    """

    spread_name: ClassVar[str]
    population_text: ClassVar[str]
    mean_text: ClassVar[str]
    default_text: ClassVar[str]
    # The step in log(spread) that cannot hide a peak.
    scan_step: ClassVar[float] = 0.7
    # A population's variance goes like this power of the spread.
    variance_power: ClassVar[int]
    # How many times shorter a step in the spread may become, for the sake of far tails.
    most_refinement: ClassVar[int]
    # The map from the parameter's range on to the real line, and its inverse.
    to_line: pk.Values
    from_line: pk.Values
    # Subtracted from the observations, so that a large common offset costs no digits.
    origin = 0.0
    labels: toolkit.Labels | None = None
    # For a frequency table, how many groups each row stands for.
    frequencies: pk.Array | None = None
    # Which groups were measured with no error, or False if none can be.
    exact: pk.Values = False

    def __init__(
        self,
        observed: pk.Array,
        sizes: pk.Values,
        centre: Centre,
        conjugate: type[pk.Distribution],
        support: tuple[float, float],
    ) -> None:
        """`sizes` says how much each group saw: its trials, exposure or precision."""
        if not observed.size:
            raise pk.DataError("there are no groups: the data are empty")
        self.observed = observed.copy()
        self.sizes = np.broadcast_to(sizes, observed.shape)
        self.size_tally = Tally(self.sizes)
        self.known: float | None = None
        self.centre_prior: pk.Values = None
        if centre is not None and not isinstance(centre, pk.Distribution):
            centre = toolkit.as_number("centre", centre)
        if isinstance(centre, float) and support[0] < centre < support[1]:
            self.known = centre
        elif isinstance(centre, conjugate) and centre.is_proper and np.ndim(centre.mean()) == 0:
            self.centre_prior = centre
        elif centre is not None:
            raise pk.BayesError(
                f"centre must be a number strictly between {support[0]:g} and {support[1]:g}, or "
                f"one proper {conjugate.__name__} prior, not {centre!r}"
            )

    @property
    def vague_centre(self) -> bool:
        return self.known is None and self.centre_prior is None

    @cached_property
    def raw(self) -> pk.Array:
        """Each group's estimate from its own data alone; NaN if it has none."""
        with np.errstate(invalid="ignore"):
            return np.asarray(self.observed / self.sizes)

    # The likelihood of a population.

    @abstractmethod
    def scan_range(self) -> tuple[float, float]:
        """The values of log(spread) between which the likelihood can have a peak."""

    @abstractmethod
    def noise(self, log_spread: pk.Values) -> pk.Values:
        """A bound on the rounding error of the log-likelihood."""

    @abstractmethod
    def profile(self, log_spread: pk.Array) -> Pair:
        """For each spread, the best centre and the log-likelihood there."""

    @abstractmethod
    def pooled(self) -> Limit:
        """The best population in which all groups are the same."""

    def evident_limit(self) -> Limit | None:
        """The limit at which the likelihood is highest, if the data show it with no search."""
        return None

    def require_identified(self) -> None:
        if self.known is None and np.count_nonzero(self.sizes) < 2:
            raise UnidentifiedError(
                f"{self.spread_name} is not identified: it takes at least two groups with data to "
                "show how much groups differ"
            )

    @abstractmethod
    def rows(self, log_spread: pk.Array) -> Rows:
        """The likelihood of each spread, with the centre integrated out."""

    def even_columns(
        self, log_spread: pk.Array, log_mass: pk.Array
    ) -> tuple[pk.Array, pk.Array, pk.Array]:
        """A rule for the centre that keeps even steps far out: each column's number, and for each
        spread a row of centres and a row of their log weights, up to a constant. `log_mass` is the
        log weight of each spread, of which the highest is 0."""
        centres = self.rows(log_spread).centres
        return np.zeros(1), centres, np.zeros(centres.shape)

    @abstractmethod
    def varying_range(self) -> tuple[float, float]:
        """The values of log(spread) beyond which a new group's distribution hardly changes."""

    def rough_log_mass(self, log_spread: pk.Array) -> pk.Array:
        """Nearly `rows(...).log_mass`, up to a constant, where that is quicker."""
        return self.rows(log_spread).log_mass

    @abstractmethod
    def tail_powers(self) -> tuple[float, float]:
        """p such that the likelihood in `rows` goes like spread^p, towards 0 and infinity."""

    @abstractmethod
    def default_hyperprior(self) -> pk.Distribution: ...

    @abstractmethod
    def improper_advice(self, at_zero: bool) -> str:
        """Why the likelihood cannot tame an improper hyperprior at this end."""

    @abstractmethod
    def hyper_means(
        self, centres: pk.Array, spreads: pk.Array, weights: pk.Array, spread_mean: float
    ) -> dict[str, pk.Values]:
        """The hyperparameters' posterior means by name, given that of the spread."""

    def heavy_moments(self, least_spread: float, tails: Pair) -> dict[str, float]:
        """Those of a new group's "mean" and "var" that are not finite, if the spread's posterior
        starts at `least_spread` and has these powers in its two `tails`."""
        return {}

    # The groups, given a population.

    @abstractmethod
    def populations(self, centres: pk.Array, log_spread: pk.Array) -> Populations: ...

    def overlapping(
        self, populations: Populations, shares: pk.Array, coarseness: int = 1
    ) -> Populations:
        """Rows of populations, adjusted so that mixing along a row gives a smooth density.

        Their centres are `coarseness` times the usual step apart.
        """
        return populations

    def within_floats(
        self, populations: Populations, centres: pk.Array, logs: pk.Array, share: float
    ) -> Pair:
        """Populations and log weights that make up for any centre that is too large for a float.

        The rule is to have this `share` of the usual reach.
        """
        return populations, logs

    @abstractmethod
    def to_plane(self, observed: pk.Array, sizes: pk.Array) -> pk.Array:
        """Two rows of coordinates for groups with data, in which their posteriors vary gently.

        Every point of a box around them must be a possible group, but for being fractional.
        """

    @abstractmethod
    def from_plane(self, points: pk.Array) -> Pair:
        """(observed, sizes)."""

    @abstractmethod
    def mean_line(self, populations: Populations, sizes: pk.Values) -> Pair:
        """(offset, slope): a group's posterior mean is origin + offset + slope * observed."""

    @abstractmethod
    def posterior(
        self, populations: Populations, observed: pk.Values, sizes: pk.Values
    ) -> pk.Distribution:
        """The conjugate posterior, broadcast. With nothing observed it is the population."""
