"""The unit's exercises."""
