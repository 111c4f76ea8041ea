"""The same data under many priors, side by side."""
