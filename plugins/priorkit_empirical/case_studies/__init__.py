"""The unit's case studies, in the order of its assignment."""

from priorkit_empirical.case_studies.hot_start import hot_start
from priorkit_empirical.case_studies.winning_test import winning_test

CASE_STUDIES = [hot_start, winning_test]
