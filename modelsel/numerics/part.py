"""Some rows as a fit sees them, whether they are in memory or only ever passed over."""

from collections.abc import Callable
from typing import Protocol

from modelsel.numerics.arrays import Floats
from modelsel.numerics.glm.likelihoods import Outcomes
from modelsel.numerics.linear.summary import RowSummary


class Part(Protocol):
    @property
    def totals(self) -> RowSummary:
        """About their means."""

    @property
    def summary(self) -> RowSummary:
        """Ready to be fitted, which without an intercept is about the origin."""

    @property
    def weight(self) -> float: ...

    @property
    def x(self) -> Floats: ...

    @property
    def outcomes(self) -> Outcomes: ...

    def total(self, visit: Callable[[Floats, Outcomes], Floats]) -> Floats:
        """The sum of what `visit` makes of each piece of the rows."""
