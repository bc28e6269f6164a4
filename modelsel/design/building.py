"""From usable rows to a design, for training and for a test table."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import expressions
from modelsel.design.choosing import match_terms
from modelsel.design.cleaning import as_table, clean, float_columns, has_names, matched, new_rows, with_optional
from modelsel.design.design import Design, finite_matrix, response_values
from modelsel.design.encoder import Encoder, require_design_memory
from modelsel.design.source import CompleteRows, Source, complete_rows
from modelsel.design.steps.filling import Fill
from modelsel.design.variables import Variable
from modelsel.design.vectors import as_vector
from modelsel.errors import InputError
from modelsel.families import Family
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats, Mask
from modelsel.phrases import counted, listed


def learn_response(source: Source, rows: CompleteRows) -> Variable:
    label, written = source.specification.response
    fitted = expressions.fit(written, rows.response)
    return Variable(label, fitted, written=written if expressions.learns(written) else None)


def build_design(source: Source, rows: CompleteRows, family: Family, keep: Sequence[str], notes: list[Note]) -> Design:
    table = rows.predictors
    require_design_memory(*table.shape)
    response = learn_response(source, rows)
    y = response_values(response, rows.response, family)
    if np.ptp(y) == 0:
        raise InputError(f"The response {response.label!r} is {y[0]:g} in every row, so there is nothing to predict.")
    numeric = set(compress(source.inputs, float_columns(table)))
    if rows.to_fill or source.missing == "fill":
        fill = unlearnt_fill(source, numeric, rows.to_fill > 0).learn(table, y, None)
        encoder = replace(Encoder.learn(source.specification, fill.apply(table), numeric), steps=[fill])
    else:
        encoder = Encoder.learn(source.specification, table, numeric)
    x = finite_matrix(encoder, table)
    _require_squares(y[:, None], [response.label])
    _require_squares(x, encoder.column_names)
    varying = _varying_terms(encoder, x)
    if not varying.all():
        notes.append(constant_terms_note(encoder, varying, table.columns[table.isna().all()].tolist()))
        x = x[:, np.repeat(varying, np.diff(encoder.starts))]
        # The filling stays whole, since a column that holds only ticks and gaps may still tell by its gaps.
        encoder = replace(encoder.restricted_to(varying), steps=encoder.steps)
    if not (encoder.terms or encoder.random):
        raise InputError(" ".join(["There is no predictor to choose from.", *notes]))
    kept = match_terms(encoder.term_names, keep)
    return Design(table, rows.response, encoder, response, x, y, rows.roles.get("weights"), kept, family, source.plan)


def unlearnt_fill(source: Source, numeric: set[str], has_gaps: bool) -> Fill:
    measured = numeric.difference(source.factor_inputs)
    means = {name: 0.0 for name in source.fillable if name in measured}
    modes = {name: "0" for name in source.fillable if name not in measured}
    transformed = expressions.columns_of(*(whole for _, whole in source.specification.variables if "call" in whole))
    fences = {name: [end if np.isfinite(end) else None for end in ends] for name, ends in source.fences.items()}
    limits = {name: [0.0, 0.0] for name in transformed}
    return Fill(means, modes, limits, has_gaps=has_gaps, fences=fences, codes=dict(source.codes))


def _require_squares(x: Floats, names: Sequence[str]) -> None:
    for column in np.flatnonzero(np.abs(x[:64]).max(axis=0) < 1e-150).tolist():
        if 0 < np.abs(x[:, column]).max() < 1e-150:
            raise InputError(f"{names[column]!r} holds only numbers below 1e-150, whose squares vanish. Rescale it.")


def constant_terms_note(encoder: Encoder, varying: Mask, empty: Sequence[str] = ()) -> Note:
    """`empty` columns are constant only because they were filled."""
    terms = [encoder.term_names[t] for t in np.flatnonzero(~varying)]
    reasons = {"constant": [term for term in terms if term not in empty], "empty in the rows used": empty}
    text = " ".join(f"Left out as {why}: {listed(names)}." for why, names in reasons.items() if names)
    return Note("left-out-columns", text)


def _varying_terms(encoder: Encoder, x: Floats) -> Mask:
    """Without an intercept a constant column does its work, so there only zeros are useless."""
    reference = x[0] if encoder.intercept else 0.0
    varies = (x[:64] != reference).any(axis=0)
    for column in np.flatnonzero(~varies):
        varies[column] = (x[:, column] != (x[0, column] if encoder.intercept else 0.0)).any()
    widths = np.diff(encoder.starts)
    return np.bincount(np.repeat(np.arange(len(widths)), widths), varies, len(widths)) > 0


def build_test_design(source: Source, design: Design, test: Any, notes: list[Note]) -> Design:
    """Held-out rows from a table like the training one, or from a pair (predictors, response)."""
    vector, names = None, [*source.inputs, *source.response_inputs]
    test, response = test if isinstance(test, tuple) else (test, None)
    test = new_rows(test, source.plan)
    if response is not None:
        if len(source.response_inputs) != 1:
            raise InputError("This response uses several columns, so pass the test rows as one table.")
        vector = as_vector(response, as_table(test), "test response", isinstance(test, pd.DataFrame | pd.Series))
        names, vector = source.inputs, vector.rename(source.response_inputs[0])
    roles = _weighing_roles(source, test, notes)
    try:
        table = matched(test, list(dict.fromkeys([*names, *roles.values()])), [source.table.columns, names])
        missing = "drop" if design.encoder.fill is None else "fill"
        rows = complete_rows(replace(source.with_rows(table), vector=vector, roles=roles, missing=missing))
        if not len(rows.response):
            lacking = listed(rows.missing.index[rows.missing > 0].tolist())
            raise InputError(f"no row is complete in every candidate predictor. Values are missing in: {lacking}.")
        rows = _of_known_levels(design.encoder, rows, notes)
        x = finite_matrix(design.encoder, rows.predictors)
        y = response_values(design.response, rows.response, design.family)
    except InputError as error:
        raise InputError(f"In the test rows: {error}") from error
    if rows.to_fill:
        notes.append(Note("filled", f"Filled missing values in {counted(rows.to_fill, 'test row')}."))
    if left_out := rows.incomplete + rows.weightless:
        notes.append(Note("test-rows", f"Left out {counted(left_out, 'test row')} with missing values or no weight."))
    weights = np.prod(list(rows.roles.values()), axis=0) if rows.roles else None
    keys = None
    if source.group_columns:
        keys = clean(with_optional(table, source.group_columns), source.group_columns, source.plan).iloc[rows.positions]
    held = replace(design, table=rows.predictors, observed=rows.response, keys=keys, times_by=None)
    return replace(held, matrix=x, y=y, weights=weights)


def _weighing_roles(source: Source, test: Any, notes: list[Note]) -> dict[str, str]:
    """The columns of weights and of frequencies, where the test rows have them too."""
    given = {role: source.roles[role] for role in ("weights", "frequency") if role in source.roles}
    columns = as_table(test).columns if given and has_names(test) else ()
    found = {role: name for role, name in given.items() if isinstance(name, str) and name in columns}
    if len(found) < len(given):
        notes.append(Note("test-rows", "The test rows have no weights, so their errors are unweighted."))
    return found


def _of_known_levels(encoder: Encoder, rows: CompleteRows, notes: list[Note]) -> CompleteRows:
    is_known = np.ones(len(rows.response), dtype=bool)
    unseen: list[str] = []
    for variable, places, levels in encoder.unseen_levels(rows.predictors):
        is_known[places] = False
        unseen += [f"{variable.label} = {level}" for level in dict.fromkeys(levels)]
    if not unseen:
        return rows
    if not is_known.any():
        raise InputError(f"every row has a level that the model never saw: {listed(unseen)}.")
    unscored = counted(int(np.count_nonzero(~is_known)), "test row")
    notes.append(
        Note("test-rows", f"Left {unscored} unscored, for a level that the model never saw: {listed(unseen)}.")
    )
    return rows.taking(np.flatnonzero(is_known))
