"""The prediction error of one procedure, and how sure that figure is."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtri, stdtrit

from modelsel.families import Family
from modelsel.families.metric import Metric
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.checks.classification import area_under_roc
from modelsel.numerics.joint.assumptions import concordance
from modelsel.phrases import figure

LEVEL = 0.95
# Folds share most of their training rows, so they cannot show how another sample would have moved each method's fit.
# Once pairing has cancelled the noise, that is about as large as the variance that they do show.
UNSEEN_LUCK = 2.0


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """`losses` are the metric's mean losses, one for each outer split or, if not `nested`, for each held-out row;
    `shares` are their weights. `inflation` turns their variance into that of their mean. `baseline` is the score of
    the intercept alone. `observed`, `predicted` and `weights` are those of one repeat's rows. If the procedure failed
    anywhere, `failures` says where and why, and the scores are NaN.
    """

    metric: Metric
    nested: bool
    scheme: str
    losses: Floats
    shares: Floats
    inflation: float
    baseline: float
    rmse: float
    mae: float
    size: float
    tuning_score: float
    observed: Floats
    predicted: Floats
    weights: Floats
    failures: tuple[str, ...] = ()
    fold_starts: tuple[int, ...] = ()  # where each fold after the first begins among those rows
    index: Indices | None = None  # of those rows in the study's design
    known: "Assessment | None" = None  # the same for a new row of a group that the model has seen

    @staticmethod
    def of_rows(family: Family, scheme: str, y: Floats, predicted: Floats, weights: Floats) -> "Assessment":
        """Of one model's predictions, with nothing known of how it was made."""
        errors = family.errors(y, predicted)
        shares = weights / weights.sum()
        return Assessment(
            metric=family.metric,
            nested=False,
            scheme=scheme,
            losses=family.metric.losses(y, predicted),
            shares=shares,
            inflation=1 / len(y),
            baseline=np.nan,
            rmse=float(np.sqrt(shares @ errors**2)),
            mae=float(shares @ np.abs(errors)),
            size=np.nan,
            tuning_score=np.nan,
            observed=y,
            predicted=predicted,
            weights=weights,
        )

    def __repr__(self) -> str:
        return f"<Assessment: {self.metric.label} {figure(self.score)} {self.source}>"

    @property
    def score(self) -> float:
        """The prediction error, in the family's metric."""
        return self.metric.score(self.shares @ self.losses)

    def average(self, values: Any) -> float:
        return float(np.average(values, weights=self.weights))

    @property
    def source(self) -> str:
        return "on rows that it had not seen" if self.nested else f"on {self.scheme}"

    @property
    def r2(self) -> float:
        """The share of the intercept-only model's loss that is removed."""
        return self.metric.share_removed(self.score, self.baseline) if self.baseline else float("nan")

    @property
    def brier(self) -> float:
        """Of single cases, where a row is a share of several."""
        return self.rmse**2 + self.average(self.observed * (1 - self.observed))

    @property
    def auc(self) -> float:
        """Within each fold that has both classes, and then averaged, since the folds' models have no common scale."""
        if self.failures:
            return float("nan")
        folds = np.split(np.array([self.observed, self.predicted, self.weights]), self.fold_starts, axis=1)
        areas = np.array([area_under_roc(*fold) for fold in folds])
        if np.isnan(areas).mean() > 0.5:  # as when one row is left out at a time
            return area_under_roc(self.observed, self.predicted, self.weights)
        return float(np.nanmean(areas))

    @property
    def accuracy(self) -> float:
        """The share of rows whose likeliest class is theirs."""
        return float("nan") if self.failures else self.average(self.predicted.argmax(axis=1) == self.observed)

    @property
    def concordance(self) -> float:
        """Within each fold, and then averaged, as `auc` is."""
        return self.concordance_with_se[0]

    @cached_property
    def concordance_with_se(self) -> tuple[float, float]:
        folds = np.split(np.array([self.observed, self.predicted, self.weights]), self.fold_starts, axis=1)
        each = pd.DataFrame([concordance(*fold) for fold in folds], columns=["value", "se"])
        error = np.sqrt((each["se"] ** 2).sum()) / max(each["se"].count(), 1)
        return float(each["value"].mean(skipna=not self.failures)), float(error)

    @property
    def influence(self) -> Floats:
        """How far each loss moves the score, by the delta method."""
        loss = self.shares @ self.losses
        excess = (self.losses - loss) / (loss or np.inf)
        return len(self.losses) * self.shares * excess * self.metric.power * self.score

    def standard_error(self, influence: Floats) -> float:
        return float(np.sqrt(np.var(influence, ddof=1) * self.inflation)) if len(influence) > 1 else float("nan")

    @property
    def score_se(self) -> float:
        """The standard error of `score`."""
        error = self.standard_error(self.influence)
        least = self.metric.least_error
        return max(error, least(self.predicted, self.weights / self.weights.sum())) if least else error

    @property
    def rmse_se(self) -> float:
        """The standard error of `rmse`, where that is the metric."""
        return self.score_se if self.metric.name == "rmse" else float("nan")

    @property
    def quantile(self) -> float:
        return float(stdtrit(max(len(self.losses) - 1, 1), (1 + LEVEL) / 2))

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of `score`."""
        if self.nested or not self.score_se > 0:
            margin = self.quantile * self.score_se
            return float(np.maximum(self.score - margin, 0.0)), self.score + margin
        # A mean of few losses is skewed like χ². A small sample often misses the large losses and so understates its
        # own variance, and it therefore never gets more degrees of freedom than normal errors would.
        freedom = min(2 * (self.metric.power * self.score / self.score_se) ** 2, 1 / (self.shares @ self.shares))
        low, high = self.score * (freedom / chdtri(freedom, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])) ** self.metric.power
        return float(low), float(high)

    def difference_from(self, other: "Assessment") -> tuple[float, float, float]:
        """This score less the other's, with its interval. Pairing on the same folds cancels their shared luck."""
        difference = self.score - other.score
        error = self.standard_error(self.influence - other.influence)
        margin = self.quantile * error * (UNSEEN_LUCK**0.5 if self.nested else 1)
        return difference, difference - margin, difference + margin

    def scores(self) -> dict[str, float]:
        """The columns of a comparison's table."""
        name = self.metric.name
        known = {} if self.known is None else {"known_group": self.known.score}
        companions = {key: getattr(self, key) for key in self.metric.companions}
        return {name: self.score, f"{name}_se": self.score_se} | known | companions

    def sentence(self, response: str, against_the_mean: bool, without: str = "the mean alone") -> str:
        if self.failures:
            cause = self.failures[0].removeprefix("fold 1: ").rstrip(".")
            return f"Its prediction error could not be measured ({cause})."
        low, high = self.interval
        spread = f" (95% interval {figure(low)} to {figure(high)})" if np.isfinite(high) else ""
        source = f"by nested {self.scheme}" if self.nested else f"on {self.scheme}"
        if self.score <= 1e-9 * self.baseline:
            return f"It predicts {response} exactly, but for rounding, {source}."
        baseline = f"; {without} gives {figure(self.baseline)}" if against_the_mean else ""
        score = f"{'an' if self.metric.label.isupper() else 'a'} {self.metric.label} of {figure(self.score)}"
        ranking = ""
        if "auc" in self.metric.companions and against_the_mean and np.isfinite(self.auc):
            ranking = f" Its AUC is {self.auc:.3f}, and its Brier score {figure(self.brier)}."
        if "concordance" in self.metric.companions:
            ranking = f" Its concordance is {self.concordance:.3f}."
        return f"It predicts {response} with {score}{spread}, {source}{baseline}.{ranking}"
