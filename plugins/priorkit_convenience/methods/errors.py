"""The one way to fail that is particular to this unit."""

import priorkit as pk


class NoMaximiserError(pk.BayesError):
    """Many distributions meet the demands, but each is beaten in entropy by another."""
