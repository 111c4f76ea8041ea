"""The unit's case studies, in the order of its assignment."""

from priorkit_objective.case_studies.new_balance import new_balance
from priorkit_objective.case_studies.rare_reaction import rare_reaction

CASE_STUDIES = [rare_reaction, new_balance]
