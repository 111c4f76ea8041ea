"""Every kind of prior, posterior and predictive distribution."""
