"""The code that runs inside a student's process."""
