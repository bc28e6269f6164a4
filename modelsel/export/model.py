"""A chosen model as users hold it. It is saved as JSON that holds no code and no rows."""

import json
import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, cast

import pandas as pd

from modelsel.design import Predictor
from modelsel.errors import InputError
from modelsel.families.binomial import Binomial
from modelsel.families.cox import Cox
from modelsel.files import write_atomically
from modelsel.phrases import counted
from modelsel.plain_data import plain
from modelsel.tables import Plan

FORMAT = "modelsel-model"
VERSION = 4
Document = dict[str, Any]


class Model(Predictor):
    """A chosen model that stands alone, as `load_model` and `result.model` give it.

    Attributes
    ----------
    method, response : str
        What chose it, and what it predicts.
    coefficients : pandas.Series
        In the data's units.
    """

    def __repr__(self) -> str:
        return f"<Model: {self.method} for {self.response}, from {counted(len(self.encoder.inputs), 'column')}>"

    def to_dict(self) -> Document:
        """What `save` writes."""
        encoder = self.encoder
        document = {
            "format": FORMAT,
            "version": VERSION,
            "method": self.method,
            "response": self.response,
            "family": {"name": self.family.name} | asdict(self.family),
            "training": self.training
            and asdict(replace(self.training, plan=Plan())) | {"plan": self.training.plan.to_document()},
            "intercept": self.intercept if encoder.intercept else None,
            "terms": [
                asdict(term) | {"coefficients": self.slopes[start:end]}
                for term, start, end in zip(encoder.terms, encoder.starts, encoder.starts[1:], strict=False)
            ],
            "variables": [
                {"label": v.label, "expression": v.expression, "levels": v.levels, "width": v.width, "unseen": v.unseen}
                for v in encoder.variables
            ],
            "steps": [{"kind": step.kind} | asdict(step) for step in encoder.steps],
            "offsets": list(encoder.offsets),
            "back": self.back and asdict(self.back),
            "predicts_back": self.predicts_back,
            "bounds": self.bounds,
            "limits": self.limits,
            "tail": self.tail and asdict(self.tail),
            "groups": self.groups and asdict(self.groups),
            "intervals": self.intervals and {"kind": self.intervals.kind} | asdict(self.intervals),
            "domain": self.domain and asdict(self.domain),
            "layouts": self.layouts,
            "plan": self.plan.to_document(),
        }
        return dict(plain(document))

    def with_threshold(self, threshold: float) -> "Model":
        """Give the same yes/no model with another threshold.

        Parameters
        ----------
        threshold : float
            The chance above which a row is classed as the event.

        Returns
        -------
        Model
        """
        if "threshold" not in self.family.takes:
            raise InputError(f"--threshold is for a yes/no response, and this model is {self.family.name}.")
        return replace(self, family=replace(cast(Binomial, self.family), threshold=threshold))

    def with_times(self, at: Any) -> "Model":
        """Give the same survival model, whose predictions and exports add the chance of surviving each time.

        Parameters
        ----------
        at : float or list of float

        Returns
        -------
        Model
        """
        if "status" not in self.family.takes:
            raise InputError(f"--at is for a survival model, and this one is {self.family.name}.")
        return replace(self, family=cast(Cox, self.family).asked_at(at))

    def survival(self, data: Any, at: Any) -> pd.DataFrame:
        """Give each row's chance of surviving some times.

        Parameters
        ----------
        data : DataFrame, array or path
        at : float or list of float

        Returns
        -------
        pandas.DataFrame
            A column for each time, such as `survival_365`.
        """
        family = cast(Cox, self.with_times(at).family)
        risks = self.predict(data)
        return pd.DataFrame(family.chances(risks.to_numpy()), risks.index)

    def to_sql(self, table: str = "data", dialect: str = "duckdb") -> str:
        """Write one query that selects a table's columns and the prediction.

        Parameters
        ----------
        table : str, default 'data'
        dialect : str, default 'duckdb'
            Such as sqlite, postgres or bigquery.

        Returns
        -------
        str
        """
        from modelsel.export.sql import sql_of

        return sql_of(self, table, dialect)

    def to_xlsx(self, path: str | os.PathLike[str]) -> Path:
        """Write a calculator with live formulas.

        Parameters
        ----------
        path : str or path

        Returns
        -------
        pathlib.Path
        """
        from modelsel.export.calculator import calculator_bytes

        return write_atomically(path, calculator_bytes(self))

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Store the model as JSON that holds no code and no rows.

        Parameters
        ----------
        path : str or path

        Returns
        -------
        pathlib.Path
        """
        return write_atomically(path, json.dumps(self.to_dict(), indent=1, ensure_ascii=False).encode())
