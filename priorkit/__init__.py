"""Where Bayesian priors come from."""
