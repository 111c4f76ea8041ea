"""How improbable the data are under the prior predictive, found exactly or by simulation."""
