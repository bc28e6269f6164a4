"""A yes/no response, by logistic regression. y is 1 for the event, which is the last of the two `levels`."""

import shlex
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from modelsel.errors import InputError
from modelsel.families import wording
from modelsel.families.family import Asked, Family, Pair
from modelsel.families.glm import DiscreteFamily, GlmFamily
from modelsel.families.metric import Metric
from modelsel.notes import Note
from modelsel.numerics.arrays import EPSILON, Floats, Mask
from modelsel.numerics.glm.likelihoods import Outcomes
from modelsel.phrases import figure, listed
from modelsel.tables.values.distinct import as_factor, level_name


def _log_losses(y: Floats, chance: Floats) -> Floats:
    return -y * np.log(np.maximum(chance, EPSILON)) - (1 - y) * np.log(np.maximum(1 - chance, EPSILON))


def _luck_of_the_events(chance: Floats, shares: Floats) -> float:
    """The standard error of a log loss if each row's class were drawn afresh. Folds that are dealt equal numbers of
    events cannot show this, nor can held-out rows of one class."""
    surprise = _log_losses(np.ones_like(chance), chance) - _log_losses(np.zeros_like(chance), chance)
    return float(np.sqrt(shares**2 @ (chance * (1 - chance) * surprise**2)))


@dataclass(frozen=True)
class Binomial(DiscreteFamily):
    """A row is classed as the event if its chance is above the `threshold`."""

    threshold: float = 0.5

    regression = "logistic regression"
    name, link_name, section = "binomial", "logit", "classes"
    metric = Metric("log_loss", "log loss", _log_losses, 1.0, ("auc", "brier"), _luck_of_the_events)
    is_logistic, deviance_per_loss, takes = True, 2.0, ("event", "trials", "cbind", "threshold")
    words = wording.YES_NO
    separation = "tell some rows' class"

    def __post_init__(self) -> None:
        if not (isinstance(self.threshold, float) and 0 < self.threshold < 1):
            raise InputError(f"--threshold is a chance between 0 and 1, such as 0.2; not {self.threshold!r}.")

    def link(self, mean: Floats) -> Floats:
        return np.asarray(special.logit(mean))

    def mean(self, eta: Floats) -> Floats:
        return np.asarray(special.expit(eta))

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def unit_deviance(self, y: Floats, mean: Floats) -> Floats:
        return 2 * _log_losses(y, mean)

    def convex_deviance(self, outcomes: Outcomes, eta: Floats) -> float:
        return -2 * outcomes.height(self, eta)

    def log_density(self, y: Floats, eta: Floats) -> Floats:
        return y * eta - np.maximum(eta, 0) - np.log1p(np.exp(-np.abs(eta)))

    def cdf(self, y: Floats, mean: Floats) -> Floats:
        return np.where(y < 1, 1 - mean, 1.0)

    def working_weights_slope(self, mean: Floats) -> Floats:
        return 1 - 2 * mean

    def in_statsmodels(self, families: Any) -> Any:
        return families.Binomial()

    @classmethod
    def suits(cls, asked: Asked, values: Any) -> bool:
        if isinstance(values, Pair):
            return values.function == "cbind"
        is_text = isinstance(values, pd.Categorical)
        return asked.event is not None or len(pd.unique(values.ravel())) in ((1, 2) if is_text else (2,))

    @classmethod
    def settled(cls, asked: Asked, values: Any, label: str) -> Family:
        threshold = 0.5 if asked.threshold is None else asked.threshold
        if isinstance(values, Pair):
            return Trials(("failure", "success"), threshold)
        levels, event = list(as_factor(values).remove_unused_categories().categories), asked.event
        if len(levels) == 1:
            raise InputError(f"The response {label!r} is {levels[0]} in every row, so there is nothing to predict.")
        if len(levels) > 2:
            need = "binomial needs two classes. For successes of trials, give --trials"
            raise InputError(f"The response {label!r} has {len(levels):,} values ({listed(levels, 4)}), and {need}.")
        if event is not None and level_name(event) not in levels:
            raise InputError(f"--event {event!r} is not a value of {label!r}, which holds {listed(levels)}.")
        return cls(tuple(sorted(levels, key=lambda level: event is not None and level == level_name(event))), threshold)

    def coded(self, values: Any, label: str) -> Floats:
        factor = as_factor(values).remove_unused_categories()
        if others := [level for level in factor.categories if level not in self.levels]:
            raise InputError(f"The response {label!r} holds {others[0]!r}, besides {listed(self.levels)}.")
        return np.asarray(factor == self.levels[1] if self.levels[1] in factor.categories else np.zeros(len(factor)))

    def strata(self, y: Floats) -> Floats | None:
        return y

    def notes(self, asked: Asked, label: str, y: Floats, mean: float) -> list[Note]:
        other, event = self.levels
        is_open = asked.family == "auto" and pd.to_numeric(pd.Series(self.levels), errors="coerce").notna().all()
        text = (
            f"{label} has two values, so the model is logistic. The event is {label} = {event} "
            f"({figure(100 * mean, 2)}% of rows); --event can make it {other}."
        )
        return [Note("family", text + " --family gaussian fits least squares instead." * bool(is_open))]

    def guess(self) -> tuple[str, str] | None:
        evidence = f"The response has two values, of which {self.levels[1]} is taken for the event."
        are_numbers = pd.to_numeric(pd.Series(self.levels), errors="coerce").notna().all()
        return evidence, "--family gaussian" if are_numbers else shlex.join(["--event", self.levels[0]])

    def outcome(self, name: str, level: int) -> str:
        event = self.levels[level]
        return f"chance of {name}" if event.lower() in ("1", "true", "yes") else f"chance that {name} is {event}"

    def from_chances(self, chances: Floats) -> Floats:
        return chances[:, 1]

    def table_note(self, is_unpenalised: bool) -> str:
        return f"The event is {self.levels[1]}."

    def predicted(self, response: str) -> str:
        return f"chance that {response} is {self.levels[1]}"

    def subject(self, response: str) -> str:
        return f"odds of {response} = {self.levels[1]} are"

    @property
    def keys(self) -> dict[str, Any]:
        return {"event": self.levels[1], "threshold": self.threshold}

    def columns(self, predictions: Floats) -> dict[str, Any]:
        classes = np.where(np.isnan(predictions), None, np.array(self.levels)[(predictions > self.threshold) * 1])
        return {"prediction": predictions, "class": classes}


