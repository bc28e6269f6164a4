"""Measure prediction error: whole procedures rerun inside outer folds, or scored on rows that they never saw."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import Design
from modelsel.errors import InputError
from modelsel.numerics.arrays import Floats, Indices
from modelsel.phrases import counted
from modelsel.resampling import Rows, run_each
from modelsel.scoring.assessment import Assessment
from modelsel.study import Candidate, Choice, Study, describe_folds, null_model


@dataclass(frozen=True, eq=False)
class _Score:
    """One candidate on one split. `rows` has the columns observed and predicted, in the study's units, and then the
    same on the scale that the candidate was fitted on, and the row's number. `by_size` has the loss, on that scale, of
    its best model of each size."""

    loss: float
    rows: Floats
    size: float = np.nan
    tuning_loss: float = np.nan
    by_size: dict[int, float] = field(default_factory=dict)
    failure: str | None = None


@dataclass(frozen=True, eq=False)
class _Split:
    weight: float
    baseline: float
    scores: list[_Score]


def nested(study: Study, candidates: Sequence[Candidate]) -> list[Assessment]:
    """Rerun each candidate, with its own tuning, inside the same outer folds."""
    return [assessment for assessment, _, _ in _rerun(study, candidates)]


def out_of_fold(study: Study, candidate: Candidate) -> tuple[Floats, Floats, Indices]:
    """One repeat's observed and fitted values on the candidate's own scale, and their rows, less any failed folds."""
    [(_, rows, _)] = _rerun(study, [candidate])
    observed, fitted, index = rows[np.isfinite(rows).all(axis=1)].T
    return observed, fitted, index.astype(np.intp)


def losses_by_size(study: Study, candidate: Candidate) -> pd.Series:
    """With the search redone in each of the study's folds, which are usually those of its assessment."""
    rows = study.rows
    if rows.for_assessment() is rows:
        return _rerun(study, [candidate])[0][2]
    return _by_size(_splits(rows, [candidate]), 0)


def _by_size(splits: list[_Split], place: int) -> pd.Series:
    weights = np.array([split.weight for split in splits])
    return pd.DataFrame([split.scores[place].by_size for split in splits], dtype=float).T @ (weights / weights.sum())


def _splits(rows: Rows, candidates: Sequence[Candidate]) -> list[_Split]:
    task, numbers = partial(_score_split, rows, candidates), range(len(rows.folds.splits))
    return run_each(task, numbers, rows.jobs, "Rerunning each method inside the outer folds", not rows.is_sample)


def _rerun(study: Study, candidates: Sequence[Candidate]) -> list[tuple[Assessment, Floats, pd.Series]]:
    procedures = [candidate.for_resampling() for candidate in candidates]
    if pending := [p for p in dict.fromkeys(procedures) if ("nested", p) not in study.memory]:
        rows = study.rows.for_assessment()
        splits = _splits(rows, pending)
        for place, procedure in enumerate(pending):
            study.memory["nested", procedure] = *_pooled(rows, splits, place), _by_size(splits, place)
    return [study.memory["nested", procedure] for procedure in procedures]


def _score_split(rows: Rows, candidates: Sequence[Candidate], number: int) -> _Split:
    index = rows.test_index(number)
    try:
        training = rows.training(number)
    except InputError as error:
        return _Split(1.0, np.nan, [_failed(number, index, error)] * len(candidates))
    design, scores = training.design, []

    def loss_of(predictor: Any, own: Design, predicted: Floats, scored: Design) -> float:
        """Streamed rows are scored on all of the fold, and not on its sample."""
        if rows.is_sample:
            return float(own.family.mean_losses(rows.part(own, index), predictor.models)[0])
        return scored.mean_loss(predicted, index)

    for candidate in candidates:
        try:
            choice = candidate.choose(candidate.seen(training))
            own = choice.rows.design
            predicted = candidate.predict(choice, own, index)
            fitted = choice.predict(own, index) if candidate.transforms_response else predicted
            if not np.isfinite(loss := loss_of(choice.predictor, own, predicted, design)):
                raise InputError("Its predictions are not finite numbers.")
            pairs = np.column_stack([design.y[index], predicted, own.y[index], fitted, index])
            sizes = choice.of_each_size()
            by_size = {each.size: loss_of(each.predictor, own, each.predict(own, index), own) for each in sizes}
            scores.append(_Score(loss, pairs, choice.size, _tuning_loss(candidate, choice), by_size))
        except InputError as error:
            scores.append(_failed(number, index, error))
    null = null_model(training)
    return _Split(rows.part(design, index).weight, loss_of(null, design, null.predict(design, index), design), scores)


