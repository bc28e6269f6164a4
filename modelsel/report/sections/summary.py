"""The first screen, for a reader with no statistics: what predicts the response, how well, and within what limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelsel.export.model import Model
from modelsel.numerics.arrays import Floats
from modelsel.phrases import counted, listed
from modelsel.report.blocks import Beside, Block, Heading, Note, Paragraph, Points, Section
from modelsel.report.cells import percent
from modelsel.report.influences import Influence, columns_used, distinct_figures, likeliest_columns, printed_range
from modelsel.report.responses import response_of, unseen_rows
from modelsel.report.sections import data, presenter_of
from modelsel.report.sections.agreement import back_of, own_name
from modelsel.report.sections.concerns import warning
from modelsel.results import Result

MOST_TRIED = 16
MOST_TOLD = 4
# A model that removes less than this share of the mean's loss is little help with any one row.
WEAK = 0.1
# A correlation this far against a column's direction in the model would surprise a reader who plotted it.
CONTRARY = -0.3


def section(leading: Mapping[Result[Any], str]) -> Section:
    """`leading` gives each result's heading."""
    blocks: list[Block] = []
    said: set[tuple[Any, str]] = set()
    for result, heading in leading.items():
        if len(leading) > 1:
            blocks.append(Heading(heading))
        about_data = [(data.identity(result.study), note) for note in result.study.notes]
        answer = _answer(result, alone=len(leading) == 1)
        blocks += [*answer[:1], *map(Note, result.leak_notes), *answer[1:]]
        blocks += [Note(note[1]) for note in about_data if note not in said]
        said.update(about_data)
    alone = [data.identity(result.study) for result in leading if presenter_of(result).model_of(result) is result]
    if len(set(alone)) < len(alone):
        advice = "Overlapping intervals do not show that two methods are alike. To rank methods, use compare, which "
        blocks.append(Paragraph(advice + "pairs their errors on the same folds."))
    return Section("The answer" if len(leading) == 1 else "The answers", blocks)


def _answer(result: Result[Any], alone: bool) -> Sequence[Block]:
    presenter = presenter_of(result)
    if presenter.first_screen is not None:
        return presenter.first_screen(result)
    if (chosen := presenter.model_of(result)) is None:
        return [Paragraph(result.headline, lead=alone)]
    account = _Account(chosen)
    found, response = chosen.assessment, response_of(chosen)
    if found.failures or found.score <= 1e-9 * found.baseline:
        sentence, figures = chosen.verdict if found.failures else "It is exact, but for rounding.", []
    else:
        sentence, figures = response.sentence(chosen), response.figures(chosen)
    blocks: list[Block] = [Paragraph(f"{account.opening} {sentence}", lead=alone), *figures]
    blocks += _groups(chosen)
    if alone:
        text = [*account.predictors, Heading("Do not use it for"), Points(account.limits)]
        picture = unseen_rows(chosen)
        blocks += [Beside([*text, *picture])] if picture else text
    return [*blocks, *map(Note, warning(chosen))]


def _groups(result: Result[Any]) -> list[Block]:
    """What a group is, and which error applies when."""
    study, found = result.study.original, result.assessment
    if study.dependence.groups is None or found.failures:
        return []
    names = listed(study.group_columns)
    what = f"Rows with the same {names} are one group." if names else "Rows that repeat one another are one group."
    if study.is_ordered:
        return [Paragraph(f"{what} These figures are for later rows of the same groups. A new group would fare worse.")]
    known = result.nested.known
    if known is None or not found.nested:
        return [Paragraph(f"{what} These figures are for a new group.")]
    again = response_of(result).in_brief(result, known)
    return [Paragraph(f"{what} These figures are for a new group. For a new row of a group that it has seen, {again}.")]


