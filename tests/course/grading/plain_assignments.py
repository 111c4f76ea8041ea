"""Seeded, simulated assignments of ordinary nbgrader cells, and submissions for them."""

import copy
import random
import textwrap

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tests.course.classroom import graded_cell

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
SUPPORT = {
    "data/offset.txt": "7",
    "judging.py": "import logging\ndef expect(ok):\n    ok or logging.warning('no')\n",
}
SETUP = """\
import logging, sys, unittest, warnings
import judging
from math import log, floor
from numpy.testing import assert_equal
OFFSET = int(open('data/offset.txt').read())"""
# The ways in which a test says that `{got}` is not `{want}`.
VERDICTS = [
    "assert {got} == {want}",
    "assert_equal({got}, {want})",
    "unittest.TestCase().assertEqual({got}, {want})",
    "if {got} != {want}:\n    logging.error('wrong')",
    "if {got} != {want}:\n    logging.getLogger('tests').warning('wrong')",
    "if {got} != {want}:\n    print('wrong', file=sys.stderr)",
    "if {got} != {want}:\n    warnings.warn('wrong in {label}')",
    "if {got} != {want}:\n    sys.exit(1)",
    "if {got} != {want}:\n    print('Wrong, but this test forgets to fail.')",
    "judging.expect({got} == {want})",
    "try:\n    assert {got} == {want}\nexcept Exception:\n    logging.exception('wrong')",
    "0.25 + 0.5 * ({got} == {want})",
    "{got} == {want}",
    "1.0 if {got} == {want} else 0;",
]
# What one test leaves behind, and an expression of a later test that is then 1.
LEGACIES = [
    ("import math as math{n}", "math{n}.ceil(0.5)"),
    ("seen.append({n})", "seen.count({n})"),
    ("def one{n}():\n    return 1", "one{n}()"),
    (
        "with open('left{n}.txt', 'w') as file:\n    file.write('1')",
        "len(open('left{n}.txt').read())",
    ),
    ("import random\nrandom.seed(1)", "int(random.random() < 0.14)"),
    ("seen.append({n})", "(1 - seen.count({n}))"),
    ("def floor(x):\n    return int(x) + (x == {n}.5)", "(floor({n}.5) - {n})"),
]
FUNCTIONS = [
    *["def {f}(x):\n    return {k} * x + OFFSET"] * 6,
    "def {f}(x):\n    return {k} * x + OFFSET if x < 100 else 0",
    "def {f}(x):\n    return {k} * x + OFFSET if x < 100 else 1 / 0",
    "def {f}(x):\n    return x",
    "def {f}(x):\n    print({k} * x + OFFSET)",
    "def {f}(x)\n    return {k} * x + OFFSET",
    "misspelt\ndef {f}(x):\n    return {k} * x + OFFSET",
    "def {f}(x):\n    return {k} * x + OFFSET\n{f}('a')",
    "def {f}(x):\n    print('given', x)\n    return {k} * x + OFFSET",
    "def {f}(x):\n    sys.stderr.write('debug')\n    return {k} * x + OFFSET",
    "def {f}(x):\n    logging.error('debug')\n    return {k} * x + OFFSET",
    "from numpy import log\ndef {f}(x):\n    return {k} * x + OFFSET + int(log([1])[0])",
    "from math import no_such_name\ndef {f}(x):\n    return {k} * x + OFFSET",
    "{f} = lambda x: {k} * x + OFFSET",
    "%%time\ndef {f}(x):\n    return {k} * x + OFFSET",
    "calls = []\ndef {f}(x):\n    calls.append(x)\n    return {k} * x + OFFSET * (len(calls) < 3)",
    None,
]
VALUES = ["result = {k}", "result = {k}", "result = 0", "result = {k}\n1 / 0", "rezult = {k}", None]


def _solution(text, indent=""):
    return textwrap.indent(f"### BEGIN SOLUTION\n{text}\n### END SOLUTION", indent)


