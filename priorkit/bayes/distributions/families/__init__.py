"""The named families of distributions, with their formulas."""
