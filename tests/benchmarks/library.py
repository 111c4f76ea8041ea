"""Time the library beside PreliZ and scipy, as ratios of CPU time in one run.

Run it in an environment that has both priorkit and PreliZ (which needs Python 3.12):

    python tests/benchmarks/library.py

It exits with 1 if a ratio is below its target, or if the two sides disagree on an answer.
"""

import itertools
import resource
import statistics
import subprocess
import sys
import time
import warnings

import numpy as np
import preliz as pz
import several
from scipy import integrate, stats

import priorkit as pk
from priorkit_convenience import widest
from priorkit_subjective import from_quantiles

ROUNDS = 7


def child_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_per_call(job, inputs, clock):
    """The mean over whole passes through the inputs, repeated until the clock can be trusted."""
    start = clock()
    for passes in itertools.count(1):
        for arguments in inputs:
            job(*arguments)
        if (elapsed := clock() - start) > 0.1:
            return elapsed / (passes * len(inputs))
    return None


def race(name, target, ours, theirs, inputs, *, tolerance=None, clock=time.process_time):
    """Print one row. The sides take turns, so that a busy moment slows both."""
    answers = [(ours(*arguments), theirs(*arguments)) for arguments in inputs]
    agree = tolerance is None or all(np.allclose(a, b, rtol=tolerance) for a, b in answers)
    rounds = [
        [seconds_per_call(job, inputs, clock) for job in (ours, theirs)] for _ in range(ROUNDS)
    ]
    our_time, their_time = (statistics.median(side) for side in zip(*rounds, strict=True))
    ratio = their_time / our_time
    verdict = "DISAGREE" if not agree else "ok" if ratio >= target else "SHORT"
    times = f"{our_time * 1e3:>12.3f}{their_time * 1e3:>12.3f}"
    print(f"{name:<32}{times}{ratio:>9.1f}x{target:>7}x  {verdict}")
    return verdict == "ok"


def importing(module):
    return lambda: subprocess.run([sys.executable, "-c", f"import {module}"], check=True)


def widest_members():
    def ours(family, low, high):
        return widest(getattr(pk, family), low, high, mass=0.9).entropy()

    def theirs(family, low, high):
        member = getattr(pz, family)()
        pz.maxent(member, low, high, 0.9, plot=False)
        return member.entropy()

    intervals = [("Beta", 0.1, 0.4), ("Beta", 0.55, 0.8), ("Gamma", 1, 10), ("Gamma", 3, 5)]
    return race("widest family member", 10, ours, theirs, intervals, tolerance=0.02)


def highest_density_intervals():
    shapes = [(2, 8), (18, 24), (3.5, 1.7), (120, 30)]
    pairs = [(pk.Beta(a, b), pz.Beta(a, b)) for a, b in shapes]
    pairs += [(pk.Gamma(a, rate=b), pz.Gamma(a, b)) for a, b in shapes[:2]]
    return race(
        "HDI",
        10,
        lambda ours, _: ours.hdi(0.95)[0],
        lambda _, theirs: theirs.hdi(0.95, fmt="none"),
        pairs,
        tolerance=0.01,
    )


def mixture_quantiles():
    shapes, weights = [(407, 403), (7.1, 3.1), (8, 4)], [0.925, 0.03, 0.045]
    ours = pk.Mixture([pk.Beta(*shape) for shape in shapes], weights)
    theirs = pz.Mixture([pz.Beta(*shape) for shape in shapes], weights)
    levels = [(0.025,), (0.3,), (0.5,), (0.975,)]
    return race("mixture quantile", 5, ours.ppf, theirs.ppf, levels, tolerance=1e-4)


def fits_to_quartiles():
    def ours(family, *quartiles):
        return from_quantiles(
            getattr(pk, family), dict(zip((0.25, 0.5, 0.75), quartiles, strict=True))
        ).mean()

    def theirs(family, *quartiles):
        member = getattr(pz, family)()
        pz.quartile(member, *quartiles, plot=False)
        return member.mean()

    judgements = [("Beta", 0.1, 0.2, 0.33), ("Beta", 0.55, 0.65, 0.74), ("Gamma", 2, 3.5, 5.6)]
    return race("fit to quartiles", 2, ours, theirs, judgements, tolerance=0.02)


def posterior_means():
    def ours(x):
        return pk.Cauchy(0, scale=1).update(pk.NormalMean(sd=1), x).mean()

    def theirs(x):
        prior, noise = stats.cauchy(0, 1), stats.norm(0, 1)
        moments = [
            integrate.quad(lambda t, k=k: t**k * prior.pdf(t) * noise.pdf(x - t), -np.inf, np.inf)[
                0
            ]
            for k in (0, 1)
        ]
        return moments[1] / moments[0]

    return race(
        "non-conjugate posterior mean", 10, ours, theirs, [(0.5,), (2,), (4,)], tolerance=1e-6
    )


def main():
    warnings.simplefilter("ignore")
    print(f"{'job':<32}{'ours, ms':>12}{'peer, ms':>12}{'ratio':>10}{'target':>8}")
    met = [
        race(
            "import", 2, importing("priorkit"), importing("scipy.stats"), [()], clock=child_seconds
        ),
        widest_members(),
        highest_density_intervals(),
        mixture_quantiles(),
        fits_to_quartiles(),
        posterior_means(),
        *several.races(race),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
