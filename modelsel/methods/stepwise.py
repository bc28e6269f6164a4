"""Stepwise search."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.families import Family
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
from modelsel.notes import Note
from modelsel.numerics.subsets import (
    Criterion,
    Visit,
    Walk,
    greedy_sequence,
    step,
    step_by_p,
    supports_full_start,
    tested,
)
from modelsel.options import is_number, option
from modelsel.phrases import counted
from modelsel.resampling import Rows
from modelsel.results import Excerpt, from_choice, terms_phrase
from modelsel.study import Selector, Study, estimate_fields

# SPSS's defaults.
ENTER = 0.05
REMOVE = 0.10


@dataclass(frozen=True, eq=False, kw_only=True)
class StepwiseChoice(SearchChoice):
    trace: list[Visit]
    start: str


class StepwiseResult(SearchResult[StepwiseChoice]):
    """A stepwise search, with its trace."""

    section = "stepwise"
    trace = from_choice("trace", "Each model that the search passed through.")

    @property
    def headline(self) -> str:
        choice = self.choice
        return (
            f"Stepwise search by {self.chosen_by} chooses {terms_phrase(self)}, after "
            f"{counted(len(choice.trace) - 1, 'step')} from the {choice.start} model; {self.score_phrase}."
        )

    @property
    def table(self) -> pd.DataFrame:
        """The whole trace; step 0 is the start."""
        trace, names = self.choice.trace, self.study.design.encoder.term_names
        misfits, weight = self.misfits(trace), self.choice.rows.whole.weight
        return pd.DataFrame(
            {
                "step": range(len(trace)),
                "action": ["start" if v.term is None else "add" if v.model[v.term] else "drop" for v in trace],
                "term": ["" if visit.term is None else names[visit.term] for visit in trace],
                "size": [int(visit.model.sum()) for visit in trace],
                **misfits,
                **({"train_mse": np.divide(misfits["rss"], weight)} if "rss" in misfits else {}),
                "step_aic": self.scores_of(trace),
                **self._grounds,
            }
        )

    @property
    def _grounds(self) -> dict[str, Any]:
        """The columns by which the steps were taken, where that was not the criterion's score."""
        trace, losses = self.choice.trace, self.choice.losses
        if losses is not None:
            return {"cv_loss": losses.reindex([visit.model.sum() for visit in trace]).to_numpy()}
        if self.selector.criterion != "p":
            return {}
        moves = [tested(self.choice.criterion, a, np.array(b.misfit), np.array(b.rank)) for a, b in pairwise(trace)]
        statistics, p = np.array([(np.nan, np.nan), *moves], dtype=float).T
        return {"statistic": statistics, "p": p}

    @property
    def steps(self) -> pd.DataFrame:
        """Each move, and the criterion after it."""
        return self.table.loc[1:, ["action", "term", "step_aic", *self._grounds]]

    def excerpts(self) -> list[str | Excerpt]:
        has_tests = self.selector.criterion == "p" and len(self.steps)
        tests = [Excerpt(self.steps[["action", "term", "statistic", "p"]], 4)] if has_tests else []
        return [*tests, *super().excerpts()]

    def details(self) -> dict[str, Any]:
        return super().details() | {"start": self.choice.start, "steps": self.steps}


