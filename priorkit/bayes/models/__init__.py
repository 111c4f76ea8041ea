"""Sampling models, and the likelihoods that they give to data."""
