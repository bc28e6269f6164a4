"""What the page's script needs to let the reader try the model."""

from typing import Any

import pandas as pd

from modelsel.design.model import DEFAULT_LEVEL
from modelsel.report.blocks import Block, Trial
from modelsel.report.influences import as_given, columns_used
from modelsel.report.sections.equation import predicted_name
from modelsel.study.result import Result

MOST_INPUTS = 12
# The steps that templates/predict.js can take. The others are for spectra, which nobody types.
STEPS = {"fill"}


def blocks(result: Result[Any]) -> list[Block]:
    encoder, design = result.predictor.encoder, result.choice.rows.design
    inputs = columns_used(encoder)
    if not 0 < len(inputs) <= MOST_INPUTS or not STEPS.issuperset(step.kind for step in encoder.steps):
        return []
    model = result.model
    setup: dict[str, Any] = {
        "model": model.to_dict() | {"layouts": [], "plan": None},
        "multiples": model.intervals and model.intervals.multiples(DEFAULT_LEVEL),
        "inputs": [_field(c, design.table[c].dropna(), design.plan[c].kind == "date") for c in inputs],
    }
    original = f"In its own units, {model.back.column}" if model.back else ""
    return [Trial(f"Predicted {predicted_name(model)}", original, setup)]


def _field(name: str, values: pd.Series, is_date: bool) -> dict[str, Any]:
    """It starts at a middling value."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        levels = values.cat.remove_unused_categories().cat.categories
        return {"name": name, "levels": list(map(str, levels)), "value": str(values.mode().iloc[0])}
    spread = values.quantile([0, 0.5, 1], interpolation="nearest").tolist()
    low, middle, high = as_given(spread, is_date)
    # The formula may make a factor of such a column, and then a rounded value would be no level.
    may_be_level = values.nunique() <= 30 or spread[1].is_integer()
    value = middle.replace("−", "-").replace(",", "") if is_date or not may_be_level else f"{spread[1]:.15g}"
    kind = "date" if is_date else "number"
    return {"name": name, "levels": None, "type": kind, "value": value, "range": f"{low} to {high}"}
