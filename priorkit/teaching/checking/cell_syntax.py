"""Read a notebook cell that may hold a syntax error, or IPython's magics."""

import ast
import re
import warnings


def syntax_fault(source: str) -> SyntaxError | None:
    """What stops a cell from running at all. Its line number and text are the cell's own."""
    from IPython.core.inputtransformer2 import TransformerManager

    lines = source.split("\n")
    # IPython drops the blank lines at the top before it counts.
    blank = next((number for number, line in enumerate(lines) if line.strip()), 0)
    try:
        with warnings.catch_warnings(action="ignore"):
            python = TransformerManager().transform_cell(source)
            compile(python, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError as error:
        error.lineno = min(blank + (error.lineno or 1), len(lines))
        error.text = lines[error.lineno - 1]
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        # It has a null byte, or is too deep.
        return SyntaxError(str(error) or "it is nested too deeply")
    return None


def defines(source: str, name: str) -> bool:
    """Whether some code sets out to define `name` at its top level, however badly it is typed."""
    word = re.escape(name)
    return bool(re.search(rf"^ ?def\s+{word}\b|\A\s*def\s+{word}\b|^{word} *=(?!=)", source, re.M))
