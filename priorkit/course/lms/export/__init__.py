"""`priorkit export`: marks out of the course."""
