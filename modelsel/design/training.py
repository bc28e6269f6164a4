"""What a model remembers of its training rows, so that new rows can be held against them. It holds no row."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from modelsel.design.domain import Domain
from modelsel.design.expressions import Expression
from modelsel.numerics.arrays import Floats
from modelsel.phrases import figure, listed
from modelsel.tables import Plan
from modelsel.tables.values.distinct import as_factor

# The share of rows that must have moved. A normal column moves that many when its mean moves by half an SD.
LARGE_SHIFT = 0.2
FALSE_ALARMS = 0.01
# More rows would not change the shares.
MOST_ROWS = 20_000
MOST_LEVELS = 30
# Fewer new rows are single cases, which need not be typical.
FEWEST_ROWS = 20


@dataclass(frozen=True, eq=False)
class Profile:
    """How a column's rows spread: the `shares` at or below each of the `cuts`, or those of its commonest `levels`."""

    cuts: list[float]
    levels: list[str]
    shares: list[float]
    missing: float

    @staticmethod
    def of(values: pd.Series) -> "Profile":
        if values.dtype.kind == "f":
            cuts = values.quantile(np.linspace(0.1, 0.9, 9)).dropna().drop_duplicates().tolist()
            bare = Profile(cuts, [], [], 0.0)
        else:
            bare = Profile([], _labels(values).value_counts().index[:MOST_LEVELS].tolist(), [], 0.0)
        return bare.on(values)

    def on(self, values: pd.Series) -> "Profile":
        """Other rows, at the same cuts or levels."""
        known = values.dropna()
        if self.levels:
            shares = _labels(known).value_counts(normalize=True).reindex(self.levels, fill_value=0.0).fillna(0.0)
        else:
            shares = pd.Series([(known <= cut).mean() for cut in self.cuts], dtype=float).fillna(0.0)
        return Profile(self.cuts, self.levels, shares.tolist(), float(values.isna().mean()))

    def distance(self, other: "Profile") -> float:
        """The share of rows that moved across one cut, out of one level, or into or out of being missing."""
        moved = np.subtract(other.shares, self.shares) * (other.missing < 1)
        rest = moved.sum() if self.levels else 0.0
        return float(np.nanmax(np.abs([*moved, rest, other.missing - self.missing])))

    def change(self, other: "Profile") -> str:
        """The largest, in words."""
        moved = np.abs(np.subtract(other.shares, self.shares))
        if not len(moved) or other.missing == 1 or abs(other.missing - self.missing) >= moved.max():
            return f"missing in {other.missing:.0%} of rows, against {self.missing:.0%} before"
        k = int(moved.argmax())
        what = self.levels[k] if self.levels else f"at most {figure(self.cuts[k])}"
        return f"{what} in {other.shares[k]:.0%} of rows, against {self.shares[k]:.0%} before"


def _labels(values: pd.Series) -> pd.Series:
    return pd.Series(as_factor(values.dropna().array)).astype(str)


def some_rows(table: pd.DataFrame) -> pd.DataFrame:
    if len(table) <= MOST_ROWS:
        return table
    return table.iloc[np.random.default_rng(0).choice(len(table), MOST_ROWS, replace=False)]


@dataclass(frozen=True, eq=False)
class Training:
    """`response` gives the response from the columns that `plan` reads, and any column of `weights` weighs a row.

    `promised` has each figure of the prediction error with its standard error: `score`, perhaps `known` for a seen
    group, and `concordance`. `units` counts the rows, or their groups or times. `centre` is the mean encoded row.
    """

    response: Expression
    plan: Plan
    weights: str | None
    units: int
    is_independent: bool
    centre: Floats
    promised: dict[str, list[float]] = field(default_factory=dict)
    profiles: dict[str, Profile] = field(default_factory=dict)
    counts_cases: bool = False  # whether the weights do

    @staticmethod
    def from_domain(domain: Domain | None, plan: Plan) -> "Training":
        """What formats 1 to 3 tell: each numeric column's range, and so that no row lay beyond it."""
        ranges = zip(domain.columns, domain.low, domain.high, strict=True) if domain else ()
        profiles = {
            name: Profile([low - 1e-9 * (high - low or 1.0), high], [], [0.0, 1.0], np.nan)
            for name, low, high in ranges
            if plan[name].kind != "date"
        }
        return Training({}, plan, None, MOST_ROWS, True, np.empty(0), {}, profiles)

    def shifts(self, table: pd.DataFrame) -> pd.DataFrame:
        """For each column: the share of rows that `moved`, its `change`, and whether that is large and no chance."""
        table = some_rows(table)
        # The Dvoretzky–Kiefer–Wolfowitz bound, over all the columns.
        spread = (1 / max(len(table), 1) + 1 / self.units) / 2
        least = max(LARGE_SHIFT, np.sqrt(spread * np.log(2 * max(len(self.profiles), 1) / FALSE_ALARMS)))
        records = []
        for name, before in self.profiles.items():
            after = before.on(table[name])
            records.append((name, before.distance(after), before.change(after)))
        found = pd.DataFrame(records, columns=["column", "moved", "change"]).astype({"moved": float})
        found = found.sort_values("moved", ascending=False, kind="stable", ignore_index=True)
        return found.assign(shifted=(found["moved"] > least) & (len(table) >= FEWEST_ROWS))


def shift_sentence(shifts: pd.DataFrame) -> str | None:
    large = shifts[shifts["shifted"]]
    changes = [f"{row.column} ({row.change})" for row in large.itertuples()]
    return f"These rows differ much from the training rows in {listed(changes, 4)}." if changes else None
