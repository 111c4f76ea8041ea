"""`priorkit report`: the class on one page."""

from priorkit.course.report.page import write_report

__all__ = ["write_report"]
