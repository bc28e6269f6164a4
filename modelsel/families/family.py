"""What a family is: how its response is read, fitted, scored and spoken of."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.families.bounds import UNBOUNDED, Bounds
from modelsel.families.metric import Metric
from modelsel.families.wording import Wording
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.glm.fitting import Estimate
from modelsel.numerics.glm.likelihoods import Likelihood, Outcomes
from modelsel.numerics.linear.summary import Coefficients, RowSummary
from modelsel.numerics.part import Part
from modelsel.numerics.subsets import Budget, Criterion, Subsets, TermStructure, Walk

# Past this many counted cases each row stands for several, if the likelihood can count them.
MOST_COUNTED_ROWS = 200_000
MOST_CASES = 5_000_000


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
    words: ClassVar[Wording] = Wording()
    separation: ClassVar[str] = ""  # what terms do that send a coefficient to infinity
    remedy: ClassVar[str] = "Firth's estimates"  # what is then reported
    takes: ClassVar[tuple[str, ...]] = ()  # of the options that only some families have, and of cbind and Surv
    has_residuals: ClassVar[bool] = True  # whether a prediction is a mean that the response can be compared with
    has_order: ClassVar[bool] = True  # whether y's numbers say which response is the higher

    # Reading the response.

    @classmethod
    def suits(cls, asked: Asked, values: Any) -> bool:
        """Whether such a response calls for this family unasked."""
        return False

    @classmethod
    def settled(cls, asked: Asked, values: Any, label: str) -> "Family":
        return cls()

    def guess(self) -> tuple[str, str] | None:
        """Where another family could have been meant: why this one was taken unasked, and the flag for another."""
        return None

    @classmethod
    def needing_memory(cls) -> list[str]:
        """Its own name, if it cannot stream."""
        return [] if cls.streams else [f"the {cls.title or cls.name} family"]

    def require_suited(self, has_intercept: bool, has_offset: bool) -> None:
        """Refuse a formula that it cannot fit."""

    def require_gaussian(self, what: str, advice: str = "") -> None:
        if not self.is_quadratic:
            raise InputError(f"{what} is for the gaussian family, and this response is {self.name}.{advice}")

    def require_scorable(self, y: Floats) -> None:
        """Refuse held-out rows that cannot score it."""

    def most_folds(self, rows: int, asked: int | str | None, usual: int) -> int:
        return usual

    def weighing(self, weights: Floats) -> tuple[Floats, bool]:
        """The weights to fit by, and whether they are a sample's. A likelihood reads weights as counts, so they are
        made to sum to Kish's effective number of rows."""
        if not np.ptp(weights):
            return np.ones(len(weights)), False
        shares = weights / weights.sum()
        return shares / (shares @ shares), True

    def cases_per_row(self, cases: int) -> float:
        """How many counted cases one row may stand for. A family that estimates its variance needs a row for each."""
        if not self.has_dispersion:
            return float(np.ceil(cases / MOST_COUNTED_ROWS))
        if cases > MOST_CASES:
            raise InputError(
                f"--frequency counts {cases:,} cases, and a {self.name} model takes at most {MOST_CASES:,}. Give the "
                "column as --weights, which has the same coefficients."
            )
        return 1.0

    def exposure_of(self, offset: Floats | None) -> Floats | None:
        """Under a log link, any offset is the logarithm of one."""
        return None if offset is None or self.link_name != "log" else np.exp(offset)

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

    @property
    def outputs(self) -> int:
        """How many linear predictors a row has."""
        return prod(self.eta_shape)

    def by_row(self, values: Floats) -> Floats:
        """Flat values, as linear predictors or slopes."""
        return values.reshape(-1, *self.eta_shape)

    def at_one_eta(self, eta: float, rows: int) -> Floats:
        """The predictions of so many rows, each of whose linear predictors is `eta`."""
        return self.mean(self.by_row(np.full(rows * self.outputs, eta)))

    def for_each_output(self, names: Sequence[str]) -> list[str]:
        """The names of the coefficients of these columns."""
        return list(names)

    def of_output(self, name: str, output: int) -> str:
        return name

    def from_outputs(self, intercepts: Floats, slopes: Floats) -> tuple[Any, Floats]:
        """A model's intercept and slopes, from an entry and a column for each linear predictor."""
        return float(intercepts[0]), slopes[:, 0]

    def fit_work(self) -> int:
        """What one fit costs, beside a logistic one."""
        return (4 if self.shape or self.has_dispersion else 1) * self.outputs**2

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

    def errors(self, y: Floats, predicted: Floats) -> Floats:
        """NaN where a prediction is no mean."""
        return y - predicted if self.has_residuals else np.nan * y

    def residuals_to_draw(self, y: Floats, predicted: Floats) -> Floats:
        """On the linear predictor's scale, or NaN where a row alone would say little there."""
        return y - predicted if self.is_quadratic else np.nan * y

    def against_expected(self, y: Floats, predicted: Floats) -> tuple[Floats, Floats] | None:
        """What each row had, and what its prediction expected; None where that is no one number."""
        return (y, predicted) if self.has_residuals else None

    def least_variance(self, expected: Floats) -> Floats:
        """Of those rows, where the family fixes it."""
        return 0 * expected if self.has_dispersion else expected * np.clip(1 - expected, 0, 1)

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

    def ratios(self, coefficients: Mapping[str, pd.Series]) -> dict[str, pd.Series]:
        """Their exponentials, if those mean anything."""
        if not self.words.ratio:
            return {}
        return {name: values.clip(upper=700).map(np.exp) for name, values in coefficients.items()}

    def moved(self, y: Floats, shift: Floats, offset: Floats) -> Floats:
        """The response as it would be without a `shift` of its linear predictor, and at the `usual_offset`."""
        return y / self.mean(shift + offset) if self.link_name == "log" else y

    def usual_offset(self, offset: Floats) -> float:
        return float(offset.mean())

    def eta_spread(self, totals: RowSummary) -> float:
        """A standardised coefficient of this size is large, but no explosion."""
        return 1.0

    def from_chances(self, chances: Floats) -> Floats:
        """Its predictions, from each row's chance of each level."""
        return chances

    def shown(self, y: Floats) -> Floats:
        """The response as a histogram has it."""
        return y

    def outcome(self, name: str, level: int) -> str:
        """What a prediction of the column `name` is of, for a reader with no statistics."""
        return name

    def whole_outcome(self, name: str) -> str:
        """The same, of all its classes at once."""
        return self.outcome(name, -1)

    def table_note(self, is_unpenalised: bool) -> str:
        """What the reader of a table of coefficients must know of the response."""
        return ""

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
