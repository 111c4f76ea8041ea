"""Dense Gauss-Legendre grids, which judge posteriors that have no closed form."""

import math

import numpy as np
from scipy import special


def gauss(low, high, panels):
    nodes, weights = np.polynomial.legendre.leggauss(12)
    edges = np.union1d(np.linspace(low, high, panels + 1), np.clip(0, low, high))
    halves = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + halves * (1 + nodes)).ravel(), (halves * weights).ravel()


def on_grid(log_density, box, maps, panels=36):
    """Truths and the log total of a density of u in a box, where parameter i is maps[i][0](u_i)."""

    def masses(ends, panels=panels):
        (x, across), (y, up) = (gauss(*each, panels) for each in ends)
        logs = np.array([log_density(each, y) for each in x])
        return x, y, logs + np.log(np.outer(across, up))

    for _ in range(3):
        *axes, logs = masses(box, 12)
        live = logs > logs.max() - 45
        held = [np.flatnonzero(live.any(axis=1 - i)) for i in (0, 1)]
        box = [
            (u[max(h[0] - 2, 0)], u[min(h[-1] + 2, len(u) - 1)])
            for u, h in zip(axes, held, strict=True)
        ]
    *axes, logs = masses(box)
    total, truths = special.logsumexp(logs), {}
    for i, (forward, back) in enumerate(maps):
        weights, values = np.exp(logs - total).sum(axis=1 - i), forward(axes[i])

        def cdf(x, i=i, back=back):
            ends = [(low, back(x) if j == i else high) for j, (low, high) in enumerate(box)]
            return np.exp(special.logsumexp(masses(ends)[2]) - total)

        mean = weights @ values
        truths[i] = mean, math.sqrt(weights @ (values - mean) ** 2), cdf
    return truths, total


SAME, LOGS = (lambda u: u, lambda x: x), (np.exp, np.log)
