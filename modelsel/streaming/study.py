"""A study of partitioned rows: a scan, a sample if the rows call for one, and then a small factor for each fold."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from modelsel.decisions import OF_COLUMNS, Designed, Understanding, decided
from modelsel.decisions.frequencies import counts_cases
from modelsel.decisions.roles import family_of
from modelsel.design import CompleteRows, Encoder, Source, Variable, expressions, match_terms, row_notes
from modelsel.design.building import constant_terms_note, unlearnt_fill
from modelsel.design.design import Design, finite_matrix, response_values
from modelsel.errors import InputError
from modelsel.families import Family
from modelsel.notes import Note
from modelsel.numerics.linear.summary import RowSummary
from modelsel.options import Request, as_list
from modelsel.phrases import counted, listed
from modelsel.streaming.cells import CellStore, draw_sample
from modelsel.streaming.folds import settle_deal
from modelsel.streaming.passes import Reader, Stream
from modelsel.streaming.rows import StreamedRows
from modelsel.streaming.scanning import Scan, scan_rows
from modelsel.study import Study, fill_note, finished, indicated, with_sound_baselines
from modelsel.tables.partitioned import HEAD_ROWS, open_partitions

_SAMPLED_SCORES = {"rmse": "MAE", "log_loss": "the AUC and Brier score", "deviance": "RMSE"}


def streamed_study(data: Any, request: Request) -> Study:
    options = request.options
    vector = [] if isinstance(request.response, str | None) else ["a vector as the response"]
    _refuse(request.needing_memory + vector)
    partitions = open_partitions(data)
    table = decided(Understanding.of(partitions.head, request, is_whole=False), OF_COLUMNS)
    source = table.source
    clocks = table.clocks
    if labels := [name for name in source.found_groups if name not in source.inputs]:
        _refuse(["a group of several columns"] if len(source.found_groups) > 1 else [])
        source = replace(source, roles={**source.roles, "group": labels[0]})
    if source.specification.response[1].get("call") in ("cbind", "Surv"):
        _refuse([f"{source.specification.response[1]['call']}()"])
    reader = Reader(source.with_rows(pd.DataFrame()), partitions.chunks, clocks)
    head = reader.complete(partitions.head.iloc[:HEAD_ROWS])
    stream = Stream(partitions, reader, options.workers)
    scan = scan_rows(stream, _factor_inputs(source, head.predictors))
    stream, used = replace(stream, lengths=scan.lengths), scan.rows["used"]
    notes = [*(Note("reading", note) for note in scan.notes if note not in partitions.origin.notes), *table.notes]
    notes += row_notes(used, scan.rows["incomplete"], scan.rows["weightless"], pd.Series(scan.missing))
    target = Variable(*source.specification.response)
    family = family_of(source, replace(head, response=scan.responses[0]), options)
    _refuse(family.needing_memory())
    if not options.as_given and sum(scan.lengths) <= len(partitions.head) and counts_cases(source, head, family):
        raise InputError("These weights count each row's cases, which folds can part only in memory. Pass one table.")
    sample, designed = cache(partial(draw_sample, stream, options.seed)), partial(_design, source, target, family)
    encoder = _encoder(source, scan, sample, designed, notes)
    kept = match_terms(encoder.term_names, as_list(options.keep))

    deal, table = settle_deal(table, reader, scan, head, sample, partial(designed, encoder), notes)
    stream = replace(stream, reader=replace(reader, clocks=[deal.clock] if deal.clock else []))
    store = CellStore(stream, deal.assign, target, family, options.seed)
    shown = store.summarise(encoder)[1]
    design, (dependence, folds) = replace(designed(encoder, shown), kept=kept), deal.of(shown)
    if folds.blocks < 2:
        raise InputError("Every row fell into one fold; at least two are needed.")
    rows = StreamedRows(
        design, np.arange(len(design)), dependence, folds, options.seed, "folds" in source.roles, options.workers,
        store=store, cells=shown.roles["cell"],
    )  # fmt: skip
    _require_both_classes(target, family, rows.blocks[0])
    if not rows.totals.total_squares:
        raise InputError(f"The response {target.label!r} is constant, so there is nothing to predict.")
    notes += family.notes(options, design.response.label, design.y, float(rows.totals.mean[-1]))
    text = (
        f"The rows were streamed. Fits and errors cover all {used:,}; plots, diagnostics and "
        f"{_SAMPLED_SCORES[family.metric.name]} use a sample of {counted(len(design), 'row')}."
    )
    if source.group_columns:
        text += " Groups get no intercepts of their own, so every error is for a new group, and no panel is looked for."
    if deal.clock or "time" in source.roles:
        text += " A date gives no terms unless a formula names them, and intervals do not widen with the horizon."
    notes.append(Note("streamed", text))
    sound = with_sound_baselines(rows, not request.predicts, notes, is_whole=False)
    table = replace(table, streamed=Designed(shown, design))
    return finished(table, sound, None, partitions.origin, sum(scan.lengths), notes)


def _refuse(unsupported: list[str]) -> None:
    if unsupported:
        raise InputError(f"Out of core, these are not available: {listed(unsupported)}.")


def _design(source: Source, response: Variable, family: Family, encoder: Encoder, rows: CompleteRows) -> Design:
    x, y = finite_matrix(encoder, rows.predictors), response_values(response, rows.response, family)
    weights = rows.roles.get("weights")
    return Design(rows.predictors, rows.response, encoder, response, x, y, weights, family=family, plan=source.plan)


def _encoder(
    source: Source,
    scan: Scan,
    sample: Callable[[], CompleteRows],
    designed: Callable[[Encoder, CompleteRows], Design],
    notes: list[Note],
) -> Encoder:
    """A filling for each fold would need every row reduced once for each, so one is learnt from the sample."""
    level_rows, to_fill, steps = scan.level_rows[0], scan.rows["to_fill"], []
    if to_fill or source.missing == "fill":
        numeric = set(level_rows.select_dtypes(np.float64).columns)
        steps = [unlearnt_fill(source, numeric, False).learn(sample().predictors, np.empty(0), None)]
        level_rows = steps[0].apply(level_rows)
    encoder = Encoder.learn(source.specification, level_rows, set())
    if not (varying := np.diff(encoder.starts) > 0).all():
        notes.append(constant_terms_note(encoder, varying))
    encoder = replace(encoder.restricted_to(varying), steps=steps)
    if not encoder.terms:
        raise InputError("There is no predictor to choose from.")
    if to_fill:
        encoder = indicated(designed(encoder, sample()), [np.arange(len(sample().response))])
        assert encoder.fill is not None
        learnt = f"The filling was learnt from a sample of {counted(len(sample().response), 'row')}."
        notes.append(fill_note(encoder.fill, to_fill, pd.Series(scan.gaps), learnt))
    return encoder


def _factor_inputs(source: Source, head: pd.DataFrame) -> list[list[str]]:
    """The columns behind each factor, whose levels the scan has to find."""
    specification = source.specification
    for label, expression in [specification.response, *specification.variables]:
        if expressions.learns(expression):
            raise InputError(
                f"Out of core, {label} would have to learn from every training fold. Use raw powers, the degree "
                "sweep, or columns that are already scaled."
            )
    found = [(e, expressions.evaluate(expressions.fit(e, head), head)) for _, e in specification.variables]
    return [expressions.columns_of(e) for e, values in found if isinstance(values, pd.Categorical)]


def _require_both_classes(response: Variable, family: Family, folds: list[RowSummary]) -> None:
    """In three folds, so that the inner folds of every outer fold can train."""
    for code, level in enumerate(family.levels):
        if (holding := sum(fold.mean[-1] != 1 - code for fold in folds)) < min(3, len(folds)):
            raise InputError(
                f"{response.label} is {level} in only {holding} of the {len(folds)} folds: too few events to "
                "cross-validate. More rows of that class are needed."
            )
