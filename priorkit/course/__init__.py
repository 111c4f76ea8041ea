"""An nbgrader course: building it, grading it, and exchanging files with an LMS."""
