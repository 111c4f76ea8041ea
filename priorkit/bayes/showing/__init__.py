"""What users see of a distribution: its picture, its explanation and its rounded summary."""
