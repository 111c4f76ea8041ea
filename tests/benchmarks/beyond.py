"""Comparisons, nonparametric populations, approximations and elicitation, each beside a peer.

Times are CPU, on simulated inputs. R's mixsqp and PreliZ are timed where they are installed.
Run it as `python tests/benchmarks/beyond.py [SEED]`.
"""

import importlib.util
import shutil
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
from scipy import integrate, optimize, special, stats

import priorkit as pk
from priorkit_empirical import empirical_bayes
from priorkit_subjective import from_quantiles

MIXSQP = """
d <- matrix(readBin(commandArgs(TRUE)[1], "double", 1e7), ncol = 2)
atoms <- seq(min(d[, 1]), max(d[, 1]), length.out = 100)
seconds <- system.time({
  L <- dnorm(outer(d[, 1], atoms, "-") / d[, 2]) / d[, 2]
  fit <- mixsqp::mixsqp(L, control = list(verbose = FALSE))
})
cat(sum(seconds[1:2]), sprintf("%.4f", sum(log(L %*% fit$x))))
"""


def timed(job, repeats=3):
    best = np.inf
    for _ in range(repeats):
        start = time.process_time()
        result = job()
        best = min(best, time.process_time() - start)
    return best, result


def report(job, own, peer, theirs, note=""):
    print(f"{job}: {1e3 * own:.3g} ms; {peer} {1e3 * theirs:.4g} ms; {theirs / own:.1f}x. {note}")


def differences(rng):
    for size in (20, 2000):
        b, a = ((1 + k, 1 + size - k) for k in rng.binomial(size, [0.3, 0.2]))
        top, bottom = stats.beta(*b), stats.beta(*a)

        def by_scipy(top=top, bottom=bottom):
            def excess(z, q):
                return integrate.quad(lambda x: bottom.pdf(x) * top.cdf(x + z), 0, 1)[0] - q

            return [optimize.brentq(excess, -1, 1, args=(q,)) for q in (0.025, 0.975)]

        pair = pk.Beta(*b), pk.Beta(*a)
        own, found = timed(lambda pair=pair: pk.difference(*pair).interval())
        theirs, expected = timed(by_scipy, 1)
        gap = f"They differ by {np.abs(np.subtract(found, expected)).max():.0e}."
        report(f"interval of a difference, {size} trials", own, "brentq over quad", theirs, gap)


def normal_means(rng, count, unequal):
    sd = rng.uniform(0.5, 2, count) if unequal else np.ones(count)
    return rng.normal(rng.standard_t(6, count) * 2 * (rng.random(count) < 0.3), sd), sd


def fitted(x, sd):
    return empirical_bayes(pk.NormalMean(sd=sd), x, population="nonparametric")


def populations(rng):
    for unequal in (False, True) if shutil.which("Rscript") else ():
        x, sd = normal_means(rng, 100_000, unequal)
        own, fit = timed(lambda x=x, sd=sd: fitted(x, sd), 2)
        with tempfile.TemporaryDirectory() as folder:
            np.append(x, sd).tofile(path := Path(folder, "groups"))
            printed = subprocess.check_output(["Rscript", "-e", MIXSQP, path], text=True)
        theirs, height = map(float, printed.split())
        job = f"100,000 normal means, {'unequal' if unequal else 'equal'} errors"
        report(job, own, "mixsqp", theirs, f"Log-likelihood {fit.log_marginal - height:+.2f}.")
    x, sd = normal_means(rng, 1_000_000, unequal=True)
    tracemalloc.start()
    seconds, _ = timed(lambda: fitted(x, sd).intervals(), 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"a million groups, with intervals: {seconds:.1f} s and {peak / 1e6:.0f} MB")


def by_em(x, count):
    """The mean log-likelihood of a normal mixture, by plain EM."""
    means, sds = np.quantile(x, (np.arange(count)[:, None] + 0.5) / count), x.std()
    weights, before = 1 / count, -np.inf
    while True:
        owned = weights / sds * np.exp(-(((x - means) / sds) ** 2) / 2) / np.sqrt(2 * np.pi)
        if (height := np.log(owned.sum(axis=0)).mean()) - before < 1e-8:
            return height
        before, owned = height, owned / owned.sum(axis=0)
        totals = owned.sum(axis=1, keepdims=True)
        weights, means = totals / len(x), (owned @ x)[:, None] / totals
        sds = np.sqrt((owned * (x - means) ** 2).sum(axis=1, keepdims=True) / totals)


def approximations(rng):
    x = special.logit(rng.beta(2, 6, 10_000)) + rng.standard_t(4, 10_000) / 2
    own, fit = timed(lambda: pk.approximate(x, pk.Normal, 3))
    theirs, height = timed(lambda: by_em(x, 3), 1)
    note = f"Mean log-likelihood {fit.logpdf(x).mean() - height:+.0e}."
    report("three normals for 10,000 draws", own, "plain EM", theirs, note)


def elicitation(rng):
    if not importlib.util.find_spec("preliz"):
        return
    import preliz

    high = rng.uniform(4, 6)
    jobs = {
        "half-normal from a tail": (
            lambda: from_quantiles(pk.HalfNormal, {0.95: high}),
            lambda: preliz.maxent(preliz.HalfNormal(), 0, high, 0.95, plot=False),
        ),
        "gamma from a mode and a tail": (
            lambda: from_quantiles(pk.Gamma, {0.95: high}, mode=2),
            lambda: preliz.maxent(
                preliz.Gamma(), 0, high, 0.95, fixed_stat=("mode", 2), plot=False
            ),
        ),
    }
    for job, (own, theirs) in jobs.items():
        report(job, timed(own)[0], "PreliZ", timed(theirs)[0])


if __name__ == "__main__":
    generator = np.random.default_rng(int(sys.argv[1]) if sys.argv[1:] else 0)
    for group in (differences, populations, approximations, elicitation):
        group(generator)
