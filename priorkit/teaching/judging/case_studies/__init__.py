"""Judge a case study: a student's own prior, and their conclusions from their own data."""
