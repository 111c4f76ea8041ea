"""Bayes' rule: from a prior and data to the posterior, its predictions and its explanation."""
