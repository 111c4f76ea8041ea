"""Power priors: borrow from a historical trial, at less than face value."""

from priorkit_power.borrowing import HistoricalTrial

__all__ = ["HistoricalTrial"]
