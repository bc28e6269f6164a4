"""A time to an event, by Cox's proportional hazards. y is the time, with its sign turned where it was censored."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.families import wording
from modelsel.families.family import Asked, Family, Pair
from modelsel.families.joint import JointFamily
from modelsel.families.metric import Metric
from modelsel.notes import Note
from modelsel.numerics.arrays import EPSILON, Floats, Indices, Mask
from modelsel.numerics.glm.fitting import Estimate
from modelsel.numerics.glm.likelihoods import LARGEST_LOG_MEAN, LEAST_INFORMATION, Outcomes
from modelsel.numerics.joint.assumptions import concordance, hazards_drift
from modelsel.numerics.joint.objectives import RiskSets
from modelsel.numerics.part import Part
from modelsel.phrases import listed
from modelsel.tables.values.distinct import as_factor, level_name

MOST_TIMES = 20_000
# A median is looked up among fewer, which keeps a query short.
MOST_MEDIANS = 1000
# A fold is scored by the order of its own rows, so it needs this many.
ROWS_IN_AN_ORDER = 8
_EVENTS = {"true", "yes", "dead", "died", "death", "deceased", "event", "failed"}
_NO_EVENTS = {"0", "false", "no", "alive", "censored"}
# In a column of such a name, a 1 or a yes may mean that there was no event.
_REVERSED = re.compile(r"censor|cnsr|alive|living|survived|surviving", re.IGNORECASE)


def _deviances(y: Floats, risk: Floats) -> Floats:
    """An event's part of the partial deviance among these rows alone."""
    sets, losses = RiskSets(y, np.ones(len(y))), np.zeros(len(y))
    risks = risk[sets.order]
    losses[np.asarray(sets.order)[sets.events]] = 2 * np.log(sets.at_risk(risks) / risks[sets.events])
    return losses


def _tied(times: Floats) -> Floats:
    """Times that differ only by rounding, as differences of decimals do, made equal, to R's tolerance."""
    distinct, places = np.unique(times, return_inverse=True)
    is_new = np.append(True, np.diff(distinct) > EPSILON**0.5 * np.abs(distinct).mean())
    return np.asarray(distinct[is_new][np.cumsum(is_new) - 1][places])


