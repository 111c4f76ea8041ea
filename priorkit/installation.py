"""Whether this copy of priorkit came in the student's wheel, which `priorkit handout` writes."""

from pathlib import Path

STUDENTS_PACKAGE = "priorkit_student"
# The wheel keeps priorkit and the course's plugins in a folder inside that package.
PACKAGES_FOLDER = Path(__file__).parents[1]
IN_STUDENTS_WHEEL = PACKAGES_FOLDER.parent.name == STUDENTS_PACKAGE
