"""Grading on Gradescope: `bundle` writes the autograder zip, and `autograder` is what it runs."""
