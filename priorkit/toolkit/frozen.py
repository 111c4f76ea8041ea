"""The base of distributions and models: immutable, and shown and compared by their parameters."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from priorkit.toolkit.labels import Labels, aligned, is_labelled, labels_of
from priorkit.toolkit.wording import show


def _constructor(build: Callable[..., None]) -> Callable[..., None]:
    """`build`, with labelled arguments aligned, and advice on too many positional ones."""
    code = build.__code__
    if code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
        return build
    positional = code.co_varnames[1 : code.co_argcount]
    named = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
    known = {*positional, *named}

    @functools.wraps(build)
    def construct(self: Frozen, *values: Any, **options: Any) -> None:
        if len(values) > len(positional) and (named or self._advice):
            by_name = ", ".join(f"{name}=" for name in named)
            advice = self._advice or f"What could be misread goes by name: {by_name}"
            raise TypeError(f"too many positional arguments for {type(self).__name__}. {advice}")
        if options and (unknown := options.keys() - known) and self._advice:
            raise TypeError(f"{type(self).__name__} takes no {min(unknown)}=. {self._advice}")
        for value in (*values, *options.values()):
            if type(value) not in (float, int) and is_labelled(value):
                given = aligned(**dict(zip(positional, values, strict=False)), **options)
                options = dict(zip(options, given[len(values) :], strict=True))
                build(self, *given[: len(values)], **options)
                self.__dict__.setdefault("_labels", labels_of(value))
                return
        build(self, *values, **options)

    return construct


class Frozen:
    """An immutable object that is shown and compared by its `parameters`."""

    # These attributes hold its parameters.
    _fields: tuple[str, ...] = ()
    # How many leading parameters are unambiguous enough to be shown without their names.
    _positional = 0
    # The labels of the first pandas object among its arguments, whose order the others follow.
    _labels: Labels | None = None

    def __init_subclass__(cls) -> None:
        if "__init__" in vars(cls):
            cls.__init__ = _constructor(cls.__init__)  # type: ignore[method-assign]

    @property
    def _advice(self) -> str:
        """What to tell someone who has mistaken this for something of a similar name."""
        return ""

    @property
    def parameters(self) -> dict[str, Any]:
        """The keyword arguments that would build this object."""
        return {name: getattr(self, name) for name in self._fields}

    @classmethod
    def _unchecked(cls, **attributes: Any) -> Self:
        """Build from attributes that our own arithmetic produced."""
        instance = object.__new__(cls)
        instance.__dict__.update(attributes)
        return instance

    def _set(self, **attributes: Any) -> None:
        self.__dict__.update(attributes)

    def _with(self, **attributes: Any) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, **attributes)
        return twin

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable: make a new one instead")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Pickling makes arrays writeable again.
        for value in state.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
        self.__dict__.update(state)

    def _key(self) -> tuple[Any, ...]:
        return tuple(
            (value.shape, value.tobytes()) if isinstance(value, np.ndarray) else value
            for value in self.parameters.values()
        )

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Frozen) and type(other) is type(self) and self._key() == other._key()
        )

    def __hash__(self) -> int:
        return hash((type(self), self._key()))

    def __repr__(self) -> str:
        arguments = (
            show(value) if position < self._positional else f"{name}={show(value)}"
            for position, (name, value) in enumerate(self.parameters.items())
        )
        return f"{type(self).__name__}({', '.join(arguments)})"
