"""A deterministic integrator for a density of two or three parameters, given by its logs.

Each parameter's range is stretched over the whole line (`target`), and climbers from many starts
find the peaks (`peaks`). Smooth humps are summed on lattices that follow their shape, until two
unrelated lattices agree (`lattice`). Anything else is integrated one parameter at a time
(`nested`), along lines that each find their own peaks, jumps and tails (`lines`); that is done
with each parameter outermost in turn, and the totals must agree. `integral` chooses between them,
and `profile` is the table of one parameter's density that either of them leaves.
"""
