"""Set published figures beside computed ones. A published figure is only ever compared with, never used."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any, Self

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.phrases import counted
from modelsel.report.blocks import Block, Note, Paragraph, Table

NO_DATA = "needs other data"
LONGEST_OPEN_TABLE = 20


@dataclass(frozen=True)
class Check:
    """It is true if the figures match, and as text it is the computed one, in the published one's digits.

    `status` is match, differs or needs-data. `source` is "reference" for a figure that was worked out apart.
    """

    figure: str
    published: float | str
    computed: float | str | None
    status: str
    source: str
    printed: str
    shown: str

    def __bool__(self) -> bool:
        return self.status == "match"

    def __str__(self) -> str:
        return self.shown

    @classmethod
    def of(cls, figure: str, published: Any, computed: Any, within: float, source: str) -> Self:
        printed = _as_text(published)
        if computed is None:
            return cls(figure, printed, None, "needs-data", source, printed, NO_DATA)
        if np.ndim(computed) and np.asarray(computed).dtype.kind == "f" and np.shape(computed) == np.shape(published):
            each = [cls.of(figure, *pair, within, source) for pair in zip(published, computed, strict=True)]
            shown = _as_text(list(map(str, each)))
            return cls(figure, printed, shown, "match" if all(each) else "differs", source, printed, shown)
        if isinstance(computed, str) or np.ndim(computed) or computed is pd.NA:
            shown = _as_text(computed)
            agrees = sorted(shown.split(", ")) == sorted(printed.split(", "))
            return cls(figure, printed, shown, "match" if agrees else "differs", source, printed, shown)
        exact = _as_number(figure, printed)
        places = -int(exact.as_tuple().exponent)
        is_scientific = "e" in printed.lower()
        shown = f"{computed:.{len(exact.as_tuple().digits) - 1}e}" if is_scientific else f"{computed:.{places}f}"
        agrees = abs(computed - float(exact)) <= max(0.5 * 10.0**-places * (1 + 1e-9), within)
        return cls(figure, float(exact), float(computed), "match" if agrees else "differs", source, printed, shown)


def _as_text(value: Any) -> str:
    return ", ".join(map(str, value)) if np.ndim(value) else str(value)


def _as_number(figure: str, printed: str) -> Decimal:
    try:
        if (exact := Decimal(printed.replace("−", "-"))).is_finite():
            return exact
    except InvalidOperation:
        pass
    raise InputError(f"The published {figure} is {printed!r}, which is not a plain number such as '1234.50'.")


def blocks(checks: Sequence[Check]) -> list[Block]:
    matching = sum(map(bool, checks))
    waiting = sum(check.computed is None for check in checks)
    checked = len(checks) - waiting
    share = f"All {checked}" if matching == checked else f"Only {matching} of the {checked}"
    lead = f"{share} figures that were recomputed match."
    if checked == 1:
        lead = f"The 1 figure that was recomputed {'matches' if matching else 'differs'}."
    found: list[Block] = [Paragraph(lead, lead=True)]
    if differing := [check.figure for check in checks if check.status == "differs"]:
        found.append(Note(f"These differ, so the comments below may not hold for this data: {'; '.join(differing)}."))
    if waiting:
        found.append(Note(f"{counted(waiting, 'more figure')} could not be computed without other data."))
    rows = [(check.figure, check.source, check.printed, check.shown, check.status) for check in checks]
    every = pd.DataFrame(rows, columns=["Figure", "Source", "Printed", "Computed", "Status"])
    has_references = "reference" in set(every["Source"])
    remark = "A reference figure is not in the write-up; it was worked out apart from this program." * has_references
    every = every if has_references else every.drop(columns="Source")
    return [*found, Table(every, "Every check", folded=len(every) > LONGEST_OPEN_TABLE, remark=remark)]
