"""Best-subset search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.families import Gaussian
from modelsel.families.glm import GlmFamily
from modelsel.methods.searched import (
    SearchChoice,
    SearchResult,
    criterion_for,
    criterion_option,
    losses_in_folds,
    of_size,
    require_one_rule,
    size_option,
    slow_beyond,
)
from modelsel.numerics.arrays import Floats
from modelsel.numerics.linear.least_squares import least_squares
from modelsel.numerics.linear.summary import RowSummary
from modelsel.numerics.subsets import Budget, Subsets, Visit
from modelsel.options import is_number, option
from modelsel.resampling import Rows
from modelsel.results import from_choice, terms_phrase
from modelsel.scoring.nested import losses_by_size
from modelsel.study import Choice, Selector, Study, estimate_fields


@dataclass(frozen=True, eq=False, kw_only=True)
class SubsetChoice(SearchChoice):
    by_size: list[Visit]
    proven: bool

    def of_each_size(self) -> Iterator[Choice]:
        return (Choice(**estimate_fields(self.rows, np.flatnonzero(v.model).tolist())) for v in self.by_size)


class SubsetResult(SearchResult[SubsetChoice]):
    """The best model of each size, and the best of those."""

    section = "subset"
    by_size = from_choice("by_size", "The closest fit of each size.")
    proven = from_choice("proven", "Whether branch and bound proved the model the best.")

    @property
    def headline(self) -> str:
        standing = "Branch and bound proves it the best" if self.proven else "A local search found it, with no proof"
        return f"The best subset by {self.chosen_by} has {terms_phrase(self)}; {self.score_phrase}. {standing}."

    @property
    def table(self) -> pd.DataFrame:
        """The closest fit at each size, which counts terms.

        Where factors make terms unequal in width, the chosen model may be another of its size.
        """
        visits, names = self.choice.by_size, self.study.design.encoder.term_names
        visits = [visit for visit in visits if visit.model.any()] or visits
        return pd.DataFrame(
            {
                "size": [int(visit.model.sum()) for visit in visits],
                "terms": [[names[term] for term in np.flatnonzero(visit.model)] for visit in visits],
                **self.misfits(visits),
                "step_aic": self.scores_of(visits),
                **self.criteria_of(visits),
            }
        )

    def criteria_of(self, visits: Sequence[Visit]) -> dict[str, Any]:
        """`cp`, `adj_r2` and `bic` as leaps gives them, and `cv_mse`. Other families: R's BIC() and their metric."""
        summary, family = self.choice.rows.summary, self.study.design.family
        count, ranks = summary.count, np.array([visit.rank for visit in visits])
        by_size = self.choice.losses
        by_size = losses_by_size(self.study.original, self.candidate) if by_size is None else by_size
        losses = by_size.reindex([int(visit.model.sum()) for visit in visits]).to_numpy()
        misfits = np.array([visit.misfit for visit in visits])
        if not family.is_quadratic:
            bic = misfits + np.log(count) * (ranks + len(family.shape))
            return {"bic": bic, f"cv_{family.metric.name}": losses}
        return _as_leaps(summary, visits) | {"cv_mse": losses}

    def details(self) -> dict[str, Any]:
        return super().details() | {"proven": self.proven}


def _as_leaps(summary: RowSummary, visits: Sequence[Visit]) -> dict[str, Floats]:
    count = summary.count
    ranks = np.array([visit.rank for visit in visits])
    rss = np.maximum([visit.misfit for visit in visits], summary.rss_floor)
    full = least_squares(summary, np.arange(summary.width))
    spare = count - len(full.basis) - summary.has_intercept
    variance = full.rss / spare if spare and full.rss > summary.rss_floor else np.nan
    unexplained = rss / summary.total_squares
    spares = np.where(ranks < count, count - ranks, np.nan)
    return {
        "cp": rss / variance - count + 2 * ranks,
        "adj_r2": np.round(1 - unexplained * (count - summary.has_intercept) / spares, 13) + 0.0,
        "bic": count * np.log(unexplained) + np.log(count) * ranks,
    }


@dataclass(frozen=True)
class BestSubset(Selector):
    """The best-fitting model of each size, and the best of those by the criterion.

    Up to about 40 terms the answer is proven, or 25 for a yes/no or count response. Beyond that it comes from a
    seeded local search that is never worse than stepwise.
    """

    criterion: str | float = criterion_option("cv", "cp", "adj-r2")
    size: int | None = size_option()
    max_size: int | None = option(None, "The most terms in a model.", "K", whole=(0, 10**6))
    effort: float = option(1.0, "Multiply the search's work budget.", "X")

    name = "subset"
    repeats_others = True
    aims_at_prediction = False
    title = "Best subset"
    result_type = SubsetResult
    families = (Gaussian, GlmFamily)

    def left_out(self, study: Study) -> str | None:
        terms = len(study.design.structure)
        return slow_beyond(study, 3e7, 1.5 * terms**2 + 1.35 ** min(terms, 40)) or super().left_out(study)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not is_number(self.effort) or not 0 < self.effort <= 1e6:
            raise InputError(f"--effort must be above 0 and at most 1e6, not {self.effort!r}.")
        require_one_rule(self.size, self.criterion)

    def choose(self, rows: Rows) -> SubsetChoice:
        found = self._search(rows)
        losses = losses_in_folds(rows, lambda own: self._search(own).by_size) if self.criterion == "cv" else None
        best = self._best(rows, found, self.size if losses is None else int(losses.idxmin()))
        fields = estimate_fields(rows, np.flatnonzero(best.model).tolist())
        fields |= {} if losses is None else {"tuning_loss": losses.min()}
        criterion = criterion_for(rows, self.criterion)
        return SubsetChoice(**fields, criterion=criterion, losses=losses, by_size=found.by_size, proven=found.proven)

    def _search(self, rows: Rows) -> Subsets:
        structure = rows.design.structure
        largest = len(structure) if self.max_size is None else min(self.max_size, len(structure))
        if largest < structure.kept.sum():
            raise InputError(f"--max-size {largest} is less than the {structure.kept.sum()} terms that --keep holds.")
        budget = Budget(largest, self.effort, rows.seed % 2**64)
        return rows.design.family.best_subsets(rows.whole, structure, criterion_for(rows, self.criterion), budget)

    def _best(self, rows: Rows, found: Subsets, size: int | None) -> Visit:
        if size is not None:
            return found.by_size[of_size(found.by_size, size, rows)]
        if self.criterion not in ("cp", "adj-r2"):
            return found.best
        rows.design.family.require_gaussian(f"--criterion {self.criterion}")
        figures = _as_leaps(rows.summary, found.by_size)
        scores = figures["cp"] if self.criterion == "cp" else -figures["adj_r2"]
        if np.isnan(scores).all():
            raise InputError("Cp needs the full model's noise, and that model fits these rows exactly. Use bic or cv.")
        return found.by_size[int(np.nanargmin(scores))]
