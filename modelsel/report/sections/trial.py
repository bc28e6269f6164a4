"""What the page's script needs to let the reader try the model."""

from typing import Any

import pandas as pd

from modelsel.design.model import DEFAULT_LEVEL
from modelsel.report.blocks import Block, Trial
from modelsel.report.influences import distinct_figures
from modelsel.report.sections.equation import predicted_name
from modelsel.study.result import Result

MOST_INPUTS = 12
# The steps that templates/predict.js can take. The others are for spectra, which nobody types.
STEPS = {"fill"}


def blocks(result: Result[Any]) -> list[Block]:
    encoder, design = result.predictor.encoder, result.choice.rows.design
    if not 0 < len(encoder.inputs) <= MOST_INPUTS or not STEPS.issuperset(step.kind for step in encoder.steps):
        return []
    model = result.model
    setup = {
        "model": model.to_dict() | {"layouts": [], "plan": None},
        "multiples": model.intervals and model.intervals.multiples(DEFAULT_LEVEL),
        "inputs": [_field(name, design.table[name].dropna()) for name in encoder.inputs],
    }
    original = f"In its own units, {model.back.column}" if model.back else ""
    return [Trial(f"Predicted {predicted_name(model)}", original, setup)]


def _field(name: str, values: pd.Series) -> dict[str, Any]:
    """It starts at a middling value that the data hold."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        levels = values.cat.remove_unused_categories().cat.categories
        return {"name": name, "levels": list(map(str, levels)), "value": str(values.mode().iloc[0])}
    low, middle, high = values.quantile([0, 0.5, 1], interpolation="nearest")
    start = distinct_figures([low, middle, high])[1].replace("−", "-").replace(",", "")
    value = start if values.nunique() > 30 else f"{middle:.15g}"
    return {"name": name, "levels": None, "value": value, "range": " to ".join(distinct_figures([low, high]))}
