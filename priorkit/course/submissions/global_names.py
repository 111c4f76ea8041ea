"""The global names that some code uses and binds, found without running it."""

import re
import symtable
import warnings
from functools import lru_cache
from typing import NamedTuple

_DEFINITION = re.compile(r"^(?:(?:async +)?def|class) +(\w+)|^(\w+) *=(?!=)", re.MULTILINE)
_MAGIC = re.compile(r"^([ \t]*(?:[\w, ]+= *)?)[%!].*", re.MULTILINE)
_WORD = re.compile(r"[^\W\d]\w*")
# The compiler's remarks on a student's code are of no use on the grader's terminal.
warnings.filterwarnings("ignore", module="<cell>")


class Names(NamedTuple):
    used: frozenset[str]
    bound: frozenset[str]


@lru_cache(maxsize=256)
def global_names(source: str) -> Names:
    """Code that does not compile is taken to use every word in it, and to bind nothing."""
    try:
        top = symtable.symtable(_MAGIC.sub(r"\1...", source), "<cell>", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Names(frozenset(_WORD.findall(source)), frozenset())
    used, bound, tables = set(), set(), [top]
    while tables:
        table = tables.pop()
        tables += table.get_children()
        for symbol in table.get_symbols():
            if table is not top and not symbol.is_global():
                continue
            if symbol.is_referenced():
                used.add(symbol.get_name())
            if symbol.is_assigned() or symbol.is_imported():
                bound.add(symbol.get_name())
    return Names(frozenset(used), frozenset(bound))


def defined_in(source: str) -> frozenset[str]:
    """The names that a cell defines at its top level, even if it has a syntax error."""
    return frozenset(function or variable for function, variable in _DEFINITION.findall(source))


def functions_in(source: str) -> set[str]:
    return {function for function, _ in _DEFINITION.findall(source) if function}