@dataclass(frozen=True)
class Cox(JointFamily):
    """A prediction is the hazard relative to that of an average row, whose cumulative `hazards` are known at
    `times`, and were followed until `last`. It also gives the chance of surviving the times `at`."""

    event: str = "1"
    times: tuple[float, ...] = ()
    hazards: tuple[float, ...] = ()
    last: float = 0.0
    at: tuple[float, ...] = ()
    statuses: tuple[str, ...] = ()  # all that the training rows had

    regression = "Cox survival regression"
    name, title, link_name, section = "cox", "Cox", "hazard", "survival"
    metric = Metric("deviance", "partial deviance", _deviances, 1.0, ("concordance",), has_origin=False)
    takes = ("status", "event", "Surv")
    has_order = False
    words = wording.TIMES
    separation = "tell which rows' events come first"

    def __post_init__(self) -> None:
        if len(self.times) != len(self.hazards):
            raise ValueError("its baseline hazard does not match its times")

    @classmethod
    def suits(cls, asked: Asked, values: Any) -> bool:
        return isinstance(values, Pair) and values.function == "Surv"

    @classmethod
    def settled(cls, asked: Asked, values: Any, label: str) -> Self:
        if not isinstance(values, Pair):
            raise InputError(
                "The cox family needs to know which times ended in an event. Name that column in --status."
            )
        codes = list(as_factor(values.second).remove_unused_categories().categories)
        events = [code for code in codes if code.lower() in _EVENTS]
        if asked.event is not None:
            events = [code for code in codes if code == level_name(asked.event)]
        elif _REVERSED.search(f"{asked.status} {label.partition(',')[2]}"):
            events = [code for code in events if code.lower() not in ("true", "yes")]
        elif codes in (["0", "1"], ["1", "2"], ["1"]):
            events = codes[-1:]
        elif len(codes) == 1 and codes[0].lower() in _NO_EVENTS:
            raise InputError(
                f"The status is {codes[0]} in every row. A survival model needs some rows that end in an event."
            )
        if len(events) != 1:
            raise InputError(f"The status holds {listed(codes)}. Say with --event which of those ends a time.")
        return cls((), events[0], statuses=tuple(codes))

    def coded(self, values: Any, label: str) -> Floats:
        times = _tied(Family.coded(self, values.first, label))
        status = as_factor(values.second)
        others = [code for code in status.remove_unused_categories().categories if code not in self.statuses]
        if others and len(self.statuses) > 1:
            raise InputError(f"The status holds {others[0]!r}, besides {listed(self.statuses)}.")
        return np.where(times < 0, -1e149, np.where(np.asarray(status, dtype=object) == self.event, times, -times))

    def impossible(self, y: Floats) -> tuple[Mask, str]:
        return y == -1e149, "a time has to be 0 or more"

    def guess(self) -> tuple[str, str]:
        return f"The times have a status, in which {self.event} is taken for the event.", "--event STATUS"

    def require_scorable(self, y: Floats) -> None:
        if not self.strata(y).any():
            raise InputError("No held-out row ends in an event, so those rows cannot score a survival model.")

    def most_folds(self, rows: int, asked: int | str | None, usual: int) -> int:
        if asked == "loo":
            raise InputError("--folds loo cannot score a survival model, since one row has no order.")
        return min(usual, max(rows // ROWS_IN_AN_ORDER, 2))

    def shown(self, y: Floats) -> Floats:
        return np.abs(y)

    def outcome(self, name: str, level: int) -> str:
        return "risk of the event"

    def table_note(self, is_unpenalised: bool) -> str:
        return f"The event is {self.event}."

    def parts(self, y: Floats) -> list[Floats]:
        return [np.abs(y), self.strata(y)]

    def sample_size(self, part: Part) -> int:
        return int(self.strata(part.outcomes.y).sum())

    def strata(self, y: Floats) -> Floats:
        return ~np.signbit(y) * 1.0

    def class_counts(self, y: Floats) -> dict[str, int]:
        return {"ends in an event": int(self.strata(y).sum())}

    def notes(self, asked: Asked, label: str, y: Floats, mean: float) -> list[Note]:
        events = int(self.strata(y).sum())
        text = (
            f"The model is Cox's. A status of {self.event} is the event, in {events:,} rows; {len(y) - events:,} are "
            "censored."
        )
        return [Note("family", text)]

    def target(self, y: Floats, offset: Floats | None) -> Floats:
        """The martingale residuals of the model with no predictor."""
        return self.scores(Outcomes.of(y), np.zeros(len(y)))[0]

    def mean(self, eta: Floats) -> Floats:
        return np.exp(np.clip(eta, -LARGEST_LOG_MEAN, LARGEST_LOG_MEAN))

    def scores(self, outcomes: Outcomes, eta: Floats) -> tuple[Floats, Floats]:
        """A row's information is the number of events that it was expected to have."""
        sets, slopes = self.objective(outcomes), np.empty(len(eta))
        slopes[sets.order] = sets.evaluate(eta[None, sets.order], sets.flat)[1][0]
        expected = outcomes.weights * self.strata(outcomes.y) - slopes
        return slopes, np.maximum(expected, LEAST_INFORMATION * outcomes.weights)

    def objective(self, outcomes: Outcomes, is_penalised: bool = False) -> RiskSets:
        """A path has Breslow's ties, as glmnet's has."""
        return RiskSets(outcomes.y, outcomes.weights, not is_penalised)

    def unpacked(self, constants: Any, slopes: Floats) -> tuple[Self, Any, Floats]:
        return self, 0.0, slopes

    def uncentred(self, constants: Floats, shifts: Floats) -> Floats:
        return constants

    def anchored(self, outcomes: Outcomes, eta: Callable[[], Floats]) -> tuple[Self, float]:
        sets, own = self.objective(outcomes), eta()
        centre = float(np.average(own - outcomes.offset, weights=outcomes.weights))
        _, totals, top = sets.risks(own[None, sets.order] - centre)
        steps = pd.Series(sets.shares / totals * np.exp(-top)).groupby(sets.times).sum().cumsum()
        steps = steps.iloc[:: -(len(steps) // MOST_TIMES + 1)].iloc[::-1]
        last = float(np.abs(outcomes.y).max())
        return replace(self, times=tuple(steps.index.tolist()), hazards=tuple(steps.tolist()), last=last), -centre

    @property
    def follow_up(self) -> float:
        return max((self.last, *self.times[-1:]))

    def hazard_by(self, times: Any) -> Floats:
        """An average row's cumulative hazard."""
        return np.append(0.0, self.hazards)[np.searchsorted(self.times, np.atleast_1d(times), side="right")]

    def asked_at(self, at: Any) -> Self:
        try:
            times = np.array(at.split(",") if isinstance(at, str) else at, dtype=np.float64).ravel()
        except (TypeError, ValueError):
            times = np.empty(0)
        if not len(times) or not np.all(times >= 0):
            raise InputError(f"--at takes times of 0 or more, in the data's own units, as in 365,730; not {at!r}.")
        if times.max() > self.follow_up:
            raise InputError(f"--at {times.max():g} is later than any row was followed, which is {self.follow_up:g}.")
        return replace(self, at=tuple(dict.fromkeys(times.tolist())))

    @property
    def hazards_at(self) -> dict[str, float]:
        """By the name of each time's column."""
        return {f"survival_{time:.12g}": float(self.hazard_by(time)[0]) for time in self.at}

    def chances(self, risks: Floats) -> dict[str, Floats]:
        return {name: np.exp(-hazard * risks) for name, hazard in self.hazards_at.items()}

    @property
    def coarse(self) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """The times and hazards among which a median is sought."""
        step = -(len(self.times) // MOST_MEDIANS + 1)
        return self.times[::step][::-1], self.hazards[::step][::-1]

    def against_expected(self, y: Floats, predicted: Floats) -> tuple[Floats, Floats]:
        """Events, within the time that the training rows were followed."""
        return self.strata(y) * (np.abs(y) <= self.follow_up), self.hazard_by(np.abs(y)) * predicted

    def coefficients(self, names: Sequence[str], intercept: Any, slopes: Floats) -> pd.Series:
        return pd.Series(slopes, names[1:], name="coefficient", dtype=float)

    def closeness(self, part: Part, estimate: Estimate) -> dict[str, Any]:
        ranking = concordance(part.outcomes.y, estimate.eta, part.outcomes.weights)[0]
        return super().closeness(part, estimate) | {"concordance": ranking}

    def drift(self, outcomes: Outcomes, eta: Floats, x: Floats, owners: Indices) -> tuple[Floats, Indices]:
        return hazards_drift(outcomes.y, outcomes.weights, eta, x, owners), np.bincount(owners)

    def predicted(self, response: str) -> str:
        return "relative hazard"

    def subject(self, response: str) -> str:
        return "hazard is"

    @property
    def keys(self) -> dict[str, Any]:
        return {"event": self.event}

    def columns(self, predictions: Floats) -> dict[str, Any]:
        """The median is missing where more than half of such rows outlast the last event."""
        times, hazards = self.coarse
        medians = np.append(times, np.nan)[np.searchsorted(hazards, np.log(2) / predictions)]
        return {"prediction": predictions, "median": medians, **self.chances(predictions)}
