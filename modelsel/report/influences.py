"""Which columns move a model's predictions, and which way. It asks only for predictions, so it is true of any model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import ceil, floor, log10

import numpy as np
import pandas as pd

from modelsel.design import Encoder, expressions
from modelsel.export.model import Model
from modelsel.numerics.arrays import Floats
from modelsel.report.axes import spaced
from modelsel.report.cells import rounded

ROWS = 60
MOST_LEVELS = 30
# A dip or a rise of less than this share of the whole movement is not a change of direction.
WIGGLE = 0.15
Predict = Callable[[pd.DataFrame], Floats]


@dataclass(frozen=True, eq=False)
class Influence:
    """`curves` has a row for each of `values`: the predictions of some real rows, with the column set to that value."""

    column: str
    values: pd.Series
    curves: Floats

    @staticmethod
    def of(column: str, table: pd.DataFrame, predict: Predict) -> "Influence":
        known = table[column].dropna()
        if isinstance(known.dtype, pd.CategoricalDtype):
            values = known[known.isin(known.value_counts().index[:MOST_LEVELS])].drop_duplicates()
        else:
            values = known.quantile(np.linspace(0.05, 0.95, 10), interpolation="nearest").drop_duplicates()
            values = values if len(values) > 1 else known.quantile([0, 1], interpolation="nearest")
        rows = np.random.default_rng(0).permutation(len(table))[:ROWS]
        varied = table.iloc[np.tile(rows, len(values))].reset_index(drop=True)
        varied[column] = values.repeat(len(rows)).array
        curves = predict(varied).reshape(len(values), -1)
        return Influence(column, values, curves[:, np.isfinite(curves).all(axis=0)])

    @property
    def size(self) -> float:
        """How far the column moves one row's prediction, whichever way."""
        return float(self.curves.std(axis=0).mean()) if self.curves.size else 0.0

    @property
    def direction(self) -> int:
        """1 if the average prediction rises with the column, −1 if it falls, and otherwise 0."""
        average = self.curves.mean(axis=1)
        if isinstance(self.values.dtype, pd.CategoricalDtype) or self._is_only_joint:
            return 0
        return next((sign for sign in (1, -1) if _keeps_rising(sign * average, np.ptp(average))), 0)

    @property
    def _is_only_joint(self) -> bool:
        return bool(self.curves.mean(axis=1).std() < 0.4 * self.size)

    def in_words(self, outcome: str, shown: Callable[[Sequence[float]], list[str]], is_date: bool) -> tuple[str, str]:
        """The gist, and then the figures. `shown` writes predictions, with the digits that tell them apart."""
        average, values, column = self.curves.mean(axis=1), self.values.tolist(), self.column
        if self._is_only_joint:
            return f"{column} works both ways.", "Its direction depends on the other columns."
        low, high = int(average.argmin()), int(average.argmax())
        if isinstance(self.values.dtype, pd.CategoricalDtype):
            least, most = shown(average[[low, high]].tolist())
            return (
                f"{column}:",
                f"{outcome} is highest for {values[high]} ({most}), and lowest for {values[low]} ({least}).",
            )
        places = as_given(values, is_date)
        if sign := self.direction:
            first, last = shown(average[[0, -1]].tolist())
            against = np.mean(sign * (self.curves[-1] - self.curves[0]) < -WIGGLE * np.ptp(average))
            ending = ", though some rows go the other way." if against > 0.1 else "."
            way, verb = ("higher", "rises") if sign > 0 else ("lower", "falls")
            change = f"the prediction {verb} from {first} to {last}{ending}"
            figures = f"As {column} goes from {places[0]} to {places[-1]}, {change}"
            return f"{'Later' if is_date else 'Higher'} {column}, {way} {outcome}.", figures
        for sign, turn, shape in ((1, high, "rises and then falls"), (-1, low, "falls and then rises")):
            if all(_keeps_rising(sign * side, np.ptp(average)) for side in (average[: turn + 1], average[turn:][::-1])):
                return f"As {column} rises, {outcome} {shape}.", f"It turns where {column} is near {places[turn]}."
        figures = f"It is highest where {column} is near {places[high]}, and lowest near {places[low]}."
        return f"As {column} rises, {outcome} goes up and down.", figures


def _keeps_rising(values: Floats, scale: float) -> bool:
    return bool(np.max(np.maximum.accumulate(values) - values) <= WIGGLE * scale)


def distinct_figures(values: Sequence[float]) -> list[str]:
    """Three figures, or as many as show the values' spread. Small whole numbers, such as years, stay as typed."""
    size, spread = max(map(abs, values)), max(values) - min(values)
    digits = int(np.clip(np.ceil(np.log10(size / spread)) + 1, 3, 12)) if spread else 3
    return [f"{v:.0f}".replace("-", "−") if v == round(v) and size < 1e4 else rounded(v, digits) for v in values]


def as_given(values: Sequence[float], is_date: bool) -> list[str]:
    """A column's values to read. A model holds a date as the days since 1970."""
    return [str(np.datetime64(int(day // 1), "D")) for day in values] if is_date else distinct_figures(values)


def printed_range(column: pd.Series, is_date: bool) -> str:
    """Its ends are rounded outwards, so that any value outside it is outside the training range, and gets a note."""
    low, high = float(column.min()), float(column.max())
    if is_date:
        return " to ".join(as_given([low, np.ceil(high)], is_date))
    spread = high - low or abs(low) or 1.0
    unit = Decimal(1).scaleb(min(floor(log10(spread)) - 2, 0))
    ends = (Decimal(f"{end:.15g}") / unit for end in (low, high))
    outwards = [(step(end) * unit).normalize() for step, end in zip((floor, ceil), ends, strict=True)]
    return " to ".join(f"{end:{',' if max(-low, high) >= 1e4 else ''}f}".replace("-", "−") for end in outwards)


def columns_used(encoder: Encoder) -> list[str]:
    """Its inputs, less any that only help to fill the gaps in others."""
    helpers = set(encoder.helpers)
    return [column for column in encoder.inputs if column not in helpers]


def likeliest_columns(model: Model, table: pd.DataFrame, most: int) -> list[str]:
    """The inputs of the terms that vary most, for a model with too many inputs to try each."""
    encoder = model.encoder
    parts = encoder.encode(table.iloc[spaced(len(table), 500)]) * model.slopes.reshape(len(model.slopes), -1)[:, -1]
    sizes = np.add.reduceat(parts, encoder.starts[:-1], axis=1).std(axis=0)
    terms = [encoder.terms[place] for place in np.argsort(-sizes, kind="stable")[:most]]
    read = expressions.columns_of(*(encoder.variables[member].expression for t in terms for member in t.variables))
    return [column for column in read if column in table][:most]
