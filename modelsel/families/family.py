"""What a family is: how its response is read, fitted, scored and spoken of."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.families.bounds import UNBOUNDED, Bounds
from modelsel.families.metric import Metric
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.glm.fitting import Estimate
from modelsel.numerics.glm.likelihoods import Likelihood, Outcomes
from modelsel.numerics.linear.summary import Coefficients
from modelsel.numerics.part import Part
from modelsel.numerics.subsets import Budget, Criterion, Subsets, TermStructure, Walk


class Asked(Protocol):
    """The options that bear on the family."""

    @property
    def family(self) -> str: ...

    def __getattribute__(self, name: str, /) -> Any: ...


@dataclass(frozen=True)
class Family(Likelihood, ABC):
    """Its fields are saved with a model. `levels` are the response's classes, if it has such."""

    levels: tuple[str, ...] = ()

    name: ClassVar[str]
    title: ClassVar[str] = ""  # where the name is no word
    metric: ClassVar[Metric]
    section: ClassVar[str]  # its file in report/responses
    streams: ClassVar[bool] = True
    interval_scale: ClassVar[str | None] = None  # "response" or "root"; None where a prediction has no interval
    deviance_per_loss: ClassVar[float] = 1.0
    # What the tables call a model's total misfit, and its mean.
    misfit: ClassVar[str] = "deviance"
    mean_misfit: ClassVar[str] = "deviance"
    # What coefficients add to, and what their exponentials are; nothing if that is the response itself.
    scale: ClassVar[str] = ""
    ratio: ClassVar[str] = ""
    separation: ClassVar[str] = ""  # what terms do that send a coefficient to infinity

    # Reading the response.

    @classmethod
    def settled(cls, asked: Asked, values: Any, label: str) -> Self:
        return cls()

    def coded(self, values: Any, label: str) -> Floats:
        """The response as numbers."""
        if isinstance(values, pd.Categorical):
            examples = ", ".join(map(repr, values.categories[:3]))
            raise InputError(f"The response {label!r} is text ({examples}), and the {self.name} family needs numbers.")
        if values.ndim != 1:
            raise InputError(f"The response {label} has more than one column.")
        return np.asarray(values)

    def impossible(self, y: Floats) -> tuple[Mask, str]:
        """The values that it cannot have, and the rule that they break."""
        return np.zeros(len(y), dtype=bool), ""

    def strata(self, y: Floats) -> Floats | None:
        """The classes to spread evenly over the folds."""
        return None

    def possible_range(self, y: Floats, is_series: bool) -> Bounds:
        """Where predictions must be stopped, since the link does not stop them."""
        return UNBOUNDED

    def notes(self, asked: Asked, label: str, y: Floats, mean: float) -> list[Note]:
        return []

    # Fitting with no penalty.

    def target(self, y: Floats, offset: Floats | None) -> Floats:
        """What a `RowSummary` holds as its last column."""
        return y

    @abstractmethod
    def null_intercept(self, part: Part) -> float:
        """Of the model with no predictor."""

    @abstractmethod
    def estimates(self, part: Part, columns: Indices, counts: Sequence[int]) -> list[Estimate]:
        """The fit to each of the rising `counts` of leading `columns`."""

    def estimate(self, part: Part, columns: Indices) -> Estimate:
        return self.estimates(part, columns, [len(columns)])[0]

    @abstractmethod
    def criterion(self, part: Part, rule: str | float) -> Criterion:
        """As R's stepAIC prints it."""

    @abstractmethod
    def walk(self, part: Part, structure: TermStructure, start: Mask) -> Walk: ...

    @abstractmethod
    def best_subsets(self, part: Part, structure: TermStructure, criterion: Criterion, budget: Budget) -> Subsets: ...

    # Judging a fit.

    @abstractmethod
    def deviances(self, part: Part, models: Coefficients) -> Floats: ...

    @property
    def scoring(self) -> "Family":
        """The family whose deviance gives the `metric`."""
        return self

    def mean_losses(self, part: Part, models: Coefficients) -> Floats:
        return self.scoring.deviances(part, models) / (part.weight * self.deviance_per_loss)

    @abstractmethod
    def loss_of(self, part: Part, estimate: Estimate) -> float:
        """The mean loss of a fit on its own rows."""

    def closeness(self, part: Part, estimate: Estimate) -> dict[str, Any]:
        """The keys that an unpenalised fit adds to its JSON."""
        return {self.misfit: estimate.deviance}

    def overdispersion(self, outcomes: Outcomes, mean: Floats, rank: int) -> float | None:
        """By what factor the rows vary more than the family allows, if they clearly do."""
        return None

    # Words and output.

    def predicted(self, response: str) -> str:
        """What a prediction is."""
        return response

    def subject(self, response: str) -> str:
        """What a `ratio` multiplies, with its verb."""
        return f"{response} is"

    @property
    def keys(self) -> dict[str, Any]:
        """What every analysis adds to its JSON."""
        return {}

    def further_columns(self, predictions: Floats) -> dict[str, Any]:
        """What `predict` writes after the prediction."""
        return {}
