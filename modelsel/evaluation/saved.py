"""Score a saved model on new rows that have the response."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import Expression, Variable, call, clean, columns_of, expressions, response_values
from modelsel.design.cleaning import as_table, has_names, matched, new_rows
from modelsel.design.formula import parse_formula
from modelsel.errors import InputError
from modelsel.export.loading import load_model
from modelsel.export.model import Model
from modelsel.families.binomial import Trials
from modelsel.families.family import Pair
from modelsel.numerics.arrays import Floats
from modelsel.phrases import counted, listed
from modelsel.scoring.validation import Validation, judge_of
from modelsel.tables import Plan, origin
from modelsel.tables.values.distinct import level_name

# Rows that stand for more cases than this are weighted, and not repeated.
MOST_CASES = 2_000_000


def evaluate(model: Any, data: Any) -> Validation:
    """Say whether a model still holds on new rows that have the response.

    Parameters
    ----------
    model : Model, Result or path
    data : DataFrame or path

    Returns
    -------
    Validation
    """
    model = load_model(model) if isinstance(model, str | os.PathLike) else getattr(model, "model", model)
    if not isinstance(model, Model):
        raise InputError(f"evaluate takes a model, a result or a saved model's path, not a {type(model).__name__}.")
    response = _response_of(model)
    if response.get("call") == "cbind":  # a saved model knows only that it is binomial
        model = replace(model, family=Trials(**vars(model.family)))
    plan = _plan_of(model)
    table = new_rows(data, plan)
    if "status" in model.family.takes and "call" not in response:
        response = call("Surv", response, {"column": _status_of(model, table)})
    observed = _observed(model, table, response, plan)
    rows = model.inputs_of(table)
    fitted, eta = model.fitted_with_eta(rows)
    has_response = observed.notna().all(axis=1).to_numpy()
    is_predicted = np.isfinite(fitted.reshape(len(rows), -1)).all(axis=1)
    if not has_response.any():
        raise InputError(f"{listed(observed.columns.tolist())} is missing in every row, so there is nothing to score.")
    if not (is_used := has_response & is_predicted).any():
        raise InputError("No row with a response can be predicted: each lacks a value, or has a level never seen.")
    observed = observed[is_used]
    y = response_values(Variable(model.response, response), observed, judge_of(model))
    model.family.require_scorable(y)
    reasons = {"with no response": ~has_response, "that the model cannot predict": has_response & ~is_predicted}
    notes = [f"Left out {counted(int(own.sum()), 'row')} {why}." for why, own in reasons.items() if own.any()]
    weights = _weights(model, response, observed)
    index = np.arange(len(y))
    if (
        model.training
        and model.training.counts_cases
        and model.training.weights in observed
        and weights.sum() <= MOST_CASES
    ):
        index, weights = index.repeat(np.rint(weights).astype(int)), np.ones(len(y))
    used = np.flatnonzero(is_used)[index]
    found = (rows.iloc[used], y[index], weights[index], fitted[used], eta[used])
    return Validation(model, *found, (*origin(table).notes, *notes))


def _response_of(model: Model) -> Expression:
    """Formats 1 to 3 kept only its label, and a transform's constants."""
    if model.training is not None:
        return model.training.response
    if model.back is not None:
        return {"column": model.back.column} if model.predicts_back else model.back.expression
    if "(" not in model.response or model.response in model.layouts[-1]:
        return {"column": model.response}
    return parse_formula(f"{model.response} ~ 1", pd.DataFrame(columns=model.layouts[-1]), list, []).response[1]


def _status_of(model: Model, table: Any) -> str:
    """Format 3 did not name the column of --status, but it was one of those that were no predictor."""
    others = [name for name in model.layouts[-1] if name not in (*model.layouts[0], model.response)]
    codes = {name: set(map(level_name, table[name].dropna().unique())) for name in others if name in table}
    found = [name for name, own in codes.items() if len(own) == 2 and model.family.keys["event"] in own]
    if len(found) != 1:
        raise InputError("This older model does not say which column is its status. Fit and save it again.")
    return found[0]


def _plan_of(model: Model) -> Plan:
    """With the response's columns, where the model knows how they were read."""
    known = {} if model.training is None else model.training.plan.columns
    return replace(model.plan, columns={**known, **model.plan.columns})


def _observed(model: Model, table: Any, response: Expression, plan: Plan) -> pd.DataFrame:
    """The response's columns, and the weights if these rows have them."""
    names = columns_of(response)
    weights = model.training and model.training.weights
    names += [weights] if weights and weights not in names and has_names(table) and weights in table.columns else []
    try:
        own = matched(as_table(table), names, model.layouts[-1:])
    except InputError as error:
        raise InputError(f"To evaluate a model, the rows need its response, {model.response}. {error}") from error
    return clean(own, names, plan if model.training else None)


def _weights(model: Model, response: Expression, observed: pd.DataFrame) -> Floats:
    name = model.training and model.training.weights
    weights = observed[name].to_numpy(dtype=np.float64) if name and name in observed else np.ones(len(observed))
    values: Any = expressions.evaluate(response, observed)
    weights = (
        weights * (values.first + values.second) if isinstance(values, Pair) and values.function == "cbind" else weights
    )
    if (weights < 0).any() or not weights.any():
        raise InputError("The rows' weights must be 0 or more, and not all 0.")
    return np.asarray(weights)
