"""Which candidate predicts best on new rows, and which is the simplest that cannot be told from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.evaluation.assessment import Assessment
from modelsel.evaluation.candidates import BASELINES, Methods, resolve, suitable
from modelsel.evaluation.recommendation import recommend
from modelsel.evaluation.scoring import nested
from modelsel.phrases import counted, figure
from modelsel.study import provenance
from modelsel.study.candidate import Candidate
from modelsel.study.declaring import option
from modelsel.study.result import Excerpt, Result
from modelsel.study.selector import Analysis, Choice
from modelsel.study.study import Study


def _of_the_chosen(member: str) -> Any:
    return property(lambda self: getattr(self.chosen, member))


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result[Choice]):
    """Its model is the recommended candidate's, refitted on all training rows; `chosen` is that one's own result."""

    candidates: dict[str, Candidate]
    assessments: dict[str, Assessment]
    best: str
    remarks: tuple[str, ...] = ()
    asked: dict[str, Any] = field(default_factory=dict)

    section = "compare"
    method = "compare"
    title = "Comparison of methods"
    selected, coefficients, fit = map(_of_the_chosen, ("selected", "coefficients", "fit"))
    verdict, diagnostics, is_perfect = map(_of_the_chosen, ("verdict", "diagnostics", "is_perfect"))
    predictor, model = map(_of_the_chosen, ("predictor", "model"))
    predict, predict_interval = map(_of_the_chosen, ("predict", "predict_interval"))

    @property
    def recommended(self) -> str:
        return self.candidate.name

    def result(self, method: str) -> Result[Any]:
        """One compared method's own result, on all training rows."""
        return self.candidates[method].run(self.study)

    @property
    def chosen(self) -> Result[Any]:
        return self.result(self.recommended)

    @cached_property
    def rss(self) -> float:
        if not self.candidate.transforms_response:
            return self.chosen.rss
        design = self.study.design
        squares = (design.y - self.candidate.predict(self.choice, self.choice.rows.design)) ** 2
        return float(squares.sum() if design.weights is None else squares @ design.weights)

    @property
    def headline(self) -> str:
        ours, best = self.assessments[self.recommended], self.assessments[self.best]
        leader = self._title(self.best)
        scores = f"{best.metric.label} {figure(ours.score)} against {figure(best.score)}"
        if self.recommended == self.best:
            among = "with the kept terms" if self.study.design.kept else "compared"
            reason = f"it has the least prediction error of the methods {among}"
        elif ours.score <= best.score + 1e-9 * ours.baseline:
            reason = "it is the simplest of the methods that share the least prediction error"
        elif self.recommended == "mean":
            reason = f"no method beats it by more than chance would; the best is {leader} ({scores})"
        else:
            reason = f"it is the simplest method whose error is close to that of the best, {leader} ({scores})"
        return f"{self.candidate.title} is recommended: {reason}."

    def _title(self, name: str) -> str:
        return self.candidates[name].title

    @property
    def form_gain(self) -> str | None:
        """What curves, spectral preprocessing or a log response bought over the best straight line, in a sentence."""
        ranked = [name for name in self.table["method"] if name != "mean" and not self.assessments[name].failures]
        lines = [name for name in ranked if self.candidates[name].is_straight]
        forms = [name for name in ranked if name not in lines]
        if not lines or not forms or self.recommended == "mean":
            return None
        name = self.recommended if self.recommended in forms else forms[0]
        line, form = self.assessments[lines[0]], self.assessments[name]
        label = line.metric.label
        if name != self.recommended:
            return (
                f"A straight line does as well as the other forms that were tried: the best line has {label} "
                f"{figure(line.score)}, and the best other form, {self._title(name)}, {figure(form.score)}."
            )
        return (
            f"The model's form lowers the {label} by {1 - form.score / line.score:.0%}, from {figure(line.score)} for "
            f"the best straight line ({self._title(lines[0])}) to {figure(form.score)}."
        )

    @property
    def own_notes(self) -> list[str]:
        failures = [
            f"{self._title(name)} has no score, since it failed in {len(found.failures)} of "
            f"{counted(len(found.losses), 'fold')} ({found.failures[0].rstrip('.')})."
            for name, found in self.assessments.items()
            if found.failures
        ]
        return [*self.remarks, *failures, *self._doubts, *self.chosen.own_notes]

    @property
    def _doubts(self) -> list[str]:
        ours = self.assessments[self.recommended]
        gain, low, high = self.assessments["mean"].difference_from(ours)
        if self.recommended == "mean" or not low <= 0:
            return []
        return [
            f"These rows do not show beyond doubt that the model beats the mean alone: it lowers the "
            f"{ours.metric.label} by {figure(gain)}, with a 95% interval of {figure(low)} to {figure(high)}."
        ]

    @cached_property
    def table(self) -> pd.DataFrame:
        """By rising error. `difference` is from the best; `optimism` is how far the tuning score fell short."""
        best, records = self.assessments[self.best], []
        metric = best.metric.name
        for name, found in self.assessments.items():
            difference, low, high = found.difference_from(best)
            record = {
                "method": name,
                **found.scores(),
                "difference": difference,
                "difference_low": low,
                "difference_high": high,
                "size": found.size,
                f"tuning_{metric}": found.tuning_score,
                "optimism": found.score - found.tuning_score,
                "failed_folds": len(found.failures),
            }
            if self.study.holdout is not None:
                test = None if found.failures else self.result(name).test
                record[f"test_{metric}"] = np.nan if test is None else test.score
            records.append(record)
        return pd.DataFrame(records).sort_values(metric, kind="stable", ignore_index=True)

    def excerpts(self) -> list[str | Excerpt]:
        best = self.assessments[self.best]
        table = self.table.filter(
            ["method", *best.scores(), "size", f"tuning_{best.metric.name}", f"test_{best.metric.name}"]
        )
        marked = table.index[table["method"] == self.recommended].tolist()
        return [*filter(None, [self.form_gain]), Excerpt(table, 3, marked), *self.chosen.excerpts()]

    @property
    def call(self) -> str:
        return provenance.python_call("compare", self.study, self.asked)

    def details(self) -> dict[str, Any]:
        return {"recommended": self.recommended, "best": self.best}


