"""Tools that priorkit and its plugins share. docs/toolkit.md has an example of each."""

from priorkit.toolkit.arguments import (
    as_generator,
    checked_count,
    checked_interval,
    checked_list,
    checked_number,
    checked_numbers,
    checked_shares,
    wrong_argument,
)
from priorkit.toolkit.arrays import Array, Seed, Values, as_number, as_numbers
from priorkit.toolkit.axes import label_axes, new_axes
from priorkit.toolkit.colours import COLORS
from priorkit.toolkit.explanations import Explanation
from priorkit.toolkit.formats import refuse_later_version
from priorkit.toolkit.functions import vectorized
from priorkit.toolkit.labels import (
    Labels,
    are_names,
    labelled_like,
    labels_of,
    position_of,
    positions,
)
from priorkit.toolkit.pinning import Snapshot
from priorkit.toolkit.special import log_beta_binomial, log_rising
from priorkit.toolkit.tables import html_table, markdown_table, text_table
from priorkit.toolkit.wording import counted, printable, show, some

__all__ = [
    "COLORS",
    "Array",
    "Explanation",
    "Labels",
    "Seed",
    "Snapshot",
    "Values",
    "are_names",
    "as_generator",
    "as_number",
    "as_numbers",
    "checked_count",
    "checked_interval",
    "checked_list",
    "checked_number",
    "checked_numbers",
    "checked_shares",
    "counted",
    "html_table",
    "label_axes",
    "labelled_like",
    "labels_of",
    "log_beta_binomial",
    "log_rising",
    "markdown_table",
    "new_axes",
    "position_of",
    "positions",
    "printable",
    "refuse_later_version",
    "show",
    "some",
    "text_table",
    "vectorized",
    "wrong_argument",
]
