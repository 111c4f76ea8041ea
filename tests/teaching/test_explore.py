import matplotlib.pyplot as plt

import priorkit as pk
from priorkit.teaching.explore import run_example
from tests.teaching.sample import seven_heads


def test_an_example_leaves_an_open_figure_alone():
    theirs = plt.figure()
    _, (drawn,), _ = run_example(seven_heads.function, {})
    assert (len(drawn.axes), theirs.axes) == (1, [])
    plt.close(theirs)


def test_outside_a_notebook_the_results_are_printed(capsys):
    pk.explore(seven_heads.function, heads=(0, 20, 1))
    assert f"posterior mean: {18 / 42:.4f}" in capsys.readouterr().out
