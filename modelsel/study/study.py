"""What all analyses of one table share: its design, its folds, its held-out rows, and the notes on them."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from modelsel.design import expressions
from modelsel.design.building import build_design, build_test_design, learn_response
from modelsel.design.design import Design
from modelsel.design.formula import Specification
from modelsel.design.rivals import with_rivals
from modelsel.design.source import CompleteRows, Source, complete_rows, row_notes, settle_roles
from modelsel.errors import InputError
from modelsel.families.family import Family, settle_family
from modelsel.numerics.linear.least_squares import least_squares
from modelsel.options.declaring import as_list
from modelsel.options.shared import Options
from modelsel.phrases import listed
from modelsel.resampling.rows import Rows
from modelsel.structure.dependence import settle_dependence, with_repeated_id
from modelsel.structure.far_values import settle_far_values
from modelsel.structure.frequencies import counts_cases, one_row_for_each_case
from modelsel.structure.leaks import find_leaks
from modelsel.study.family_checks import family_notes, require_positive_exposure
from modelsel.study.missing import fill_notes, idle_indicators, with_gap_levels, with_indicators
from modelsel.study.rare_levels import with_sound_baselines
from modelsel.study.splitting import copied_test_rows, split_rows
from modelsel.tables import Origin, match_column, origin


@dataclass(frozen=True, eq=False)
class Study:
    """`rows` are the training rows. `notes` are what a reader must know; `origin.notes` say how the file was read.

    A candidate with terms or a response of its own sees a study of its own, and is scored in that study's `parent`.
    """

    rows: Rows
    holdout: Design | None
    options: Options
    response: str | None
    origin: Origin
    shape: tuple[int, int]
    layouts: list[list[str]]
    notes: tuple[str, ...]
    # Choices and assessments by selector, so that a comparison and its methods' own results do each piece once.
    memory: dict[Any, Any] = field(default_factory=dict, repr=False)
    parent: "Study | None" = None
    rivals: Mapping[str, Specification] = field(default_factory=dict, repr=False)

    @property
    def original(self) -> "Study":
        """The study that the user asked for, in whose units and on whose folds every candidate is scored."""
        return self.parent or self

    @property
    def design(self) -> Design:
        return self.rows.design

    @property
    def n_train(self) -> int:
        return self.rows.totals.count if self.rows.is_sample else len(self.design)

    @property
    def n_test(self) -> int:
        return 0 if self.holdout is None else len(self.holdout)

    @property
    def n(self) -> int:
        """The table's rows that were used, for training or as its holdout."""
        return self.n_train + (self.n_test if self.options.train_fraction else 0)

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the file or, for data from memory, of the values that were modelled."""
        if self.parent is not None or self.origin.sha256:
            return self.origin.sha256 or self.original.checksum
        if self.rows.is_sample:  # a Dask DataFrame has no file, and its rows are never held together
            return ""
        digest = hashlib.sha256(np.ascontiguousarray(self.design.y).data)
        digest.update(np.ascontiguousarray(self.design.x).data)
        return digest.hexdigest()

    @cached_property
    def leaks(self) -> list[str]:
        """The predictors that restate the response."""
        return find_leaks(self.design) if self.parent is None else self.parent.leaks

    @property
    def group(self) -> str | None:
        """The column whose groups stay in one fold, named or found."""
        return None if self.rows.dependence.ordered else self.rows.dependence.column

    @property
    def time(self) -> str | None:
        """The column that orders the folds, named or found."""
        return self.rows.dependence.column if self.rows.dependence.ordered else None

    @property
    def scheme(self) -> str:
        """The cross-validation, as a phrase."""
        return describe_folds(self.rows)


def describe_folds(rows: Rows) -> str:
    folds = rows.folds
    if not folds.is_partition:
        return f"cross-validation on {folds.count} given splits"
    if folds.ordered:
        return f"{folds.count}-fold forward cross-validation in time order"
    kind = "leave-one-out" if folds.count == len(rows.index) else f"{folds.count}-fold"
    if rows.dependence.events is not None and not rows.given and folds.count < len(rows.index):
        kind = f"stratified {kind}"
    is_grouped = rows.dependence.column is not None or rows.dependence.groups is not None
    detail = " on the given folds" if rows.given else " by group" if is_grouped else ""
    return f"{kind} cross-validation{detail}" + (f", repeated {folds.repeats} times" if folds.repeats > 1 else "")


def response_of(response: Any, options: Options) -> Any:
    if response is None and options.formula is None and options.pooled:
        return options.rivals[0]
    if (response is None) == (options.formula is None):
        raise InputError("Give the response with -y, or a formula with --formula: one of the two.")
    if options.formula is not None and "~" not in options.formula:
        raise InputError(f"The formula {options.formula!r} has no ~. It should look like 'y ~ a * b + log(c)'.")
    return options.formula if response is None else response


def source_of(data: Any, response: Any, options: Options) -> Source:
    predictors, exclude = as_list(options.predictors), as_list(options.exclude)
    exposure, response = as_list(options.exposure), response_of(response, options)

    def settle(table: Any, roles: Mapping[str, Any]) -> Source:
        source = settle_roles(table, response, predictors, exclude + exposure, roles)
        return with_rivals(source, options.rivals, exclude + exposure, options.pooled) if options.rivals else source

    source = with_repeated_id(settle(data, roles=options.roles), settle, options)
    columns = [match_column(source.table, name) for name in exposure]
    for column in columns:
        require_positive_exposure(source.table, column)
    offsets = [expressions.call("log", {"column": column}) for column in columns]
    # A formula may have written the exposure as an offset already.
    own, *rivals = (
        replace(s, offsets=s.offsets + [o for o in offsets if expressions.call("offset", o) not in s.offsets])
        for s in source.specifications
    )
    is_named = bool(predictors) or options.pooled or (isinstance(response, str) and "~" in response)
    return replace(
        source, specification=own, rivals=dict(zip(source.rivals, rivals, strict=True)), names_predictors=is_named
    )


def family_of(source: Source, rows: CompleteRows, options: Options) -> Family:
    response = learn_response(source, rows)
    values = expressions.evaluate(response.expression, rows.response)
    return settle_family(options.family, options.event, options.exposure is not None, values, response.label)


def study_in_memory(data: Any, response: Any, options: Options) -> Study:
    source = replace(source_of(data, response, options), missing=options.missing_rule)
    complete = complete_rows(source)
    source = with_gap_levels(settle_far_values(source, complete, options), complete)
    complete = complete_rows(source) if source.fences or source.strays or source.gap_levels else complete
    notes = source.notes + row_notes(len(complete.response), complete.incomplete, complete.weightless, complete.missing)
    family = family_of(source, complete, options)
    complete = one_row_for_each_case(complete, notes) if family.levels and counts_cases(source, complete) else complete
    design = build_design(source, complete, family, as_list(options.keep), notes)
    notes += family_notes(design, float(np.average(design.y, weights=design.weights)), options)
    rows, holdout = split_rows(design, complete, settle_dependence(source, complete, design, options, notes), options)
    rows = with_indicators(with_sound_baselines(rows, not options.predicts, notes))
    notes += fill_notes(rows.design.encoder, design.table)
    if options.test is not None:
        holdout = build_test_design(source, rows.design, options.test, notes)
    if holdout is not None:
        holdout = holdout.like(rows.design)
        notes += copied_test_rows(rows.design, holdout)
    return Study(
        rows,
        holdout,
        options,
        response if isinstance(response, str) else None,
        origin(source.table),
        source.table.shape,
        [source.inputs, source.table.columns.tolist()],
        (*notes, *([] if options.pooled else aliased_columns(rows))),
        rivals=source.rivals,
    )


def aliased_columns(rows: Rows) -> list[str]:
    if rows.is_wide:
        return []
    summary = rows.summary
    if summary.well_conditioned and summary.norms.all():
        return []
    aliased = np.setdiff1d(np.arange(summary.width), least_squares(summary, np.arange(summary.width)).basis)
    encoder, idle = rows.design.encoder, idle_indicators(rows.design.encoder)
    if not (names := listed([name for column in aliased if (name := encoder.column_names[column]) not in idle])):
        return []
    return [f"Aliased, that is, determined by earlier columns: {names}. Degrees of freedom are counted by rank."]
