"""A study of partitioned rows, in two passes: a census, then a small factor for each fold."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import expressions
from modelsel.design.building import build_test_design, constant_terms_note
from modelsel.design.choosing import match_terms
from modelsel.design.cleaning import clean
from modelsel.design.design import Design, finite_matrix
from modelsel.design.encoder import Encoder
from modelsel.design.families import Family
from modelsel.design.source import Source, complete_rows, row_notes
from modelsel.design.variables import Variable
from modelsel.errors import InputError
from modelsel.numerics.summary import RowSummary
from modelsel.phrases import counted, listed
from modelsel.resampling.copies import tells_rows_apart
from modelsel.resampling.folds import DEFAULT_FOLDS, Dependence, Folds, numbered
from modelsel.resampling.passes import Census, Dealer, FoldDigest, Reader, digest_folds, stacked, take_census
from modelsel.resampling.streamed import FoldStore, StreamedRows
from modelsel.resampling.streamed_sweeps import sweep_partitions
from modelsel.study.declaring import as_list
from modelsel.study.family_checks import family_notes
from modelsel.study.options import Options
from modelsel.study.study import Study, aliased_columns, family_of, source_of
from modelsel.tables.partitioned import open_partitions

_SAMPLED_SCORES = {"gaussian": "MAE", "binomial": "the AUC and Brier score", "poisson": "RMSE"}


def streamed_study(data: Any, response: Any, options: Options) -> Study:
    if unsupported := options.needing_memory + ["a vector as the response"] * (not isinstance(response, str | None)):
        raise InputError(f"Out of core, these are not available: {listed(unsupported)}.")
    partitions = open_partitions(data)
    source = source_of(partitions.head, response, options)
    if source.repeated_id is not None:
        source = replace(source, roles={**source.roles, "group": source.repeated_id})
    head = clean(partitions.head, source.inputs, source.plan)
    roles = list(source.roles.values())
    columns = list(dict.fromkeys([*source.inputs, *source.response_inputs, *roles]))
    reader = Reader(source.with_rows(pd.DataFrame()), partitions.chunks, columns, options.workers)

    census = take_census(partitions, reader, _factor_inputs(source, head))
    missing = census.missing[0] if census.missing else pd.Series()
    notes = [*(note for note in census.notes if note not in partitions.origin.notes), *source.notes]
    notes += row_notes(census.used, census.incomplete, census.weightless, missing)
    if census.incomplete and options.missing_rule != "drop":
        notes.append("Streamed rows are not filled. With --missing fill a file is read whole, and its gaps are filled.")
    encoder = Encoder.learn(source.specification, census.witnesses[0], set())
    if not (varying := np.diff(encoder.starts) > 0).all():
        notes.append(constant_terms_note(encoder, varying))
        encoder = encoder.restricted_to(varying)
    if not encoder.terms:
        raise InputError("There is no predictor to choose from.")
    kept = match_terms(encoder.term_names, as_list(options.keep))
    target, family = (
        Variable(*source.specification.response),
        family_of(source, replace(complete_rows(source), response=census.responses[0]), options),
    )

    dealer = _dealer(source, census, options)
    digest = partial(digest_folds, partitions, reader, dealer, census.lengths, response=target, family=family)
    digests = digest(encoder)
    folds = _in_order(digests)
    if len(folds) < 2:
        raise InputError("Every row fell into one fold; at least two are needed.")
    if family.levels:
        _require_both_classes(target, family, _summaries(folds))
    sweep = partial(sweep_partitions, partitions, reader, dealer, census.lengths, target, family, sorted(digests))
    store = FoldStore(lambda other: _summaries(_in_order(digest(other))), sweep, encoder, _summaries(folds))
    table, facts = stacked([fold.predictors for fold in folds]), pd.concat([fold.facts for fold in folds])
    weights = facts["weight"].to_numpy() if "weights" in source.roles else None
    observed, x = stacked([fold.observed for fold in folds]), finite_matrix(encoder, table)
    design = Design(table, observed, encoder, target, x, facts["y"].to_numpy(), weights, kept, family, source.plan)
    labels = np.repeat(np.arange(len(folds)), [len(fold.facts) for fold in folds])
    index, given = np.arange(len(labels)), dealer.by == "folds"
    dependence = Dependence(numbered(facts["group"]), column=source.roles.get("group"))
    rows = StreamedRows(
        design, index, dependence, Folds(labels[None]), options.seed, given,
        options.workers, store=store, members=tuple(range(len(folds))),
    )  # fmt: skip
    if not rows.totals.total_squares:
        raise InputError(f"The response {target.label!r} is constant, so there is nothing to predict.")
    notes += family_notes(design, float(rows.totals.mean[-1]), options)
    notes.append(
        f"The rows were streamed. Fits and errors cover all {census.used:,}; plots, diagnostics and "
        f"{_SAMPLED_SCORES[family.name]} use a sample of {counted(len(design), 'row')}."
    )
    return Study(
        rows,
        None if options.test is None else build_test_design(source, design, options.test, notes),
        options,
        response,
        partitions.origin,
        (sum(census.lengths), partitions.head.shape[1]),
        [source.inputs, partitions.head.columns.tolist()],
        (*notes, *aliased_columns(rows)),
    )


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


def _dealer(source: Source, census: Census, options: Options) -> Dealer:
    if "folds" in source.roles:
        labels = tuple(sorted(census.fold_labels, key=lambda label: (len(label), label)))
        return Dealer("folds", len(labels), options.seed, labels)
    identified = tells_rows_apart(len(np.unique(census.sketch[:, 0])), len(census.sketch))
    by = "group" if "group" in source.roles else "content" if identified and not options.is_off("group") else "position"
    return Dealer(by, options.folds or DEFAULT_FOLDS, options.seed)


def _in_order(digests: dict[int, FoldDigest]) -> list[FoldDigest]:
    return [digests[fold] for fold in sorted(digests)]


def _summaries(folds: list[FoldDigest]) -> list[RowSummary]:
    return [fold.summary for fold in folds]
