"""Prediction error: whole procedures rerun inside outer folds, or scored on rows that they never saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import stdtrit

from modelsel.design.design import Design
from modelsel.numerics.arrays import Floats, Indices
from modelsel.resampling.parallel import run_each
from modelsel.resampling.rows import Rows
from modelsel.study.selector import Choice, Selector
from modelsel.study.study import Study, describe_folds

LEVEL = 0.95


@dataclass(frozen=True, eq=False)
class Assessment:
    """The errors of one procedure, in the response's units.

    `losses` are mean squared errors, one for each outer split or, if not `nested`, for each held-out row; `shares`
    are their weights. `inflation` turns their variance into that of their mean. `observed` and `predicted` are
    those of one repeat. If the procedure failed anywhere, `failures` says where and why, and the scores are NaN.
    """

    nested: bool
    scheme: str
    losses: Floats
    shares: Floats
    inflation: float
    baseline_rmse: float
    mae: float
    size: float
    tuning_rmse: float
    observed: Floats
    predicted: Floats
    failures: tuple[str, ...] = ()

    @property
    def rmse(self) -> float:
        return float(np.sqrt(self.shares @ self.losses))

    @property
    def r2(self) -> float:
        """The share of the intercept-only model's squared error that is removed."""
        return round(1 - (self.rmse / self.baseline_rmse) ** 2, 13) + 0.0 if self.baseline_rmse else float("nan")

    @property
    def influence(self) -> Floats:
        """How far each loss moves the RMSE, by the delta method."""
        rmse = self.rmse
        return len(self.losses) * self.shares * (self.losses - rmse**2) / (2 * rmse or np.inf)

    def standard_error(self, influence: Floats) -> float:
        return float(np.sqrt(np.var(influence, ddof=1) * self.inflation)) if len(influence) > 1 else float("nan")

    @property
    def rmse_se(self) -> float:
        return self.standard_error(self.influence)

    @property
    def quantile(self) -> float:
        return float(stdtrit(max(len(self.losses) - 1, 1), (1 + LEVEL) / 2))

    @property
    def interval(self) -> tuple[float, float]:
        margin = self.quantile * self.rmse_se
        return float(np.maximum(self.rmse - margin, 0.0)), self.rmse + margin

    def difference_from(self, other: "Assessment") -> tuple[float, float, float]:
        """This RMSE less the other's, with its interval. Pairing on the same folds cancels their shared luck."""
        difference = self.rmse - other.rmse
        margin = self.quantile * self.standard_error(self.influence - other.influence)
        return difference, difference - margin, difference + margin


@dataclass(frozen=True, eq=False)
class _Score:
    mse: float
    predicted: Floats
    size: float = np.nan
    tuning_mse: float = np.nan
    failure: str | None = None


def nested_assessments(study: Study, selectors: Sequence[Selector]) -> list[Assessment]:
    """Rerun each selector, with its own tuning, inside the same outer folds."""
    procedures = [selector.for_resampling() for selector in selectors]
    if pending := [p for p in dict.fromkeys(procedures) if ("nested", p) not in study.memory]:
        rows = study.rows.for_assessment()
        numbers = range(len(rows.folds.splits))
        task = partial(_score_split, rows, pending)
        splits = run_each(
            task, numbers, rows.jobs, "Rerunning each method inside the outer folds", cluster=not rows.is_sample
        )
        for place, procedure in enumerate(pending):
            scores = [split[2][place] for split in splits]
            study.memory["nested", procedure] = _pooled(study, rows, scores, np.array([split[:2] for split in splits]))
    return [study.memory["nested", procedure] for procedure in procedures]


def _score_split(rows: Rows, selectors: Sequence[Selector], number: int) -> tuple[float, float, list[_Score]]:
    """The test rows' weight, the intercept-only model's error on them, and each selector's score."""
    index = rows.test_index(number)
    try:
        training = rows.training(number)
    except ValueError as error:
        return 1.0, np.nan, [_failed(number, index, error)] * len(selectors)
    test = rows.test_summary(number, training)
    baseline = test.total_squares / test.weight + (test.mean[-1] - training.totals.mean[-1]) ** 2
    scores = []
    for selector in selectors:
        try:
            choice = selector.choose(training)
            predicted = choice.predict(choice.rows.design, index)
            if rows.is_sample:
                mse = rows.test_summary(number, choice.rows).squared_errors(choice.coefficients)[0] / test.weight
            else:
                mse = np.average((rows.design.y[index] - predicted) ** 2, weights=_weights(rows.design)[index])
            if not np.isfinite(mse):
                raise ValueError("Its predictions are not finite numbers.")
            scores.append(_Score(float(mse), predicted, choice.size, choice.tuning_mse))
        except Exception as error:  # anyone's regressor may join in; its failure is reported with the results
            scores.append(_failed(number, index, error))
    return test.weight, float(baseline), scores


def _failed(number: int, index: Indices, error: Exception) -> _Score:
    return _Score(np.nan, np.full(len(index), np.nan), failure=f"fold {number + 1}: {error or type(error).__name__}")


def _pooled(study: Study, rows: Rows, scores: list[_Score], weights_and_baselines: Floats) -> Assessment:
    design, folds = rows.design, rows.folds
    weights, baselines = weights_and_baselines.T
    shares = weights / weights.sum()
    indices = [rows.test_index(number) for number in range(len(scores))]
    index, predicted = np.concatenate(indices), np.concatenate([score.predicted for score in scores])
    once = sum(map(len, indices[: folds.count]))
    # Nadeau and Bengio: training sets overlap, so the variance shrinks by 1/J + test/train, not by 1/J.
    test_to_train = 2 / (3 * folds.count) if folds.ordered else 1 / (folds.count - 1)
    return Assessment(
        nested=True,
        scheme=describe_folds(rows, study.options),
        losses=np.array([score.mse for score in scores]),
        shares=shares,
        inflation=1 / len(scores) + test_to_train,
        baseline_rmse=float(np.sqrt(shares @ baselines)),
        mae=float(np.average(np.abs(design.y[index] - predicted), weights=_weights(design)[index])),
        size=float(np.mean([score.size for score in scores])),
        tuning_rmse=float(np.sqrt(np.mean([score.tuning_mse for score in scores]))),
        observed=design.y[index[:once]],
        predicted=predicted[:once],
        failures=tuple(score.failure for score in scores if score.failure),
    )


def holdout_assessment(holdout: Design, choice: Choice) -> Assessment:
    holdout = holdout.encoded_by(choice.rows.design.encoder)
    predicted, weights = choice.predict(holdout), _weights(holdout)
    shares = weights / weights.sum()
    return Assessment(
        nested=False,
        scheme=f"{len(holdout):,} held-out row{'s' * (len(holdout) != 1)}",
        losses=(holdout.y - predicted) ** 2,
        shares=shares,
        inflation=1 / len(holdout),
        baseline_rmse=float(np.sqrt(shares @ (holdout.y - choice.rows.totals.mean[-1]) ** 2)),
        mae=float(shares @ np.abs(holdout.y - predicted)),
        size=choice.size,
        tuning_rmse=float(np.sqrt(choice.tuning_mse)),
        observed=holdout.y,
        predicted=predicted,
    )


def _weights(design: Design) -> Floats:
    return np.broadcast_to(1.0, len(design)) if design.weights is None else design.weights
