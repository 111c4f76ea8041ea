"""The distribution of the class's scores."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from priorkit.course.gradebook.class_marks import ClassMarks, StudentResult

BINS = 10


@dataclass(frozen=True)
class ScoreSpread:
    """If it is not `final`, written answers are still to mark, and it leaves them out for all."""

    scores: Sequence[float]
    points: float
    final: bool

    @property
    def median(self) -> float:
        return statistics.median(self.scores)

    @property
    def mean(self) -> float:
        return statistics.fmean(self.scores)

    @property
    def quartiles(self) -> list[float]:
        return statistics.quantiles(self.scores, method="inclusive") if self.scores[1:] else []

    @property
    def counts(self) -> list[int]:
        """By tenth of the points. The last holds full marks and extra credit too."""
        tenths = (math.floor(round(BINS * score / self.points, 9)) for score in self.scores)
        counted = Counter(min(max(tenth, 0), BINS - 1) for tenth in tenths)
        return [counted[tenth] for tenth in range(BINS)]


def score_spread(marks: ClassMarks, graded: Sequence[StudentResult]) -> ScoreSpread | None:
    """Nobody whose mark is missing or held is drawn as a zero."""
    automatic = [cell for cell in marks.cells if not cell.written]
    written = [cell for cell in marks.cells if cell.written]
    if automatic and any(each.score_of(cell) is None for each in graded for cell in written):
        rows = ([result.score_of(cell) for cell in automatic] for result in graded)
        scores = [math.fsum(filter(None, row)) for row in rows if None not in row]
        found = ScoreSpread(scores, math.fsum(cell.points for cell in automatic), final=False)
    else:
        scores = [result.totals.score for result in graded if result.status == "marked"]
        found = ScoreSpread(scores, marks.points, final=True)
    return found if found.scores and found.points else None