@dataclass(frozen=True)
class _Account:
    """All of it comes from the model's predictions, so that it holds for any form and family."""

    result: Result[Any]

    @cached_property
    def _model(self) -> Model | None:
        return self.result.predictor if self.result.has_coefficients else None

    @cached_property
    def _table(self) -> pd.DataFrame:
        design = self.result.design
        return design.table[(self._model or design).encoder.inputs]

    @cached_property
    def _used(self) -> list[str]:
        return columns_used((self._model or self.result.study.design).encoder)

    @property
    def _classes(self) -> Sequence[str]:
        return self.result.family.levels

    def _predict(self, table: pd.DataFrame) -> Floats:
        if self._model is None:
            return np.asarray(self.result.predict(table))
        predicted = self._model.in_own_units(self._model.fitted(table))
        return predicted if predicted.ndim == 1 else predicted[:, -1]

    @cached_property
    def _channels(self) -> list[str]:
        """The inputs that only act together, so that moving one alone would make a row that cannot exist."""
        channels = self.result.study.channels if len(self._used) > 1 else None
        return pd.Index(self._used).intersection(channels.names, sort=False).tolist() if channels else []

    @cached_property
    def _influences(self) -> list[Influence]:
        columns = pd.Index(self._used).difference(self._channels, sort=False).tolist()
        if len(columns) > MOST_TRIED:
            likeliest = likeliest_columns(self._model, self._table, MOST_TRIED) if self._model else []
            columns = [column for column in likeliest if column in columns]
        found = sorted((Influence.of(c, self._table, self._predict) for c in columns), key=lambda one: -one.size)
        return [one for one in found if one.size > 1e-9 * found[0].size][:MOST_TOLD]

    @property
    def opening(self) -> str:
        name = own_name(self.result)
        if not self._used:
            return f"The model uses no column to predict {name}, only the average."
        sources = [f"{counted(len(self._channels), 'channel')} of a spectrum"] if self._channels else []
        sources += [one.column for one in self._influences]
        if untold := len(self._used) - len(self._channels) - len(self._influences):
            sources.append(counted(untold, "other column" if sources else "column"))
        if self._classes:
            return f"From {listed(sources)}, the model predicts whether {name} is {self._classes[-1]}."
        return f"The model predicts {name} from {listed(sources)}."

    @property
    def predictors(self) -> list[Block]:
        outcome = f"chance of {self._event}" if self._classes else self.result.family.predicted(own_name(self.result))
        points = [one.in_words(outcome, self._shown, self._is_date(one.column)) for one in self._influences]
        if self._channels:
            text = "Its channels rise and fall together, so the model reads the differences between them. No one "
            points.insert(0, ("The shape of the spectrum.", f"{text}channel has a direction of its own."))
        blocks: list[Block] = [Heading("What it goes by"), Points(points)] if points else []
        if self._influences and len(self._used) > 1:
            contrary = [one.column for one in self._influences if self._is_contrary(one)]
            alone = f" Taken alone, {listed(contrary)} would point the other way." if contrary else ""
            blocks.append(Paragraph(f"These are averages, with the other columns held as they are.{alone}"))
        return blocks

    @property
    def _event(self) -> str:
        event = self._classes[-1]
        return self.result.response if event.lower() in ("1", "true", "yes") else event

    def _is_date(self, column: str) -> bool:
        return self.result.study.design.plan[column].kind == "date"

    def _shown(self, predictions: Sequence[float]) -> list[str]:
        return list(map(percent, predictions)) if self._classes else distinct_figures(predictions)

    @cached_property
    def _observed(self) -> pd.Series:
        y, back = self.result.design.y, back_of(self.result)
        return pd.Series(back.inverse(y) if back else y, name=own_name(self.result))

    def _is_contrary(self, influence: Influence) -> bool:
        """Where columns overlap, one's part in the model can be opposite to what a plot of it alone would show."""
        column = self._table[influence.column].reset_index(drop=True)
        with np.errstate(all="ignore"):
            return influence.direction != 0 and column.corr(self._observed) * influence.direction < CONTRARY

    @property
    def _experience(self) -> str:
        study, columns = self.result.study, [self._table[one.column] for one in self._influences]
        measured = [c for c in (*columns, self._observed) if c.dtype.kind == "f" and c.head(1000).nunique() > 2][:2]
        spans = [f"{c.name} from {printed_range(c, self._is_date(str(c.name)))}" for c in measured]
        with_spans = f", {'nearly all ' if study.is_streamed else ''}with {listed(spans)}" if spans else ""
        return f"It learnt from {counted(study.n_train, 'row')}{with_spans}."

    @property
    def limits(self) -> list[tuple[str, str]]:
        share, used, name = self.result.assessment.r2, bool(self._used), own_name(self.result)
        is_timed = self.result.study.is_ordered
        limits = [
            (used and share <= 0, "Any decision.", "On unseen rows it does no better than the mean alone."),
            (used and 0 < share < WEAK, "Judging a single row.", "It does little better than the average does."),
            (True, "Rows unlike these.", self._experience),
            (self._channels, "Another instrument or kind of sample.", "Its spectra may differ in ways unseen here."),
            (is_timed, "The distant future.", "It was tested only on the periods just after those it learnt from."),
            (used, "Cause and effect.", f"Changing a column on purpose need not change {name} as it does here."),
            (not used, "Proof that nothing matters.", "An effect may be too small for these rows to show."),
        ]
        return [(subject, reason) for applies, subject, reason in limits if applies]
