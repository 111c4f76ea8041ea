"""Bayes' rule: from a prior and data to the posterior and its predictions."""

# Importing these registers the rules for their kinds of distribution.
from priorkit.bayes.updating import mixtures, simulated, transformed  # noqa: F401
