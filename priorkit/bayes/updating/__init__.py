"""Bayes' rule: from a prior and data to the posterior and its predictions."""

# Importing these registers the rules for their kinds of distribution.
from priorkit.bayes.updating import joint_predictive, mixtures, several, simulated, transformed  # noqa: F401
