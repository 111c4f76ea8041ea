"""The public answer keys that a private exercise's assignment carries in place of its plugin."""

import base64
import textwrap
import zlib
from collections.abc import Sequence

from priorkit.errors import PriorkitError
from priorkit.teaching import codec
from priorkit.teaching.exercise import AnyExercise
from priorkit.teaching.practice import Practice, make_practice

FORMAT_VERSION = 1


def pack(exercises: Sequence[AnyExercise]) -> str:
    """Compressed JSON in base64. Refuses an exercise whose key would need the plugin's code."""
    practices = [make_practice(exercise) for exercise in exercises]
    for practice in practices:
        try:
            codec.dumps(practice)
        except TypeError as error:
            raise PriorkitError(
                f"The private exercise {practice.key.exercise!r} cannot be released without its "
                f"plugin: {error}. Compare with Close, InLogs, UpToConstant or Draws, and pass "
                "functions as Formula."
            ) from error
    text = codec.dumps({"version": FORMAT_VERSION, "practices": practices})
    return textwrap.fill(base64.b64encode(zlib.compress(text.encode())).decode(), 1000)


def unpack(packed: str) -> list[Practice]:
    stored = codec.loads(zlib.decompress(base64.b64decode(packed)))
    if stored["version"] > FORMAT_VERSION:
        raise PriorkitError("This assignment was made by a later priorkit. Upgrade priorkit.")
    return list(stored["practices"])
