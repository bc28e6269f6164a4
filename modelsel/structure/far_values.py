"""Far values. Repeated nines get a term, a predictor's wild cell may count as missing, and a far response is named."""

import re
from dataclasses import replace
from functools import partial, reduce

import numpy as np
import pandas as pd

from modelsel.design import CompleteRows, Design, Source, Specification, expressions, float_columns
from modelsel.design.building import learn_response
from modelsel.design.source import FarResponses
from modelsel.errors import InputError
from modelsel.families.family import Pair
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats, Mask
from modelsel.numerics.checks import fences
from modelsel.numerics.checks.fences import OPEN, Fences
from modelsel.options import Options
from modelsel.phrases import counted, listed
from modelsel.tables import origin, row_phrase

_NINES = re.compile(r"9+[789](?:\.9+)?")
MOST_NAMED = 4


def settle_far_values(source: Source, rows: CompleteRows, options: Options, whole: bool = True) -> Source:
    """The same source where there are none. Unless these rows are the `whole` table, only nines are looked for."""
    if options.wild == "keep" or len(rows.response) < fences.FEWEST_ROWS:
        return source
    is_measured = float_columns(rows.predictors) & rows.predictors.columns.isin(source.fillable)
    is_measured &= ~rows.predictors.columns.isin(source.factor_inputs)
    table = rows.predictors if is_measured.all() else rows.predictors.loc[:, is_measured]
    x, y = table.to_numpy(dtype=np.float64), response_as_numbers(source, rows)
    suspects = fences.suspect_columns(x).tolist()
    source = _doubting_coded_response(source, rows)
    for name, highest in zip(table.columns, np.fmax.reduce(x, axis=0).tolist(), strict=True):
        if highest >= 97 and _NINES.fullmatch(f"{highest:.15g}") and (codes := _repeated_nines(table[name])):
            source = _with_terms_for(source, name, codes, float(table[name][~table[name].isin(codes)].median()))
    if not whole or y is None:
        return source
    far = {j: found for j in suspects if (found := fences.fences_of(x[:, j], fences.PREDICTOR_GAPS)) != OPEN}
    wild = {table.columns[j]: found for j, found in (fences.contradicted(x, y, far) if far else {}).items()}
    cells = [(name, fences.is_outside(table[name].to_numpy(), found)) for name, found in wild.items()]
    strays = _stray_responses(source, rows, x, y) & (
        options.family in ("auto", "gaussian") and len(source.response_inputs) == 1
    )
    if cells:
        source = _with_wild_predictors(source, _wild_note(rows, cells), wild, options)
    if strays.any():
        named = _wild_note(rows, [(source.response_inputs[0], strays)])
        source = _with_far_responses(source, named, rows.positions[strays].tolist(), y[strays].tolist(), options)
    return source


def _with_wild_predictors(source: Source, found: str, wild: dict[str, Fences], options: Options) -> Source:
    if not options.sets_wild_predictors_aside:
        advice = "These results take the rows as they are, as R would; --wild missing counts such a value as missing."
        return replace(source, notes=[*source.notes, Note("wild", f"{found} {advice}", cells=found, is_mended=False)])
    advice = "So that it decides nothing, such a value counts as missing; if it is real, give --wild keep."
    note = Note("wild", f"{found} {advice}", cells=found, is_mended=True)
    return replace(source, notes=[*source.notes, note], fences=wild, drops_wild_rows=options.wild == "missing")


def with_far_test_responses(far: FarResponses | None, training: Design, test: Design) -> FarResponses | None:
    if not training.family.is_quadratic:
        return far
    is_far = fences.is_outside(test.y, fences.fences_of(np.r_[training.y, test.y], fences.RESPONSE_GAPS))
    among_all = np.r_[np.zeros(len(training), dtype=bool), is_far]
    is_far[is_far] = ~fences.stands_out(np.vstack([training.x, test.x]), among_all).any(axis=1)
    if not is_far.any():
        return far
    cells = [f"{test.y[row]:.6g} at {row_phrase(test.observed, row)}" for row in np.flatnonzero(is_far).tolist()]
    text = f"Among the test rows, {test.response.label} is far from all other values: {listed(cells, MOST_NAMED)}."
    described, values = ([far.description], far.values) if far else ([], [])
    return FarResponses(" ".join([*described, text]), [*values, *test.y[is_far].tolist()])


def _with_far_responses(
    source: Source, found: str, positions: list[int], values: list[float], options: Options
) -> Source:
    if options.wild != "missing":
        return replace(source, far_responses=FarResponses(found, values))
    note = Note("wild-response", f"{found} As --wild missing asks, such a row is left out.")
    return replace(source, notes=[*source.notes, note], strays=positions)


