"""What a response's family asks of the rows."""

import numpy as np
import pandas as pd

from modelsel.design import Design
from modelsel.errors import InputError
from modelsel.phrases import counted
from modelsel.tables import row_phrase

# An inner fold of an outer fold then still trains on two rows of each class.
FEWEST_OF_A_CLASS = 4


def require_positive_exposure(table: pd.DataFrame, column: str) -> None:
    if not pd.api.types.is_numeric_dtype(table[column]):
        raise InputError(f"The exposure {column!r} has to be numbers.")
    if len(bad := np.flatnonzero(table[column] <= 0)):
        raise InputError(
            f"The exposure {column!r} is {table[column].iloc[bad[0]]:g} at {row_phrase(table, bad[0])}, and has to be "
            "above zero. Mend or remove such rows: nothing can be counted over no exposure."
        )


def folds_for_classes(design: Design, asked: int | str | None, default: int) -> int:
    """The default number of folds, lowered until each can hold a row of the rarer class."""
    if (strata := design.family.strata(design.y)) is None:
        return default
    counts = np.bincount(strata.astype(np.intp), minlength=len(design.family.levels))
    rarer = int(counts.min())
    needed = FEWEST_OF_A_CLASS if asked is None or isinstance(asked, str) else asked
    if rarer < needed:
        advice = f"Use --folds {rarer}, or more rows." if rarer > 1 else "More rows of that class are needed."
        raise InputError(
            f"{design.response.label} is {design.family.levels[counts.argmin()]} in only "
            f"{counted(rarer, 'training row')}: too few events for {needed} folds, which need one each. {advice}"
        )
    return min(default, rarer)
