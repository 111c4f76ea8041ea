"""What a student runs and sees in an assignment: checks, hints and progress."""