def response_as_numbers(source: Source, rows: CompleteRows) -> Floats | None:
    """As numbers, or None where it is going to be refused."""
    values = expressions.evaluate(learn_response(source, rows).expression, rows.response)
    if isinstance(values, Pair):  # a rough stand-in serves these checks
        values = _as_one(values)
    y = np.asarray(values.codes if isinstance(values, pd.Categorical) else values, dtype=np.float64)
    return y if y.ndim == 1 and (np.abs(y) < 1e150).all() else None


def _as_one(pair: Pair) -> Floats:
    if pair.function == "cbind":
        return np.asarray(pair.first / np.maximum(pair.first + pair.second, 1))
    return np.asarray(pd.factorize(pair.first, sort=True)[0], dtype=np.float64)


def _repeated_nines(column: pd.Series) -> list[float]:
    """Values such as 999 that recur, and lie farther above the others than those reach."""
    values, counts = np.unique(column.dropna().to_numpy(), return_counts=True)
    others = len(values)
    while others and _NINES.fullmatch(f"{values[others - 1]:.15g}") and len(values) - others < 3:
        others -= 1
        if others > 1 and values[others] - values[others - 1] > values[others - 1] - values[0]:
            return values[others:].tolist() if counts[others:].sum() > 1 else []
    return []


def _doubting_coded_response(source: Source, rows: CompleteRows) -> Source:
    read = origin(source.table)
    for name, column in rows.response.loc[:, float_columns(rows.response)].items():
        if column.max() >= 97 and not read.is_na_given and (codes := _repeated_nines(column)):
            code = f"{codes[-1]:.15g}"
            doubt = (
                f"The response {name!r} is {code} in {counted(int((column == codes[-1]).sum()), 'row')}, far above its "
                "other values, which may be a code for a missing value."
            )
            if read.name is not None:
                raise InputError(f'{doubt} If it is, read the file with --na {code}; if it is real, with --na "".')
            return replace(source, notes=[*source.notes, Note("coded-response", f"{doubt} It was taken as real.")])
    return source


def _with_terms_for(source: Source, name: str, codes: list[float], typical: float) -> Source:
    """Their rows then say nothing about the column's slope, which is right whether they are a code or not. Its other
    terms read them as `typical`, or a fold that had none would extrapolate to them."""
    column = {"column": name}
    tests = {f"{name} == {code:.15g}": expressions.call("==", column, {"value": code}) for code in codes}
    is_code = reduce(partial(expressions.call, "|"), tests.values())
    tamed = expressions.call("ifelse", is_code, {"value": typical}, column)

    def extended(own: Specification) -> Specification:
        reads = [column in expressions.parts(expression) for _, expression in own.variables]
        if not any(reads) or any(part in tests.values() for _, e in own.variables for part in expressions.parts(e)):
            return own
        variables = [(label, expressions.substituted(e, {name: tamed})) for label, e in own.variables]
        beside = [tuple(m for m in term if not reads[m]) for term in own.terms if any(reads[m] for m in term)]
        added = [(*rest, len(variables) + place) for rest in dict.fromkeys(beside) for place in range(len(tests))]
        return replace(own, variables=[*variables, *tests.items()], terms=sorted([*own.terms, *added], key=len))

    own, *rivals = map(extended, source.specifications)
    note = Note(
        "nines",
        f"{name} is often {listed([f'{code:.15g}' for code in codes], conjunction='or')}, far above its other values. "
        f"In case that is a code, it has a term of its own, {listed(list(tests))}; --wild keep leaves that out.",
    )
    rivals_by_formula = dict(zip(source.rivals, rivals, strict=True))
    source = replace(source, codes={**source.codes, name: codes})
    return replace(source, specification=own, rivals=rivals_by_formula, notes=[*source.notes, note])


def _stray_responses(source: Source, rows: CompleteRows, x: Floats, y: Floats) -> Mask:
    """Far responses in rows that are otherwise ordinary. An exposure or a rare level could explain one."""
    found: Fences = OPEN
    if not source.specification.offsets and len(fences.suspect_columns(y[:, None])):
        found = fences.fences_of(y, fences.RESPONSE_GAPS)
    far = fences.is_outside(y, found)
    if far.any():
        factors = rows.predictors.loc[:, ~float_columns(rows.predictors)]
        has_peers = np.all([column[far].isin(column[~far]) for _, column in factors.items()], axis=0)
        far[far] = has_peers & ~fences.stands_out(x, far).any(axis=1)
    return far


def _wild_note(rows: CompleteRows, cells: list[tuple[str, Mask]]) -> str:
    both, named = pd.concat([rows.predictors, rows.response], axis=1), list[str]()
    for name, far in cells:
        column = both.loc[:, [name]].iloc[:, 0]
        usual = f"others {column[~far].min():.6g} to {column[~far].max():.6g}"
        named += [
            f"{name} is {column.iloc[row]:.6g} at {row_phrase(rows.response, row)} ({usual})"
            for row in np.flatnonzero(far).tolist()
        ]
    return f"Far from all other values, with nothing in the row to account for it: {listed(named, MOST_NAMED)}."
