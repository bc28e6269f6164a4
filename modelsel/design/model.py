"""A chosen model on its own: it predicts, and is saved as JSON that holds data and no code."""

import json
import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import expressions
from modelsel.design.cleaning import aligned
from modelsel.design.encoder import INTERCEPT, Encoder, Term, Variable
from modelsel.design.functions import FUNCTIONS
from modelsel.errors import InputError
from modelsel.files import write_atomically
from modelsel.limits import MAX_DEGREE
from modelsel.numerics.arrays import Floats
from modelsel.phrases import counted

FORMAT = "modelsel-model"
VERSION = 1


@dataclass(frozen=True, eq=False)
class Model:
    """`layouts` are the column orders by which rows without names are matched: the predictors, or the whole table."""

    method: str
    response: str
    encoder: Encoder
    intercept: float
    slopes: Floats
    layouts: list[list[str]]
    text_columns: list[str]

    @property
    def coefficients(self) -> pd.Series:
        slopes = pd.Series(self.slopes, self.encoder.column_names, dtype=float)
        whole = pd.concat([pd.Series({INTERCEPT: self.intercept}), slopes]) if self.encoder.intercept else slopes
        return whole.rename("coefficient")

    def predict(self, data: Any) -> pd.Series:
        """A prediction for every row, in order; NaN where a predictor that the model uses is missing."""
        table = aligned(data, self.encoder.inputs, self.layouts, self.text_columns)
        with np.errstate(all="ignore"):
            values = self.intercept + self.encoder.encode(table) @ self.slopes
        undefined = ~np.isfinite(values)
        if outside := np.count_nonzero(undefined & table.notna().all(axis=1).to_numpy()):
            logging.getLogger("modelsel").warning(
                "No prediction for %s, where a transform has no finite value.", counted(int(outside), "row")
            )
        return pd.Series(np.where(undefined, np.nan, values), table.index, name="prediction")

    def save(self, path: str | os.PathLike[str]) -> Path:
        encoder = self.encoder
        document = {
            "format": FORMAT,
            "version": VERSION,
            "method": self.method,
            "response": self.response,
            "intercept": self.intercept if encoder.intercept else None,
            "terms": [
                {
                    "name": term.name,
                    "variables": term.variables,
                    "every_level": term.every_level,
                    "coefficients": self.slopes[start:end].tolist(),
                }
                for term, start, end in zip(encoder.terms, encoder.starts, encoder.starts[1:], strict=False)
            ],
            "variables": [
                {"label": v.label, "expression": v.expression, "levels": v.levels, "width": v.width}
                for v in encoder.variables
            ],
            "layouts": self.layouts,
            "text_columns": self.text_columns,
        }
        return write_atomically(path, json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False).encode())


def load_model(path: str | os.PathLike[str]) -> Model:
    """Open a model that `--save` or `result.save` wrote."""
    try:
        document = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a saved model: it is not JSON. Write one with --save.") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} is not a saved model. Write one with --save; the output of --json is not one.")
    if document.get("version") != VERSION:
        raise InputError(
            f"{path} has model format version {document.get('version')!r}, and this modelsel reads version {VERSION}. "
            "Upgrade modelsel to open it."
        )
    try:
        return _from_document(document)
    except (KeyError, TypeError, ValueError, IndexError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(f"The model file {path} is damaged ({error}).") from error


def _from_document(document: dict[str, Any]) -> Model:
    variables = [
        Variable(str(v["label"]), v["expression"], v["levels"] and tuple(map(str, v["levels"])), int(v["width"]))
        for v in document["variables"]
    ]
    for variable in variables:
        if not 1 <= variable.width <= MAX_DEGREE or not expressions.columns_of(variable.expression):
            raise ValueError(f"{variable.label!r} is not a variable")
        for part in expressions.parts(variable.expression):
            if "value" not in part and not isinstance(part.get("column"), str) and part["call"] not in FUNCTIONS:
                raise ValueError(f"it calls {part['call']!r}, which is not a listed function")
    terms = [Term(str(t["name"]), tuple(t["variables"]), tuple(t["every_level"])) for t in document["terms"]]
    encoder = Encoder(variables, terms, document["intercept"] is not None)
    slopes = np.array([value for term in document["terms"] for value in term["coefficients"]], dtype=np.float64)
    intercept = float(document["intercept"] or 0.0)
    if slopes.shape != (encoder.starts[-1],) or len(encoder.column_names) != len(slopes):
        raise ValueError("its coefficients do not match its terms")
    if not np.isfinite([intercept, *slopes]).all():
        raise ValueError("a coefficient is not a number")
    layouts = [[str(name) for name in layout] for layout in document["layouts"]]
    if not layouts or not all(set(encoder.inputs) <= set(layout) for layout in layouts):
        raise ValueError("its layouts lack a predictor")
    text = [str(name) for name in document["text_columns"]]
    return Model(str(document["method"]), str(document["response"]), encoder, intercept, slopes, layouts, text)
