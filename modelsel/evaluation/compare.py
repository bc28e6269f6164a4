"""Which method predicts best on new rows, and which is the simplest that cannot be told from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import pandas as pd

from modelsel.design.model import Model
from modelsel.errors import InputError
from modelsel.evaluation.assessment import Assessment, nested_assessments
from modelsel.evaluation.candidates import METHODS, Methods, resolve, suitable
from modelsel.phrases import counted, figure
from modelsel.study import provenance
from modelsel.study.options import Shared
from modelsel.study.preparing import prepare
from modelsel.study.result import Result, run
from modelsel.study.selector import Choice, Selector
from modelsel.study.study import Study


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result[Choice]):
    """The inherited model is the recommended method's, refitted on all training rows."""

    selectors: dict[str, Selector]
    assessments: dict[str, Assessment]
    best: str
    remarks: tuple[str, ...]
    asked: Any

    @property
    def method(self) -> str:
        return "compare"

    @property
    def title(self) -> str:
        return "Comparison of methods"

    @property
    def recommended(self) -> str:
        return self.selector.name

    def result(self, method: str) -> Result[Any]:
        """One compared method's own result, on all training rows."""
        return run(self.study, self.selectors[method])

    @cached_property
    def chosen(self) -> Result[Any]:
        return self.result(self.recommended)

    @property
    def headline(self) -> str:
        ours, best = self.assessments[self.recommended], self.assessments[self.best]
        if self.recommended == self.best:
            among = "with the kept terms" if self.study.design.kept else "compared"
            reason = f"it has the least prediction error of the methods {among}"
        elif ours.rmse <= best.rmse + 1e-9 * ours.baseline_rmse:
            reason = "it is the simplest of the methods that share the least prediction error"
        else:
            reason = (
                f"it is the simplest method whose error is close to that of the best, "
                f"{self.selectors[self.best].title} (RMSE {figure(ours.rmse)} against {figure(best.rmse)})"
            )
        return f"{self.selector.title} is recommended: {reason}."

    @property
    def verdict(self) -> str:
        return self.chosen.verdict

    @property
    def own_notes(self) -> list[str]:
        failures = [
            f"{self.selectors[name].title} has no score, since it failed in {len(found.failures)} of "
            f"{counted(len(found.losses), 'fold')} ({found.failures[0].rstrip('.')})."
            for name, found in self.assessments.items()
            if found.failures
        ]
        return [*self.remarks, *failures, *self._doubts, *self.chosen.own_notes]

    @property
    def _doubts(self) -> list[str]:
        gain, low, high = self.assessments["mean"].difference_from(self.assessments[self.recommended])
        if self.recommended == "mean" or not low <= 0:
            return []
        return [
            f"These rows do not show beyond doubt that the model beats the mean alone: it lowers the RMSE by "
            f"{figure(gain)}, with a 95% interval of {figure(low)} to {figure(high)}."
        ]

    @property
    def selected(self) -> list[str]:
        return self.chosen.selected

    @property
    def coefficients(self) -> pd.Series:
        return self.chosen.coefficients

    @property
    def rss(self) -> float:
        return self.chosen.rss

    @property
    def model(self) -> Model:
        return self.chosen.model

    @property
    def fit(self) -> Any:
        return self.chosen.fit

    def predict(self, data: Any) -> pd.Series:
        return self.chosen.predict(data)

    @cached_property
    def table(self) -> pd.DataFrame:
        """By rising RMSE. `difference` is from the best; `optimism` is how far the tuning score fell short of RMSE."""
        best, records = self.assessments[self.best], []
        for name, found in self.assessments.items():
            difference, low, high = found.difference_from(best)
            record = {
                "method": name,
                "rmse": found.rmse,
                "rmse_se": found.rmse_se,
                "mae": found.mae,
                "r2": found.r2,
                "difference": difference,
                "difference_low": low,
                "difference_high": high,
                "size": found.size,
                "tuning_rmse": found.tuning_rmse,
                "optimism": found.rmse - found.tuning_rmse,
                "failed_folds": len(found.failures),
            }
            if self.study.holdout is not None:
                test = None if found.failures else self.result(name).test
                record["test_rmse"] = np.nan if test is None else test.rmse
            records.append(record)
        return pd.DataFrame(records).sort_values("rmse", kind="stable", ignore_index=True)

    @property
    def call(self) -> str:
        return provenance.python_call("compare", self.study, {} if self.asked is None else {"methods": self.asked})

    def details(self) -> dict[str, Any]:
        return {"recommended": self.recommended, "best": self.best}


def compare_on(study: Study, methods: Methods = None) -> Comparison:
    chosen, remarks = suitable(study) if methods is None else (resolve(methods), [])
    selectors = {selector.name: selector for selector in (METHODS["mean"], METHODS["ols"], *chosen)}
    assessments = dict(zip(selectors, nested_assessments(study, list(selectors.values())), strict=True))
    finished = {name: found for name, found in assessments.items() if not found.failures}
    if study.design.kept and len(finished) > 1:  # the intercept alone lacks the kept terms, so it is only a yardstick
        finished.pop("mean", None)
    if not finished:
        raise InputError(f"No method could be compared ({assessments['mean'].failures[0].rstrip('.')}).")
    best = min(finished, key=lambda name: finished[name].rmse)
    selector = selectors[_simplest_like(finished[best], finished)]
    choice = run(study, selector).choice
    return Comparison(study, selector, choice, selectors, assessments, best, tuple(remarks), methods)


def _simplest_like(best: Assessment, assessments: dict[str, Assessment]) -> str:
    """Fewest terms first, then least error; remaining ties go to the earlier method."""
    rounding = 1e-9 * best.baseline_rmse or 1e-300

    def is_alike(found: Assessment) -> bool:
        # A few wild rows widen the paired interval, and that alone must not pass for being close to the best.
        close = found.difference_from(best)[1] <= 0 and found.rmse <= best.rmse + best.rmse_se
        return close or found.rmse <= best.rmse + rounding

    alike = {name: found for name, found in assessments.items() if is_alike(found)}
    return min(alike, key=lambda name: (alike[name].size, round((alike[name].rmse - best.rmse) / rounding)))


def compare(data: Any, response: Any = None, *, methods: Methods = None, **shared: Unpack[Shared]) -> Comparison:
    """Rerun each whole procedure, tuning included, inside the same outer folds, and recommend one.

    `methods` holds names, earlier results (to reuse their settings) and scikit-learn regressors, as a list or as a
    dict by label. The intercept-only model and full least squares always take part.
    """
    resolve(methods)
    return compare_on(prepare(data, response, shared), methods)
