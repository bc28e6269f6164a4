"""Cut a design's rows into a holdout and folds, as the options ask."""

from dataclasses import replace
from typing import Any

import numpy as np

from modelsel.design import MIN_ROWS, CompleteRows, Design
from modelsel.errors import InputError
from modelsel.limits import require_memory
from modelsel.notes import Note
from modelsel.numerics.arrays import Indices
from modelsel.options import Options, Request
from modelsel.phrases import counted
from modelsel.resampling import Rows, Sampler, make_sampler
from modelsel.resampling.folds import (
    DEFAULT_FOLDS,
    Dependence,
    Folds,
    ForwardFolds,
    ListedFolds,
    PositionPairs,
    numbered,
)
from modelsel.structure.copies import predictors_identify_rows, row_hashes
from modelsel.study.family_checks import folds_for_classes, too_few_of_a_class

MOST_SPLITS = 10_000


def split_rows(
    design: Design, complete: CompleteRows, dependence: Dependence, request: Request
) -> tuple[Rows, Design | None]:
    """The training rows with their folds, and the rows that `--train-fraction` holds out."""
    options = request.options
    if options.rng == "numpy":
        dependence = replace(dependence, events=design.family.strata(design.y))
    labels, positions, holdout = complete.roles.get("folds"), complete.positions, None
    sampler = make_sampler(options.rng, int(options.seed))
    if options.train_fraction is not None:
        as_r = options.rng != "numpy" and dependence.column is None
        train, test = dependence.holdout(options.train_fraction, sampler, as_r)
        if len(train) < MIN_ROWS or not len(test):
            raise InputError(
                f"--train-fraction {options.train_fraction} leaves {counted(len(train), 'row')} to train on and "
                f"{len(test)} to hold out; at least {MIN_ROWS} and 1 are needed."
            )
        whole = design.learnt_from(train)
        design, holdout = whole.take(train), whole.take(test)
        dependence = Dependence(np.arange(len(train))) if as_r else dependence.of(train)
        labels, positions = None if labels is None else labels[train], positions[train]
    if options.fold_seed is not None:
        sampler = make_sampler(options.rng, int(options.fold_seed))
    asked = 2 if options.has_given_folds else options.folds
    # An analysis that estimates coefficients can do without a prediction error.
    if (obstacle := too_few_of_a_class(design, asked)) and (request.predicts or options.folds is not None):
        raise InputError(obstacle)
    usual = folds_for_classes(design, asked, DEFAULT_FOLDS)
    if options.has_splitter:
        if isinstance(options.folds, PositionPairs):
            pairs = options.folds.among(positions, len(complete.positions) + complete.incomplete + complete.weightless)
        else:
            pairs = _pairs_of_splitter(options.folds, design, dependence)
        if len(pairs) < 2 or any(len(fit) < 2 or not len(held) or np.isin(held, fit).any() for fit, held in pairs):
            raise InputError("Give two or more splits. Each needs test rows, and at least two other rows to train on.")
        folds = ListedFolds.of(pairs, len(design))
        if folds.ordered and not dependence.ordered:
            dependence = Dependence(np.arange(len(design)), ordered=True)
    elif labels is None:
        folds = drawn_folds(dependence, options, sampler, usual)
    elif (folds := Folds(numbered(labels)[None])).count < 2:
        raise InputError("The given folds put every row in one fold; at least two are needed.")
    given = options.has_given_folds and folds.is_partition
    rows = Rows(design, np.arange(len(design)), dependence, folds, int(options.seed), given, options.workers)
    return replace(rows, shrinks_groups=request.predicts or bool(request.rivals), obstacle=obstacle), holdout


def with_horizon(rows: Rows, holdout: Design | None, options: Options) -> Rows:
    """Forward folds that predict as far as was asked, or as the held-out rows reach, or else as far as they do."""
    dependence = rows.dependence
    if not dependence.ordered:
        if options.horizon is not None:
            raise InputError("--horizon is for rows in time order, and none was found. Name their time with --time.")
        return rows
    most = dependence.count // 2
    if options.horizon is not None and options.horizon > most:
        raise InputError(
            f"--horizon {options.horizon} is more than {dependence.count:,} times can test. Use at most {most:,}."
        )
    horizon = options.horizon or min(_span(rows.design, holdout), most)
    if not horizon or options.has_given_folds or not rows.can_serve(()) or dependence.count - horizon < MIN_ROWS:
        longest = max(np.ptp(dependence.units[rows.folds.test(*split)]) + 1 for split in rows.folds.splits)
        return replace(rows, dependence=replace(dependence, horizon=int(longest)))
    count = options.folds if isinstance(options.folds, int) else DEFAULT_FOLDS
    folds = ForwardFolds.ahead(dependence.units, horizon, count)
    return replace(rows, dependence=replace(dependence, horizon=horizon), folds=folds, base=None)


def _span(design: Design, holdout: Design | None) -> int:
    """How many usual steps the held-out rows reach beyond the training rows, if their times are known."""
    if holdout is None or design.times_by is None or design.times_by.name not in (known := holdout.every_column):
        return 0
    times = np.unique(design.times_by.dropna())
    beyond = known[design.times_by.name].max() - times[-1]
    return round(beyond / np.mean(np.diff(times))) if len(times) > 1 and beyond > 0 else 0


def drawn_folds(dependence: Dependence, options: Options, sampler: Sampler, usual: int) -> Folds:
    most = dependence.most_folds
    count = min(usual, most) if options.folds is None else most if options.folds == "loo" else options.folds
    if count > most:
        what = "times" if dependence.ordered else "distinct rows" if dependence.groups is None else "groups"
        column = f" in {dependence.column}" if dependence.column else ""
        raise InputError(
            f"--folds {count} is more than {dependence.count:,} {what}{column} allow. Use at most {most:,}."
        )
    return dependence.folds(int(count), options.repeats, sampler)


def _pairs_of_splitter(splitter: Any, design: Design, dependence: Dependence) -> list[tuple[Indices, ...]]:
    try:
        if not 2 <= (count := splitter.get_n_splits(design.x, design.y, dependence.groups)) <= MOST_SPLITS:
            raise ValueError(f"it makes {counted(count, 'split')}, where 2 to {MOST_SPLITS:,} can be used.")
        require_memory(16.0 * count * len(design), "Listing its splits", "Use fewer.")
        return [tuple(map(np.sort, pair)) for pair in splitter.split(design.x, design.y, dependence.groups)]
    except ValueError as error:
        raise InputError(f"{type(splitter).__name__} cannot split these rows: {error}") from error


def copied_test_rows(design: Design, holdout: Design) -> list[Note]:
    copied = np.count_nonzero(np.isin(row_hashes(holdout.x, holdout.y), row_hashes(design.x, design.y)))
    if not copied or not predictors_identify_rows(design.x, design.y):
        return []
    verb = "is a copy of a training row" if copied == 1 else "are copies of training rows"
    text = f"{copied:,} of the {counted(len(holdout), 'held-out row')} {verb}, which flatters the error on them."
    return [Note("copied-test-rows", text, count=copied)]
