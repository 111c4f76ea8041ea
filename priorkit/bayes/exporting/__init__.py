"""Ways out of the library: plain data and PyMC."""
