import numpy as np
from matplotlib.figure import Figure
from pytest import approx
from scipy import special

import priorkit as pk
from priorkit_objective import posterior_is_proper


def curve(*arguments):
    return posterior_is_proper(*arguments).plot(Figure().subplots()).lines[0].get_data()


def test_the_plot_stays_high_at_the_end_where_the_integral_diverges():
    log_odds, heights = curve(pk.Beta(0, 0), pk.Binomial(n=20), 0)
    assert heights == approx(special.expit(-log_odds) ** 20, rel=1e-3)


def test_the_plot_finds_a_proper_posterior_that_is_narrow_and_far_out():
    log_rate, heights = curve(pk.Gamma(0, rate=0), pk.Poisson(), 1e9)
    assert log_rate[heights.argmax()] == approx(np.log(1e9), abs=1e-5)
    assert heights[[0, -1]] == approx(0, abs=0.002)


def test_an_endless_tail_that_is_low_is_drawn_on_a_log_scale():
    noisy = pk.CustomModel(lambda p, x: 10 * np.log(0.1 + 3.2 * p * (1 - p)), (0, 1))
    ax = posterior_is_proper(pk.Beta(0, 0), noisy, 1).plot(Figure().subplots())
    assert ax.get_yscale() == "log"
    assert ax.lines[0].get_ydata()[0] == approx((0.1 / 0.9) ** 10, rel=0.01)
