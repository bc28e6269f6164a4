"""The first screen, for a reader with no statistics: what predicts the response, how well, and within what limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design.model import Model
from modelsel.numerics.arrays import Floats
from modelsel.phrases import counted, listed
from modelsel.report.blocks import Beside, Block, Facts, Heading, Note, Paragraph, Points, Section
from modelsel.report.cells import number
from modelsel.report.influences import Influence, as_given, columns_used, distinct_figures, likeliest_columns
from modelsel.report.sections import data, is_ours, presenter_of
from modelsel.report.sections.agreement import back_of, in_own_units, own_name, unseen_rows
from modelsel.report.sections.concerns import warning
from modelsel.study.preprocessing import ordered_channels
from modelsel.study.result import Result

MOST_TRIED = 16
MOST_TOLD = 4
# A model that removes less than this share of the mean's loss is little help with any one row.
WEAK = 0.1


def section(leading: Mapping[Result[Any], str]) -> Section:
    """`leading` gives each result's heading."""
    blocks: list[Block] = []
    said: set[tuple[Any, str]] = set()
    for result, heading in leading.items():
        if len(leading) > 1:
            blocks.append(Heading(heading))
        about_data = [(data.identity(result.study), note) for note in result.study.notes]
        blocks += _answer(result, alone=len(leading) == 1)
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
    blocks: list[Block] = [Paragraph(account.opening, lead=alone), *account.errors]
    if alone:
        text = [*account.predictors, Heading("Do not use it for"), Points(account.limits)]
        picture = unseen_rows(chosen)
        blocks += [Beside([*text, *picture])] if picture else text
    return [*blocks, *map(Note, warning(chosen))]


def _percent(share: float) -> str:
    return f"{share:.0%}" if 0.02 < share < 0.98 or share in (0, 1) else f"{share:.{1 if share > 0.002 else 2}%}"


