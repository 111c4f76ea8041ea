"""The difference and the ratio of two independent quantities."""