def _tuning_loss(candidate: Candidate, choice: Choice) -> float:
    """A score on another scale cannot stand beside the others."""
    return np.nan if candidate.transforms_response else choice.tuning_loss


def _failed(number: int, index: Indices, error: InputError) -> _Score:
    return _Score(np.nan, np.full((len(index), 5), np.nan), failure=f"fold {number + 1}: {error.args[0]}")


def _pooled(rows: Rows, splits: list[_Split], place: int) -> tuple[Assessment, Floats]:
    """With the columns of `out_of_fold`."""
    folds, family, scores = rows.folds, rows.design.family, [split.scores[place] for split in splits]
    shares = np.array([split.weight for split in splits]) / sum(split.weight for split in splits)
    losses, pairs = np.array([score.loss for score in scores]), np.vstack([score.rows for score in scores])
    weights = _weights(rows.design)[np.concatenate([rows.test_index(number) for number in range(len(splits))])]
    errors, once = pairs[:, 0] - pairs[:, 1], sum(len(score.rows) for score in scores[: folds.count])
    squares = shares @ losses if family.metric.name == "rmse" else np.average(errors**2, weights=weights)
    return Assessment(
        metric=family.metric,
        nested=True,
        scheme=describe_folds(rows),
        losses=losses,
        shares=shares,
        # Nadeau and Bengio: training sets overlap, so the variance shrinks by 1/J + test/train, not by 1/J.
        inflation=1 / len(scores) + folds.test_to_train,
        baseline=family.metric.score(shares @ [split.baseline for split in splits]),
        rmse=float(np.sqrt(squares)),
        mae=float(np.average(np.abs(errors), weights=weights)),
        size=float(np.mean([score.size for score in scores])),
        tuning_score=family.metric.score(np.mean([score.tuning_loss for score in scores])),
        observed=pairs[:once, 0],
        predicted=pairs[:once, 1],
        weights=weights[:once],
        failures=tuple(score.failure for score in scores if score.failure),
        fold_starts=tuple(np.cumsum([len(score.rows) for score in scores[: folds.count - 1]]).tolist()),
    ), pairs[:once, 2:]


def on_holdout(study: Study, candidate: Candidate, choice: Choice) -> Assessment:
    assert study.holdout is not None
    holdout, metric = study.holdout, study.design.family.metric
    predicted = candidate.predict(choice, holdout.encoded_by(choice.rows.design.encoder))
    weights, errors = _weights(holdout), holdout.y - predicted
    shares, null = weights / weights.sum(), null_model(study.rows).predict(holdout)
    return Assessment(
        metric=metric,
        nested=False,
        scheme=counted(len(holdout), "held-out row"),
        losses=metric.losses(holdout.y, predicted),
        shares=shares,
        inflation=1 / len(holdout),
        baseline=metric.score(shares @ metric.losses(holdout.y, null)),
        rmse=float(np.sqrt(shares @ errors**2)),
        mae=float(shares @ np.abs(errors)),
        size=choice.size,
        tuning_score=metric.score(_tuning_loss(candidate, choice)),
        observed=holdout.y,
        predicted=predicted,
        weights=weights,
    )


def _weights(design: Design) -> Floats:
    return np.broadcast_to(1.0, len(design)) if design.weights is None else design.weights
