"""Numerical tools that know nothing about any one model."""
