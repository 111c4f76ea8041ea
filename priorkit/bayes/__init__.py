"""Distributions, sampling models and Bayes' rule: exact where it can be, honest where not."""

from priorkit.bayes.arguments import as_model, as_prior
from priorkit.bayes.comparison import Comparison
from priorkit.bayes.decisions import SimulatedRisk, risk, simulate_risk
from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.discrete import Discrete
from priorkit.bayes.distributions.families.bounded import Beta, Flat, Uniform
from priorkit.bayes.distributions.families.counts import (
    BinomialCount,
    NegativeBinomialCount,
    PoissonCount,
)
from priorkit.bayes.distributions.families.joint import (
    BilateralPareto,
    Dirichlet,
    Joint,
    NormalGamma,
)
from priorkit.bayes.distributions.families.positive import (
    Exponential,
    Gamma,
    InverseGamma,
    LogNormal,
    Lomax,
    Pareto,
)
from priorkit.bayes.distributions.families.symmetric import Cauchy, Laplace, Normal, StudentT
from priorkit.bayes.distributions.mixtures.mixture import Mixture
from priorkit.bayes.distributions.mixtures.quadrature import QuadratureMixture
from priorkit.bayes.distributions.numerical import Truncated, from_logpdf
from priorkit.bayes.distributions.scipy_bridge import from_scipy
from priorkit.bayes.distributions.simulated import Simulated, from_draws
from priorkit.bayes.distributions.transformed import Transformed
from priorkit.bayes.integration.features import sharp_features
from priorkit.bayes.models.base import Model
from priorkit.bayes.models.counting import (
    Bernoulli,
    Binomial,
    ExponentialRate,
    Multinomial,
    NegativeBinomial,
    Poisson,
)
from priorkit.bayes.models.custom import CustomModel
from priorkit.bayes.models.measuring import (
    NormalMean,
    NormalMeanPrecision,
    NormalPrecision,
    NormalScale,
    NormalVariance,
    UniformEndpoints,
    UniformUpper,
)
from priorkit.bayes.updating.likelihood_peaks import likelihood_peaks
from priorkit.bayes.updating.predictive import BetaBinomial
from priorkit.errors import (
    AccuracyError,
    BayesError,
    ChangedFunctionError,
    DataError,
    ImproperError,
    InfeasibleError,
    NotApplicable,
    NotUniqueError,
)
from priorkit.toolkit.arrays import Array, Seed, Values, as_number, as_numbers
from priorkit.toolkit.colours import COLORS
from priorkit.toolkit.explanations import Explanation
from priorkit.toolkit.functions import vectorized
from priorkit.toolkit.labels import (
    Labels,
    are_names,
    labelled_like,
    labels_of,
    position_of,
    positions,
)
from priorkit.toolkit.pinning import Snapshot
from priorkit.toolkit.special import log_beta_binomial, log_rising

__all__ = [
    "COLORS",
    "AccuracyError",
    "Array",
    "BayesError",
    "Bernoulli",
    "Beta",
    "BetaBinomial",
    "BilateralPareto",
    "Binomial",
    "BinomialCount",
    "Cauchy",
    "ChangedFunctionError",
    "Comparison",
    "CustomModel",
    "DataError",
    "Dirichlet",
    "Discrete",
    "Distribution",
    "Explanation",
    "Exponential",
    "ExponentialRate",
    "Flat",
    "Gamma",
    "ImproperError",
    "InfeasibleError",
    "InverseGamma",
    "Joint",
    "Laplace",
    "LogNormal",
    "Lomax",
    "Mixture",
    "Model",
    "Multinomial",
    "NegativeBinomial",
    "NegativeBinomialCount",
    "Normal",
    "NormalGamma",
    "NormalMean",
    "NormalMeanPrecision",
    "NormalPrecision",
    "NormalScale",
    "NormalVariance",
    "NotApplicable",
    "NotUniqueError",
    "Pareto",
    "Poisson",
    "PoissonCount",
    "QuadratureMixture",
    "Seed",
    "Simulated",
    "SimulatedRisk",
    "StudentT",
    "Transformed",
    "Truncated",
    "Uniform",
    "UniformEndpoints",
    "UniformUpper",
    "Values",
    "as_model",
    "as_prior",
    "from_draws",
    "from_logpdf",
    "from_scipy",
    "likelihood_peaks",
    "log_beta_binomial",
    "log_rising",
    "risk",
    "sharp_features",
    "simulate_risk",
    "vectorized",
]
