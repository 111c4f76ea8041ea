"""What the grader and the gateway say to each other, on the container's standard streams.

A message is a line of JSON, `[kind, text, size]`, and then that many bytes. For each process:

    grader    file ...  start           send ...            end
    gateway                    started  reply ...  ended         cleared

`failed`, with the cause, takes the place of `started`. The gateway exits when its input closes.
"""

import json
import threading
from typing import IO, Literal, NamedTuple

Kind = Literal["file", "start", "send", "end", "started", "failed", "reply", "ended", "cleared"]


class Message(NamedTuple):
    kind: Kind
    text: str
    content: bytes


class Channel:
    """One thread may read, and any may write."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._writing = threading.Lock()

    def write(self, kind: Kind, text: str = "", content: bytes = b"") -> None:
        with self._writing:
            self._outgoing.write(json.dumps([kind, text, len(content)]).encode() + b"\n" + content)
            self._outgoing.flush()

    def read(self) -> Message | None:
        """Returns None once the other side has gone."""
        try:
            kind, text, size = json.loads(self._incoming.readline())
        except ValueError:
            return None
        content = self._incoming.read(size)
        return Message(kind, text, content) if len(content) == size else None
