"""Files to and from a learning management system: `priorkit collect` and `priorkit export`."""
