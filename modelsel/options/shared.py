"""The options that every analysis shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from modelsel.errors import InputError
from modelsel.families import FAMILIES
from modelsel.numerics.treatments import TREATMENTS
from modelsel.options.declaring import is_number, option, require_whole, settle_options
from modelsel.resampling import GENERATORS, PositionPairs, splitter_if_pairs

DEFAULT_SEED = 1
COPIES = ("auto", "runs", "near", "exact", "none")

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


@dataclass(frozen=True, eq=False, kw_only=True)
class Roles:
    """What each column is for, and how it is read. In Python, `weights` and `frequency` also take a vector."""

    predictors: Names = _model(
        None, "A name, glob or range a..b. Default: the rest.", "COLUMNS", repeats=True, names=("-x", "--predictors")
    )
    exclude: Names = _model(None, "Columns to leave out.", "COLUMNS", repeats=True)
    formula: str | None = _model(None, "'y ~ a * b + log(c)', in place of a response and predictors.", "TEXT")
    keep: Names = _model(None, "A term never dropped or penalised.", "TERM", repeats=True)
    weights: Any = _model(None, "How much each row counts. Their scale does not matter.", "COLUMN")
    frequency: Any = _model(None, "How many cases each row stands for.", "COLUMN")
    factor: Names = _model(None, "Columns whose numbers are codes for levels.", "COLUMNS", repeats=True)
    numeric: Names = _model(None, "Columns whose labelled or coded values are amounts.", "COLUMNS", repeats=True)
    calendar: str | None = _model(None, "The date that gives a trend and seasons. Default: found.", "COLUMN|none")
    missing: str = _model(
        "auto", "Missing predictors. Default: fill where the aim is prediction.", choices=("auto", "fill", "drop")
    )
    wild: str = _model(
        "auto",
        "A cell far from all others. Default: in a predictor, missing where the aim is prediction; else kept.",
        choices=("auto", "find", "missing", "keep"),
    )
    preprocess: Any = _model(
        None, f"For spectra: a list of {', '.join(TREATMENTS)}.", "none|auto|STEPS", parse=_parse_preprocess
    )
    as_given: bool = _model(False, "Make no guess: use each column by its type, and take the rows as independent.")


@dataclass(frozen=True, eq=False, kw_only=True)
class Response:
    """What kind of thing is predicted."""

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
    limits: str = _model(
        "auto",
        "A floor, cap or straight tail for the predictions. Default: learnt, unless R's numbers are asked for.",
        choices=("auto", "learnt", "none"),
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Resampling:
    """How rows are set aside. In Python, `group`, `time` and `folds` also take a vector, `folds` a scikit-learn
    splitter or its pairs of training and test positions, and `test` a table or a pair (X, y)."""

    folds: int | Any = _resampling(None, "How many folds. Default: 10.", "K|loo")
    fold_column: str | None = _resampling(None, "Each row's fold.", "COLUMN")
    group: Any = _resampling(None, "Rows that belong together. Default: those that the table shows to.", "COLUMN|none")
    time: Any = _resampling(None, "Predict each fold from earlier rows. Default: a series' dates.", "COLUMN|none")
    horizon: int | None = _resampling(
        None,
        "How many time points ahead a forecast is judged. Default: the span of any held-out rows.",
        "H",
        whole=(1, 10**6),
    )
    copies: str = _resampling(
        "auto", "Which copies of a row stay in its fold. Default: any that are found.", choices=COPIES
    )
    repeats: int = _resampling(1, "Draw the folds this many times.", "R")
    train_fraction: float | None = _resampling(None, "Hold out the rest of the rows.", "F")
    test: Any = _resampling(None, "Held-out rows; several files are set side by side.", "FILE", repeats=True)
    seed: int = _resampling(DEFAULT_SEED, "The seed of the random folds. Default: 1.", "N")
    fold_seed: int | None = _resampling(None, "Set this seed after the holdout is drawn, before the folds.", "N")
    rng: str = _resampling("numpy", "Whose random numbers.", choices=GENERATORS)
    jobs: int | None = _resampling(None, "Cores to use. Default: all.", "N")
    out_of_core: bool = _resampling(False, "Stream the rows through Dask.")


@dataclass(frozen=True, eq=False, kw_only=True)
class Options(Resampling, Response, Roles):
    """All that the user asked for, checked as a whole."""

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
            ("horizon", "fold-column", self.horizon is not None and self.has_given_folds),
            ("folds", "time", self.has_splitter and time),
        ]:
            if clash:
                raise InputError(f"--{first} and --{second} decide the same thing. Give one of them.")
        if self.repeats > 1 and (self.has_given_folds or (time and not self.as_given) or self.folds == "loo"):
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
        return getattr(self, role) is None and self.draws_own_folds and not self.as_given

    @property
    def looks_for_copies(self) -> bool:
        if self.copies == "auto":
            return not self.as_given and not self.is_off("group")
        return self.copies != "none"

    @property
    def looks_for_near_copies(self) -> bool:
        return self.copies == "near" or (self.copies == "auto" and self.looks_for("group"))

    @property
    def looks_for_wild_cells(self) -> bool:
        return not self.as_given if self.wild == "auto" else self.wild != "keep"

    def require_no_holdout(self, analysis: str) -> None:
        if self.test is not None or self.train_fraction is not None:
            flag = "--test" if self.train_fraction is None else "--train-fraction"
            raise InputError(f"{flag} holds rows out to judge predictions, and {analysis} makes none. Leave it out.")

    @property
    def learns_limits(self) -> bool:
        if self.limits == "auto":
            return self.rng == "numpy" and not self.as_given
        return self.limits == "learnt"

    @property
    def roles(self) -> dict[str, Any]:
        named = {role: None if self.is_off(role) else getattr(self, role) for role in ("group", "time")}
        folds = self.folds if np.ndim(self.folds) else self.fold_column
        return {"weights": self.weights, "frequency": self.frequency, **named, "folds": folds}
