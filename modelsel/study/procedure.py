"""What a comparison needs of a method: that it turns any rows into a model."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

from modelsel.families import Family, Gaussian
from modelsel.resampling import Rows
from modelsel.study.choice import Choice
from modelsel.study.study import Study


class Procedure(ABC):
    name: ClassVar[str]
    title: ClassVar[str]  # in headings
    result_type: ClassVar[Any]
    families: ClassVar[tuple[type[Family], ...]] = (Gaussian,)  # with their subclasses
    streamed_families: ClassVar[tuple[type[Family], ...]] = (Gaussian,)  # those that it can fit out of core
    may_be_forked: ClassVar[bool] = True  # False for other people's code, whose own threads may not survive that
    selects_terms: ClassVar[bool] = True
    is_straight: ClassVar[bool] = True  # whether its model is linear in the terms that it was given
    holds_to_range: ClassVar[bool] = True  # whether its predictions stop at the ends of the response's possible range
    shrinks_groups: ClassVar[bool] = True  # whether each group gets an intercept beside its model
    allows_for_groups: ClassVar[bool] = False  # whether no slope of its own can take up those intercepts
    repeats_others: ClassVar[bool] = False  # whether, on a tall table, it is one more way to the same line
    tries_log: ClassVar[bool] = False  # whether a comparison also fits it to the log of a skewed response
    tunes_treatments: ClassVar[bool] = False  # whether it chooses among `rows.treatments` itself

    @abstractmethod
    def choose(self, rows: Rows) -> Choice:
        """Run the whole procedure, tuning included, on `rows` and nothing else."""

    def left_out(self, study: Study) -> str | None:
        """None if a comparison tries this method unasked. Else why not, in a sentence, or "" if that
        goes without saying."""
        return "" if study.rows.width == 1 else None

    def require_suited(self, rows: Rows) -> None:  # noqa: B027
        """Refuse a table for which the method has no meaning. This is asked once, and not again in each fold."""

    def for_resampling(self) -> Self:
        """The procedure to rerun in each fold."""
        return self
