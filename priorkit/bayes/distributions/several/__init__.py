"""Distributions of several parameters, beyond the conjugate families."""