def _hidden(text):
    return f"### BEGIN HIDDEN TESTS\n{text}\n### END HIDDEN TESTS"


class Generated:
    """One source notebook. `answers` holds, by nbgrader id, what students may type there."""

    def __init__(self, seed, questions):
        self.rng, self.answers, self.legacies = random.Random(seed), {}, []
        self.cells = [graded_cell("setup", SETUP), new_code_cell("seen = []")]
        kinds = [self._function] * 5 + [self._value] * 2 + [self._redefinition, self._by_hand]
        for n in range(questions):
            self.cells.append(graded_cell(f"question{n}", f"## Part {n}", new=new_markdown_cell))
            self.rng.choice(kinds)(n, self.rng.randint(2, 9))
        self.source = new_notebook(cells=self.cells, metadata=KERNEL)

    def _answer(self, n, source, choices, **fields):
        self.cells.append(graded_cell(f"answer{n}", source, solution=True))
        self.answers[f"answer{n}"] = [each and each.format(**fields) for each in choices]

    def _function(self, n, k):
        source = f"def f{n}(x):\n" + _solution(f"return {k} * x + OFFSET", "    ")
        self._answer(n, source, FUNCTIONS, f=f"f{n}", k=k)
        self._tests(n, lambda x: (f"f{n}({x})", k * x + 7))

    def _value(self, n, k):
        stub = self.rng.choice(["", "result = None\n"])
        self._answer(n, stub + _solution(f"result = {k}"), VALUES, k=k)
        self._tests(n, lambda x: ("result", k))

    def _redefinition(self, n, k):
        self.cells.append(graded_cell(f"naive{n}", f"def f{n}(x):\n    return 0"))
        source = _solution(f"def f{n}(x):\n    return {k} * x + OFFSET")
        self._answer(n, source, FUNCTIONS, f=f"f{n}", k=k)
        self._tests(n, lambda x: (f"f{n}({x})", k * x + 7))

    def _by_hand(self, n, k):
        scheme = "Do it.\n=== BEGIN MARK SCHEME ===\nAll or nothing.\n=== END MARK SCHEME ==="
        self.cells += [
            graded_cell(f"essay{n}", _solution("So."), k, solution=True, new=new_markdown_cell),
            graded_cell(f"code{n}", _solution("print(1)"), k, solution=True),
            graded_cell(f"task{n}", scheme, k, new=new_markdown_cell, task=True),
        ]
        self.answers |= {f"essay{n}": ["Because it is.", None], f"code{n}": ["print(2)", None]}

    def _tests(self, n, case):
        rng = self.rng
        for label in (f"test{n}-{each}" for each in range(rng.randint(1, 3))):
            parts = []
            for x, wrap in rng.choice([[(2, str)], [(500, _hidden)], [(2, str), (500, _hidden)]]):
                got, want = case(x)
                if self.legacies and rng.random() < 0.5:
                    got += f" * {self.legacies.pop()}"
                lines = [rng.choice(VERDICTS).format(got=got, want=want, label=label)]
                if rng.random() < 0.4:
                    leaves, uses = rng.choice(LEGACIES)
                    number = len(self.cells)
                    lines.insert(rng.randint(0, 1), leaves.format(n=number))
                    self.legacies.append(uses.format(n=number))
                parts.append(wrap("\n".join(lines)))
            self.cells.append(graded_cell(label, "\n".join(parts), rng.choice([1, 2, 2.5])))

    def submission(self, release):
        notebook, rng = copy.deepcopy(release), self.rng
        for cell in list(notebook.cells):
            label = cell.metadata.get("nbgrader", {}).get("grade_id", "")
            cell.source = rng.choice(self.answers.get(label, [None])) or cell.source
            if label.startswith("test") and rng.random() < 0.1:
                cell.source = "pass"
            if label.startswith("answer") and rng.random() < 0.2:
                scratch = rng.choice(["x = 3\nx", "1 / 0", "print(seen)", "import os"])
                notebook.cells.insert(notebook.cells.index(cell), new_code_cell(scratch))
        return notebook
