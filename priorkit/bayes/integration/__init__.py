"""One deterministic integrator for functions of one variable that are given by their logs.

The range is cut at *anchors*: its finite ends, zero, and any known jump or spike. Around each
anchor it is scanned on a logarithmic grid, so that every scale is seen, and each peak is zoomed
in on (`scan`). Wherever the scan leaves room for mass, Chebyshev panels are split until they
agree (`panels`). The last sliver beside an anchor or out to infinity, which floats cannot
resolve, is a fitted power law (`end_pieces`), whose exponent tells whether the integral diverges.

A user's function is also searched for peaks (`search`), windows (`windows`) and jumps (`breaks`),
and every later value is held to its integral (`audit`). A function that is averaged is searched by
`features`. Tail probabilities and quantiles are read from the panels by `tail_table`.
"""
