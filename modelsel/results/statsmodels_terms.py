"""Teach a statsmodels model our terms, so that it reads new rows by name and tests whole terms as after a formula."""

from collections import OrderedDict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import patsy
from statsmodels.base.data import PandasData

from modelsel.design import INTERCEPT
from modelsel.errors import InputError
from modelsel.export.model import Model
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


class _Lookup(OrderedDict[Any, Any]):
    """patsy builds a matrix from the items that it lists. Those that are `unlisted` can only be looked up."""

    unlisted: dict[Any, Any]

    def __missing__(self, key: Any) -> Any:
        if key not in self.unlisted:
            raise InputError(f"{key.name()} is not a factor that has an estimate for each of its levels.")
        return self.unlisted[key]


class _Terms(patsy.DesignInfo):
    """The matrix is built in one piece, and described term by term."""

    def __init__(self, exog: Exog) -> None:
        width, encoder = len(exog.names), exog.model.encoder
        whole = OrderedDict({patsy.Term([exog]): [patsy.SubtermInfo([exog], {}, width)]})
        infos = {exog: patsy.FactorInfo(exog, "numerical", {}, num_columns=width)}
        super().__init__(exog.names, infos, whole)
        self.factor_infos, self.term_codings = _Lookup(infos), _Lookup(whole)
        self.factor_infos.unlisted, self.term_codings.unlisted = {}, {}
        edges = (np.searchsorted(exog.columns, encoder.starts) + encoder.intercept).tolist()
        self.term_slices = {patsy.INTERCEPT: slice(0, 1)} if encoder.intercept else {}
        for term, start, end in zip(encoder.terms, edges, edges[1:], strict=False):
            if end > start:
                factors = [patsy.LookupFactor(encoder.variables[member].label) for member in term.variables]
                self.term_slices[patsy.Term(factors)] = slice(start, end)
                levels = encoder.variables[term.variables[0]].levels
                if len(factors) == 1 and levels and end - start == len(levels) - (not term.every_level[0]):
                    self._describe_factor(factors[0], levels, self.column_names[start:end])
        self.term_name_slices = {term.name(): columns for term, columns in self.term_slices.items()}

    def _describe_factor(self, factor: Any, levels: tuple[str, ...], names: list[str]) -> None:
        contrasts = {factor: patsy.ContrastMatrix(np.eye(len(levels))[:, -len(names) :], names)}
        self.factor_infos.unlisted[factor] = patsy.FactorInfo(factor, "categorical", {}, categories=levels)
        self.term_codings.unlisted[patsy.Term([factor])] = [patsy.SubtermInfo([factor], contrasts, len(names))]

    @property
    def terms(self) -> list[Any]:
        return list(self.term_slices)


class _DescribedData(PandasData):
    """The description is made on demand, since patsy's cannot be pickled. statsmodels 0.15 renamed it."""

    model_spec = design_info = property(lambda self: _Terms(self.described_by))


def described(model: Any, exog: Exog, table: pd.DataFrame) -> Any:
    """Any statsmodels model of `exog.frame(...)`, as if it had come from a formula and the `table`."""
    encoder = exog.model.encoder
    model.formula = f"{model.endog_names} ~ " + " + ".join([str(int(encoder.intercept)), *encoder.term_names])
    model.data.__class__, model.data.described_by = _DescribedData, exog
    model.data.frame = table.assign(**{model.endog_names: model.endog})
    return model
