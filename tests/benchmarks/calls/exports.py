"""Calls that combine distributions, approximate them, or take them out of the library."""

from functools import partial

import priorkit as pk

from .inputs import COMPONENTS, Call, mixture

CALLS = [
    Call(
        "from_dict",
        "a mixture of n",
        COMPONENTS,
        lambda n: partial(pk.from_dict, mixture(n).to_dict()),
    ),
]
