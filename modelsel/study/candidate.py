"""What a comparison holds: a selector under a label, with terms and a response transform of its own if it likes."""

from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np

from modelsel import progress
from modelsel.design import BackTransform, Design, Encoder, Variable, expressions
from modelsel.errors import InputError
from modelsel.families import FAMILIES, UNBOUNDED, Bounds, Gaussian
from modelsel.families.tweedie import Tweedie
from modelsel.numerics.arrays import Floats, Indices
from modelsel.phrases import listed
from modelsel.resampling import Rows, one_blas_thread
from modelsel.study.choice import Choice
from modelsel.study.preprocessing import best_treated
from modelsel.study.procedure import Procedure
from modelsel.study.study import Study
from modelsel.study.tail import with_tail
from modelsel.study.within_groups import HELD_NOTE, held_within, released

LOG_SUFFIX, TWEEDIE_SUFFIX = "-log", "-tweedie"
# Enough to place the power, on which predictions hardly depend.
POWER_ROWS = 600


@dataclass(frozen=True)
class Candidate:
    """`encoder` reads the study's table, and `response` its response's column. Whatever it is fitted to, a candidate
    predicts and is scored in the study's units. `logged` fits the logarithm of the study's response. `as_tweedie` fits
    it with a log link. `formula` is what its terms are read from."""

    selector: Procedure
    label: str | None = None
    encoder: Encoder | None = None
    response: Variable | None = field(default=None, hash=False)
    logged: bool = False
    formula: str | None = None
    as_tweedie: bool = False
    may_be_recommended: bool = field(default=True, compare=False)

    @property
    def name(self) -> str:
        return self.label or self.selector.name + LOG_SUFFIX * self.logged + TWEEDIE_SUFFIX * self.as_tweedie

    @property
    def title(self) -> str:
        return self.label or self.selector.title + " on the log response" * self.logged + ", Tweedie" * self.as_tweedie

    @property
    def is_straight(self) -> bool:
        return self.selector.is_straight and not self.is_rescaled

    @property
    def is_rescaled(self) -> bool:
        """Whether its terms add up on another scale than the study's."""
        return self.transforms_response or self.as_tweedie

    @property
    def transforms_response(self) -> bool:
        return self.logged or self.response is not None

    def for_resampling(self) -> "Candidate":
        return replace(self, selector=self.selector.for_resampling())

    def needs_memory(self, rows: Rows) -> bool:
        return not rows.can_serve(self.selector.streamed_families)

    def require_suited(self, rows: Rows) -> None:
        design = rows.design
        family, kinds = design.family.name, (Gaussian,) if self.is_rescaled else self.selector.families
        if not isinstance(design.family, kinds):
            families = [name for name, kind in FAMILIES.items() if issubclass(kind, kinds)]
            raise InputError(f"{self.name} is for the {listed(families)} family, and this response is {family}.")
        if self.needs_memory(rows) and not self.selector.streamed_families:
            raise InputError(f"{self.name} needs the rows in memory.")
        if self.needs_memory(rows):
            raise InputError(
                f"{self.name} cannot fit a {family} response out of core. The penalised methods and additive can; "
                "for the other methods, pass the rows as one table in memory."
            )
        if self.logged and "column" not in design.response.expression:
            raise InputError(f"{self.name} takes the response's logarithm, and {design.response.label} is transformed.")
        if self.logged and design.y.min() <= 0:
            raise InputError(f"{self.name} needs a positive response, and {design.response.label} is not always so.")
        if self.as_tweedie and not issubclass(Tweedie, self.selector.families):
            raise InputError(f"There is no {self.name}, since {self.selector.name} is for the gaussian family alone.")
        if self.as_tweedie and (not rows.can_serve(()) or design.y.min() < 0 or design.offset is not None):
            raise InputError(f"{self.name} needs rows in memory, a response of 0 or more, and no offset.")
        self.selector.require_suited(rows)

    def seen(self, rows: Rows) -> Rows:
        """The rows under this candidate's own response and terms, which learn from these rows alone."""
        given = rows.design.response
        if self.logged:
            rows = rows.with_response(Variable(f"log({given.label})", expressions.call("log", given.expression)))
        elif self.response is not None:
            rows = rows.with_response(self.response)
        if self.as_tweedie:
            rows = rows.with_family(Tweedie().tuned(rows.whole, POWER_ROWS))
        rows = rows if self.encoder is None else rows.encoded_by(self.encoder)
        is_open = len(rows.treatments) > 1 and not self.selector.tunes_treatments
        return best_treated(self.selector.choose, rows) if is_open else rows

    def choose(self, rows: Rows) -> Choice:
        """The selector's choice on rows that it has `seen`, with any tail and any groups' intercepts."""
        is_held = rows.has_group_intercepts and self.selector.shrinks_groups and not self.selector.allows_for_groups
        choice = self.selector.choose(rows.kept_as("within", held_within) if is_held else rows)
        if choice.rows.design.shifts is not None:
            choice = replace(choice, rows=released(choice.rows), notes=(*choice.notes, HELD_NOTE))
        if self._has_limits(rows) and (self.logged or rows.design.family.link_name == "log"):
            choice = with_tail(choice, self.logged)
        if rows.has_group_intercepts and self.selector.shrinks_groups:
            choice = choice.with_group_intercepts()
        return choice if choice.groups is None or choice.variances else _for_known_groups(choice)

    def _has_limits(self, rows: Rows) -> bool:
        return rows.has_limits and self.selector.holds_to_range

    def fitted(self, choice: Choice, design: Design, index: Indices | slice, shifts: Floats | None = None) -> Floats:
        """On the choice's own scale, with any groups' `shifts`."""
        if shifts is None:
            fitted = choice.predict(design, index)
        else:
            fitted = choice.linear.family.mean(choice.linear.eta(design, index) + shifts)
        is_column = "column" in design.response.expression and not self.transforms_response
        return np.clip(fitted, *self.bounds(choice)) if is_column else fitted

    def predict(self, choice: Choice, design: Design, index: Indices | slice = slice(None)) -> Floats:
        """In the study's units, for a design like the choice's own. A known group gets its intercept."""
        return self.in_units(choice, self.fitted(choice, design, index, choice.shifts(design, index)))

    def in_units(self, choice: Choice, fitted: Floats) -> Floats:
        if not self.transforms_response:
            return fitted
        if (back := back_transform(choice)) is None:
            raise InputError(f"{choice.rows.design.response.label} cannot be turned back into its column's own units.")
        return np.clip(back.mean(fitted), *self.bounds(choice))

    def bounds(self, choice: Choice) -> Bounds:
        """The possible range of the response's column, learnt from the choice's rows."""
        rows = choice.rows
        if not self._has_limits(rows) or rows.design.observed.dtypes.tolist() != [np.float64]:
            return UNBOUNDED
        y = rows.design.observed.to_numpy()[rows.index, 0]
        return rows.design.family.possible_range(y, rows.dependence.units if rows.dependence.ordered else None)

    def run(self, study: Study) -> Any:
        """The selector's result on all training rows."""
        if ("result", self) not in study.memory:
            self.require_suited(study.rows)
            progress.announce(f"Fitting: {self.title}")
            with one_blas_thread():
                own, rows = study, self.seen(study.rows)
                if rows is not study.rows:
                    holdout = None if study.holdout is None else self._held_out(study.holdout, rows.design)
                    own = replace(study, rows=rows, holdout=holdout, memory={}, parent=study)
                choice = self.choose(rows)
            study.memory["result", self] = self.selector.result_type(own, self.selector, choice, candidate=self)
        return study.memory["result", self]

    def _held_out(self, holdout: Design, trained: Design) -> Design | None:
        """None where a held-out response has no transform. Such rows are still scored, in the study's units."""
        if self.transforms_response:
            values = expressions.evaluate(trained.response.expression, holdout.observed)
            if not np.isfinite(values).all():
                return None
        return holdout.like(trained)


def _for_known_groups(choice: Choice) -> Choice:
    """Undoing a logarithm corrects for all the scatter, of which a known group has only that within it."""
    design, index, back = choice.rows.design, choice.rows.index, back_transform(choice)
    if back is None or len(back.shifts) > 1 or choice.groups is None:
        return choice
    shifts = choice.shifts(design, index)
    within = back_transform(choice, 0.0 if shifts is None else shifts)
    excess = back.shifts[0] - cast(BackTransform, within).shifts[0]
    groups = replace(choice.groups, intercepts=choice.groups.intercepts - excess)
    return replace(choice, groups=groups, pooling=choice.pooling and replace(choice.pooling, excess=excess))


def back_transform(choice: Choice, shifts: Floats | float = 0.0) -> BackTransform | None:
    """None unless the response is an invertible transform of one column."""
    design, index = choice.rows.design, choice.rows.index
    expression = design.response.expression
    if "column" in expression or not design.family.is_quadratic or design.observed.dtypes.tolist() != [np.float64]:
        return None
    column, fitted = design.observed.to_numpy()[index, 0], choice.predict(design, index) + shifts
    return BackTransform.learn(expression, column, design.y[index], fitted, design.weights_of(index))
