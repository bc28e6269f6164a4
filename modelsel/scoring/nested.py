"""Measure prediction error: whole procedures rerun inside outer folds, or scored on rows that they never saw."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from modelsel.design import Design, Encoder
from modelsel.errors import InputError
from modelsel.numerics.arrays import Floats, Indices
from modelsel.phrases import counted
from modelsel.resampling import Rows, numbered, run_each
from modelsel.scoring.assessment import Assessment
from modelsel.study import Candidate, Choice, Study, describe_folds, null_model

ACTIVITY = "Rerunning each method inside the outer folds"


class _Forecast(NamedTuple):
    """Some rows' predictions in the study's units, with their mean loss, and on the scale that was fitted."""

    loss: float
    predicted: Floats
    fitted: Floats


@dataclass(frozen=True, eq=False)
class _Score:
    """One candidate on one split. Its rows are predicted as the `fold` allows, as if their groups were `new`, and as if
    those were `known`. `y` is their response on the scale that was fitted, and `by_size` has the loss, on that scale,
    of the best model of each size."""

    fold: _Forecast
    new: _Forecast
    known: _Forecast
    y: Floats
    size: float = np.nan
    tuning_loss: float = np.nan
    by_size: dict[int, float] = field(default_factory=dict)
    model: tuple[Encoder, Floats] | None = None
    failure: str | None = None


@dataclass(frozen=True, eq=False)
class _Split:
    weight: float
    baseline: float
    observed: Floats
    scores: list[_Score]


class _Rerun(NamedTuple):
    assessment: Assessment
    scores: list[_Score]  # of one repeat
    by_size: pd.Series


def nested(study: Study, candidates: Sequence[Candidate]) -> list[Assessment]:
    """Rerun each candidate, with its own tuning, inside the same outer folds."""
    return [found.assessment for found in _rerun(study, candidates)]


def out_of_fold(study: Study, candidate: Candidate, is_known: bool = False) -> tuple[Floats, Floats, Indices]:
    """One repeat's observed and fitted values on the candidate's own scale, and their rows, less any failed folds."""
    [(found, scores, _)] = _rerun(study, [candidate])
    fitted = np.concatenate([(score.known if is_known else score.new).fitted for score in scores])
    finished = np.isfinite(fitted)
    return np.concatenate([score.y for score in scores])[finished], fitted[finished], np.asarray(found.index)[finished]


def fold_models(study: Study, candidate: Candidate) -> list[tuple[Encoder, Floats]]:
    """The terms and slopes that it chose in each outer fold of one repeat."""
    return [score.model for score in _rerun(study, [candidate])[0].scores if score.model]


def losses_by_size(study: Study, candidate: Candidate) -> pd.Series:
    """With the search redone in each of the study's folds, which are usually those of its assessment."""
    rows = study.rows
    if rows.for_assessment() is rows:
        return _rerun(study, [candidate])[0].by_size
    task = partial(_score_split, rows, [candidate])
    return _by_size(rows.side_by_side(task, range(len(rows.folds.splits)), ACTIVITY), 0)


def on_some_folds(study: Study, candidates: Sequence[Candidate], numbers: Sequence[int]) -> list[tuple[Floats, Floats]]:
    """Each candidate's losses and sizes in those outer folds."""
    splits = _splits(study, [candidate.for_resampling() for candidate in candidates], numbers)
    by_candidate = zip(*(split.scores for split in splits), strict=True)
    return [(np.array([s.fold.loss for s in own]), np.array([s.size for s in own])) for own in by_candidate]


def _by_size(splits: list[_Split], place: int) -> pd.Series:
    weights = np.array([split.weight for split in splits])
    return pd.DataFrame([split.scores[place].by_size for split in splits], dtype=float).T @ (weights / weights.sum())


def _splits(study: Study, candidates: Sequence[Candidate], numbers: Sequence[int]) -> list[_Split]:
    """No candidate runs a fold twice."""
    rows = study.rows.for_assessment()
    known = study.memory.setdefault("splits", {})
    lacking = {number: [own for own in candidates if (own, number) not in known] for number in numbers}
    pending = [(own, number) for number, own in lacking.items() if own]
    task = partial(_score_pending, rows)
    if all(candidate.selector.may_be_forked for candidate in candidates):
        found = rows.side_by_side(task, pending, ACTIVITY)
    else:
        found = run_each(task, pending, rows.jobs, ACTIVITY, cluster=True)
    for (own, number), split in zip(pending, found, strict=True):
        known |= {(each, number): replace(split, scores=[score]) for each, score in zip(own, split.scores, strict=True)}
    return [
        replace(known[candidates[0], number], scores=[known[own, number].scores[0] for own in candidates])
        for number in numbers
    ]


def _score_pending(rows: Rows, pending: tuple[Sequence[Candidate], int]) -> _Split:
    return _score_split(rows, *pending)


def _rerun(study: Study, candidates: Sequence[Candidate]) -> list[_Rerun]:
    procedures = [candidate.for_resampling() for candidate in candidates]
    if pending := [p for p in dict.fromkeys(procedures) if ("nested", p) not in study.memory]:
        rows = study.rows.for_assessment()
        splits = _splits(study, pending, range(len(rows.folds.splits)))
        for place, procedure in enumerate(pending):
            scores = [split.scores[place] for split in splits]
            found = _pooled(rows, splits, scores, [score.fold for score in scores])
            if rows.has_group_intercepts or any(score.known is not score.new for score in scores):
                found = replace(found, known=_pooled(rows, splits, scores, [score.known for score in scores]))
            study.memory["nested", procedure] = _Rerun(found, scores[: rows.folds.count], _by_size(splits, place))
    return [study.memory["nested", procedure] for procedure in procedures]


