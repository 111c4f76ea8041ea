"""Which data an id gets. There are only so many variants, so that `verify` can try every one."""

import hashlib
import numbers
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from priorkit.errors import GraderError
from priorkit.teaching.authoring.case_study import CaseStudy

Data = Mapping[str, Any]

_MOST_TRIES = 5000
_ACCENT = re.compile("[\u0300-\u036f]")


def normal_id(typed: object) -> str:
    """An id without its case, spaces, accents or invisible characters. Changing this changes data.

    >>> normal_id(" José 42 "), normal_id(1042)
    ('jose42', '1042')
    """
    # Going through upper case joins the letters that share a capital, such as the Turkish two i's.
    folded = unicodedata.normalize("NFKD", str(typed)).upper().casefold()
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", folded))
    return "".join(each for each in plain if unicodedata.category(each)[0] not in "CZ")


def _hashed(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256("/".join(map(str, parts)).encode()).digest()[:8])


def variant_number(study: str, student_id: str, count: int) -> int:
    """Each case study picks afresh, so two ids that share one seldom share the next."""
    return _hashed(study, normal_id(student_id)) % count


@dataclass(frozen=True)
class ListedVariants:
    """Every variant, as a released key holds them: by name, since columns compress well."""

    columns: Mapping[str, list[Any]]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __getitem__(self, number: int) -> Data:
        return {name: column[number] for name, column in self.columns.items()}

    def listed(self) -> "ListedVariants":
        return self


class DrawnVariants:
    """The same from the plugin, each drawn when it is wanted."""

    def __init__(self, study: CaseStudy) -> None:
        self._study = study
        self._drawn: dict[int, Data] = {}

    def __len__(self) -> int:
        return self._study.variants

    def __getitem__(self, number: int) -> Data:
        if number not in self._drawn:
            (self._drawn[number],) = self._draw([number])
        return self._drawn[number]

    def listed(self) -> ListedVariants:
        wanted = [number for number in range(len(self)) if number not in self._drawn]
        self._drawn.update(zip(wanted, self._draw(wanted), strict=True))
        rows = [self._drawn[number] for number in range(len(self))]
        if any(row.keys() != rows[0].keys() for row in rows):
            raise GraderError(f"the draw of {self._study.name} does not always give the same names")
        return ListedVariants({name: [row[name] for row in rows] for name in rows[0]})

    def _draw(self, wanted: Iterable[int]) -> Iterator[Data]:
        study, rng = self._study, np.random.RandomState(0)
        for number in wanted:
            rng.seed(divmod(_hashed(study.name, "variant", number), 2**32))
            try:
                tries = (study.draw(rng) for _ in range(_MOST_TRIES))
                drawn = next((each for each in tries if each is not None), None)
                if drawn is None:
                    raise ValueError(f"it returned None {_MOST_TRIES:,} times running")
                if missing := study.data.keys() - drawn.keys():
                    raise ValueError(f"it gave no {min(missing)!r}")
                data = {name: _plain(value) for name, value in drawn.items()}
            except Exception as error:
                raise GraderError(f"{study.name} could not draw its data: {error}") from error
            yield data


def _plain(value: Any) -> Any:
    """Rounded, because the last digits of a float can depend on the machine."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, int | str):
        return value
    if isinstance(value, numbers.Real) and np.isfinite(float(value)):
        return float(f"{float(value):.8g}") + 0.0
    raise TypeError(f"{value!r} is not a finite number, a text or a list of them")


def as_arrays(data: Data) -> dict[str, Any]:
    """The data as code gets it, with a fresh array for each list."""
    return {name: np.array(v) if isinstance(v, list) else v for name, v in data.items()}
