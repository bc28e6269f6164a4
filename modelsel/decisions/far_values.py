"""Far values. Repeated nines get a term, a predictor's wild cell may count as missing, and a far response is named."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce

import numpy as np
import pandas as pd

from modelsel.decisions.decision import Decision
from modelsel.decisions.understanding import Understanding
from modelsel.design import CompleteRows, Design, Source, Specification, expressions, float_columns
from modelsel.design.source import FarResponses
from modelsel.errors import InputError
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats, Mask
from modelsel.numerics.checks import fences
from modelsel.numerics.checks.fences import OPEN, Fences
from modelsel.phrases import counted, listed
from modelsel.tables import origin, row_phrase

_NINES = re.compile(r"9+[789](?:\.9+)?")
LEAST_CODE = 97
MOST_NAMED = 4


def coded_response(table: Understanding) -> Iterator[Decision]:
    """A file is refused, since only its owner knows."""
    if not _is_searched(table) or (read := origin(table.source.table)).is_na_given:
        return
    response = table.rows.response
    for name, column in response.loc[:, float_columns(response)].items():
        if column.max() >= LEAST_CODE and (codes := _repeated_nines(column)):
            code = f"{codes[-1]:.15g}"
            doubt = (
                f"The response {name!r} is {code} in {counted(int((column == codes[-1]).sum()), 'row')}, far above its "
                "other values, which may be a code for a missing value."
            )
            if read.name is not None:
                raise InputError(f'{doubt} If it is, read the file with --na {code}; if it is real, with --na "".')
            note = Note("coded-response", f"{doubt} It was taken as real.")
            yield Decision(
                [str(name)], f"{code} is taken as real.", doubt, f"--na {code}", settled=_settled(table), note=note
            )
            return


def nines(table: Understanding) -> Iterator[Decision]:
    if not _is_searched(table):
        return
    source = table.source
    measured = _measured(table)
    for name, highest in zip(measured.columns, np.fmax.reduce(measured.to_numpy(float), axis=0).tolist(), strict=True):
        if highest >= LEAST_CODE and _NINES.fullmatch(f"{highest:.15g}") and (codes := _repeated_nines(measured[name])):
            source = _with_terms_for(source, name, codes, float(measured[name][~measured[name].isin(codes)].median()))
            written = [f"{code:.15g}" for code in codes]
            tests = listed([f"{name} == {code}" for code in written])
            evidence = f"{name} is often {listed(written, conjunction='or')}, far above its other values."
            text = f"{evidence} In case that is a code, it has a term of its own, {tests}; --wild keep leaves that out."
            yield Decision(
                [name],
                f"In case that is a code, it has a term of its own, {tests}.",
                evidence,
                "--wild keep",
                settled=_settled(table),
                note=Note("nines", text),
                source={"specification": source.specification, "rivals": source.rivals, "codes": source.codes},
            )


def wild_cells(table: Understanding) -> Iterator[Decision]:
    if not table.is_whole or not _is_searched(table) or table.probe is None:
        return
    source = table.source
    measured = _measured(table)
    x = measured.to_numpy(dtype=np.float64)
    y = table.probe.y
    suspects = {j: fences.fences_of(x[:, j], fences.PREDICTOR_GAPS) for j in fences.suspect_columns(x).tolist()}
    far = {j: found for j, found in suspects.items() if found != OPEN}
    contradicted = fences.contradicted(x, y, far) if far else {}
    if contradicted:
        yield _of_predictors(table, {measured.columns[j]: found for j, found in contradicted.items()})
    is_amount = table.options.family in ("auto", "gaussian") and len(source.response_inputs) == 1
    if is_amount and (strays := _stray_responses(source, table.rows, x, y)).any():
        yield _of_responses(table, strays, y)


def _is_searched(table: Understanding) -> bool:
    return table.options.looks_for_wild_cells and len(table.rows.response) >= fences.FEWEST_ROWS


def _settled(table: Understanding) -> list[str]:
    return ["--wild", "missing" if table.options.wild == "missing" else "find"]


def _measured(table: Understanding) -> pd.DataFrame:
    predictors = table.rows.predictors
    is_measured = float_columns(predictors) & predictors.columns.isin(table.source.fillable)
    is_measured &= ~predictors.columns.isin(table.source.factor_inputs)
    return predictors if is_measured.all() else predictors.loc[:, is_measured]


def _of_predictors(table: Understanding, wild: dict[str, Fences]) -> Decision:
    rows = table.rows
    cells = [(name, fences.is_outside(rows.predictors[name].to_numpy(), ends)) for name, ends in wild.items()]
    found = _wild_note(rows, cells)
    if not table.request.sets_wild_predictors_aside:
        advice = "These results take the rows as they are, as R would; --wild missing counts such a value as missing."
        note = Note("wild", f"{found} {advice}", cells=found, is_mended=False)
        return Decision(
            list(wild), "Such a value is used.", found, "--wild missing", settled=_settled(table), note=note
        )
    advice = "So that it decides nothing, such a value counts as missing; if it is real, give --wild keep."
    return Decision(
        list(wild),
        "Such a value counts as missing.",
        found,
        "--wild keep",
        settled=_settled(table),
        note=Note("wild", f"{found} {advice}", cells=found, is_mended=True),
        source={"fences": wild, "drops_wild_rows": table.options.wild == "missing"},
    )


def _of_responses(table: Understanding, strays: Mask, y: Floats) -> Decision:
    columns = table.source.response_inputs
    found = _wild_note(table.rows, [(columns[0], strays)])
    settled = _settled(table)
    if table.options.wild != "missing":
        changes = {"far_responses": FarResponses(found, y[strays].tolist())}
        return Decision(columns, "Such a row is kept.", found, "--wild missing", settled=settled, source=changes)
    note = Note("wild-response", f"{found} As --wild missing asks, such a row is left out.")
    dropped = {"strays": table.rows.positions[strays].tolist()}
    return Decision(
        columns, "Such a row is left out.", found, "--wild keep", settled=settled, note=note, source=dropped
    )


def with_far_test_responses(far: FarResponses | None, training: Design, test: Design) -> FarResponses | None:
    if not training.is_plain_amount:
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


def _repeated_nines(column: pd.Series) -> list[float]:
    """Values such as 999 that recur, and lie farther above the others than those reach."""
    values, counts = np.unique(column.dropna().to_numpy(), return_counts=True)
    others = len(values)
    while others and _NINES.fullmatch(f"{values[others - 1]:.15g}") and len(values) - others < 3:
        others -= 1
        if others > 1 and values[others] - values[others - 1] > values[others - 1] - values[0]:
            return values[others:].tolist() if counts[others:].sum() > 1 else []
    return []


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
    rivals_by_formula = dict(zip(source.rivals, rivals, strict=True))
    return replace(source, specification=own, rivals=rivals_by_formula, codes={**source.codes, name: codes})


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
