"""The options that every analysis shares, and checks on option values."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, TypedDict

import numpy as np

from modelsel.errors import InputError
from modelsel.resampling.samplers import GENERATORS

DEFAULT_SEED = 1


class Shared(TypedDict, total=False):
    """The keywords of `Options`, for type checkers."""

    predictors: str | Sequence[str] | None
    exclude: str | Sequence[str] | None
    formula: str | None
    weights: Any
    keep: str | Sequence[str] | None
    folds: Any
    fold_column: str | None
    group: Any
    time: Any
    repeats: int
    train_fraction: float | None
    test: Any
    seed: int
    rng: str
    jobs: int | None
    out_of_core: bool


@dataclass(frozen=True, eq=False)
class Options:
    """Named as the command line's flags. `weights`, `group` and `time` take a column's name or a vector."""

    predictors: str | Sequence[str] | None = None
    exclude: str | Sequence[str] | None = None
    formula: str | None = None
    weights: Any = None
    keep: str | Sequence[str] | None = None
    folds: Any = None
    fold_column: str | None = None
    group: Any = None
    time: Any = None
    repeats: int = 1
    train_fraction: float | None = None
    test: Any = None
    seed: int = DEFAULT_SEED
    rng: str = "numpy"
    jobs: int | None = None
    out_of_core: bool = False

    def __post_init__(self) -> None:
        require_choice("rng", self.rng, GENERATORS)
        require_whole("repeats", self.repeats, 1, 1000)
        require_whole("seed", self.seed, -(2**63), 2**63)
        if self.jobs not in (None, -1):
            require_whole("jobs", self.jobs, 1, 1024)
        if self.folds is not None and np.ndim(self.folds) == 0 and self.folds != "loo":
            require_whole("folds", self.folds, 2, 10**9, ", or loo")
        if self.train_fraction is not None and not (is_number(self.train_fraction) and 0 < self.train_fraction < 1):
            raise InputError(f"--train-fraction must lie strictly between 0 and 1, not {self.train_fraction}.")
        given = self.given_folds is not None
        for first, second, clash in [
            ("train-fraction", "test", self.train_fraction is not None and self.test is not None),
            ("folds", "fold-column", self.folds is not None and self.fold_column is not None),
            ("fold-column", "group", given and self.group is not None),
            ("fold-column", "time", given and self.time is not None),
            ("group", "time", self.group is not None and self.time is not None),
        ]:
            if clash:
                raise InputError(f"--{first} and --{second} decide the same thing. Give one of them.")
        if self.repeats > 1 and (given or self.time is not None or self.folds == "loo"):
            raise InputError("--repeats needs random folds; these would be the same each time.")

    @property
    def workers(self) -> int | None:
        """None for every core, which joblib's users write as −1."""
        return None if self.jobs == -1 else self.jobs

    @property
    def given_folds(self) -> Any:
        return self.folds if np.ndim(self.folds) else self.fold_column

    @property
    def needing_memory(self) -> list[str]:
        """The options in use that streamed rows cannot serve."""
        in_use = {
            "--time": self.time is not None,
            "--train-fraction": self.train_fraction is not None,
            "--repeats": self.repeats > 1,
            "--rng": self.rng != "numpy",
            "more than 100 folds": np.ndim(self.folds) == 0 and (self.folds == "loo" or (self.folds or 0) > 100),
            "a vector in place of a column": not all(isinstance(role, str | None) for role in self.roles.values()),
        }
        return [name for name, used in in_use.items() if used]

    @property
    def roles(self) -> dict[str, Any]:
        return {"weights": self.weights, "group": self.group, "time": self.time, "folds": self.given_folds}


def as_list(value: str | Sequence[str] | None) -> list[str]:
    return [] if value is None else [value] if isinstance(value, str) else [str(item) for item in value]


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and bool(np.isfinite(float(value)))


def require_choice(flag: str, value: Any, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f"--{flag} must be one of {', '.join(choices)}; not {value!r}.")


def require_whole(flag: str, value: Any, least: int, most: int, alternative: str = "") -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"--{flag} must be a whole number from {least:,} to {most:,}{alternative}; not {value!r}.")


def require_criterion(value: str | float) -> None:
    if value not in ("aic", "aicc", "bic") and not (is_number(value) and float(value) >= 0):
        raise InputError(f"--criterion must be aic, aicc, bic or a penalty of 0 or more; not {value!r}.")


def criterion_name(value: str | float) -> str:
    names = {"aic": "AIC", "aicc": "AICc", "bic": "BIC"}
    return names[value] if isinstance(value, str) else f"the criterion with penalty {value:.4g}"
