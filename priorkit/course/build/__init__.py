"""`priorkit init` and `priorkit lab`: write a course's or a student's notebooks."""
