"""How much of a selection is luck: rerun the selector on bootstrap resamples."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, cast

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.evaluation.candidates import resolve
from modelsel.methods.external import External, LinearExternal
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats, Mask
from modelsel.options import option, require_whole
from modelsel.phrases import counted, listed
from modelsel.resampling import Rows
from modelsel.results import MOST_EXCERPT_ROWS, Excerpt, Result, provenance
from modelsel.study import Analysis, Candidate, Choice, Procedure, Selector, Study

STABLE_SHARE = 0.8


@dataclass(frozen=True, eq=False, repr=False)
class Stability(Result[Choice]):
    """`models` and `resampled` slopes have a row for each resample that finished. The inherited model is that of all
    rows."""

    models: Mask
    resampled: Floats
    failures: tuple[str, ...]

    method = section = "stability"

    @property
    def title(self) -> str:
        return f"Stability: {self.candidate.title}"

    @property
    def frequencies(self) -> pd.Series:
        """The share of resamples that chose each term."""
        return pd.Series(self.models.mean(axis=0), self.study.design.encoder.term_names, name="frequency")

    @property
    def headline(self) -> str:
        frequencies, sizes = self.frequencies, self.models.sum(axis=1)
        stable = frequencies[frequencies >= STABLE_SHARE].sort_values(ascending=False, kind="stable").index.tolist()
        names = f" ({listed(stable, most=6)})" if stable else ""
        span = f"{sizes.min():,} to " * int(sizes.min() < sizes.max()) + counted(int(sizes.max()), "term")
        return (
            f"Over {counted(len(sizes), 'bootstrap resample')} the method chose {span}; {len(stable):,} of the "
            f"{len(frequencies):,}{names} {'was' if len(stable) == 1 else 'were'} chosen at least {STABLE_SHARE:.0%} "
            "of the time."
        )

    @property
    def own_notes(self) -> list[Note]:
        if not self.failures:
            return super().own_notes
        text = f"{counted(len(self.failures), 'resample')} failed and are not counted: {self.failures[0]}"
        return [Note("failed", text)]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each column of the design. `low` and `high` are the 5% and 95% points, zeros included."""
        design = self.study.design
        owners = design.structure.term_of_column
        low, median, high = np.quantile(self.resampled, [0.05, 0.5, 0.95], axis=0)
        return pd.DataFrame(
            {
                "term": np.array(design.encoder.term_names, dtype=object)[owners],
                "column": design.encoder.column_names,
                "frequency": self.models.mean(axis=0)[owners],
                "coefficient": self.choice.slopes,
                "median": median,
                "sd": self.resampled.std(axis=0),
                "low": low,
                "high": high,
            }
        )

    @property
    def call(self) -> str:
        has_settings = not isinstance(self.selector, External) and provenance.changed_fields(self.selector)
        method = Candidate(self.selector).run(self.study) if has_settings else self.candidate.name
        method = self.selector.regressor if isinstance(self.selector, External) else method
        keywords = {"method": method, "resamples": len(self.models) + len(self.failures)}
        return provenance.python_call("stability", self.study, keywords)

    def excerpts(self) -> list[str | Excerpt]:
        table = self.table.sort_values("frequency", ascending=False, kind="stable")
        return [Excerpt(table[["column", "frequency", "median", "low", "high"]].head(MOST_EXCERPT_ROWS), 3)]

    def details(self) -> dict[str, Any]:
        return {"selector": self.candidate.name, "resamples": len(self.models)}


def obstacle(study: Study) -> str | None:
    if not study.rows.can_serve(()):
        return "Stability resamples rows, so it needs them in memory."
    if study.design.family.outputs > 1:
        return "Stability is about one coefficient for each column, so it does not suit the multinomial family."
    return None


def _rerun(rows: Rows, selector: Procedure, number: int) -> tuple[list[int], Floats] | str:
    try:
        choice = selector.choose(rows.bootstrap(number))
    except InputError as error:
        return str(error.args[0])
    return choice.terms, choice.slopes  # an additive model's curves follow the design's own columns


def stability_of(result: Result[Any], resamples: int) -> Stability:
    study, selector, rows = result.study, result.selector, result.study.rows
    outcomes = rows.side_by_side(partial(_rerun, rows, selector), range(resamples), "Resampling")
    finished = [outcome for outcome in outcomes if not isinstance(outcome, str)]
    if not finished:
        raise InputError(f"Every resample failed: {outcomes[0]}")
    models = np.array([study.design.structure.marking(terms) for terms, _ in finished])
    failures = tuple(outcome for outcome in outcomes if isinstance(outcome, str))
    slopes = np.array([slopes for _, slopes in finished])
    return Stability(study, selector, result.choice, models, slopes, failures, candidate=result.candidate)


@dataclass(frozen=True, eq=False)
class Bootstrap(Analysis):
    """Rerun a method, tuning included, on bootstrap resamples.
    It is a name, a result whose settings are reused, or a scikit-learn estimator that has coefficients.
    """

    method: Any = option("lasso", "The selector to rerun. Default: lasso.", "NAME")
    resamples: int = option(100, "How many resamples. Default: 100.", "B")

    name = "stability"

    def __post_init__(self) -> None:
        require_whole("resamples", self.resamples, 2, 100_000)
        candidate = self._candidate
        if candidate.name == "mean" or not candidate.selector.is_straight:
            raise InputError(
                f"Stability is about terms and their coefficients, so it does not suit {candidate.name!r}."
            )

    @property
    def _candidate(self) -> Candidate:
        [found] = resolve([self.method])
        is_outside = isinstance(found.selector, External)
        return (
            replace(found, selector=LinearExternal(cast(External, found.selector).regressor)) if is_outside else found
        )

    @property
    def aims_at_prediction(self) -> bool:
        return cast(Selector, self._candidate.selector).aims_at_prediction

    def run(self, study: Study) -> Stability:
        if reason := obstacle(study):
            raise InputError(reason)
        return stability_of(self._candidate.run(study), self.resamples)
