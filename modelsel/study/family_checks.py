"""What a response's family asks of the rows, and what the reader is told about it."""

import numpy as np
import pandas as pd

from modelsel.design.design import Design
from modelsel.errors import InputError
from modelsel.numerics.arrays import Floats
from modelsel.options.shared import Options
from modelsel.phrases import counted, figure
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
    if not design.family.levels:
        return default
    counts = np.bincount(design.y.astype(np.intp), minlength=2)
    rarer = int(counts.min())
    needed = FEWEST_OF_A_CLASS if asked is None or isinstance(asked, str) else asked
    if rarer < needed:
        advice = f"Use --folds {rarer}, or more rows." if rarer > 1 else "More rows of that class are needed."
        raise InputError(
            f"{design.response.label} is {design.family.levels[counts.argmin()]} in only "
            f"{counted(rarer, 'training row')}: too few events for {needed} folds, which need one each. {advice}"
        )
    return min(default, rarer)


def family_notes(design: Design, mean: float, options: Options) -> list[str]:
    family, label, y = design.family, design.response.label, design.y
    if family.levels:
        other, event = family.levels
        gaussian = " --family gaussian fits least squares instead." if family.levels == ("0", "1") else ""
        return [
            f"{label} has two values, so the model is logistic. The event is {label} = {event} "
            f"({figure(100 * mean, 2)}% of rows); "
            f"--event can make it {other}.{gaussian if options.family == 'auto' else ''}"
        ]
    if options.family != "auto":
        return []
    if family.is_count:
        return [f"{label} is modelled as a negative binomial count, at a rate for each unit of {options.exposure}."]
    if "column" in design.response.expression and _looks_like_counts(y):
        return [f"{label} looks like a count. It is fitted by least squares; --family negbin would model it as one."]
    return []


def _looks_like_counts(y: Floats) -> bool:
    """Ages and prices are whole too, but lie far from zero; ratings and row numbers lack the long right tail."""
    if not 0 <= y.min() <= 1 or np.any(y != np.round(y)):
        return False
    return bool(y.var() > 0.7 * y.mean() and np.mean((y - y.mean()) ** 3) > 0.4 * y.std() ** 3)
