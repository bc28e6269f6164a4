"""Stepwise search."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.families import Family
from modelsel.methods.searched import SearchChoice, SearchResult, criterion_for, criterion_option, slow_beyond
from modelsel.notes import Note
from modelsel.numerics.subsets import Visit, step, supports_full_start
from modelsel.options import option
from modelsel.phrases import counted
from modelsel.resampling import Rows
from modelsel.results import from_choice, terms_phrase
from modelsel.study import Selector, Study, estimate_fields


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
            f"Stepwise search by {self.criterion_name} chooses {terms_phrase(self)}, after "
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
            }
        )

    @property
    def steps(self) -> pd.DataFrame:
        """Each move, and the criterion after it."""
        return self.table.loc[1:, ["action", "term", "step_aic"]]

    def details(self) -> dict[str, Any]:
        return super().details() | {"start": self.choice.start, "steps": self.steps}


@dataclass(frozen=True)
class Stepwise(Selector):
    """Add or drop one term at a time, taking the move that lowers the criterion most, as R's stepAIC does."""

    direction: str = option("both", "Which moves are allowed.", choices=("both", "backward", "forward"))
    start: str | None = option(None, "Default: full, if the rows and the direction allow.", choices=("full", "empty"))
    criterion: str | float = criterion_option()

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

    def choose(self, rows: Rows) -> StepwiseChoice:
        summary, structure = rows.summary, rows.design.structure
        criterion = criterion_for(rows, self.criterion)
        start = self.start or ("empty" if self.direction == "forward" else "full")
        notes = []
        if start == "full" and not supports_full_start(summary, criterion):
            columns = counted(summary.width, "column")
            reason = f"{counted(summary.count, 'row')} cannot support the full model's {columns}"
            if self.start or self.direction == "backward":
                raise InputError(f"{reason}. Use --start empty, with --direction both or forward.")
            start = "empty"
            notes.append(Note("start", f"The search starts from the empty model, since {reason}."))
        first = np.ones(len(structure), dtype=bool) if start == "full" else structure.kept
        walk = rows.design.family.walk(rows.whole, structure, first)
        trace = step(walk, criterion, self.direction != "backward", self.direction != "forward")
        fields = estimate_fields(rows, _in_order_of_entry(trace, rows))
        return StepwiseChoice(**fields, notes=tuple(notes), criterion=criterion, trace=trace, start=start)


def _in_order_of_entry(trace: list[Visit], rows: Rows) -> list[int]:
    """As R lists them: by when they last entered, with interactions after the terms of lower order."""
    entered = {visit.term: place for place, visit in enumerate(trace)}
    terms = rows.design.encoder.terms
    return sorted(np.flatnonzero(trace[-1].model).tolist(), key=lambda t: (len(terms[t].variables), entered.get(t, 0)))