@dataclass(frozen=True)
class _Account:
    """All of it comes from the model's predictions, so that it holds for any form and family."""

    result: Result[Any]

    @cached_property
    def _model(self) -> Model | None:
        return self.result.predictor if is_ours(self.result) else None

    @cached_property
    def _table(self) -> pd.DataFrame:
        design = self.result.choice.rows.design
        return design.table[(self._model or design).encoder.inputs]

    @cached_property
    def _used(self) -> list[str]:
        return columns_used((self._model or self.result.study.design).encoder)

    @property
    def _classes(self) -> Sequence[str]:
        return self.result.study.design.family.levels

    def _predict(self, table: pd.DataFrame) -> Floats:
        if self._model is None:
            return np.asarray(self.result.predict(table))
        fitted = self._model.fitted(table)
        return self._model.back.mean(fitted) if self._model.back else fitted

    @cached_property
    def _channels(self) -> list[str]:
        """The inputs that only act together, so that moving one alone would make a row that cannot exist."""
        channels = ordered_channels(self.result.study.rows) if len(self._used) > 1 else None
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
    def _untold(self) -> int:
        return len(self._used) - len(self._channels) - len(self._influences)

    @property
    def opening(self) -> str:
        found = self.result.assessment
        what = f"whether {own_name(self.result)} is {self._classes[1]}" if self._classes else own_name(self.result)
        sources = [f"{counted(len(self._channels), 'channel')} of a spectrum"] if self._channels else []
        sources += [one.column for one in self._influences]
        if self._untold:
            sources.append(counted(self._untold, "other column" if sources else "column"))
        source = f"The model predicts {what} from {listed(sources)}"
        if not self.result.selected:
            source = f"No column was found to help predict {what}, so the model uses the average"
        if found.failures:
            return f"{source}. {self.result.verdict}"
        if self._classes:
            right = self._share(found.observed == (found.predicted > 0.5))
            return f"{source}, and gets {_percent(right)} of new rows right."
        if found.score <= 1e-9 * found.baseline:
            return f"{source}, exactly but for rounding."
        return f"{source}, and is typically off by about {number(self._typical_error)}."

    @property
    def _typical_error(self) -> float:
        """The root mean squared error, which is the assessment's own unless it has to be taken back to other units."""
        if self._is_turned_back:
            return float(self._share(np.subtract(*in_own_units(self.result)) ** 2) ** 0.5)
        return self.result.assessment.rmse

    @property
    def _is_turned_back(self) -> bool:
        return back_of(self.result) is not None and not self.result.candidate.transforms_response

    def _share(self, rows: Any) -> float:
        return float(np.average(rows, weights=self.result.assessment.weights))

    @property
    def errors(self) -> list[Block]:
        found = self.result.assessment
        if found.failures or found.score <= 1e-9 * found.baseline:
            return []
        unseen = "on rows that it had not seen" if found.nested else f"on {found.scheme}"
        events = self._share(found.observed)
        if self._classes:
            calls, event = found.predicted > 0.5, self._classes[1]
            caught = _percent(self._share(calls * found.observed) / events) if events else "–"
            guess = f"always saying {self._classes[events > 0.5]}"
            entries = [
                ("Right answers", _percent(self._share(calls == found.observed)), unseen),
                ("Cases caught", caught, f"of the rows that are {event} got a chance above 50%"),
                ("Right with no model", _percent(max(events, 1 - events)), guess),
            ]
            return [Facts(entries)]
        observed, predicted = in_own_units(self.result)
        most = np.quantile(np.abs(observed - predicted), 0.9, weights=found.weights, method="inverted_cdf")
        has_own_baseline = self.result.study.design.family.is_gaussian and not self._is_turned_back
        guessing = found.baseline if has_own_baseline else self._share((observed - self._share(observed)) ** 2) ** 0.5
        entries = [
            ("Typical error", number(self._typical_error), unseen),
            ("Nine in ten predictions are within", number(most), "of the true value"),
            ("Typical error with no model", number(guessing), "always guessing the average"),
        ]
        if not self._is_turned_back:
            return [Facts(entries)]
        units = (
            f"These are in the units of {own_name(self.result)}. The errors further down are in {self.result.response}."
        )
        return [Facts(entries), Paragraph(units)]

    @property
    def predictors(self) -> list[Block]:
        outcome = f"chance of {self._event}" if self._classes else own_name(self.result)
        points = []
        for one in self._influences:
            gist, figures = one.in_words(outcome, self._shown, self._is_date(one.column))
            points.append((gist, figures + self._reversal(one)))
        if self._channels:
            text = "Its channels rise and fall together, so the model reads the differences between them. No one "
            points.insert(0, ("The shape of the spectrum.", f"{text}channel has a direction of its own."))
        if not points:
            return []
        blocks: list[Block] = [Heading("What it goes by"), Points(points)]
        if self._influences and len(self._used) > 1:
            blocks.append(Paragraph("Each is an average over real rows, with the other columns left as they are."))
        return blocks

    @property
    def _event(self) -> str:
        event = self._classes[1]
        return self.result.response if event.lower() in ("1", "true", "yes") else event

    def _is_date(self, column: str) -> bool:
        return self.result.study.design.plan[column].kind == "date"

    def _shown(self, predictions: Sequence[float]) -> list[str]:
        return list(map(_percent, predictions)) if self._classes else distinct_figures(predictions)

    def _reversal(self, influence: Influence) -> str:
        """Where columns overlap, one's part in the model can be opposite to what a plot of it alone would show."""
        if not influence.direction:
            return ""
        y, back = self.result.choice.rows.design.y, back_of(self.result)
        with np.errstate(all="ignore"):
            alone = self._table[influence.column].reset_index(drop=True).corr(pd.Series(back.inverse(y) if back else y))
        return " Taken alone, it points the other way." if alone * influence.direction < -0.3 else ""

    @property
    def limits(self) -> list[tuple[str, str]]:
        found, table = self.result.assessment, self._table
        numeric = [one.column for one in self._influences if table[one.column].dtype.kind == "f"][:2]
        seen = [
            f"{c} from {' to '.join(as_given([table[c].min(), table[c].max()], self._is_date(c)))}" for c in numeric
        ]
        rows = f"It learnt from {counted(self.result.study.n_train, 'row')}"
        limits = [("Rows unlike these.", f"{rows}, with {listed(seen)}." if seen else f"{rows}.")]
        if self._channels:
            limits.append(
                ("Another instrument or kind of sample.", "Its spectra may differ in ways that the model has not seen.")
            )
        if self.result.study.rows.folds.ordered:
            limits.append(
                ("The distant future.", "It was tested only on the periods just after those that it learnt from.")
            )
        if not self.result.selected:
            return [*limits, ("Proof that nothing matters.", "An effect may be too small for these rows to show.")]
        if found.r2 <= 0:
            limits.insert(0, ("Any decision.", "On unseen rows it does no better than the mean alone."))
        elif found.r2 < WEAK:
            limits.insert(0, ("Judging a single row.", "It does little better than the average does."))
        return [
            *limits,
            (
                "Cause and effect.",
                f"Changing a column on purpose need not change {own_name(self.result)} as it does here.",
            ),
        ]
