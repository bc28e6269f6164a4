"""A chosen model as users hold it. It is saved as JSON that holds no code and no rows."""

import json
import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, cast

from modelsel.design import Predictor
from modelsel.errors import InputError
from modelsel.families.binomial import Binomial
from modelsel.files import write_atomically
from modelsel.plain_data import plain

FORMAT = "modelsel-model"
VERSION = 4
Document = dict[str, Any]


class Model(Predictor):
    def to_dict(self) -> Document:
        """What `save` writes."""
        encoder = self.encoder
        document = {
            "format": FORMAT,
            "version": VERSION,
            "method": self.method,
            "response": self.response,
            "family": {"name": self.family.name} | asdict(self.family),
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
        """The same yes/no model, which classes a row as the event if its chance is above `threshold`."""
        if "threshold" not in self.family.takes:
            raise InputError(f"--threshold is for a yes/no response, and this model is {self.family.name}.")
        return replace(self, family=replace(cast(Binomial, self.family), threshold=threshold))

    def to_sql(self, table: str = "data", dialect: str = "duckdb") -> str:
        """One query that selects the table's columns and the prediction."""
        from modelsel.export.sql import sql_of

        return sql_of(self, table, dialect)

    def to_xlsx(self, path: str | os.PathLike[str]) -> Path:
        """Write a calculator with live formulas."""
        from modelsel.export.calculator import calculator_bytes

        return write_atomically(path, calculator_bytes(self))

    def save(self, path: str | os.PathLike[str]) -> Path:
        return write_atomically(path, json.dumps(self.to_dict(), indent=1, ensure_ascii=False).encode())
