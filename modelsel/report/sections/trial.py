"""What the page's script needs to let the reader try the model."""

from typing import Any, cast

import numpy as np
import pandas as pd

from modelsel.design import DEFAULT_LEVEL, Calibration, Domain
from modelsel.export.lowering import Lowered
from modelsel.export.model import Model
from modelsel.export.nodes import apply, as_program, column, total
from modelsel.plain_data import plain
from modelsel.report.axes import spaced
from modelsel.report.blocks import Block, Paragraph, Trial
from modelsel.report.cells import in_natural_order
from modelsel.report.influences import as_given, columns_used, printed_range
from modelsel.report.sections.agreement import outcome_name
from modelsel.results import Result
from modelsel.tables.values.distinct import level_name

OPEN_INPUTS = 12
TIME = "(time to survive)"
# Past this many columns, an exact interval or the cloud of training rows would outweigh the rest of the page.
MOST_SQUARED = 100


def is_offered(result: Result[Any]) -> bool:
    inputs, channels = columns_used(result.predictor.encoder), result.summary.modelled.channels
    is_typed = len(inputs) <= OPEN_INPUTS or channels is None
    return bool(inputs) and is_typed and all(step.kind == "fill" for step in result.predictor.encoder.steps)


def blocks(result: Result[Any]) -> list[Block]:
    encoder, design = result.predictor.encoder, result.design
    inputs = columns_used(encoder)
    if not is_offered(result):
        return [Paragraph("There is no form to try this model, since a spectrum cannot be typed.")] if inputs else []
    if len(inputs) > OPEN_INPUTS:
        inputs = list(dict.fromkeys([*encoder.offset_inputs, *result.influences.sizes.index, *inputs]))
    model = result.model
    # A column that only the interval reads may be left blank.
    optional = model.inputs[len(encoder.inputs) :]
    table = design.every_column[[*inputs, *optional]]
    fields = [_field(table[c].dropna(), design.plan[c].kind == "date") | {"optional": c in optional} for c in table]
    for field in fields:
        if field["name"] in result.summary.modelled.group_columns and field["optional"] and field["levels"]:
            field |= {"value": None, "blank": "(a new one)"}
    lowered, domain = Lowered(model), cast(Domain, model.domain)
    ends = dict(zip(domain.columns, zip(domain.low, domain.high, strict=True), strict=True))
    unusual = lowered.is_unusual() if len(domain.columns) <= MOST_SQUARED else None
    is_heavy = not isinstance(model.intervals, Calibration) and len(model.slopes) > MOST_SQUARED
    outputs, fields = lowered.outputs(None if is_heavy else DEFAULT_LEVEL), _made_usual(fields, model, design.table)
    if design.exposure is not None:
        outputs["rate"] = outputs["prediction"] / apply("exp", total([*map(lowered.terms.value, encoder.offsets)]))
    outputs |= lowered.parts()
    if "median" in outputs:
        outputs["survival"] = lowered.survival(column(TIME))
        fields.insert(0, _field(pd.Series(model.family.shown(design.y), name=TIME), False) | {"optional": True})
    setup = {
        "program": as_program(outputs | ({"unusual": unusual} if unusual else {})),
        "inputs": plain([field | {"ends": ends.get(field["name"])} for field in fields]),
        "open": OPEN_INPUTS if len(inputs) > OPEN_INPUTS else len(fields),
        "rate": outcome_name(result),
        "isChance": bool(model.family.levels),
        "responses": plain(domain.usual_responses),
    }
    original = f"In its own units, {model.back.column}" if model.back else ""
    return [Trial(f"Predicted {model.family.predicted(model.response)}", original, setup)]


def _made_usual(fields: list[dict[str, Any]], model: Model, table: pd.DataFrame) -> list[dict[str, Any]]:
    """Where the columns' middles make an unusual combination, the fields start at the most central training row."""
    domain, numbers = model.domain, {field["name"]: field for field in fields if not field["levels"]}
    if domain is None or domain.cloud is None or not numbers.keys() >= set(domain.columns):
        return fields
    middles = {name: [_typed(field)] for name, field in numbers.items()}
    if not domain.outside(pd.DataFrame(middles))[1][0]:
        return fields
    rows = table[domain.columns].iloc[spaced(len(table), 2000)].dropna()
    if rows.empty:
        return fields
    for name, value in rows.iloc[domain.cloud.distances(rows.to_numpy()).argmin()].items():
        is_date = numbers[name]["type"] == "date"
        numbers[name]["value"] = as_given([value], True)[0] if is_date else f"{value:.15g}"
    return fields


def _typed(field: dict[str, Any]) -> float:
    return float(np.datetime64(field["value"], "D").astype(int) if field["type"] == "date" else field["value"])


def _field(values: pd.Series, is_date: bool) -> dict[str, Any]:
    """It starts at a middling value."""
    name = values.name
    if isinstance(values.dtype, pd.CategoricalDtype):
        levels = values.cat.remove_unused_categories().cat.categories
        return {
            "name": name,
            "levels": [level_name(levels[k]) for k in in_natural_order(levels)],
            "value": level_name(values.mode().iloc[0]),
        }
    spread = values.quantile([0, 0.5, 1], interpolation="nearest").tolist()
    middle = as_given(spread, is_date)[1]
    # The formula may make a factor of such a column, and then a rounded value would be no level.
    may_be_level = values.nunique() <= 30 or spread[1].is_integer() or spread[1] in spread[::2]
    value = middle.replace("−", "-").replace(",", "") if is_date or not may_be_level else f"{spread[1]:.15g}"
    kind = "date" if is_date else "number"
    return {"name": name, "levels": None, "type": kind, "value": value, "range": printed_range(values, is_date)}
