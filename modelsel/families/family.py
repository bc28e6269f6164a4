"""What a family is: how its response is read, fitted, scored and spoken of."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol, Self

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


class Pair(NamedTuple):
    """The two columns of a response, and the function that joined them: cbind or Surv."""

    function: str
    first: Any
    second: Any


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
    regression: ClassVar[str] = "linear regression"  # what its models are commonly called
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
    residual_name: ClassVar[str] = ""  # where they are not plain differences
    remedy: ClassVar[str] = "Firth's estimates"  # what is then reported
    takes: ClassVar[tuple[str, ...]] = ()  # of the options that only some families have, and of cbind and Surv
    has_residuals: ClassVar[bool] = True  # whether a prediction is a mean that the response can be compared with
    has_precision_weights: ClassVar[bool] = False  # whether its variance takes up the weights' scale, as in R's lm
    has_order: ClassVar[bool] = True  # whether y's numbers say which response is the higher

    # Reading the response.

    @classmethod
    def suits(cls, asked: Asked, values: Any) -> bool:
        """Whether such a response calls for this family unasked."""
        return False

    @classmethod
    def settled(cls, asked: Asked, values: Any, label: str) -> "Family":
        return cls()

    def tuned(self, part: Part, most_rows: int) -> Self:
        """With any constant that is estimated once, and then held for every model."""
        return self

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

    def parts(self, y: Floats) -> list[Floats]:
        """What a predictor must not restate."""
        return [y]

    def strata(self, y: Floats) -> Floats | None:
        """The classes to spread evenly over the folds."""
        return None

    def class_counts(self, y: Floats) -> dict[str, int]:
        """The kinds of row of which each fold needs one, in words that follow the response's name."""
        strata = self.strata(y)
        return (
            {} if strata is None else {f"is {level}": int(np.sum(strata == k)) for k, level in enumerate(self.levels)}
        )

    def possible_range(self, y: Floats, times: Indices | None) -> Bounds:
        """Where predictions must be stopped, since the link does not stop them."""
        return UNBOUNDED

    def notes(self, asked: Asked, label: str, y: Floats, mean: float) -> list[Note]:
        return []

    # Fitting with no penalty.

    def target(self, y: Floats, offset: Floats | None) -> Floats:
        """What a `RowSummary` holds as its last column."""
        return y

    @property
    def eta_shape(self) -> tuple[int, ...]:
        """Of one row's linear predictor."""
        return ()

    @abstractmethod
    def null_intercept(self, part: Part) -> Any:
        """The constants of the model with no predictor."""

    def unpacked(self, constants: Any, slopes: Floats) -> tuple[Self, Any, Floats]:
        """The family, intercept and slopes of a model with these parameters."""
        return self, float(constants), slopes

    def anchored(self, outcomes: Outcomes, eta: Callable[[], Floats]) -> tuple[Self, float] | None:
        """Where the likelihood has no use for an intercept: the family that predicts from slopes with this `eta`, and
        the intercept to give them."""
        return None

    def coefficients(self, names: Sequence[str], intercept: Any, slopes: Floats) -> pd.Series:
        """`names` begin with the intercept's, if the model has one."""
        return pd.Series(np.append(intercept, slopes)[1 + len(slopes) - len(names) :], names, name="coefficient")

    @abstractmethod
    def estimates(self, part: Part, columns: Indices, counts: Sequence[int]) -> list[Estimate]:
        """The fit to each of the rising `counts` of leading `columns`."""

    def estimate(self, part: Part, columns: Indices) -> Estimate:
        return self.estimates(part, columns, [len(columns)])[0]

    def sample_size(self, part: Part) -> int:
        """What BIC and AICc count."""
        return part.summary.count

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
        return self.scoring.deviances(part, models) / (part.weight * self.deviance_per_loss) + self.least_loss(
            part.outcomes
        )

    @abstractmethod
    def loss_of(self, part: Part, estimate: Estimate) -> float:
        """The mean loss of a fit on its own rows."""

    def closeness(self, part: Part, estimate: Estimate) -> dict[str, Any]:
        """The keys that an unpenalised fit adds to its JSON."""
        return {self.misfit: estimate.deviance}

    def overdispersion(self, outcomes: Outcomes, mean: Floats, rank: int) -> float | None:
        """By what factor the rows vary more than the family allows, if they clearly do."""
        return None

    def least_loss(self, outcomes: Outcomes) -> float:
        """The mean loss where the deviance is zero."""
        return 0.0

    def overdispersion_text(self, ratio: str) -> tuple[str, str]:
        """What is found, and what can be done."""
        found = f"The counts are overdispersed: they vary {ratio} times as much as Poisson's distribution allows."
        return found, "; --family negbin models the extra spread"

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

    def columns(self, predictions: Floats) -> dict[str, Any]:
        """What `predict` writes. The first is the prediction proper."""
        return {"prediction": predictions}
