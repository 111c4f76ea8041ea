"""The closest member of a family, or small mixture of them, to a distribution or to draws."""
