"""`priorkit check` and Validate: a student's own check of a whole notebook."""
