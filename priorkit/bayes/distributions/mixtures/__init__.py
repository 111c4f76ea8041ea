"""Finite mixtures, and what keeps those with many components quick."""