def _score_split(rows: Rows, candidates: Sequence[Candidate], number: int) -> _Split:
    index = rows.test_index(number)
    try:
        training = rows.training(number)
    except InputError as error:
        return _Split(1.0, np.nan, rows.design.y[index], [_failed(rows, number, error)] * len(candidates))
    design, scores = training.design, []
    for candidate in candidates:
        try:
            scores.append(_score(rows, number, design, candidate, candidate.choose(candidate.seen(training))))
        except InputError as error:
            scores.append(_failed(rows, number, error))
    null = null_model(training)
    baseline = rows.mean_loss(index, null, design, null.predict(design, index))
    return _Split(rows.part(design, index).weight, baseline, design.y[index], scores)


def _score(rows: Rows, number: int, design: Design, candidate: Candidate, choice: Choice) -> _Score:
    index, own = rows.test_index(number), choice.rows.design

    def forecast(fitted: Floats) -> _Forecast:
        predicted = candidate.in_units(choice, fitted)
        return _Forecast(rows.mean_loss(index, choice.predictor, own, predicted, design), predicted, fitted)

    fold = new = known = forecast(candidate.fitted(choice, own, index))
    if (shifts := choice.shifts(own, index)) is not None:
        fold = known = forecast(candidate.fitted(choice, own, index, shifts))
    elif choice.pooling is not None and rows.dependence.groups is not None:
        groups = numbered(rows.dependence.groups[rows.folds.test(*rows.folds.splits[number])])
        shifts, closer = choice.pooling.from_the_others(own.outcomes(index), choice.linear.eta(own, index), groups)
        fitted, y = candidate.fitted(choice, own, index, shifts), own.y[index]
        known = forecast(y + (fitted - y) * closer if own.family.is_quadratic else fitted)
    elif choice.variances and choice.variances.from_the_others and rows.dependence.groups is not None:
        groups = numbered(rows.dependence.groups[rows.folds.test(*rows.folds.splits[number])])
        known = forecast(own.y[index] - choice.variances.from_the_others(own, index, own.y[index] - new.fitted, groups))
    if not np.isfinite(fold.loss):
        raise InputError("Its predictions are not finite numbers.")
    by_size = {
        each.size: rows.mean_loss(index, each.predictor, own, each.predict(own, index))
        for each in choice.of_each_size()
    }
    model = (own.encoder, choice.slopes) if choice.has_coefficients else None
    return _Score(fold, new, known, own.y[index], choice.size, _tuning_loss(candidate, choice), by_size, model)


def _tuning_loss(candidate: Candidate, choice: Choice) -> float:
    """A score on another scale cannot stand beside the others."""
    return np.nan if candidate.is_rescaled else choice.rows.design.family.metric.alone(choice.tuning_loss)


def _failed(rows: Rows, number: int, error: InputError) -> _Score:
    y = np.full(len(rows.test_index(number)), np.nan)
    nothing = _Forecast(np.nan, rows.design.family.at_one_eta(np.nan, len(y)), y)
    return _Score(nothing, nothing, nothing, y, failure=f"fold {number + 1}: {error.args[0]}")


def _pooled(rows: Rows, splits: list[_Split], scores: list[_Score], forecasts: list[_Forecast]) -> Assessment:
    folds, family = rows.folds, rows.design.family
    shares = np.array([split.weight for split in splits]) / sum(split.weight for split in splits)
    losses, predicted = (
        np.array([each.loss for each in forecasts]),
        np.concatenate([each.predicted for each in forecasts]),
    )
    tests = [rows.test_index(number) for number in range(len(splits))]
    index, once = np.concatenate(tests), sum(map(len, tests[: folds.count]))
    # A response such as scale(y) is learnt again in each fold.
    observed = np.concatenate([split.observed for split in splits])
    weights = _weights(rows.design)[index]
    errors = family.errors(observed, predicted)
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
        observed=observed[:once],
        predicted=predicted[:once],
        weights=weights[:once],
        failures=tuple(score.failure for score in scores if score.failure),
        fold_starts=tuple(np.cumsum(list(map(len, tests[: folds.count - 1]))).tolist()),
        index=index[:once],
    )


def on_holdout(study: Study, candidate: Candidate, choice: Choice) -> Assessment:
    assert study.holdout is not None
    holdout = study.holdout
    family = study.design.family
    predicted = candidate.predict(choice, holdout.encoded_by(choice.rows.design.encoder))
    found = Assessment.of_rows(family, counted(len(holdout), "held-out row"), holdout.y, predicted, _weights(holdout))
    null = null_model(study.rows).predict(holdout)
    return replace(
        found,
        baseline=family.metric.score(found.shares @ family.metric.losses(holdout.y, null)),
        size=choice.size,
        tuning_score=family.metric.score(_tuning_loss(candidate, choice)),
    )


def _weights(design: Design) -> Floats:
    return np.broadcast_to(1.0, len(design)) if design.weights is None else design.weights
