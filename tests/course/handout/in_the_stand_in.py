"""Run by the stand-in's own Python: executes a notebook in place, with its own kernel."""

import sys

import nbformat
from nbclient import NotebookClient

notebook = nbformat.read(sys.argv[1], as_version=4)
NotebookClient(notebook, timeout=300, allow_errors=True, store_widget_state=False).execute()
nbformat.write(notebook, sys.argv[1])
