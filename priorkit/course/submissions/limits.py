"""The most that one student may hand in. `collect` and `grade` hold to the same limits."""

MB = 2**20
MAX_FILES = 1_000
MAX_TOTAL_MB = 200
MAX_NOTEBOOKS = 50
MAX_NOTEBOOK_MB = 50
MAX_CELLS = 2_000
MAX_CODE = 1_000_000
