"""Errors that the commands show as a plain message, with no traceback."""


class PriorkitError(Exception):
    """Something that the user can put right; the message names the cause."""


class GraderError(PriorkitError):
    """A fault in a plugin or in the course, never in the student's work."""
