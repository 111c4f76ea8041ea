"""Distributions, sampling models and Bayes' rule. `priorkit` exports the public names."""
