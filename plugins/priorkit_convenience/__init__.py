"""Priors chosen for convenience: conjugate, maximum-entropy, and checks on both."""

from priorkit_convenience.datasets import newcomb

__all__ = ["newcomb"]
