"""The public place of `read_records`, for an instructor's own scripts."""

from priorkit.course.gradebook.records import read_records

__all__ = ["read_records"]
