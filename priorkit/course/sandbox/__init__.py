"""The process that runs a student's code, and the grader's means of starting and hearing it."""
