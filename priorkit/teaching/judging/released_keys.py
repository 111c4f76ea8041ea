"""The public answer keys that a private exercise's assignment carries in place of its plugin."""

import base64
import re
import textwrap
import zlib
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from priorkit.errors import PriorkitError
from priorkit.teaching.authoring.unit import Checked
from priorkit.teaching.judging import codec
from priorkit.teaching.judging.case_studies.key import CaseForms
from priorkit.teaching.judging.key import Case, Key
from priorkit.teaching.judging.practice import Practice
from priorkit.teaching.judging.withholding import VERDICTS, practice_without
from priorkit.teaching.plain_data import conform, numbers_in
from priorkit.toolkit.formats import refuse_later_version

FORMAT_VERSION = 2
# Longer answers to misread inputs would swell the notebook that carries the keys.
_MOST_MISREAD_NUMBERS = 32


def pack(
    exercises: Sequence[Checked], withheld: Mapping[str, Collection[str]] | None = None
) -> str:
    """Compressed JSON in base64. Refuses an exercise whose key would need the plugin's code.

    `withheld` says, by exercise, which of its hints and verdicts to leave out.
    """
    practices = [
        _self_contained(practice_without(exercise, (withheld or {}).get(exercise.name, ())))
        for exercise in exercises
    ]
    for practice in practices:
        try:
            codec.dumps(practice)
        except TypeError as error:
            raise PriorkitError(
                f"The private exercise {practice.key.exercise!r} cannot be released without its "
                f"plugin: {error}. Compare with Close, InLogs, UpToConstant or Draws, and pass "
                "functions as Formula."
            ) from error
    # The inner text lets an earlier priorkit read the version before it meets a field that is new.
    text = codec.dumps({"version": FORMAT_VERSION, "practices": codec.dumps(practices)})
    return textwrap.fill(base64.b64encode(zlib.compress(text.encode())).decode(), 1000)


def unpack(packed: str) -> list[Practice]:
    stored = codec.loads(zlib.decompress(base64.b64decode(packed)))
    refuse_later_version("This assignment", stored["version"], FORMAT_VERSION)
    practices = stored["practices"]
    return list(practices if stored["version"] == 1 else codec.loads(practices))


def withheld_in(source: str) -> set[str]:
    """The tasks whose verdicts are withheld by the keys that a cell loads."""
    if packed := re.search(r'use_answer_keys\("""([^"]*)"""', source):
        with suppress(ValueError, zlib.error, PriorkitError):  # Running the cell reports these.
            return {each.key.exercise for each in unpack(packed[1]) if VERDICTS in each.withheld}
    return set()


def _self_contained(practice: Practice) -> Practice:
    """Work out the answers to misread inputs now, since the reference is not released."""
    if isinstance(key := practice.key, CaseForms):
        return replace(practice, key=replace(key, variants=key.variants.listed()))
    if not isinstance(practice.key, Key):
        return practice

    def worked_out(case: Case) -> Case:
        if numbers_in(case.expected).size > _MOST_MISREAD_NUMBERS:
            return replace(case, misread={})
        answers = {words: conform(value, case.expected) for words, value in case.misread.items()}
        return replace(case, misread={w: a for w, a in answers.items() if a is not None})

    groups = (replace(g, cases=tuple(map(worked_out, g.cases))) for g in practice.key.groups)
    return replace(practice, key=replace(practice.key, groups=tuple(groups)))
