"""What a student handed in: find the notebook, read it, and put it in working order."""