@dataclass(frozen=True)
class Stepwise(Selector):
    """Add or drop one term at a time, taking the move that lowers the criterion most, as R's stepAIC does.

    By `p`, terms enter and leave by F tests, or likelihood ratios outside the gaussian family. With a `size`, or by
    `cv`, each step is the one that leaves the closest fit. These start from the empty model by default.
    """

    direction: str = option("both", "Which moves are allowed.", choices=("both", "backward", "forward"))
    start: str | None = option(None, "Default: full, if the rows and the direction allow.", choices=("full", "empty"))
    criterion: str | float = criterion_option("cv", "p")
    size: int | None = size_option()
    enter: float | None = option(None, "By p: a term enters below this. Default: 0.05.", "P")
    remove: float | None = option(None, "By p: a term leaves above this. Default: 0.10.", "P")

    name = "stepwise"
    aims_at_prediction = False
    repeats_others = True
    title = "Stepwise search"
    result_type = StepwiseResult
    families = (Family,)

    def left_out(self, study: Study) -> str | None:
        terms = len(study.design.structure)
        # Bounds spare most refits, but not those of a negative binomial, nor of rows so few that they separate.
        family = study.design.family
        is_bounded = not (family.shape or family.has_dispersion) and study.n_train > 4 * study.rows.width
        return slow_beyond(study, 5e8, terms if is_bounded else terms**2 / 4)

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.direction, self.start) in (("forward", "full"), ("backward", "empty")):
            raise InputError(f"A {self.direction} search from the {self.start} model has no step to take.")
        require_one_rule(self.size, self.criterion)
        given = [level for level in (self.enter, self.remove) if level is not None]
        if given and self.criterion != "p":
            raise InputError("--enter and --remove are for --criterion p.")
        if not all(is_number(level) and 0 < level <= 1 for level in given):
            raise InputError("--enter and --remove must be above 0 and at most 1.")
        if self._levels[0] > self._levels[1]:
            raise InputError("--enter must not be above --remove, or a term could enter only to leave again.")

    @property
    def _levels(self) -> tuple[float, float]:
        """To enter and to remove. A default gives way to a level that was given."""
        enter = self.enter or min(ENTER, self.remove or ENTER)
        remove = self.remove or max(REMOVE, enter)
        return enter * (self.direction != "backward"), 1.0 if self.direction == "forward" else remove

    @property
    def _usual_start(self) -> str:
        is_built_up = self.direction == "both" and (self.size is not None or self.criterion in ("cv", "p"))
        return "empty" if is_built_up or self.direction == "forward" else "full"

    def choose(self, rows: Rows) -> StepwiseChoice:
        summary = rows.summary
        criterion = criterion_for(rows, self.criterion)
        start = self.start or self._usual_start
        notes = []
        if start == "full" and not supports_full_start(summary, criterion):
            columns = counted(summary.width, "column")
            reason = f"{counted(summary.count, 'row')} cannot support the full model's {columns}"
            if self.start or self.direction == "backward":
                raise InputError(f"{reason}. Use --start empty, with --direction both or forward.")
            start = "empty"
            notes.append(Note("start", f"The search starts from the empty model, since {reason}."))
        losses = losses_in_folds(rows, lambda own: _sequence(own, start)) if self.criterion == "cv" else None
        trace = self._trace(rows, criterion, start, self.size if losses is None else int(losses.idxmin()))
        fields = estimate_fields(rows, _in_order_of_entry(trace, rows))
        fields |= {} if losses is None else {"tuning_loss": losses.min()}
        return StepwiseChoice(
            **fields, notes=tuple(notes), criterion=criterion, losses=losses, trace=trace, start=start
        )

    def _trace(self, rows: Rows, criterion: Criterion, start: str, size: int | None) -> list[Visit]:
        if size is not None:
            visits = _sequence(rows, start, size)
            return visits[: of_size(visits, size, rows) + 1]
        if self.criterion == "p":
            return step_by_p(_walk(rows, start), criterion, *self._levels)
        return step(_walk(rows, start), criterion, self.direction != "backward", self.direction != "forward")


def _walk(rows: Rows, start: str) -> Walk:
    structure = rows.design.structure
    first = np.ones(len(structure), dtype=bool) if start == "full" else structure.kept
    return rows.design.family.walk(rows.whole, structure, first)


def _sequence(rows: Rows, start: str, size: int | None = None) -> list[Visit]:
    """One way, by closeness of fit alone, as far as any `size`."""
    visits = []
    for visit in greedy_sequence(_walk(rows, start), start == "empty"):
        visits.append(visit)
        if visit.model.sum() == size:
            break
    return visits


def _in_order_of_entry(trace: list[Visit], rows: Rows) -> list[int]:
    """As R lists them: by when they last entered, with interactions after the terms of lower order."""
    entered = {visit.term: place for place, visit in enumerate(trace)}
    terms = rows.design.encoder.terms
    return sorted(np.flatnonzero(trace[-1].model).tolist(), key=lambda t: (len(terms[t].variables), entered.get(t, 0)))
