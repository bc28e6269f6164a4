"""Robust regression, and the check on whether a few rows decide an ordinary fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular

from modelsel.errors import InputError
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats
from modelsel.numerics.linear.least_squares import least_squares
from modelsel.numerics.linear.robust import M_REACH, bisquare, mm_estimate
from modelsel.phrases import counted, figure, listed
from modelsel.resampling import Rows
from modelsel.results import Result, from_choice, terms_phrase
from modelsel.study import Choice, Linear, Selector, Study
from modelsel.tables import row_names

# In robust standard deviations. Normal errors go this far in one row of 2,000.
OUTLYING = 3.5
FEW_ROWS = 0.12
# The check is made unasked only within these.
MOST_COLUMNS, MOST_ROWS, ROWS_PER_COLUMN = 30, 3000, 6


@dataclass(frozen=True, eq=False, kw_only=True)
class RobustChoice(Choice):
    """`residuals` are in units of the robust `scale`."""

    scale: float
    residuals: Floats


class RobustResult(Result[RobustChoice]):
    """An MM-estimate, and the rows that it set aside."""

    section = "robust"
    scale = from_choice("scale", "The robust standard deviation of the residuals.")
    residuals = from_choice("residuals", "In robust standard deviations.")

    @property
    def outliers(self) -> pd.DataFrame:
        """The rows that lie far from the fit, the farthest first."""
        rows = np.argsort(-np.abs(self.residuals), kind="stable")[: np.count_nonzero(np.abs(self.residuals) > OUTLYING)]
        own = self.residuals[rows]
        return pd.DataFrame(
            {"row": row_names(self.design.table, rows), "residual": own, "weight": bisquare(own / M_REACH)}
        )

    @property
    def headline(self) -> str:
        far = self.outliers["row"].tolist()
        ending = f"it sets aside {counted(len(far), 'outlier')} ({listed(far, 5)})" if far else "it finds no outlier"
        return f"The robust fit has {terms_phrase(self)}; {ending}."

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | {"outliers": self.outliers}

    def details(self) -> dict[str, Any]:
        return super().details() | {"scale": self.scale, "outliers": self.outliers}


@dataclass(frozen=True)
class Robust(Selector):
    """An MM-estimate, as R's lmrob: a fit to every term that gross outliers cannot pull, in the response or in x."""

    name = "robust"
    title = "Robust regression"
    result_type = RobustResult
    streamed_families = ()
    selects_terms = aims_at_prediction = False

    def left_out(self, study: Study) -> str | None:
        return None if deciding_rows(study) else ""

    def choose(self, rows: Rows) -> RobustChoice:
        design, index, summary = rows.design, rows.index, rows.summary
        basis, first = least_squares(summary, np.arange(rows.width)).basis, int(summary.has_intercept)
        if len(basis) + first >= len(index):
            raise InputError("A robust fit needs more rows than coefficients.")
        roots = np.sqrt(design.outcomes(index).weights)
        columns = np.column_stack([np.ones((len(index), first)), design.x[np.ix_(index, basis)] - summary.mean[basis]])
        (directions, triangle), y = np.linalg.qr(columns * roots[:, None]), design.target[index] * roots
        found, scale = mm_estimate(directions, y, rows.seed)
        own, slopes = solve_triangular(triangle, found), np.zeros(rows.width)
        slopes[basis] = own[first:]
        linear = Linear(design.family, float(own[:first].sum() - slopes @ summary.mean[:-1]), slopes)
        loss, terms = design.mean_loss(linear.predict(design, index), index), list(range(len(design.structure)))
        residuals = (y - directions @ found) / scale
        return RobustChoice(
            rows=rows, predictor=linear, terms=terms, tuning_loss=loss, scale=scale, residuals=residuals
        )


def deciding_rows(study: Study) -> list[Note]:
    """A note, if leaving out a few outliers changes a slope that is then beyond doubt by half or more."""
    if "deciding" not in study.memory:
        rows, width = study.rows, study.rows.width
        suits = isinstance(rows.design.family, Robust.families) and rows.can_serve(()) and width <= MOST_COLUMNS
        fits = ROWS_PER_COLUMN * (width + 2) <= len(rows.index) <= MOST_ROWS
        study.memory["deciding"] = _deciding_rows(rows) if suits and fits else []
    return list(study.memory["deciding"])


def _deciding_rows(rows: Rows) -> list[Note]:
    design, is_far = rows.design, np.abs(Robust().choose(rows).residuals) > OUTLYING
    if not 0 < is_far.mean() <= FEW_ROWS:
        return []
    summary = rows.part(design, rows.index[~is_far]).summary
    every, rest = (least_squares(own, np.arange(rows.width)) for own in (rows.summary, summary))
    size, errors = len(rest.basis), np.full(rows.width, np.inf)
    inverse = solve_triangular(rest.triangle[:size, :size], np.eye(size))
    errors[rest.basis] = np.linalg.norm(inverse, axis=1) * np.sqrt(rest.rss / max(summary.count - size - 1, 1)) + 1e-300
    before, after = every.slopes(), rest.slopes()
    is_decided = (np.abs(after) > 3 * errors) & (np.abs(before - after) > np.maximum(np.abs(after) / 2, 3 * errors))
    if not is_decided.any():
        return []
    column = int(np.argmax(is_decided * (1 + (before * after < 0)) * np.abs(before - after) / errors))
    name, what = design.encoder.column_names[column], "sign" if before[column] * after[column] < 0 else "size"
    far = row_names(design.table, rows.index[is_far])
    text = (
        f"{counted(len(far), 'row').capitalize()} ({listed(far, 5)}) decide{'s' * (len(far) == 1)} the {what} of "
        f"{name}'s slope: "
        f"it is {figure(before[column])} with and {figure(after[column])} without. Check them, and see the robust fit."
    )
    return [Note("deciding-rows" if what == "sign" else "outliers", text, column=name, rows=far)]
