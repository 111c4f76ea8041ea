"""Speed and memory of the many-groups fits, on simulated data.

    python tests/benchmarks/groups.py

The hierarchical row needs PyMC in the same environment, and is skipped without it.
"""

import argparse
import importlib.util
import json
import logging
import resource
import subprocess
import sys
import time

import numpy as np

import priorkit as pk
from priorkit_empirical import empirical_bayes, hierarchical_bayes

FAMILIES = ("Beta-Binomial", "Normal-Normal", "Gamma-Poisson")
METHODS = {"empirical": empirical_bayes, "hierarchical": hierarchical_bayes}
SCALES = (10**4, 10**5, 10**6)


def best_time(job, repeats):
    """The least CPU time of one run, and the result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = job()
        times.append(time.process_time() - start)
    return min(times), result


def report(job, ours, theirs, target, agreement):
    verdict = "met" if theirs / ours >= target else "MISSED"
    print(
        f"{job:<44}{1e3 * ours:>8.1f} ms{1e3 * theirs:>9.0f} ms{theirs / ours:>7.0f}x"
        f"{target:>5}x {verdict}  {agreement}"
    )


def scipy_fit(successes, trials):
    """The usual recipe, on the log scale and from a sensible start, so that it converges."""
    from scipy import optimize, stats

    def loss(logs):
        return -stats.betabinom.logpmf(successes, trials, *np.exp(logs)).sum()

    mean = successes.sum() / trials.sum()
    found = optimize.minimize(loss, np.log([10 * mean, 10 * (1 - mean)]), method="L-BFGS-B")
    alpha, beta = np.exp(found.x)
    return (alpha + successes) / (alpha + beta + trials)


def empirical_row(job, successes, trials, target):
    ours, fit = best_time(lambda: empirical_bayes(pk.Binomial(n=trials), successes), 9)
    theirs, means = best_time(lambda: scipy_fit(successes, trials), 3 if trials.size < 10**6 else 1)
    report(job, ours, theirs, target, f"means differ by {np.abs(fit.means - means).max():.0e}")


def grid_means(successes, trials):
    """The hierarchical means by brute force, since NUTS is too noisy to check them to 1e-4."""
    from scipy import special

    mean, size = special.expit(np.linspace(-4, 0, 161))[:, None], np.exp(np.linspace(0, 12, 241))
    alpha, beta = mean * size, (1 - mean) * size
    logs = np.log(mean * (1 - mean)) - np.log(size) / 2
    for x, n in zip(successes, trials, strict=True):
        logs = logs + special.betaln(alpha + x, beta + n - x) - special.betaln(alpha, beta)
    weights = special.softmax(logs)
    pairs = zip(successes, trials, strict=True)
    return np.array([np.sum(weights * (alpha + x) / (size + n)) for x, n in pairs])


def pymc_sampler(successes, trials):
    """A function that runs NUTS on the same model, with its gradient already compiled."""
    import pymc as pm

    logging.getLogger("pymc").setLevel(logging.ERROR)
    with pm.Model() as model:
        shapes = pm.HalfFlat("shapes", shape=2)
        pm.Potential("hyperprior", -2.5 * pm.math.log(shapes.sum()))
        theta = pm.Beta("theta", shapes[0], shapes[1], shape=trials.size)
        pm.Binomial("successes", trials, theta, observed=successes)
        step = pm.NUTS()

    def sample():
        options = {"progressbar": False, "compute_convergence_checks": False, "random_seed": 1}
        trace = pm.sample(1000, tune=1000, chains=2, cores=1, step=step, model=model, **options)
        return trace.posterior["theta"].mean(("chain", "draw")).to_numpy()

    return sample


def hierarchical_row(successes, trials):
    job = "hierarchical, 71 groups, against NUTS"
    ours, fit = best_time(lambda: hierarchical_bayes(pk.Binomial(n=trials), successes), 9)
    error = f"means off by {np.abs(fit.means - grid_means(successes, trials)).max():.0e}"
    if not importlib.util.find_spec("pymc"):
        print(f"{job:<44}{1e3 * ours:>8.1f} ms   PyMC is not installed   {error}")
        return
    theirs, means = best_time(pymc_sampler(successes, trials), 2)
    report(job, ours, theirs, 50, f"{error} (NUTS: {np.abs(fit.means - means).max():.0e})")


def speed(rng):
    def counts(trials, alpha, beta):
        return rng.binomial(trials, rng.beta(alpha, beta, trials.size)), trials

    print(f"{'Beta-Binomial':<44}{'priorkit':>11}{'peer':>12}{'ratio':>8}{'target':>7}")
    for groups in (10**5, 10**6):
        small = rng.integers(10, 53, groups)
        empirical_row(f"empirical, {groups:,} groups, n up to 52", *counts(small, 2.3, 14), 50)
    careers = np.exp(rng.uniform(0, np.log(14_000), 18_000)).round().astype(int)
    empirical_row("empirical, 18,000 groups, n up to 14,000", *counts(careers, 16, 57), 5)
    hierarchical_row(*counts(rng.integers(10, 53, 71), 2.3, 14))


def measure(family, method, groups):
    """One fit in this process, with sizes that are nearly all different."""
    rng = np.random.default_rng(groups)
    sizes = np.exp(rng.uniform(1, 14, groups))
    model, population = {
        "Beta-Binomial": lambda: (pk.Binomial(n=sizes.round()), pk.Beta(16, 57)),
        "Normal-Normal": lambda: (pk.NormalMean(sd=100 / np.sqrt(sizes)), pk.Normal(5, sd=2)),
        "Gamma-Poisson": lambda: (pk.Poisson(sizes), pk.Gamma(2, rate=30)),
    }[family]()
    data = model.sample(population.rvs(groups, rng), rng=rng)
    seconds, _ = best_time(lambda: METHODS[method](model, data), 2)
    unit = 1 if sys.platform == "darwin" else 1024
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def growth():
    scales = "".join(f"{groups:>12,}" for groups in SCALES)
    print(f"\n{'unequal groups':<30}{scales}   last step   whole process at a million")
    for family in FAMILIES:
        for method in METHODS:
            command = [sys.executable, __file__, "--one", family, method]
            times, megabytes = json.loads(subprocess.check_output(command))
            cells = "".join(f"{1e3 * seconds:>9.0f} ms" for seconds in times)
            verdict = "met" if megabytes < 1000 else "MISSED"
            print(
                f"{family + ', ' + method:<30}{cells}{times[-1] / times[-2]:>11.1f}x"
                f"{megabytes:>8.0f} MB (1 GB {verdict})"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--one", nargs=2, help="measure one family and method, in this process")
    if chosen := parser.parse_args().one:
        runs = [measure(*chosen, groups) for groups in SCALES]
        print(json.dumps([[seconds for seconds, _ in runs], runs[-1][1]]))
    else:
        growth()  # first, since a child's peak memory starts from its parent's
        print()
        speed(np.random.default_rng(0))
