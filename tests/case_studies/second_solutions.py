"""Each case study solved another way: a prior of another family, and sums over a plain grid."""

import numpy as np
from scipy import optimize, special, stats

import priorkit as pk

Z90 = stats.norm.ppf(0.9)


class Grid:
    def __init__(self, points, density):
        self.points, self.weights = points, density * np.gradient(points)
        self.weights /= self.weights.sum()
        self.below = np.cumsum(self.weights) - self.weights / 2

    def cdf(self, x):
        return np.interp(x, self.points, self.below)

    def ppf(self, q):
        return np.interp(q, self.below, self.points)

    def average(self, values):
        return self.weights @ values


def decide(case, own, rival, threshold, above, otherwise):
    case.decision = above if own > threshold else otherwise
    case.survives = (own > threshold) == (rival > threshold)


def second_trial(case):
    low, high = special.logit([case.low, case.high])
    centre, sd = special.logit(case.guess), (high - low) / (2 * Z90)
    case.prior = pk.Normal(centre, sd=sd).transform("expit")
    rate = np.linspace(0.001, 0.999, 1000)
    likelihood = rate**case.responders * (1 - rate) ** (case.patients - case.responders)
    prior = stats.norm.pdf(special.logit(rate), centre, sd) / (rate * (1 - rate))
    doubt = stats.beta.pdf(rate, 40 * case.standard, 40 * (1 - case.standard))
    own, rival = Grid(rate, prior * likelihood), Grid(rate, doubt * likelihood)
    succeeds = special.betainc(case.needed, case.recruits - case.needed + 1, rate)
    case.better, case.interval = 1 - own.cdf(case.standard), own.ppf([0.05, 0.95])
    case.success, case.sceptic = own.average(succeeds), rival.average(succeeds)
    decide(case, case.success, case.sceptic, 0.5, "fund", "stop")


def failing_pumps(case):
    logs = np.log([[case.ana_low, case.ana_high], [case.bo_low, case.bo_high]])
    views = [(pair.mean(), np.ptp(pair) / (2 * Z90)) for pair in logs]
    case.prior = pk.Mixture([pk.LogNormal(mu, sigma=sd) for mu, sd in views])
    rate = np.geomspace(0.01, 10, 700)
    likelihood = stats.poisson.pmf(case.failures, rate * case.pump_years)
    own = Grid(rate, sum(stats.norm.pdf(np.log(rate), *view) for view in views) / rate * likelihood)
    ana = Grid(rate, rate**13 * np.exp(-10 * rate / case.ana_low) * likelihood)
    case.rate, case.ana_rate = own.average(rate), ana.average(rate)
    case.interval = own.ppf([0.05, 0.95])
    case.seals = next(
        k for k in range(99) if own.average(special.pdtr(k, rate * case.pumps)) >= 0.9
    )
    decide(case, case.rate, case.ana_rate, case.break_even, "sign", "decline")


def rare_reaction(case):
    case.prior = pk.Normal(0, sd=4).transform("expit")
    rate = np.geomspace(1e-13, 0.1, 2000)
    likelihood = stats.binom.pmf(case.reactions, case.vaccinated, rate)
    own = Grid(rate, stats.norm.pdf(special.logit(rate), 0, 4) / (rate * (1 - rate)) * likelihood)
    case.acceptable, case.flat = (g.cdf(1 / case.one_in) for g in (own, Grid(rate, likelihood)))
    case.bound = own.ppf(0.95)
    case.any_reaction = 1 - own.average((1 - rate) ** case.clinic)
    decide(case, case.acceptable, case.flat, 0.9, "approve", "wait")


def new_balance(case):
    case.prior = pk.LogNormal(0, sigma=6)
    sd = np.geomspace(0.3, 1e4, 1500)
    likelihood = sd**-case.errors.size * np.exp(-(case.errors**2).sum() / (2 * sd**2))
    own = Grid(sd, stats.lognorm.pdf(sd, 6) * likelihood)
    case.good, case.flat = own.cdf(case.limit), Grid(sd, likelihood).cdf(case.limit)
    case.interval = own.ppf([0.05, 0.95])
    case.next_close = own.average(2 * special.ndtr(case.limit / sd) - 1)
    decide(case, case.good, case.flat, 0.8, "accept", "return")


def paule_mandel(values, variances):
    """A weighted mean, and the spread at which the weighted squares meet their expectation."""

    def centre(spread):
        return np.average(values, weights=1 / (variances + spread**2))

    def excess(spread):
        return np.sum((values - centre(spread)) ** 2 / (variances + spread**2)) - values.size + 1

    spread = optimize.brentq(excess, 0, 100)
    return centre(spread), spread


def hot_start(case):
    pooled = case.hits.sum() / case.at_bats.sum()
    centre, sd = paule_mandel(case.hits / case.at_bats, pooled * (1 - pooled) / case.at_bats)
    case.prior = stats.norm(centre, sd)
    rate = np.linspace(0.001, 0.999, 2000)
    likelihood = stats.binom.pmf(case.new_hits, case.new_at_bats, rate)
    own = Grid(rate, case.prior.pdf(rate) * likelihood)
    case.estimate, case.interval = own.average(rate), own.ppf([0.05, 0.95])
    case.good, case.fan = (1 - each.cdf(case.starter) for each in (own, Grid(rate, likelihood)))
    decide(case, case.good, case.fan, 0.5, "start", "bench")


