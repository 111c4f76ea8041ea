"""`priorkit demo`: a whole course with a simulated class."""
