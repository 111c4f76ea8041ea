"""Exercises, worked examples, the judge, and the notebooks made from them."""
