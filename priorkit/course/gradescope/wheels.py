"""Moved to `priorkit.course.distributions`."""

from priorkit.course.distributions import needs_of

__all__ = ["needs_of"]