def compare_on(study: Study, given: Sequence[Candidate], remarks: Sequence[str], asked: dict[str, Any]) -> Comparison:
    baselines = [baseline for baseline in BASELINES if study.design.family.name in baseline.selector.families]
    candidates = {candidate.name: candidate for candidate in (*baselines, *given)}
    for candidate in candidates.values():
        candidate.require_suited(study.rows)
    assessments = dict(zip(candidates, nested(study, list(candidates.values())), strict=True))
    scored = {name: found for name, found in assessments.items() if not found.failures}
    if study.design.kept and len(scored) > 1:  # the intercept alone lacks the kept terms, so it is only a yardstick
        scored.pop("mean", None)
    if not scored:
        raise InputError(f"No method could be compared ({assessments['mean'].failures[0].rstrip('.')}).")
    best = min(scored, key=lambda name: scored[name].score)
    chosen = candidates[recommend(candidates, scored, best)]
    choice = chosen.run(study).choice
    return Comparison(
        study, chosen.selector, choice, candidates, assessments, best, tuple(remarks), asked, candidate=chosen
    )


@dataclass(frozen=True, eq=False)
class Compare(Analysis):
    """Rerun each whole procedure, tuning included, inside the same outer folds, and recommend one.

    `methods` holds names, earlier results (to reuse their settings) and scikit-learn estimators, as a list or as a
    dict by label. The intercept-only model and the full model always take part.
    """

    methods: Methods = option(None, "Default: all that suit the table. NAME-log fits the log response.", "NAME,...")

    name = "compare"

    def __post_init__(self) -> None:
        resolve(self.methods)

    def run(self, study: Study) -> Any:
        candidates, remarks = suitable(study) if self.methods is None else (resolve(self.methods), [])
        return compare_on(study, candidates, remarks, provenance.changed_fields(self))
