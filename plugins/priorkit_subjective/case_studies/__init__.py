"""The unit's case studies, in the order of its assignment."""

from priorkit_subjective.case_studies.failing_pumps import failing_pumps
from priorkit_subjective.case_studies.second_trial import second_trial

CASE_STUDIES = [second_trial, failing_pumps]
