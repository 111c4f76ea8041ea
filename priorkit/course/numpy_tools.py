"""Spare the grader's processes two parts of numpy that scipy loads without using them."""

import importlib.util
import sys

import numpy as np


def load_only_when_used() -> None:
    """Call it before scipy is imported, which asks numpy for every name that it has."""
    for name in ("f2py", "testing"):
        module = f"numpy.{name}"
        if module not in sys.modules and (spec := importlib.util.find_spec(module)):
            assert spec.loader
            spec.loader = importlib.util.LazyLoader(spec.loader)
            vars(np)[name] = sys.modules[module] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(sys.modules[module])
