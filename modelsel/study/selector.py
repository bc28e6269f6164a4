"""What an analysis is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from modelsel.options import Options, Request, settle_options
from modelsel.study.candidate import Candidate
from modelsel.study.procedure import Procedure
from modelsel.study.study import Study


@dataclass(frozen=True)
class Analysis(ABC):
    """A frozen dataclass whose `option` fields are its flags and keywords, and whose docstring is its help."""

    name: ClassVar[str]  # its command in the catalogue

    def __post_init__(self) -> None:
        settle_options(self)

    @property
    def aims_at_prediction(self) -> bool:
        """False where the aim is a coefficient, or R's answer. Incomplete rows are then dropped, as R drops them."""
        return True

    def request(self, response: Any, options: Options) -> Request:
        """What it asks of the table."""
        return Request(response, options, self.aims_at_prediction)

    @abstractmethod
    def run(self, study: Study) -> Any: ...


@dataclass(frozen=True)
class Selector(Procedure, Analysis):
    """A procedure that is also an analysis of its own."""

    def request(self, response: Any, options: Options) -> Request:
        return Request(response, options, self.aims_at_prediction, holds_to_range=self.holds_to_range)

    def run(self, study: Study) -> Any:
        return Candidate(self).run(study)
