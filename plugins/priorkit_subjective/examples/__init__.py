"""The unit's worked examples."""
