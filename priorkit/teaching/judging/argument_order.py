"""Match a case's inputs to the parameters of an answer, however the student has declared them."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from inspect import Parameter
from typing import Any

_POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_GATHERING = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def by_position(function: Callable[..., Any], names: Sequence[str]) -> list[str]:
    """Which of the inputs `names` to pass by position, in order. The others go by name.

    An input goes to the parameter of its own name. The rest fill the other parameters in order.
    """
    if inspect.isfunction(function) and not function.__code__.co_posonlyargcount:
        code = function.__code__
        if code.co_varnames[: code.co_argcount] == tuple(names):
            return []  # The stub's own `def` line, which is too common to spend a signature on.
    outer = _parameters(function, follow_wrapped=False)
    kinds = {each.kind for each in outer}
    if Parameter.VAR_KEYWORD in kinds and kinds.isdisjoint({*_POSITIONAL, _GATHERING[0]}):
        return []
    wrapper = kinds.issubset(_GATHERING)
    parameters = _wrapped_parameters(function, names) if wrapper else outer
    slots = [each for each in parameters if each.kind in _POSITIONAL]
    declared = {each.name for each in parameters if each.kind not in _GATHERING}
    if _reuses_a_name(slots, names, declared):
        return list(names)

    renamed = [name for name in names if name not in declared]
    filled = []
    for slot in slots:
        if slot.name in names:
            filled.append(slot.name)
        elif renamed:
            filled.append(renamed.pop(0))
        else:
            break
    gathering = {each.kind for each in parameters if each.kind in _GATHERING}
    if renamed and gathering != {Parameter.VAR_KEYWORD}:
        return filled + renamed
    if wrapper:  # It may drop keywords, or leave them out of a cache's key.
        return filled
    while filled and _takes_by_name(slots[len(filled) - 1], filled[-1]):
        filled.pop()
    return filled


def _takes_by_name(slot: Parameter, name: str) -> bool:
    return slot.name == name and slot.kind is not Parameter.POSITIONAL_ONLY


def _reuses_a_name(slots: Sequence[Parameter], names: Sequence[str], declared: set[str]) -> bool:
    """Whether, say, `prior_mean` is shortened to `mean`, which is another input's name too."""
    return any(
        slot.name in names and name not in declared and slot.name in name.split("_")
        for slot, name in zip(slots, names, strict=False)
    ) and len(slots) >= len(names)


def _parameters(function: Any, follow_wrapped: bool = True) -> list[Parameter]:
    with suppress(TypeError, ValueError):  # Some built-in functions have no signature.
        return list(inspect.signature(function, follow_wrapped=follow_wrapped).parameters.values())
    return []


def _wrapped_parameters(function: Any, names: Sequence[str]) -> list[Parameter]:
    """The parameters of the function inside a decorator, if they can be found."""
    waiting, seen = [function], set()
    while waiting:
        inner = waiting.pop(0)
        if id(inner) in seen or not callable(inner):
            continue
        seen.add(id(inner))
        parameters = _parameters(inner)
        declared = {each.name for each in parameters if each.kind not in _GATHERING}
        if not declared:
            waiting += _held_by(inspect.unwrap(inner))
        # A decorator without `functools.wraps` may hold any function, so more is asked of those.
        elif declared.issuperset(names) or (inner is function and len(declared) == len(names)):
            return parameters
    return []


def _held_by(wrapper: Any) -> list[Any]:
    """What a closure refers to, or the attributes of an object such as `np.vectorize`'s."""
    if inspect.isfunction(wrapper):
        return list(inspect.getclosurevars(wrapper).nonlocals.values())
    return list(getattr(wrapper, "__dict__", {}).values())
