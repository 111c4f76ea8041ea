"""The unit's worked examples, a module to a theme."""
