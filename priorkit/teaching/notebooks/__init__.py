"""Lessons and assignments, written as notebooks."""
