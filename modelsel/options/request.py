"""What an analysis asks of a table: the user's options, with its own aim."""

from dataclasses import dataclass
from typing import Any

from modelsel.errors import InputError
from modelsel.families import Gaussian, asked_kind
from modelsel.options.declaring import is_number
from modelsel.options.shared import Options

MOST_STREAMED_FOLDS = 100


@dataclass(frozen=True, eq=False)
class Request:
    """`response` is a column, a formula, a vector or None."""

    response: Any
    options: Options
    predicts: bool = False  # False where the aim is a coefficient, or R's answer
    chooses_controls: bool = False  # whether it wants every candidate term, though it does not predict
    holds_to_range: bool = True  # whether its predictions may be given limits
    row_by_row: str = ""  # its name, if it cannot stream
    rivals: tuple[str, ...] = ()  # formulas that are to have the same rows
    pools_rivals: bool = False  # whether their terms together are the study's own

    @property
    def target(self) -> Any:
        """The response, or the formula that stands for it."""
        formula = self.options.formula
        if self.response is None and formula is None and self.pools_rivals:
            return self.rivals[0]
        if (self.response is None) == (formula is None):
            raise InputError("Give the response with -y, or a formula with --formula: one of the two.")
        if formula is not None and "~" not in formula:
            raise InputError(f"The formula {formula!r} has no ~. It should look like 'y ~ a * b + log(c)'.")
        return formula if self.response is None else self.response

    @property
    def missing_rule(self) -> str:
        """Where R's answer is wanted, incomplete rows are dropped, as R drops them."""
        missing = self.options.missing
        return "drop" if missing == "auto" and not self.predicts else missing

    @property
    def sets_wild_predictors_aside(self) -> bool:
        return self.options.wild == "missing" or (self.predicts and self.options.rng == "numpy")

    @property
    def needing_memory(self) -> list[str]:
        """What is in use that streamed rows cannot serve."""
        options = self.options
        roles = options.roles
        has_many_folds = is_number(options.folds) and options.folds > MOST_STREAMED_FOLDS
        in_use = {
            self.row_by_row: bool(self.row_by_row),
            "--frequency": options.frequency is not None,
            "--trials": options.trials is not None,
            "--status": options.status is not None,
            "--model": bool(self.rivals),
            "a splitter": options.has_splitter,
            "--preprocess": options.preprocess not in (None, "none"),
            "--group together with --time": roles["group"] is not None and roles["time"] is not None,
            "--train-fraction": options.train_fraction is not None,
            "--horizon": options.horizon is not None,
            "--repeats": options.repeats > 1,
            **dict.fromkeys((asked_kind(options) or Gaussian).needing_memory(), True),
            "--rng": options.rng != "numpy",
            f"more than {MOST_STREAMED_FOLDS} folds": isinstance(options.folds, str) or has_many_folds,
            "a vector in place of a column": not all(isinstance(role, str | None) for role in roles.values()),
        }
        return [name for name, used in in_use.items() if used]
