"""Run a list of steps to its end, in as many processes as that takes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from priorkit.course.sandbox.protocol import Step
from priorkit.course.sandbox.replies import Reply
from priorkit.course.sandbox.session import LibraryWanted, Sandbox, Session

Planned = tuple[Step, int | None]

MAX_OUTPUT = 10_000_000
_RESTART_SECONDS = 0.1
_LEFT_OUT = ("stdout", {"text": "[This notebook's further output is left out.]\n"})


class StepRunner:
    """Use it in a `with` block, which ends the process that is left holding the notebook's state.

    When a step takes the process down, a new one replays the earlier steps and carries on.
    `replies` stops short if `seconds` run out. `rerun` is the plan for running it all again,
    with only the definitions from where a cell hung or crashed.
    """

    def __init__(
        self, sandbox: Sandbox, files: Mapping[str, Path], plan: Sequence[Planned], seconds: float
    ) -> None:
        self._sandbox, self._files = sandbox, files
        self._session: Session | None = None
        self._plan, self._seconds = plan, seconds
        self._begin()

    def _begin(self) -> None:
        self._close()
        self._output_room = MAX_OUTPUT
        self._seconds_left = self._seconds
        self.rerun = list(self._plan)
        self.replies: list[Reply] = []

    def __enter__(self) -> Self:
        try:
            while len(self.replies) < len(self.rerun) and not self._late():
                try:
                    self._run_afresh()
                except LibraryWanted:
                    self._begin()
        except BaseException:
            self._close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self._close()

    def follow_with(self, plan: Sequence[Planned]) -> list[Reply]:
        """Further steps in the same process, for as long as each one finishes."""
        finished = []
        if plan and self._session and self._session.alive and not self._late():
            with suppress(LibraryWanted):
                for reply in self._session.run(plan):
                    if reply.ending != "finished" or self._late():
                        break
                    finished.append(reply)
        return finished

    def _late(self) -> bool:
        return (self._session.seconds if self._session else 0.0) > self._seconds_left

    def _close(self) -> None:
        session, self._session = self._session, None
        if session:
            self._seconds_left -= session.seconds + _RESTART_SECONDS
            session.close()

    def _run_afresh(self) -> None:
        self._close()
        self._session = Session(self._sandbox, self._files)
        for index, reply in enumerate(self._session.run(list(self.rerun))):
            step = self.rerun[index][0]
            if index == len(self.replies):
                self.replies.append(reply if step.action == "run-test" else self._capped(reply))
            self.rerun[index] = _next_time(step, reply)
            if self._late():
                return

    def _capped(self, reply: Reply) -> Reply:
        size = sum(len(text) for _, parts in reply.outputs for text in parts.values())
        if size > self._output_room:
            return replace(reply, outputs=(_LEFT_OUT,))
        self._output_room -= size
        return reply


def _next_time(step: Step, reply: Reply) -> Planned:
    survived = reply.ending == "finished"
    if step.action == "keep" and (survived or step.cases != "[]"):
        return replace(step, cases="[]"), 0
    if survived:
        return step, None
    if not step.action.startswith("run"):
        return Step("skip"), None
    whole = reply.done if reply.ending == "timed-out" else 0
    return replace(step, action="salvage", whole=whole), None
