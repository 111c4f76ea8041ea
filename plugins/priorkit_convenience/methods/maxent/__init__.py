"""Maximum entropy under moment constraints."""
