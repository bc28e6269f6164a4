"""What a step is."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import pandas as pd

from modelsel.numerics.arrays import Floats


@dataclass(frozen=True, eq=False)
class Step(ABC):
    """A dataclass whose fields are saved as JSON and come back as JSON's types: arrays and tuples become lists."""

    kind: ClassVar[str]

    @property
    @abstractmethod
    def reads(self) -> Sequence[str]:
        """The columns that `apply` needs."""

    @property
    def writes(self) -> Sequence[str]:
        """The columns that `apply` replaces or adds."""
        return self.reads

    @property
    def learns(self) -> bool:
        """False if each row is treated on its own, so that folds can share the result."""
        return True

    def learn(self, table: pd.DataFrame, y: Floats, weights: Floats | None) -> Self:
        """The same step, with its constants taken from these rows alone. It writes the same columns."""
        return self

    @abstractmethod
    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        """A new table with the same rows; other columns pass through."""

    def narrowed(self, needed: Collection[str]) -> Self:
        """The part of this step that the `needed` columns depend on."""
        return self
