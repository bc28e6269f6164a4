"""How a finished model does on rows that it never saw: its error, its calibration, and what has shifted."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

import modelsel
from modelsel.design import DEFAULT_LEVEL
from modelsel.design.training import shift_sentence
from modelsel.export.model import Model
from modelsel.families import Family, Gaussian
from modelsel.numerics.arrays import Floats
from modelsel.numerics.checks.recalibration import recalibrated
from modelsel.numerics.glm.likelihoods import Outcomes
from modelsel.phrases import counted, figure, listed
from modelsel.plain_data import plain
from modelsel.scoring.assessment import Assessment

# In standard errors. benchmarks/false_alarms.py counts how often they doubt a sound model.
WORSE, BIASED = 2.4, 3.0
# What is too small to matter, however sure: a share of the promised error, and a bias as a share of a row's own noise.
SLIGHTLY_WORSE, SLIGHTLY_BIASED = 0.05, 0.1
# More would not change a slope or a coverage in its third digit.
MOST_ROWS = 200_000


def judge_of(model: Model) -> Family:
    """A logarithm, or Tweedie's variance, may be only a way to fit an amount."""
    return Gaussian() if model.predicts_back or model.method.endswith("-tweedie") else model.family


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """A model's record on new rows, as `evaluate` gives it.

    Attributes
    ----------
    headline : str
        Whether the model still holds.
    score, expected : float
        The error on these rows, and the one that the model was saved with.
    shifts : pandas.DataFrame
        How far each column has moved.
    """

    model: Model
    rows: pd.DataFrame  # the model's inputs
    y: Floats
    weights: Floats
    fitted: Floats
    eta: Floats
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Validation: {self.headline}>"

    @property
    def n(self) -> int:
        """The rows that were scored."""
        return len(self.y)

    @property
    def family(self) -> Family:
        return judge_of(self.model)

    @cached_property
    def assessment(self) -> Assessment:
        """Its `baseline` is unknown, since the training rows are gone."""
        predicted = self.model.as_written(self.fitted)
        return Assessment.of_rows(self.family, counted(self.n, "new row"), self.y, predicted, self.weights)

    @property
    def score(self) -> float:
        """The error on these rows, in the family's metric."""
        return self.assessment.score

    def _promise(self, name: str) -> list[float] | None:
        return None if self.model.training is None else self.model.training.promised.get(name)

    @cached_property
    def _promised_score(self) -> list[float] | None:
        """Among groups, it lies between that for a new one and for a known one, as these rows do."""
        new, known = self._promise("score"), self._promise("known")
        if new is None or known is None or (is_known := self.model.is_known(self.rows)) is None:
            return new
        power = self.family.metric.power
        share = self.assessment.average(is_known)
        mixed = (share * np.power(known, 1 / power) + (1 - share) * np.power(new, 1 / power)) ** power
        return list(mixed.tolist())

    @property
    def expected(self) -> float | None:
        """The error that the model was saved with. Formats 1 to 3 have none."""
        return None if self._promised_score is None else self._promised_score[0]

    @cached_property
    def _some(self) -> slice:
        return slice(None, None, self.n // MOST_ROWS + 1)

    @cached_property
    def _outcomes(self) -> tuple[Outcomes, Floats]:
        """With the linear predictor of the family that judges."""
        eta = self.assessment.predicted if self.family == Gaussian() else self.eta
        return Outcomes.of(self.y[self._some], self.weights[self._some]), eta[self._some]

    @cached_property
    def calibration_slope(self) -> float:
        """That of the response on the linear predictor: 1 is right, and less says that predictions are too extreme."""
        return recalibrated(self.family.scores, *self._outcomes, with_slope=True)[1]

    @cached_property
    def totals(self) -> tuple[float, float, float] | None:
        """The mean response or share of events: observed, expected, and the standard error of their difference."""
        found = self.family.against_expected(self.y, self.assessment.predicted)
        if found is None:
            return None
        observed, expected = found
        shares = self.assessment.shares
        errors = observed - expected
        # The expected values keep a floor under the error where the rows happen to have no event.
        floor = self.family.least_variance(expected) @ shares**2
        variance = max(shares**2 @ (errors - shares @ errors) ** 2, floor)
        return float(shares @ observed), float(shares @ expected), float(np.sqrt(variance))

    @cached_property
    def coverage(self) -> float | None:
        """The share of the rows that their 95% intervals hold."""
        ends = self.model.interval_of(self.rows.iloc[self._some], DEFAULT_LEVEL)
        if ends is None:
            return None
        y = self.y[self._some]
        return float(np.average(~(y < ends[0]) & ~(y > ends[1]), weights=self.weights[self._some]))

    @cached_property
    def shifts(self) -> pd.DataFrame:
        """For each column, the share of rows that `moved`, the `change`, and whether it has `shifted`."""
        return self.model.shifts(self.rows)

    @property
    def shifted(self) -> list[str]:
        """The columns whose rows differ much from the training rows, and by more than chance."""
        return list(self.shifts["column"][self.shifts["shifted"]])

    @cached_property
    def own_figures(self) -> dict[str, float]:
        """Those that only this family has."""
        companions = self.family.metric.companions
        if "concordance" in companions:
            return dict(zip(("concordance", "concordance_se"), self.assessment.concordance_with_se, strict=True))
        if "auc" in companions:
            intercept = recalibrated(self.family.scores, *self._outcomes, with_slope=False)[0]
            return {"auc": self.assessment.auc, "calibration_intercept": intercept}
        return {"accuracy": self.assessment.accuracy} if "accuracy" in companions else {}

    @property
    def _yardstick(self) -> tuple[str, float, float, list[float] | None]:
        """A partial deviance grows with the rows, so a survival model is held to its share of misordered pairs."""
        if "concordance" not in self.own_figures:
            return self.family.metric.label, self.score, self.assessment.score_se, self._promised_score
        promised = self._promise("concordance")
        found, error = self.own_figures["concordance"], self.own_figures["concordance_se"]
        return "share of misordered pairs", 1 - found, error, promised and [1 - promised[0], promised[1]]

    @cached_property
    def alarms(self) -> list[str]:
        """What has gone wrong, beyond chance and by enough to matter."""
        label, score, error, promised = self._yardstick
        found = []
        # A few huge errors would also swell their own standard error, and so hide.
        error = min(error, 2 * score / np.sqrt(self.n)) if promised and score > 3 * promised[0] else error
        if promised and score - promised[0] > max(WORSE * np.hypot(error, promised[1]), SLIGHTLY_WORSE * promised[0]):
            found.append(f"its {label} is {figure(score)}, where {figure(promised[0])} was promised")
        training = self.model.training
        if self.totals and (training is None or training.is_independent) and self.n >= 10:
            observed, expected, error = self.totals
            # The training rows' own luck set the model's level. Where they are unknown, they count as a few hundred.
            doubt = error * np.sqrt(1 + self.n / (training.units if training else 200))
            if abs(observed - expected) > max(
                BIASED * doubt, SLIGHTLY_BIASED * error * np.sqrt(self.n), 1e-9 * abs(expected)
            ):
                way = "low" if observed > expected else "high"
                found.append(
                    f"it runs {way}, expecting {figure(expected)} on average where {figure(observed)} was seen"
                )
        return found

    @property
    def headline(self) -> str:
        """Whether the model still holds, in a sentence."""
        rows = f"on {counted(self.n, 'new row')}"
        if self.alarms:
            return f"The model no longer holds {rows}: {', and '.join(self.alarms)}."
        label, score, error, promised = self._yardstick
        though = f", though {listed(self.shifted, 4)} {'has' if len(self.shifted) == 1 else 'have'} shifted"
        though *= bool(self.shifted)
        if np.isnan(score):
            return f"Whether the model still holds cannot be told {rows}."
        if promised is None:
            return f"The model shows no bias {rows}{though}. It was saved with no error to hold its {label} against."
        figures = f"its {label} is {figure(score)}, and {figure(promised[0])} was promised"
        if not error < 0.25 * score and score > promised[0]:
            return f"The model may still hold, but {counted(self.n, 'new row')} cannot show it{though}: {figures}."
        return f"The model still holds {rows}{though}: {figures}."

    @property
    def sentences(self) -> list[str]:
        """The figures, in words."""
        low, high = self.assessment.interval
        said = [
            f"Its {self.family.metric.label} is {figure(self.score)} (95% interval {figure(low)} to {figure(high)})."
        ]
        if "concordance" in (own := self.own_figures):
            said = [f"Its concordance is {own['concordance']:.3f} (standard error {own['concordance_se']:.3f})."]
        said += [f"Its AUC is {own['auc']:.3f}."] if np.isfinite(own.get("auc", np.nan)) else []
        if np.isfinite(self.calibration_slope):
            said.append(f"The calibration slope is {self.calibration_slope:.2f}, where 1 is ideal.")
        if self.totals:
            said.append(f"On average it expects {figure(self.totals[1])}, and the rows have {figure(self.totals[0])}.")
        if self.coverage is not None:
            said.append(f"Its 95% intervals hold {self.coverage:.0%} of the rows.")
        return [*said, *filter(None, [shift_sentence(self.shifts)])]

    def to_dict(self) -> dict[str, Any]:
        """Give what `evaluate --json` prints.

        Returns
        -------
        dict
        """
        observed, predicted, _ = self.totals or (None, None, None)
        document = {
            "response": self.model.response,
            "holds": not self.alarms,
            "n": self.n,
            "metric": self.family.metric.name,
            "score": self.score,
            "interval": self.assessment.interval,
            "expected": self.expected,
            "calibration_slope": self.calibration_slope,
            "mean_observed": observed,
            "mean_predicted": predicted,
            "coverage": self.coverage,
            **self.own_figures,
            "shifted": self.shifted,
            "shifts": self.shifts,
            "notes": list(self.notes),
        }
        return dict(plain(document))

    def to_html(self, path: str | os.PathLike[str] | None = None, title: str | None = None) -> str:
        """Make the page.

        Parameters
        ----------
        path : str or path, optional
            A file to write it to as well.
        title : str, optional

        Returns
        -------
        str
        """
        report = modelsel.Report.of_validation(self, title)
        return str(report.to_html() if path is None else report.write(path).read_text(encoding="utf-8"))
