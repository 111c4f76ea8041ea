"""Where Bayesian priors come from: a library, a course and a grader."""

from priorkit.bayes import *  # noqa: F403
from priorkit.errors import GraderError as GraderError, PriorkitError as PriorkitError
from priorkit.hookspecs import hookimpl as hookimpl
from priorkit.recipes import compare as compare, prior as prior
from priorkit.teaching.authoring.comparators import (
    Close as Close,
    Comparator as Comparator,
    Draws as Draws,
    InLogs as InLogs,
    Optimum as Optimum,
    UpToConstant as UpToConstant,
)
from priorkit.teaching.authoring.example import (
    Example as Example,
    Results as Results,
    example as example,
)
from priorkit.teaching.authoring.exercise import (
    Cases as Cases,
    Curve as Curve,
    Exercise as Exercise,
    exercise as exercise,
)
from priorkit.teaching.authoring.inputs import Formula as Formula, Inputs as Inputs, Rng as Rng
from priorkit.teaching.authoring.unit import Question as Question, Recipe as Recipe, Unit as Unit
from priorkit.teaching.checking.check import (
    check as check,
    hint as hint,
    progress as progress,
    solved as solved,
    use_answer_keys as use_answer_keys,
)
from priorkit.teaching.explore import explore as explore
from priorkit.teaching.verify.units import Unsound as Unsound, verify as verify
