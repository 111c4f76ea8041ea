"""`priorkit collect`: an LMS's download into the course."""
