"""Teach a statsmodels model our terms, so that it reads new rows by name and tests whole terms as after a formula."""

from collections import OrderedDict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import patsy
from statsmodels.base.data import PandasData

from modelsel.design.encoder import INTERCEPT
from modelsel.design.model import Model
from modelsel.numerics.arrays import Floats, Indices

NOTHING = "(nothing)"


@dataclass(frozen=True, eq=False)
class Exog:
    """Some `columns` of a model's matrix, after any intercept. To patsy it is one numeric factor."""

    model: Model
    columns: Indices

    origin = None

    def name(self) -> str:
        return "terms"

    def eval(self, state: Any, data: Any) -> pd.DataFrame:
        table = self.model.inputs_of(data)
        return self.frame(self.model.encoder.encode(table)[:, self.columns], table.index)

    @property
    def names(self) -> list[str]:
        """statsmodels needs a column, so a model with no intercept and no term gets one of zeros."""
        encoder = self.model.encoder
        names = [encoder.column_names[column] for column in self.columns]
        return [INTERCEPT, *names] if encoder.intercept else names or [NOTHING]

    def frame(self, x: Floats, index: pd.Index) -> pd.DataFrame:
        constant = np.full((len(x), len(self.names) - x.shape[1]), float(self.model.encoder.intercept))
        return pd.DataFrame(np.hstack([constant, x]), index, self.names)


class _Terms(patsy.DesignInfo):
    """The matrix is built in one piece, and described term by term."""

    def __init__(self, exog: Exog) -> None:
        width, encoder = len(exog.names), exog.model.encoder
        whole = OrderedDict({patsy.Term([exog]): [patsy.SubtermInfo([exog], {}, width)]})
        super().__init__(exog.names, {exog: patsy.FactorInfo(exog, "numerical", {}, num_columns=width)}, whole)
        edges = (np.searchsorted(exog.columns, encoder.starts) + encoder.intercept).tolist()
        self.term_slices = {patsy.INTERCEPT: slice(0, 1)} if encoder.intercept else {}
        for term, start, end in zip(encoder.terms, edges, edges[1:], strict=False):
            if end > start:
                factors = [patsy.LookupFactor(encoder.variables[member].label) for member in term.variables]
                self.term_slices[patsy.Term(factors)] = slice(start, end)
        self.term_name_slices = {term.name(): columns for term, columns in self.term_slices.items()}

    @property
    def terms(self) -> list[Any]:
        return list(self.term_slices)


class _DescribedData(PandasData):
    """The description is made on demand, since patsy's cannot be pickled. statsmodels 0.15 renamed it."""

    model_spec = design_info = property(lambda self: _Terms(self.described_by))


def described(model: Any, exog: Exog) -> Any:
    """Any statsmodels model of `exog.frame(...)`, as if it had come from a formula."""
    encoder = exog.model.encoder
    model.formula = f"{model.endog_names} ~ " + " + ".join([str(int(encoder.intercept)), *encoder.term_names])
    model.data.__class__, model.data.described_by = _DescribedData, exog
    return model
