"""Every error that priorkit raises on purpose.

The commands show a `PriorkitError` as a plain message, with no traceback. A `BayesError` comes
from the library, and says why a calculation has no answer.
"""


class PriorkitError(Exception):
    """Something that the user can put right; the message names the cause."""


class GraderError(PriorkitError):
    """A fault in a plugin or in the course, never in the student's work."""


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
