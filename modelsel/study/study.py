"""What all analyses of one table share: its design, its folds, its held-out rows, and the notes on them."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import expressions
from modelsel.design.building import (
    MIN_ROWS,
    CompleteRows,
    Source,
    build_design,
    build_test_design,
    complete_rows,
    learn_response,
    row_notes,
    settle_roles,
)
from modelsel.design.design import Design
from modelsel.design.families import Family, settle_family
from modelsel.errors import InputError
from modelsel.numerics.least_squares import least_squares
from modelsel.phrases import counted, listed
from modelsel.resampling.copies import find_copies, predictors_identify_rows, row_hashes
from modelsel.resampling.folds import DEFAULT_FOLDS, Dependence, Folds, numbered
from modelsel.resampling.rows import Rows
from modelsel.resampling.samplers import Sampler, make_sampler
from modelsel.study.declaring import as_list
from modelsel.study.family_checks import family_notes, folds_for_classes, require_positive_exposure
from modelsel.study.options import Options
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
            return self.origin.sha256 or (self.parent or self).checksum
        if self.rows.is_sample:  # a Dask DataFrame has no file, and its rows are never held together
            return ""
        digest = hashlib.sha256(np.ascontiguousarray(self.design.y).data)
        digest.update(np.ascontiguousarray(self.design.x).data)
        return digest.hexdigest()

    @property
    def scheme(self) -> str:
        """The cross-validation, as a phrase."""
        return describe_folds(self.rows, self.options)


def describe_folds(rows: Rows, options: Options) -> str:
    folds = rows.folds
    if folds.ordered:
        return f"{folds.count}-fold forward cross-validation in time order"
    kind = "leave-one-out" if folds.count == len(rows.index) else f"{folds.count}-fold"
    if rows.dependence.events is not None and not rows.given and folds.count < len(rows.index):
        kind = f"stratified {kind}"
    detail = " on the given folds" if rows.given else " by group" if options.group is not None else ""
    return f"{kind} cross-validation{detail}" + (f", repeated {folds.repeats} times" if folds.repeats > 1 else "")


def response_of(response: Any, options: Options) -> Any:
    if (response is None) == (options.formula is None):
        raise InputError("Give the response with -y, or a formula with --formula: one of the two.")
    if options.formula is not None and "~" not in options.formula:
        raise InputError(f"The formula {options.formula!r} has no ~. It should look like 'y ~ a * b + log(c)'.")
    return options.formula if response is None else response


def source_of(data: Any, response: Any, options: Options) -> Source:
    predictors, exclude = as_list(options.predictors), as_list(options.exclude)
    exposure = as_list(options.exposure)
    source = settle_roles(data, response_of(response, options), predictors, exclude + exposure, options.roles)
    columns = [match_column(source.table, name) for name in exposure]
    for column in columns:
        require_positive_exposure(source.table, column)
    offsets = [expressions.call("log", {"column": column}) for column in columns]
    return replace(source, specification=replace(source.specification, offsets=source.specification.offsets + offsets))


def family_of(source: Source, rows: CompleteRows, options: Options) -> Family:
    response = learn_response(source, rows)
    values = expressions.evaluate(response.expression, rows.response)
    return settle_family(options.family, options.event, options.exposure is not None, values, response.label)


def study_in_memory(data: Any, response: Any, options: Options) -> Study:
    source = source_of(data, response, options)
    complete = complete_rows(source)
    notes = source.notes + row_notes(len(complete.response), complete.incomplete, complete.weightless, complete.missing)
    design = build_design(source, complete, family_of(source, complete, options), as_list(options.keep), notes)
    notes += family_notes(design, options)
    dependence = _dependence(design, complete.roles, options, notes)
    if design.family.levels and options.rng == "numpy":
        dependence = replace(dependence, events=design.y)
    labels, holdout = complete.roles.get("folds"), None
    sampler = make_sampler(options.rng, int(options.seed))
    if options.train_fraction is not None:
        as_r = options.rng != "numpy" and options.group is None and options.time is None
        train, test = dependence.holdout(options.train_fraction, sampler, as_r)
        if len(train) < MIN_ROWS or not len(test):
            raise InputError(
                f"--train-fraction {options.train_fraction} leaves {counted(len(train), 'row')} to train on and "
                f"{len(test)} to hold out; at least {MIN_ROWS} and 1 are needed."
            )
        whole = design.learnt_from(train)
        design, holdout = whole.take(train), whole.take(test)
        dependence = Dependence(np.arange(len(train))) if as_r else dependence.of(train)
        labels = None if labels is None else labels[train]
    elif options.test is not None:
        holdout = build_test_design(source, design, options.test, notes)
    if holdout is not None:
        notes += _copied_test_rows(design, holdout)
    usual = folds_for_classes(design, options.folds if labels is None else 2, DEFAULT_FOLDS)
    folds = _draw_folds(dependence, options, sampler, usual) if labels is None else _given_folds(labels)
    rows = Rows(
        design, np.arange(len(design)), dependence, folds, int(options.seed), labels is not None, options.workers
    )
    return Study(
        rows,
        holdout,
        options,
        response if isinstance(response, str) else None,
        origin(source.table),
        source.table.shape,
        [source.inputs, source.table.columns.tolist()],
        (*notes, *_absent_levels(rows), *aliased_columns(rows)),
    )


def _dependence(design: Design, roles: dict[str, Any], options: Options, notes: list[str]) -> Dependence:
    if "time" in roles:
        return Dependence(numbered(roles["time"]), ordered=True)
    copies = find_copies(design.x, design.y)
    units = numbered(roles["group"]) if "group" in roles else np.arange(len(design))
    if copies is not None:
        together = options.rng == "numpy" and options.given_folds is None
        count = len(design) - int(copies.max()) - 1
        notes.append(
            f"{counted(count, 'row')} {'is an exact copy of another' if count == 1 else 'are exact copies of others'}. "
            + (
                "Copies stay in one fold, so that no row is predicted from its twin."
                if together
                else "These folds are used as they are and may part copies, which flatters cross-validated errors."
            )
        )
        if together:
            units = _joined(units, copies) if "group" in roles else copies
    return Dependence(units, groups=numbered(roles["group"]) if "group" in roles else None)


def _joined(groups: Any, copies: Any) -> Any:
    """Groups that share a copied row become one."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = int(groups.max() + copies.max()) + 2
    links = coo_array((np.ones(len(groups)), (groups, groups.max() + 1 + copies)), shape=(size, size))
    return numbered(connected_components(links, directed=False)[1][groups])


