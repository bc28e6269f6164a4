"""What a procedure returns: a predictor, with its coefficients if it has such."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, cast

import numpy as np
import pandas as pd

from modelsel.design import Design, Tail
from modelsel.design.groups import Groups
from modelsel.errors import InputError
from modelsel.families import Family
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.glm.fitting import Estimate
from modelsel.numerics.glm.intercepts import Pooling
from modelsel.numerics.linear.summary import Coefficients
from modelsel.resampling import Rows


class Predicts(Protocol):
    def predict(self, design: Design, index: Indices | slice) -> Floats:
        """The mean of `design.y`, for a design that is encoded as the training rows are."""


@dataclass(frozen=True, eq=False)
class Linear:
    """In the data's units. A log model goes on in a straight line in its `tail`, before any offset is added."""

    family: Family
    intercept: Any
    slopes: Floats
    tail: Tail | None = None

    @property
    def models(self) -> Coefficients:
        return Coefficients(np.array([self.intercept]), self.slopes[None], np.arange(len(self.slopes)))

    def eta(self, design: Design, index: Indices | slice = slice(None)) -> Floats:
        eta = self.intercept + design.times(self.slopes, index)
        if self.tail is not None:
            eta = self.tail.bent(eta)
        return eta if design.offset is None else eta + design.offset[index]

    def anchored(self, rows: Rows) -> "Linear":
        """With what its family needs in order to predict, such as a baseline hazard."""
        bare = replace(self, intercept=0.0)
        found = self.family.anchored(rows.design.outcomes(rows.index), lambda: bare.eta(rows.design, rows.index))
        return self if found is None else replace(self, family=found[0], intercept=found[1])

    def predict(self, design: Design, index: Indices | slice = slice(None)) -> Floats:
        return self.family.mean(self.eta(design, index))


@dataclass(frozen=True, eq=False)
class Variances:
    """A mixed model's random part: its `table`, and the `count` of its parameters. A linear one makes weighted rows
    independent by `whitened`, and has each term's covariance `relative` to a row's variance. Any other has the
    `covariance` of its coefficients. Where a group has several effects, `from_the_others` gives the errors that its
    rows would have if it were known."""

    table: pd.DataFrame
    count: int
    is_singular: bool
    whitened: Callable[[Floats], Floats] = np.asarray
    relative: list[Floats] = field(default_factory=list)
    covariance: Floats | None = None
    from_the_others: Callable[[Design, Indices, Floats, Indices], Floats] | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Choice:
    """A model over the columns of `rows.design`.

    `terms` are the chosen ones, in the order to show. `tuning_loss` is the mean loss, in the family's metric, by which
    the procedure chose: cross-validated or on validation rows if it has such, else on the rows that it was fitted to.
    `estimate` is there if the model is a fit with no penalty. `predict` is for a new group; known `groups` add their
    intercepts, which the `pooling` gave.
    """

    rows: Rows
    predictor: Predicts
    terms: list[int]
    tuning_loss: float
    estimate: Estimate | None = None
    notes: tuple[Note, ...] = ()
    groups: Groups | None = None
    pooling: Pooling | None = None
    variances: Variances | None = None  # of a mixed model

    @property
    def size(self) -> int:
        return len(self.terms)

    @property
    def has_coefficients(self) -> bool:
        return isinstance(self.predictor, Linear)

    @property
    def has_standard_errors(self) -> bool:
        """Those of a penalised fit would not hold, and those of a sample of the rows would be too large."""
        return self.estimate is not None and not self.rows.is_sample

    @property
    def linear(self) -> Linear:
        if not isinstance(self.predictor, Linear):
            raise InputError("This regressor is not a linear model of ours, so it has no coefficients.")
        return self.predictor

    @property
    def intercept(self) -> Any:
        return self.linear.intercept

    @property
    def slopes(self) -> Floats:
        return self.linear.slopes

    @cached_property
    def distribution(self) -> Family:
        """The family with its shape: the fit's own, or else the likeliest at the fitted means."""
        design = self.rows.design
        if self.estimate or not design.family.shape:
            return self.linear.family if self.has_coefficients else design.family
        return design.family.reshaped(design.outcomes(), self.predict(design))

    @property
    def rank(self) -> int:
        """A shrunken fit spends far fewer degrees of freedom than it has coefficients, so those are not counted."""
        return self.estimate.rank if self.estimate else 1

    @cached_property
    def overdispersion(self) -> float | None:
        design = self.rows.design
        means = self.predict(design)
        if self.variances is not None and (shifts := self.shifts(design, slice(None))) is not None:
            means = self.linear.family.mean(self.linear.eta(design) + shifts)
        return self.distribution.overdispersion(design.outcomes(), means, self.rank)

    def predict(self, design: Design, index: Indices | slice = slice(None)) -> Floats:
        return self.predictor.predict(design, index)

    def shifts(self, design: Design, index: Indices | slice) -> Floats | None:
        """The intercepts of these rows' groups, if any is known."""
        if self.groups is None or design.keys is None:
            return None
        table = design.keys.iloc[index]
        if self.groups.places(table).max(initial=-1) < 0:
            return None
        if self.groups.reads_predictors:
            table = design.encoder.treated(design.every_column.iloc[index])
        return self.groups.shifts(table)

    def with_group_intercepts(self) -> "Choice":
        design, index, groups = self.rows.design, self.rows.index, np.asarray(self.rows.dependence.groups)
        assert design.keys is not None
        linear = self.linear
        pooling, own = Pooling.learn(linear.family, design.outcomes(index), linear.eta(design, index), groups)
        return replace(self, groups=Groups.of(design.keys.iloc[index], groups, own), pooling=pooling)

    def mean_loss(self, design: Design, index: Indices | slice = slice(None)) -> float:
        return design.mean_loss(self.predict(design, index), index)

    def of_each_size(self) -> Iterator["Choice"]:
        """The best model of each size, from a search that finds those."""
        return iter(())


def null_model(rows: Rows) -> Linear:
    family = rows.design.family
    slopes = np.zeros(rows.width * family.outputs)
    return Linear(*family.unpacked(family.null_intercept(rows.whole), slopes)).anchored(rows)


def estimate_fields(rows: Rows, terms: list[int], estimate: Estimate | None = None) -> dict[str, Any]:
    """The fields of the `Choice` that fits `terms` with no penalty."""
    family, structure = rows.design.family, rows.design.structure
    estimate = estimate or family.estimate(rows.whole, structure.columns_in(structure.marking(terms)))
    linear = Linear(cast(Family, estimate.likelihood), estimate.intercept, estimate.slopes).anchored(rows)
    loss = family.loss_of(rows.whole, estimate)
    return {"rows": rows, "predictor": linear, "terms": terms, "tuning_loss": loss, "estimate": estimate}


def path_fields(rows: Rows, models: Coefficients, chosen: int, loss: float, family: Family) -> dict[str, Any]:
    """The fields of the `Choice` that takes one of a path's models by cross-validation."""
    slopes, structure = models.dense(chosen, rows.width * family.outputs), rows.design.structure
    terms = np.flatnonzero(structure.owning(np.flatnonzero(slopes) % rows.width) | structure.kept).tolist()
    linear = Linear(*family.unpacked(models.intercepts[chosen], slopes)).anchored(rows)
    return {"rows": rows, "predictor": linear, "terms": terms, "tuning_loss": float(loss)}
