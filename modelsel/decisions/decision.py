"""A decision about a table is data: what was decided, why, how to undo it, and what it changes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import pandas as pd

from modelsel.notes import Note


@dataclass(frozen=True, eq=False)
class Decision:
    """One thing that was decided about a table before any model was fitted.

    Attributes
    ----------
    columns : list of str
        The columns that it is about. There are none if it is about rows alone.
    decision : str
        What was decided.
    evidence : str
        Why.
    flag : str
        The flag that undoes it.
    """

    columns: Sequence[str]
    decision: str
    evidence: str
    flag: str
    _: KW_ONLY
    settled: Sequence[str] = field(default=(), repr=False)  # the words that make it again under --as-given
    note: Note | None = field(default=None, repr=False)
    source: Mapping[str, Any] = field(default_factory=dict, repr=False)  # the fields of the `Source` that it sets
    ties: Mapping[str, Any] = field(default_factory=dict, repr=False)  # likewise, of the `Ties`
    leaves_out: bool = field(default=False, repr=False)  # whether it lapses if a later one finds a use for its column

    def to_dict(self) -> dict[str, Any]:
        """Its four attributes."""
        return {"columns": list(self.columns), "decision": self.decision, "evidence": self.evidence, "flag": self.flag}


def table_of(decisions: Sequence[Decision]) -> pd.DataFrame:
    records = [(", ".join(each.columns) or "(rows)", each.decision, each.evidence, each.flag) for each in decisions]
    return pd.DataFrame(records, columns=["Column", "Decision", "Evidence", "To undo it"])


def given(flag: str, columns: Sequence[str], decision: str, **changes: Any) -> Decision:
    """The user's own."""
    return Decision(columns, decision, f"You gave {flag}.", f"no {flag}", **changes)


def flag_for_each(flag: str, columns: Iterable[str]) -> list[str]:
    return [word for column in columns for word in (flag, column)]