def _draw_folds(dependence: Dependence, options: Options, sampler: Sampler, usual: int) -> Folds:
    most = dependence.most_folds
    count = min(usual, most) if options.folds is None else most if options.folds == "loo" else options.folds
    if count > most:
        what = "times" if dependence.ordered else "groups" if options.group is not None else "distinct rows"
        raise InputError(f"--folds {count} is more than {dependence.count:,} {what} allow. Use at most {most:,}.")
    return dependence.folds(int(count), options.repeats, sampler)


def _given_folds(labels: Any) -> Folds:
    folds = Folds(numbered(labels)[None])
    if folds.count < 2:
        raise InputError("The given folds put every row in one fold; at least two are needed.")
    return folds


def _copied_test_rows(design: Design, holdout: Design) -> list[str]:
    copied = np.count_nonzero(np.isin(row_hashes(holdout.x, holdout.y), row_hashes(design.x, design.y)))
    if not copied or not predictors_identify_rows(design.x, design.y):
        return []
    verb = "is a copy of a training row" if copied == 1 else "are copies of training rows"
    return [f"{copied:,} of the {counted(len(holdout), 'held-out row')} {verb}, which flatters the error on them."]


def _absent_levels(rows: Rows) -> list[str]:
    design, labels = rows.design, rows.folds.labels[0]
    rare = []
    for variable in design.encoder.variables:
        if variable.levels is not None:
            values = np.asarray(expressions.evaluate(variable.expression, design.table))
            spread = pd.Series(labels).groupby(values).nunique()
            rare += [f"{variable.label} = {level}" for level in variable.levels if spread.get(level, 0) < 2]
    if not rare:
        return []
    return [
        f"Some levels are absent from a training fold: {listed(rare)}. There a level gets no effect of its own, "
        "so its rows are predicted as the baseline level's, and every method is scored on them."
    ]


def aliased_columns(rows: Rows) -> list[str]:
    if rows.is_wide:
        return []
    summary = rows.summary
    if summary.well_conditioned and summary.norms.all():
        return []
    aliased = np.setdiff1d(np.arange(summary.width), least_squares(summary, np.arange(summary.width)).basis)
    if not len(aliased):
        return []
    names = listed([rows.design.encoder.column_names[column] for column in aliased])
    return [f"Aliased, that is, determined by earlier columns: {names}. Degrees of freedom are counted by rank."]
