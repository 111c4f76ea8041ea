"""The unit's exercises, a module to a theme."""
