"""The assignment: from discounted counts to the false-positive rate of a design."""
