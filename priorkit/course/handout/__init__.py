"""`priorkit handout`: everything to post for students, and nothing secret."""
