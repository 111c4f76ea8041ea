"""The ways in which a Bayesian calculation can have no answer, each by name."""


class BayesError(ValueError):
    """A request that has no answer; the message names the cause."""


class DataError(BayesError):
    """Data that the model could not have produced, or that is not numbers."""


class ImproperError(BayesError):
    """A density with infinite total mass was asked for a probability."""


class AccuracyError(BayesError):
    """A numerical method could not reach the accuracy that it promises."""


class ChangedFunctionError(BayesError):
    """A user's function gave two different answers for the same input."""


class NotUniqueError(BayesError):
    """One value was asked for where several are equally right."""


class InfeasibleError(BayesError):
    """No distribution meets the stated demands."""


class NotApplicable(BayesError):
    """A recipe has no prior to offer for this model; the message says why."""
