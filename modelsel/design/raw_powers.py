"""Raw powers of numbers far from zero, such as years, differ only in digits that a float does not hold."""

import numpy as np
import pandas as pd

from modelsel.design import expressions
from modelsel.design.cleaning import clean
from modelsel.design.expressions import Expression, call
from modelsel.design.grammar import spelt
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats
from modelsel.numerics.linear.summary import ALIAS_TOLERANCE

ROWS_PROBED = 2000


def centred_if_aliased(tree: Expression, poly: Expression, table: pd.DataFrame, notes: list[Note]) -> Expression:
    """The `tree` of a call to poly or, where a raw power would be lost, the same polynomial about a round centre."""
    if expressions.learns(poly):
        return tree
    columns = clean(table, expressions.columns_of(poly))
    poly = expressions.fit(poly, columns)
    x, degree = expressions.evaluate(poly["arguments"][0], columns), poly["keywords"]["degree"]
    x = x[np.isfinite(x)]
    x = x[:: max(len(x) // ROWS_PROBED, 1)]
    # Ten times the tolerance, so that no training fold loses a power either.
    if len(np.unique(x)) <= degree or _least_new_share(x, degree) > 10 * ALIAS_TOLERANCE:
        return tree
    centre = round(float(x.min() + x.max()) / 2, 1 - int(np.floor(np.log10(np.ptp(x)))))
    if not centre:
        return tree
    size = int(abs(centre)) if centre.is_integer() else abs(centre)
    shifted = call("-" if centre > 0 else "+", tree["arguments"][0], {"value": size})
    centred = {**tree, "arguments": [shifted, *tree["arguments"][1:]]}
    notes.append(
        Note(
            "formula",
            f"{spelt(tree)} is fitted as {spelt(centred)}: the same curve, in powers that rounding cannot confuse.",
        )
    )
    return centred


def _least_new_share(x: Floats, degree: int) -> float:
    """The least share of a centred power's norm that the lower powers leave."""
    powers = (x[:, None] / np.abs(x).max()) ** np.arange(1, degree + 1)
    powers -= powers.mean(axis=0)
    return float(np.min(np.abs(np.diag(np.linalg.qr(powers, mode="r"))) / np.linalg.norm(powers, axis=0)))
