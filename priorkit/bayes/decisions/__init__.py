"""Acting on a posterior, and judging an estimator by its frequentist risk."""
