"""The maximum-likelihood mixing distribution: a population of no assumed shape."""
