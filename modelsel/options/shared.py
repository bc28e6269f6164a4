"""The options that every analysis shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from modelsel.errors import InputError
from modelsel.families import FAMILIES, Gaussian, asked_kind
from modelsel.numerics.treatments import TREATMENTS
from modelsel.options.declaring import is_number, option, require_whole, settle_options
from modelsel.resampling import GENERATORS, PositionPairs, splitter_if_pairs

DEFAULT_SEED = 1

Names = str | Sequence[str] | None
_model, _resampling = partial(option, panel="Model"), partial(option, panel="Resampling")


def _parse_preprocess(value: Any) -> str:
    """`none`, `auto`, or the steps with commas between them."""
    parts = value if isinstance(value, list | tuple) else str(value).split(",")
    names = [str(part).strip().lower() for part in parts] or ["none"]
    if names not in (["none"], ["auto"]) and not (set(names) <= set(TREATMENTS) and len(set(names)) == len(names)):
        raise InputError(
            f"--preprocess takes none, auto, or some of {', '.join(TREATMENTS)}, each once and with commas between "
            f"them; not {value!r}."
        )
    return ",".join(names)


def _parse_levels(value: Any) -> list[Any]:
    return [level.strip() for level in value.split(",")] if isinstance(value, str) else list(value)


@dataclass(frozen=True, eq=False)
class Options:
    """In Python, `weights`, `frequency`, `group`, `time` and `folds` also take a vector, `folds` a scikit-learn
    splitter or its pairs of training and test positions, and `test` a table or a pair (X, y).

    The last few come from the analysis: whether it `predicts`; whether it takes the rows `as_given`, as R would;
    its name, if it works `row_by_row` and so cannot stream;
    the formulas of `rivals` that are to have the same rows; and whether those are `pooled` into the study's own terms.
    """

    predictors: Names = _model(
        None, "A name, glob or range a..b. Default: the rest.", "COLUMNS", repeats=True, names=("-x", "--predictors")
    )
    exclude: Names = _model(None, "Columns to leave out.", "COLUMNS", repeats=True)
    formula: str | None = _model(None, "'y ~ a * b + log(c)', in place of a response and predictors.", "TEXT")
    keep: Names = _model(None, "A term never dropped or penalised.", "TERM", repeats=True)
    weights: Any = _model(None, "How much each row counts. Their scale does not matter.", "COLUMN")
    frequency: Any = _model(None, "How many cases each row stands for.", "COLUMN")
    family: str = _model(
        "auto", "Default: by the response: its classes, or else gaussian.", choices=("auto", *FAMILIES)
    )
    event: Any = _model(None, "The class to predict, or the status that ends a time.", "LEVEL")
    threshold: float | None = _model(None, "The chance above which a row is classed as the event. Default: 0.5.", "P")
    exposure: str | None = _model(None, "What a count was observed over, such as years at risk.", "COLUMN")
    trials: str | None = _model(None, "The number of trials, of which -y counts the successes.", "COLUMN")
    status: str | None = _model(None, "Whether each time in -y ended in the event, or was censored.", "COLUMN")
    levels: Names = _model(None, "An ordinal response's values, lowest first.", "LOW,MID,HIGH", parse=_parse_levels)
    power: float | None = _model(None, "Tweedie's, between 1 and 2. Default: estimated.", "P")
    missing: str = _model(
        "auto", "Missing predictors. Default: fill where the aim is prediction.", choices=("auto", "fill", "drop")
    )
    wild: str = _model(
        "auto",
        "A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.",
        choices=("auto", "missing", "keep"),
    )
    limits: str = _model(
        "auto",
        "A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.",
        choices=("auto", "learnt", "none"),
    )
    preprocess: Any = _model(
        None, f"For spectra: a list of {', '.join(TREATMENTS)}.", "none|auto|STEPS", parse=_parse_preprocess
    )
    folds: int | Any = _resampling(None, "How many folds. Default: 10.", "K|loo")
    fold_column: str | None = _resampling(None, "Each row's fold.", "COLUMN")
    group: Any = _resampling(None, "Rows that belong together. Default: those that the table shows to.", "COLUMN|none")
    time: Any = _resampling(None, "Predict each fold from earlier rows. Default: a series' dates.", "COLUMN|none")
    repeats: int = _resampling(1, "Draw the folds this many times.", "R")
    train_fraction: float | None = _resampling(None, "Hold out the rest of the rows.", "F")
    test: Any = _resampling(None, "Held-out rows; several files are set side by side.", "FILE", repeats=True)
    seed: int = _resampling(DEFAULT_SEED, "Default: 1.", "N")
    rng: str = _resampling("numpy", "Whose random numbers.", choices=GENERATORS)
    jobs: int | None = _resampling(None, "Cores to use. Default: all.", "N")
    out_of_core: bool = _resampling(False, "Stream the rows through Dask.")
    predicts: bool = False
    as_given: bool = False
    row_by_row: str = ""
    rivals: tuple[str, ...] = ()
    pooled: bool = False

    def __post_init__(self) -> None:
        settle_options(self)
        object.__setattr__(self, "folds", splitter_if_pairs(self.folds))
        require_whole("repeats", self.repeats, 1, 1000)
        require_whole("seed", self.seed, -(2**63), 2**63)
        if self.jobs not in (None, -1):
            require_whole("jobs", self.jobs, 1, 1024)
        if self.folds is not None and np.ndim(self.folds) == 0 and self.folds != "loo" and not self.has_splitter:
            require_whole("folds", self.folds, 2, 10**9, ", or loo")
        if self.train_fraction is not None and not (is_number(self.train_fraction) and 0 < self.train_fraction < 1):
            raise InputError(f"--train-fraction must lie strictly between 0 and 1, not {self.train_fraction}.")
        if self.power is not None and not (is_number(self.power) and 1 < self.power < 2):
            raise InputError(f"--power must lie strictly between 1 and 2, not {self.power}.")
        given, group, time = (self.roles[role] is not None for role in ("folds", "group", "time"))
        for first, second, clash in [
            ("train-fraction", "test", self.train_fraction is not None and self.test is not None),
            ("folds", "fold-column", self.folds is not None and self.fold_column is not None),
            ("fold-column", "group", given and group),
            ("fold-column", "time", given and time),
            ("trials", "status", self.trials is not None and self.status is not None),
            ("folds", "time", self.has_splitter and time),
        ]:
            if clash:
                raise InputError(f"--{first} and --{second} decide the same thing. Give one of them.")
        if self.repeats > 1 and (self.has_given_folds or time or self.folds == "loo"):
            raise InputError("--repeats needs random folds; these would be the same each time.")

    @property
    def workers(self) -> int | None:
        """None for every core, which joblib's users write as −1."""
        return None if self.jobs == -1 else self.jobs

    @property
    def has_splitter(self) -> bool:
        return hasattr(self.folds, "get_n_splits") or isinstance(self.folds, PositionPairs)

    @property
    def has_given_folds(self) -> bool:
        return self.has_splitter or self.roles["folds"] is not None

    @property
    def draws_own_folds(self) -> bool:
        """False where the folds are the user's or R's, which are used as they are."""
        return self.rng == "numpy" and not self.has_given_folds

    def is_off(self, role: str) -> bool:
        return isinstance(given := getattr(self, role), str) and given == "none"

    def looks_for(self, role: str) -> bool:
        """Whether the rows are searched for a group or a time order."""
        return getattr(self, role) is None and self.draws_own_folds

    @property
    def missing_rule(self) -> str:
        return "drop" if self.missing == "auto" and not self.predicts else self.missing

    @property
    def sets_wild_predictors_aside(self) -> bool:
        return self.wild == "missing" or (self.wild == "auto" and self.predicts and self.rng == "numpy")

    @property
    def learns_limits(self) -> bool:
        return self.limits == "learnt" or (self.limits == "auto" and self.rng == "numpy")

    @property
    def needing_memory(self) -> list[str]:
        """The options in use that streamed rows cannot serve."""
        kind = asked_kind(self) or Gaussian
        in_use = {
            self.row_by_row: bool(self.row_by_row),
            "--frequency": self.frequency is not None,
            "--trials": self.trials is not None,
            "--status": self.status is not None,
            "--model": bool(self.rivals),
            "a splitter": self.has_splitter,
            "--preprocess": self.preprocess not in (None, "none"),
            "--group together with --time": self.roles["group"] is not None and self.roles["time"] is not None,
            "--train-fraction": self.train_fraction is not None,
            "--repeats": self.repeats > 1,
            f"the {kind.title or kind.name} family": not kind.streams,
            "--rng": self.rng != "numpy",
            "more than 100 folds": isinstance(self.folds, str) or (is_number(self.folds) and self.folds > 100),
            "a vector in place of a column": not all(isinstance(role, str | None) for role in self.roles.values()),
        }
        return [name for name, used in in_use.items() if used]

    @property
    def roles(self) -> dict[str, Any]:
        named = {role: None if self.is_off(role) else getattr(self, role) for role in ("group", "time")}
        folds = self.folds if np.ndim(self.folds) else self.fold_column
        return {"weights": self.weights, "frequency": self.frequency, **named, "folds": folds}
