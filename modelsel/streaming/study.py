"""A study of partitioned rows: a census, a sample if the rows call for one, and then a small factor for each fold."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import expressions
from modelsel.design.building import build_test_design, constant_terms_note, unlearnt_fill
from modelsel.design.choosing import match_terms
from modelsel.design.design import Design, finite_matrix, response_values
from modelsel.design.encoder import Encoder
from modelsel.design.source import CompleteRows, Source, row_notes
from modelsel.design.variables import Variable
from modelsel.errors import InputError
from modelsel.families.family import Family
from modelsel.numerics.linear.summary import RowSummary
from modelsel.options.declaring import as_list
from modelsel.options.shared import Options
from modelsel.phrases import counted, listed
from modelsel.streaming.census import Census, take_census
from modelsel.streaming.digests import CellStore, draw_sample
from modelsel.streaming.folds import settle_deal
from modelsel.streaming.passes import Reader, Stream
from modelsel.streaming.rows import StreamedRows
from modelsel.structure.clocks import clocks_of
from modelsel.structure.far_values import settle_far_values
from modelsel.structure.frequencies import counts_cases
from modelsel.study.family_checks import family_notes
from modelsel.study.missing import fill_note, indicated, with_gap_levels
from modelsel.study.rare_levels import with_sound_baselines
from modelsel.study.study import Study, aliased_columns, family_of, source_of
from modelsel.tables.partitioned import HEAD_ROWS, open_partitions

_SAMPLED_SCORES = {"gaussian": "MAE", "binomial": "the AUC and Brier score", "poisson": "RMSE"}


def streamed_study(data: Any, response: Any, options: Options) -> Study:
    vector = [] if isinstance(response, str | None) else ["a vector as the response"]
    if unsupported := options.needing_memory + vector:
        raise InputError(f"Out of core, these are not available: {listed(unsupported)}.")
    partitions = open_partitions(data)
    source = replace(source_of(partitions.head, response, options), missing=options.missing_rule)
    if source.repeated_id is not None:
        source = replace(source, roles={**source.roles, "group": source.repeated_id})
    clocks = list(clocks_of(source)) if options.looks_for("time") and "group" not in source.roles else []
    reader = Reader(source.with_rows(pd.DataFrame()), partitions.chunks, clocks)
    head = reader.complete(partitions.head.iloc[:HEAD_ROWS])
    source = with_gap_levels(settle_far_values(source, head, options, whole=False), head)
    reader = replace(reader, source=source.with_rows(pd.DataFrame()))
    head = reader.complete(partitions.head.iloc[:HEAD_ROWS])

    stream = Stream(partitions, reader, options.workers)
    census = take_census(stream, _factor_inputs(source, head.predictors))
    stream, used = replace(stream, lengths=census.lengths), census.rows["used"]
    notes = [*(note for note in census.notes if note not in partitions.origin.notes), *source.notes]
    notes += row_notes(used, census.rows["incomplete"], census.rows["weightless"], pd.Series(census.missing))
    target = Variable(*source.specification.response)
    family = family_of(source, replace(head, response=census.responses[0]), options)
    if family.levels and sum(census.lengths) <= len(partitions.head) and counts_cases(source, head):
        raise InputError("These weights count each row's cases, which folds can part only in memory. Pass one table.")
    sample, designed = cache(partial(draw_sample, stream, options.seed)), partial(_design, source, target, family)
    encoder = _encoder(source, census, sample, designed, notes)
    kept = match_terms(encoder.term_names, as_list(options.keep))

    deal = settle_deal(reader, census, head, sample, partial(designed, encoder), options, notes)
    stream = replace(stream, reader=replace(reader, clocks=[deal.clock] if deal.clock else []))
    store = CellStore(stream, deal.dealer, target, family, options.seed)
    shown = store.digest(encoder)[1]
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
    notes += family_notes(design, float(rows.totals.mean[-1]), options)
    notes.append(
        f"The rows were streamed. Fits and errors cover all {used:,}; plots, diagnostics and "
        f"{_SAMPLED_SCORES[family.name]} use a sample of {counted(len(design), 'row')}."
    )
    sound = with_sound_baselines(rows, not options.predicts, notes)
    return Study(
        sound,
        None if options.test is None else build_test_design(source, sound.design, options.test, notes),
        options,
        response,
        partitions.origin,
        (sum(census.lengths), partitions.head.shape[1]),
        [source.inputs, partitions.head.columns.tolist()],
        (*notes, *aliased_columns(sound)),
    )


def _design(source: Source, response: Variable, family: Family, encoder: Encoder, rows: CompleteRows) -> Design:
    x, y = finite_matrix(encoder, rows.predictors), response_values(response, rows.response, family)
    weights = rows.roles.get("weights")
    return Design(rows.predictors, rows.response, encoder, response, x, y, weights, family=family, plan=source.plan)


def _encoder(
    source: Source,
    census: Census,
    sample: Callable[[], CompleteRows],
    designed: Callable[[Encoder, CompleteRows], Design],
    notes: list[str],
) -> Encoder:
    """A filling for each fold would need every row reduced once for each, so one is learnt from the sample."""
    witnesses, to_fill, steps = census.witnesses[0], census.rows["to_fill"], []
    if to_fill or source.missing == "fill":
        numeric = set(witnesses.select_dtypes(np.float64).columns)
        steps = [unlearnt_fill(source, numeric, False).learn(sample().predictors, np.empty(0), None)]
        witnesses = steps[0].apply(witnesses)
    encoder = Encoder.learn(source.specification, witnesses, set())
    if not (varying := np.diff(encoder.starts) > 0).all():
        notes.append(constant_terms_note(encoder, varying))
    encoder = replace(encoder.restricted_to(varying), steps=steps)
    if not encoder.terms:
        raise InputError("There is no predictor to choose from.")
    if to_fill:
        encoder = indicated(designed(encoder, sample()), [np.arange(len(sample().response))])
        assert encoder.fill is not None
        learnt = f"The filling was learnt from a sample of {counted(len(sample().response), 'row')}."
        notes.append(fill_note(encoder.fill, to_fill, pd.Series(census.gaps), learnt))
    return encoder


def _factor_inputs(source: Source, head: pd.DataFrame) -> list[list[str]]:
    """The columns behind each factor, whose levels the census has to find."""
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
