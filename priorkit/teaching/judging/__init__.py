"""The one judge: an answer key and what an answer returned give a verdict."""
