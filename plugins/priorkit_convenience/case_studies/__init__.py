"""The unit's case studies, in the order of its assignment."""

from priorkit_convenience.case_studies.odd_batch import odd_batch
from priorkit_convenience.case_studies.stuck_lift import stuck_lift

CASE_STUDIES = [stuck_lift, odd_batch]