def winning_test(case):
    centre, sd = paule_mandel(case.lifts, case.errors**2)
    case.prior = pk.StudentT(7, centre, scale=0.85 * sd)
    lift = np.linspace(-15, 20, 1500)
    likelihood = stats.norm.pdf(case.lift, lift, case.error)
    own = Grid(lift, stats.t.pdf(lift, 7, centre, 0.85 * sd) * likelihood)
    case.estimate, case.interval = own.average(lift), own.ppf([0.05, 0.95])
    case.pays = 1 - own.cdf(case.cost)
    case.sceptic = Grid(lift, stats.norm.pdf(lift, 0, 0.8) * likelihood).average(lift)
    decide(case, case.estimate, case.sceptic, case.cost, "launch", "drop")


def stuck_lift(case):
    median = case.average * np.exp(-0.5)
    case.prior = pk.LogNormal(np.log(median), sigma=1)
    rate = np.geomspace(0.01, 300, 1500)
    likelihood = rate**case.gaps.size * np.exp(-rate * case.gaps.sum() / 365)
    own = Grid(rate, stats.lognorm.pdf(rate, 1, scale=median) * likelihood)
    maker = Grid(rate, stats.gamma.pdf(rate, 20, scale=case.average / 20) * likelihood)
    case.rate, case.quiet_season = own.average(rate), own.average(np.exp(-rate * case.days / 365))
    case.too_often, case.maker = 1 - own.cdf(case.allowed), 1 - maker.cdf(case.allowed)
    decide(case, case.too_often, case.maker, 0.5, "overhaul", "keep")


def odd_batch(case):
    case.prior = pk.StudentT(3, case.label, scale=case.usual)
    z = np.linspace(-10, 20, 1500)
    strength = case.label + case.usual * z
    likelihood = stats.norm.pdf(case.assays[:, None], strength, case.noise).prod(axis=0)
    own, software = (Grid(strength, d * likelihood) for d in (stats.t.pdf(z, 3), stats.norm.pdf(z)))
    case.strength, case.interval = own.average(strength), own.ppf([0.05, 0.95])
    case.unsafe, case.software = 1 - own.cdf(case.limit), 1 - software.cdf(case.limit)
    decide(case, case.unsafe, case.software, 0.5, "reject", "release")


def cold_snap(case):
    means, sds = case.typical * np.array([[1, 0.1], [0.3, 0.07]])
    cov = np.outer(sds, sds) * [[1, 0.4], [0.4, 1]]
    case.prior = pk.MultivariateNormal(means, cov=cov)
    intercepts, slopes = (
        case.typical * np.linspace(*e) for e in [(0.2, 1.8, 50), (-0.3, 0.5, 160)]
    )
    a, b = np.meshgrid(intercepts, slopes)
    misses = case.used - a[..., None] - b[..., None] * (10 - case.temperatures)
    flat = np.exp(-(misses**2).sum(axis=-1) / (2 * case.noise**2))
    own = flat * stats.multivariate_normal(means, cov).pdf(np.dstack([a, b]))
    slope = Grid(slopes, own.sum(axis=1))
    case.slope, case.interval = slope.average(slopes), slope.ppf([0.05, 0.95])
    heat = case.typical * np.linspace(-0.5, 2.5, 600)
    mild = Grid(heat, stats.norm.pdf(heat[:, None], intercepts, case.noise) @ own.sum(axis=0))
    case.mild = mild.ppf([0.05, 0.95])
    short = special.ndtr((a + 15 * b - case.capacity) / case.noise)
    case.short, case.flat = (np.average(short, weights=each) for each in (own, flat))
    decide(case, case.short, case.flat, 0.25, "larger", "smaller")


def drop_test(case):
    case.prior = pk.Independent([pk.StudentT(7, 0, scale=1.5), pk.Gamma(2, rate=case.step)])
    rises = np.linspace(-4, 20, 240)
    a, rise = np.meshgrid(np.linspace(-12, 12, 49), rises)
    log_odds = a[..., None] + rise[..., None] * (case.heights - case.middle) / case.step
    likelihood = special.expit(np.where(case.broke, log_odds, -log_odds)).prod(axis=-1)
    own = likelihood * (1 + (a / 1.5) ** 2 / 7) ** -4 * rise.clip(0) * np.exp(-rise)
    rival = likelihood * np.exp(-((a / 1.5) ** 2 + rise**2) / 2)
    slope = Grid(rises / case.step, own.sum(axis=1))
    case.slope, case.interval = slope.ppf(0.5), slope.ppf([0.05, 0.95])
    breaks = special.expit(a + rise * (case.courier - case.middle) / case.step)
    case.breaks, case.insurer = (np.average(breaks, weights=each) for each in (own, rival))
    decide(case, case.breaks, case.insurer, 0.2, "pad", "ship")


SOLUTIONS = {
    each.__name__: each
    for each in (
        *(second_trial, failing_pumps, rare_reaction, new_balance),
        *(hot_start, winning_test, stuck_lift, odd_batch, cold_snap, drop_test),
    )
}
