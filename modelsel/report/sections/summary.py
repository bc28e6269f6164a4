"""The first screen, for a reader with no statistics: what predicts the response, how well, and within what limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelsel.phrases import counted, listed
from modelsel.report.blocks import Beside, Block, Heading, Note, Paragraph, Points, Section
from modelsel.report.influences import as_typed, columns_used, in_words, printed_range
from modelsel.report.responses import response_of, unseen_rows
from modelsel.report.sections import naming, presenter_of
from modelsel.report.sections.agreement import outcome_name, own_name
from modelsel.report.sections.cautions import cautions
from modelsel.results import Result
from modelsel.results.figures import back_of
from modelsel.results.influences import FEW_VALUES, SEASONS, Influence

MOST_SPELT = 5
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
        own = [(result.summary.modelled.identity, text) for text in cautions(result)]
        answer, notes = _answer(result, alone=len(leading) == 1), [Note(each[1]) for each in own if each not in said]
        first = notes[: bool(result.leaks)]
        blocks += [*answer[:1], *first, *answer[1:], *notes[len(first) :]]
        said.update(own)
    alone = [result.summary.modelled.identity for result in leading if presenter_of(result).model_of(result) is result]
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
        sentence = response.sentence(chosen) + _horizon(chosen)
        figures = response.figures(chosen)
    blocks: list[Block] = [Paragraph(f"{account.opening} {sentence}", lead=alone), *figures, *_groups(chosen)]
    if alone:
        name = [Paragraph(naming.sentence(result, chosen))] if chosen.selected else []
        text = [*account.predictors, Heading("Do not use it for"), Points(account.limits)]
        picture = unseen_rows(chosen)
        blocks += [*name, *([Beside([*text, *picture])] if picture else text)]
    return blocks


def _horizon(result: Result[Any]) -> str:
    about = result.summary.data
    if not about.is_ordered or not result.assessment.nested:
        return ""
    unit = outlook.unit if (outlook := result.summary.outlook) else "time point"
    return f" That is for up to {counted(about.horizon, unit)} ahead."


def _groups(result: Result[Any]) -> list[Block]:
    """What a group is, and which error applies when."""
    about, found = result.summary.data, result.assessment
    if about.groups is None or found.failures:
        return []
    names = listed(about.group_columns)
    what = f"Rows with the same {names} are one group." if names else "Rows that repeat one another are one group."
    if about.is_ordered:
        return [Paragraph(f"{what} These figures are for later rows of the same groups. A new group would fare worse.")]
    known = result.nested.known
    if known is None or not found.nested:
        return [Paragraph(f"{what} These figures are for a new group.")]
    again = response_of(result).in_brief(result, known)
    return [Paragraph(f"{what} These figures are for a new group. For a new row of a group that it has seen, {again}.")]


@dataclass(frozen=True)
class _Account:
    result: Result[Any]

    @cached_property
    def _used(self) -> list[str]:
        """The largest first. An exposure is no predictor."""
        result = self.result
        encoder = (result.predictor if result.has_coefficients else result.summary.modelled.sample).encoder
        ranked = result.influences.sizes.index if result.has_coefficients else []
        used = [name for name in columns_used(encoder) if name not in encoder.offset_inputs]
        return list(dict.fromkeys([*ranked, *used]))

    @cached_property
    def _channels(self) -> list[str]:
        channels = self.result.summary.modelled.channels if len(self._used) > 1 else None
        return pd.Index(self._used).intersection(channels.names, sort=False).tolist() if channels else []

    @cached_property
    def _named(self) -> list[str]:
        """One more name is no longer than "1 other column"."""
        columns = pd.Index(self._used).difference(self._channels, sort=False).tolist()
        return list(columns if len(columns) <= MOST_TOLD + 1 else columns[: MOST_TOLD * self.result.has_coefficients])

    @property
    def opening(self) -> str:
        result = self.result
        name = own_name(result)
        if not self._used and result.method == "last":
            return f"The model repeats the last value of {name}."
        if not self._used:
            return f"The model uses no column to predict {name}, only the average."
        sources = [f"{counted(len(self._channels), 'channel')} of a spectrum"] if self._channels else []
        sources += self._named
        if untold := len(self._used) - len(self._channels) - len(self._named):
            sources.append(counted(untold, "other column" if sources else "column"))
        what = result.family.whole_outcome(name) if result.design.exposure is None else outcome_name(result)
        return f"The model predicts {'the ' * what.startswith(('chance ', 'risk '))}{what} from {listed(sources)}."

    @property
    def predictors(self) -> list[Block]:
        found = self.result.influences.largest if self.result.has_coefficients else []
        told = [one for one in found if one.holds][: max(MOST_TOLD, len(self._named))]
        points = [in_words(self.result, one) for one in told]
        if self._channels:
            text = "Its channels rise and fall together, so the model reads the differences between them. No one "
            points.insert(0, ("The shape of the spectrum.", f"{text}channel has a direction of its own."))
        if seasons := self._seasons:
            points.append(("The calendar.", f"It allows for a pattern by {listed(seasons)}."))
        if doubtful := [one for one in found if not one.holds and one.column in self._named]:
            pairs = dict.fromkeys(" and ".join(sorted([one.column, one.twin])) for one in doubtful if one.twin)
            text = (
                f"The model uses {'them' if len(doubtful) > 1 else 'it'}, but no simple direction held in every check."
            )
            text += f" {next(iter(pairs))} move almost as one." if pairs else ""
            points.append((f"{listed([one.column for one in doubtful])}:", text))
        blocks: list[Block] = [Heading("What it goes by"), Points(points)] if points else []
        if told and len(self._used) > 1:
            contrary = [one.column for one in told if self._is_contrary(one)]
            alone = f" Taken alone, {listed(contrary)} would point the other way." if contrary else ""
            blocks.append(Paragraph(f"{self._typical_row}{alone}"))
        return blocks

    @property
    def _typical_row(self) -> str:
        """So that a reader can type it into the form."""
        result = self.result
        group = " of a new group" * (result.predictor.groups is not None)
        if len(self._used) > MOST_SPELT:
            return (
                f"Those predictions are for a row{group} with each other column at its median, or its commonest value."
            )
        row = result.influences.typical.iloc[0]
        values = [
            f"{name} {as_typed(row[name], result.design.plan[name].kind == 'date')}"
            for name in self._used
            if name in row
        ]
        return f"Those predictions are for a row{group} that otherwise has {listed(values, MOST_SPELT)}."

    @property
    def _seasons(self) -> list[str]:
        variables = self.result.predictor.encoder.variables if self.result.has_coefficients else []
        return [name for name in SEASONS if any(variable.expression.get("call") == name for variable in variables)]

    @cached_property
    def _observed(self) -> pd.Series:
        design, back = self.result.design, back_of(self.result)
        y = back.inverse(design.y) if back else design.y
        return pd.Series(y if design.exposure is None else y / design.exposure, name=outcome_name(self.result))

    def _is_contrary(self, one: Influence) -> bool:
        """Where columns overlap, one's part in the model can be opposite to what a plot of it alone would show."""
        if one.form != "steady" or not self.result.family.has_order:
            return False
        column = self.result.design.table[one.column].reset_index(drop=True)
        with np.errstate(all="ignore"):
            return bool(column.corr(self._observed) * np.sign(one.predicted[-1] - one.predicted[0]) < CONTRARY)

    @property
    def _experience(self) -> str:
        about, design = self.result.summary.modelled, self.result.design
        columns = [design.table[name] for name in self._named]
        if "typical_error" in self.result.summary.figures:
            columns.append(self._observed)
        measured = [c for c in columns if c.dtype.kind == "f" and c.head(1000).nunique() > FEW_VALUES][:2]
        dates = [name for name in self._named if design.plan[name].kind == "date"]
        spans = [f"{c.name} from {printed_range(c, c.name in dates)}" for c in measured]
        with_spans = f", {'nearly all ' if about.unsampled else ''}with {listed(spans)}" if spans else ""
        return f"It learnt from {counted(about.n_train, 'row')}{with_spans}."

    @property
    def limits(self) -> list[tuple[str, str]]:
        share, used, name = self.result.assessment.r2, bool(self._used), own_name(self.result)
        is_timed = self.result.summary.modelled.is_ordered
        limits = [
            (used and share <= 0, "Any decision.", "On unseen rows it does no better than the mean alone."),
            (used and 0 < share < WEAK, "Judging a single row.", "It explains only a small part of how rows differ."),
            (True, "Rows unlike these.", self._experience),
            (self._channels, "Another instrument or kind of sample.", "Its spectra may differ in ways unseen here."),
            (is_timed, "The distant future.", "It was tested only on the periods just after those it learnt from."),
            (used, "Cause and effect.", f"Changing a column on purpose need not change {name} as it does here."),
            (not used, "Proof that nothing matters.", "An effect may be too small for these rows to show."),
        ]
        return [(subject, reason) for applies, subject, reason in limits if applies]
