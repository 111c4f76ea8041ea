"""Why an instructor should look at a lost mark, and whether it is held back until they have."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from priorkit.course.grading.run_and_judge import Findings
from priorkit.course.sandbox.protocol import Obstacle, ObstacleKind
from priorkit.course.sandbox.replies import Reply
from priorkit.course.submissions.answers import Work
from priorkit.course.submissions.global_names import functions_in
from priorkit.course.submissions.match_cells import Cell
from priorkit.course.submissions.released_notebook import ReleasedCell, ReleasedNotebook
from priorkit.course.submissions.repair import Repaired
from priorkit.teaching.judging.verdict import LOOKS, Verdict
from priorkit.toolkit.wording import printable, some

# How each obstacle is put, with its subject and without.
_OBSTACLES: dict[ObstacleKind, tuple[str, str]] = {
    "module": ("the module {} is not installed", "a module is not installed"),
    "version": ("this version of the library has no {}", "a library is of another version"),
    "file": ("the file {} is missing or out of bounds", "a file is missing or out of bounds"),
    "network": ("the network cannot be used ({})", "the network cannot be used"),
    "process": ("no process can be started ({})", "no process can be started"),
    "shell": ("{} is not run", "shell commands are not run"),
    "magic": ("there is no {}", "a magic is not installed"),
    "input": ("nobody answers {}", "nobody answers input()"),
    "variable": ("the environment variable {} is not set", "an environment variable is not set"),
    "denied": ("something is denied or missing ({})", "something is denied or missing"),
    "memory": ("", "it ran out of memory"),
    "stopped": ("", "a cell that it relies on was stopped"),
}
_UNDEFINED = re.compile(r"NameError: name '(\w+)'")
_FROM_EDITING = ("NameError", "SyntaxError", "IndentationError", "NotImplementedError")
_OTHER_VERSION = re.compile(
    r"[Mm]odule \S+ has no attribute|cannot import|unexpected keyword|f-string"
)


@dataclass(frozen=True)
class Doubt:
    """`cause` may be shown to the student. `detail` comes from a secret run, and may not."""

    cause: str
    held: bool = False
    detail: str = ""

    @property
    def notice(self) -> str:
        return f"{self.detail} {self.cause}".strip()


class Doubts:
    """Ask it only about a cell that has lost marks."""

    def __init__(
        self, released: ReleasedNotebook, repaired: Repaired, findings: Findings, work: Work
    ) -> None:
        self._released, self._repaired, self._findings, self._work = (
            released,
            repaired,
            findings,
            work,
        )

    def of_check(self, cell: Cell, original: ReleasedCell, verdict: Verdict) -> list[Doubt]:
        name = verdict.exercise
        if original.label in self._repaired.unseen and verdict.status == "not-attempted":
            return [Doubt(f"Their copy of the assignment did not have {name}.")]
        found = [self._stop(cell, original, verdict) or self._surprise(cell, original, verdict)]
        if original.function in self._repaired.rivals:
            found.append(
                Doubt(f"{original.function} is defined more than once; another try may be better.")
            )
        return [doubt for doubt in found if doubt]

    def of_test(self, cell: Cell, original: ReleasedCell) -> list[Doubt]:
        shown, tested = self._findings.shown[cell], self._findings.tested[cell]
        if tested.ending == "timed-out":
            return [Doubt(f"Too slow: {original.label}.", held=True)]
        if tested.ending == "crashed":
            return [_crash(original.label, tested)]
        attempted = not (self._is_blank(original) or tested.error.startswith("NotImplementedError"))
        if attempted and (doubt := self._hindrance(cell, original, original.label)):
            return [doubt]
        if original.label in self._repaired.saved_passes and shown.error and tested.error:
            then = f"{original.label} was saved as passing"
            return [self._no_longer(original, then, shown.error)]
        return []

    def _is_blank(self, test: ReleasedCell) -> bool:
        """With no answer cell above a test, the work may be in a file."""
        answered_above = any(each.index < test.index for each in self._released.answers)
        return answered_above and not self._work.behind(test)

    def _stop(self, cell: Cell, original: ReleasedCell, verdict: Verdict) -> Doubt | None:
        """What kept the answer from being judged on its merits."""
        name, status = verdict.exercise, verdict.status
        if status in ("delegated", "timed-out"):
            return Doubt(f"{LOOKS[status][1]}: {name}.", held=status == "timed-out")
        if status == "crashed":
            replies = (self._findings.shown[cell], self._findings.tested.get(cell))
            return _crash(name, next((r for r in replies if r and r.cause), replies[0]))
        if status == "syntax-error":
            return None
        if status == "wrong-shape" and not verdict.groups:  # A person may see what was meant.
            return Doubt(f"The answer to {name} could not be read.")
        if status == "not-attempted" and not self._work.behind(original):
            return None
        return self._hindrance(cell, original, name)

    def _hindrance(self, cell: Cell, original: ReleasedCell, name: str) -> Doubt | None:
        public = self._findings.shown[cell].obstacles
        tested = self._findings.tested.get(cell)
        secret = [each for each in (tested.obstacles if tested else ()) if each not in public]
        if tested and not original.exercise:  # Such a test is marked by that run alone.
            public = tuple(each for each in public if each in tested.obstacles)
        if not (public or secret):
            return None
        # What a secret run names could spell out a secret case, unless it was there all along.
        code = "\n".join([original.secret_source or "", *(c.content.source for c in self._cells)])
        quotable = [each for each in secret if each.subject and each.subject.strip("!") in code]
        unnamed = [each._replace(subject="") for each in secret[:1]]
        return Doubt(
            f"{name} may have lost marks because, in grading, {_listed(public or unnamed)}.",
            held=True,
            detail=f"On the hidden cases, {_listed(quotable)}." if quotable else "",
        )

    def _surprise(self, cell: Cell, original: ReleasedCell, verdict: Verdict) -> Doubt | None:
        """The ways in which the mark is less than the student's own check may have said."""
        name, practice = verdict.exercise, self._findings.practice[cell]
        if verdict.passed_practice:
            return Doubt(f"{name} passed its check, but lost marks on fresh cases. {verdict.cause}")
        if (verdict.score or 0) < (practice.score or 0):
            return Doubt(
                f"{name} earns {practice.score:g} on its check, but {verdict.score:g} with the "
                f"fresh cases. {self._findings.secret_causes[cell]}".strip()
            )
        saved = self._repaired.saved_checks.get(name, 0.0)
        undefined = self._written_but_undefined(cell, original, verdict)
        if round(saved * original.points - (verdict.score or 0), 1) > 0:
            then = f"{name} was saved with a check that gave {saved * original.points:.3g}"
            return self._no_longer(original, then, undefined or verdict.message)
        return Doubt(f"Lost marks on {name}: {undefined}.") if undefined else None

    def _no_longer(self, original: ReleasedCell, then: str, now: str) -> Doubt:
        """Saved outputs can be stale or forged, so they only ever ask for a look."""
        shown = self._findings.shown
        failed = [c for c in self._work.behind(original) if c in shown and shown[c].error]
        cause = " ".join(dict.fromkeys([*(shown[cell].error for cell in failed), now]))
        ran_elsewhere = any(
            cell.content.saved.ran_cleanly and not shown[cell].error.startswith(_FROM_EDITING)
            for cell in failed
        )
        return Doubt(
            f"{then}, but not when the notebook runs from the top: "
            f"{printable(cause[:300]).rstrip('.')}.",
            held=ran_elsewhere or bool(_OTHER_VERSION.search(cause)),
        )

    def _written_but_undefined(self, cell: Cell, original: ReleasedCell, verdict: Verdict) -> str:
        """Such work may well have passed on the student's machine."""
        if verdict.status == "syntax-error":
            return ""
        wanted = _UNDEFINED.findall(verdict.message)
        missing = any(outcome.kind == "missing" for outcome in self._findings.shown[cell].outcomes)
        if missing:
            wanted = [original.function]
        for name in wanted:
            if any(each.binds(name) for each in self._cells):
                return f"{name} is in the notebook, but its cell failed or comes after the check"
        code = "\n".join(each.content.source for each in self._work.behind(original))
        if missing and (others := sorted(functions_in(code))):
            names = printable(some(others, 3)[:200])
            return f"the answer defines {names}, and no function called {original.function}"
        return ""

    @property
    def _cells(self) -> list[Cell]:
        return [cell for cell in self._repaired.cells if not cell.stand_in]


def _crash(name: str, reply: Reply) -> Doubt:
    """A crash with a cause is one of the grader's limits."""
    return Doubt(f"Crashed: {name}. {reply.cause}".strip(), held=bool(reply.cause))


def _listed(obstacles: Sequence[Obstacle]) -> str:
    phrases = []
    for kind, subject in obstacles:
        named, unnamed = _OBSTACLES[kind]
        phrases.append(named.format(printable(subject)) if named and subject else unnamed)
    return some(dict.fromkeys(phrases), 3, "; ")