@dataclass(frozen=True)
class Trials(Binomial):
    """y is the share of a row's trials that succeeded, and its weight counts them."""

    title = "binomial with trials"
    streams = False
    words = wording.TRIALS
    residuals = GlmFamily.residuals

    def coded(self, values: Any, label: str) -> Floats:
        successes, failures = (Family.coded(self, column, label) for column in values[1:])
        is_count = (np.minimum(successes, failures) >= 0) & (successes % 1 == 0) & (failures % 1 == 0)
        return np.where(is_count, successes / np.maximum(successes + failures, 1), -1.0)

    def impossible(self, y: Floats) -> tuple[Mask, str]:
        return y < 0, "successes have to be a whole number from 0 to the number of trials"

    def strata(self, y: Floats) -> None:
        """A row holds both classes."""

    def unit_deviance(self, y: Floats, mean: Floats) -> Floats:
        return np.asarray(2 * np.maximum(_log_losses(y, mean) - _log_losses(y, y), 0))

    def least_loss(self, outcomes: Outcomes) -> float:
        return float(np.average(_log_losses(outcomes.y, outcomes.y), weights=outcomes.weights))

    def log_likelihood(self, outcomes: Outcomes, eta: Floats) -> float:
        trials, y = outcomes.weights, outcomes.y
        ways = -np.log1p(trials) - special.betaln(trials * y + 1, trials * (1 - y) + 1)
        return outcomes.height(self, eta) + float(ways.sum())

    def smoothing_scale(self, dispersion: float, unit: float) -> float:
        return max(dispersion, 1.0)

    def overdispersion(self, outcomes: Outcomes, mean: Floats, rank: int) -> float | None:
        squares = outcomes.weights @ ((outcomes.y - mean) ** 2 / np.maximum(self.variance(mean), EPSILON))
        spare = max(len(mean) - rank, 1)
        return float(squares / spare) if squares > 1.1 * spare and special.chdtrc(spare, squares) < 0.01 else None

    def overdispersion_text(self, ratio: str) -> tuple[str, str]:
        return (
            f"The successes are overdispersed: they vary {ratio} times as much as the binomial distribution allows.",
            "",
        )

    def notes(self, asked: Asked, label: str, y: Floats, mean: float) -> list[Note]:
        return [
            Note(
                "family",
                f"The model is logistic, for each trial's chance of success ({figure(100 * mean, 2)}% in all).",
            )
        ]

    def guess(self) -> None:
        """The user gave the trials."""

    def outcome(self, name: str, level: int) -> str:
        return f"chance of {name}"

    def predicted(self, response: str) -> str:
        return f"chance of a success in {response}"

    def subject(self, response: str) -> str:
        return f"odds of a success in {response} are"
