"""What the host runs before it forks, so that no student's process pays for a first use.

Python, IPython and numpy all set things up when code first runs: caches, formatters and quicker
bytecode. A fork would do that again for every student, and copy each page that it touched.
"""

import numpy as np

from priorkit.course.sandbox.protocol import Step
from priorkit.teaching.authoring.inputs import Formula, Rng
from priorkit.teaching.judging import codec
from priorkit.teaching.judging.attempt import PART

# Python 3.11 speeds a function up on its eighth call.
ROUNDS = 9

LIBRARIES = """
import math, numpy as np
from scipy import integrate, optimize, special
from scipy.special import cython_special
import priorkit as pk
_ = pk.solved, pk.progress
_ = integrate.quad(math.exp, 0, 1), optimize.minimize(np.cosh, 1.0), optimize.brentq(np.sin, -1, 2)
for prior, model in [(pk.Beta(2, 3), pk.Binomial(5)), (pk.Gamma(2, rate=3), pk.Poisson())]:
    posterior = pk.from_dict(prior.to_dict()).update(model, 2)
    _ = posterior.mean(), posterior.interval(0.9), posterior.predictive(model).sf(1)
"""

CELLS = (
    "answer = 1 / 3",
    """
import numpy as np

rng = np.random.default_rng(0)
x = rng.beta(2, 3, size=4) * np.linspace(0, 1, 4) + rng.binomial(3, 0.5, size=4) / np.arange(1, 5)
_ = np.sum(np.exp(-x)), np.mean(np.sqrt(x) ** 2), np.argmax(x), np.where(x > 1, x, 0).max()
""",
    '''
from math import pi, tau

def area(radius):
    """Of a circle."""
    return pi * radius**2

print(area(1))
display(area)
''',
)

_CASES = codec.dumps(
    [
        {"x": x}
        for x in (1, 0.5, "a", [1.0], (np.ones(2), 1), {"a": 1}, Rng(0), Formula("np.float64(1)"))
    ]
)
CALLS = [
    Step(action, source, seconds=600, cases=cases, watch=action == "call", most=100)
    for source, cases in [
        ("lambda x: x", _CASES),
        ("lambda x: 1 / 0", codec.dumps([{"x": 1}])),
        ("0.5", codec.dumps([{PART: ""}])),
    ]
    for action in ("keep", "call")
]
