"""Many gaps in a factor usually mean something, such as "no pool", which its commonest level does not."""

from collections.abc import Iterator

import numpy as np

from modelsel.decisions.decision import Decision
from modelsel.decisions.understanding import Understanding
from modelsel.notes import Note
from modelsel.phrases import counted, listed
from modelsel.tables import GAP_LEVEL

# A factor's gaps are a level if they are this many, or half as many and this share of the rows.
LEVEL_ROWS = 10
LEVEL_SHARE = 0.2


def levels(table: Understanding) -> Iterator[Decision]:
    source = table.source
    if source.missing == "drop" or (table.options.as_given and source.missing != "fill") or not table.rows.to_fill:
        return
    count = len(table.rows.response)
    gaps = table.rows.predictors[source.fillable].select_dtypes("category").isna().sum()
    gaps = gaps[(gaps >= np.clip(LEVEL_SHARE * count, LEVEL_ROWS / 2, LEVEL_ROWS)) & (gaps < count)]
    if names := gaps.index.tolist():
        text = f"Many rows lack {listed(names)}, so being missing is a level of its own, {GAP_LEVEL}."
        yield Decision(
            names,
            f"Being missing is a level of its own, {GAP_LEVEL}.",
            f"It is missing in {'at least ' if len(names) > 1 else ''}{counted(int(gaps.min()), 'row')}.",
            "--missing drop",
            settled=["--missing", "fill"],
            note=Note("gap-levels", text),
            source={"gap_levels": names},
        )
