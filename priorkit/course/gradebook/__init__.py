"""Marks, lateness and the roster, as nbgrader's gradebook stores them."""
