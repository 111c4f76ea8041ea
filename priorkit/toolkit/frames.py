"""Tables for pandas, which is optional and so is imported only here."""

from __future__ import annotations

import importlib
from collections.abc import Hashable, Mapping, Sequence
from typing import Any


def data_frame(
    columns: Mapping[Any, Any], labels: Sequence[Hashable] | None = None, name: str | None = None
) -> Any:
    """A pandas DataFrame of these columns, whose index has these `labels` and this `name`.

    >>> data_frame({"mean": [0.2, 0.4]}, ["north", "south"], "site").loc["south", "mean"].item()
    0.4
    """
    try:
        pd = importlib.import_module("pandas")
    except ImportError:
        raise ImportError("to_frame() needs pandas: pip install pandas") from None
    frame = pd.DataFrame(dict(columns), index=None if labels is None else pd.Index(list(labels)))
    return frame.rename_axis(name) if frame.index.nlevels == 1 else frame
