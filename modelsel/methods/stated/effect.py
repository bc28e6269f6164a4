"""One coefficient, with an interval that still holds after the data have chosen its controls."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import Design, expressions, match_terms
from modelsel.errors import InputError
from modelsel.export.model import Model
from modelsel.families import Gaussian
from modelsel.families.cox import Cox
from modelsel.families.glm import GlmFamily
from modelsel.methods.stated.curves import with_worst_bend
from modelsel.methods.stated.fit import for_inference
from modelsel.methods.stated.picking import OUTCOME_SLACK, SPARE_ROWS, TREATMENT_SLACK, Picker, errors_of, scored
from modelsel.methods.stated.within import GROUP_MEAN, with_group_held
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.linear.least_squares import least_squares
from modelsel.numerics.linear.summary import RowSummary
from modelsel.options import Options, Request, as_list, option
from modelsel.phrases import counted, figure, listed
from modelsel.resampling import Rows
from modelsel.results import KINDS, Excerpt, Result, StandardErrors, provenance
from modelsel.study import Analysis, Choice, Selector, Study, estimate_fields

# The controls determine the treatment when they leave less than this share of its spread, as rounding in a file would.
DETERMINED = 1e-4
# No further control is curved once the model has fewer rows than this for each column.
ROWS_PER_COLUMN = 4
FIGURES = ["estimate", "se", "low", "high", "p"]


@dataclass(frozen=True, eq=False, kw_only=True)
class EffectChoice(Choice):
    """`term` is the treatment; `for_outcome` and `for_treatment` are the terms that each LASSO picked, and the `curved`
    ones enter as splines."""

    term: int
    for_outcome: list[int]
    for_treatment: list[int]
    curved: list[int]


def _of_the_estimate(name: str, doc: str) -> Any:
    return property(lambda self: float(self.table[name][1]), doc=doc)


class EffectResult(Result[EffectChoice]):
    """One coefficient with its interval, and the controls that were chosen for it."""

    selector: "DoubleSelection"
    section = "effect"
    estimate = _of_the_estimate("estimate", "The treatment's coefficient, with the chosen controls held fixed.")
    se = _of_the_estimate("se", "Its standard error.")
    low = _of_the_estimate("low", "The lower end of its 95% interval.")
    high = _of_the_estimate("high", "The upper end of its 95% interval.")
    p = _of_the_estimate("p", "Its p-value.")

    @cached_property
    def standard_errors(self) -> StandardErrors:
        return errors_of(self.choice, self.selector.asked.se)

    @property
    def treatment(self) -> str:
        return self.design.encoder.term_names[self.choice.term]

    @property
    def controls(self) -> list[str]:
        """The chosen controls."""
        return [name for name in self.selected if name != self.treatment]

    @cached_property
    def table(self) -> pd.DataFrame:
        """The estimate with no controls, with the chosen ones and, where the rows allow, with all."""
        rows, term, kind = self.choice.rows, self.choice.term, self.standard_errors.kind
        encoder, every = rows.design.encoder, list(range(len(rows.design.structure)))
        column, records = encoder.column_names[encoder.starts[term]], []
        for name, terms in {"none": [term], "chosen": self.choice.terms, "all": every}.items():
            record = {"controls": name, "size": len(terms) - 1} | dict.fromkeys(FIGURES, np.nan)
            if name != "all" or rows.width + 1 + SPARE_ROWS <= len(rows.index):
                own = with_group_held(rows, term, np.arange(rows.width)) if name == "all" else rows
                choice = self.choice if name == "chosen" else Choice(**estimate_fields(own, terms))
                record |= StandardErrors.of(choice, kind).table.set_index("term").loc[column].to_dict()
            records.append(record)
        return pd.DataFrame(records)

    @property
    def reasons(self) -> pd.DataFrame:
        """Why each control is in the model."""
        design, choice = self.design, self.choice
        terms = [term for term in choice.terms if term != self.choice.term]
        return pd.DataFrame(
            {
                "control": self.controls,
                "predicts_response": np.isin(terms, choice.for_outcome),
                "predicts_treatment": np.isin(terms, choice.for_treatment),
                "kept": design.structure.kept[terms],
                "curved": np.isin(terms, choice.curved),
            }
        )

    def _contrast(self, than: str) -> str:
        encoder = self.study.design.encoder
        variable = encoder.variables[encoder.terms[self.choice.term].variables[0]]
        if variable.levels is not None:
            return f"where {variable.label} is {variable.levels[1]} {than} where it is {variable.levels[0]}"
        if np.isin(self.study.design.x[:, encoder.starts[self.choice.term]], (0, 1)).all():
            return f"where {self.treatment} is 1 {than} where it is 0"
        return f"for each unit more of {self.treatment}"

    @property
    def headline(self) -> str:
        family, count = self.study.design.family, len(self.controls)
        held = f"With {counted(count, 'chosen control')} held fixed" if count else "With no control chosen"
        if not family.words.ratio:
            change = f"{self.response} is {figure(abs(self.estimate))} {'lower' if self.estimate < 0 else 'higher'}"
            interval = f"for the change, {figure(self.low)} to {figure(self.high)}"
            return f"{held}, {change} {self._contrast('than')} (95% interval {interval})."
        ratio, low, high = (figure(np.exp(min(value, 700))) for value in (self.estimate, self.low, self.high))
        change = f"the {family.subject(self.response)} {ratio} times as high"
        return f"{held}, {change} {self._contrast('as')} (95% interval {low} to {high})."

    @property
    def verdict(self) -> str:
        doubt = "These rows cannot tell it from no effect. " if self.low <= 0 <= self.high else ""
        return (
            f"{doubt}It is the effect of {self.treatment} only if everything that moves both {self.treatment} and "
            f"{self.response} is among the candidate controls, and none of those is itself moved by either."
        )

    @property
    def own_notes(self) -> list[Note]:
        curved = listed([self.study.design.encoder.term_names[term] for term in self.choice.curved])
        each = "each" if len(self.choice.curved) > 1 else "it"
        text = f"The treatment or the response curves with {curved}, so a spline holds {each} fixed."
        return [*super().own_notes, *([Note("curved-controls", text)] if curved else []), *self.standard_errors.caveats]

    @property
    def call(self) -> str:
        return provenance.python_call("effect", self.study, provenance.changed_fields(self.selector.asked))

    @cached_property
    def predictor(self) -> Model:
        if GROUP_MEAN in self.design.table:
            raise InputError("An effect within groups has no model to predict from. Use fit with (1 | g), or compare.")
        return super().predictor

    @property
    def coefficients(self) -> pd.Series:
        return (
            self.standard_errors.table.set_index("term")["estimate"].fillna(0).rename_axis(None).rename("coefficient")
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"effect": self.table, "controls": self.reasons}

    def details(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in FIGURES}
        return {"of": self.treatment, **figures, "se_type": self.standard_errors.kind, "controls": self.controls}

    def excerpts(self) -> list[str | Excerpt]:
        return [
            Excerpt(self.table, 4, [1]),
            f"Chosen controls: {listed(self.controls, 20) or 'none'}. "
            f"Standard errors are {self.standard_errors.covariance.description}.",
        ]


@dataclass(frozen=True)
class DoubleSelection(Selector):
    asked: "Effect"

    name = "effect"
    title = "Effect by double selection"
    result_type = EffectResult
    shrinks_groups = False
    families = (Gaussian, GlmFamily, Cox)

    def choose(self, rows: Rows) -> EffectChoice:
        term = _place_of(str(self.asked.of), rows.design)
        given, rows = rows, with_group_held(rows, term, np.empty(0, np.intp))
        choice, held = self._selected(rows, []), range(len(given.design.structure), len(rows.design.structure))
        while choice.estimate and ROWS_PER_COLUMN * (len(choice.estimate.basis) + 3) < len(rows.index):
            if (bend := with_worst_bend(choice.rows, *_pulls(choice), [choice.term, *choice.curved, *held])) is None:
                break
            choice = self._selected(rows.encoded_by(bend[1]), [*choice.curved, bend[0]])
        if rows is given or choice.estimate is None:
            return choice
        return replace(
            choice, **estimate_fields(with_group_held(choice.rows, term, choice.estimate.basis), choice.terms)
        )

    def _selected(self, rows: Rows, curved: list[int]) -> EffectChoice:
        structure = rows.design.structure
        term = _place_of(str(self.asked.of), rows.design)
        forced = structure.kept | structure.marking(curved)
        picker = Picker(rows, term, forced)

        def fitted(*picks: list[int]) -> dict[str, Any]:
            model = structure.marking([term, *(each for terms in picks for each in terms)])
            model = structure.completed(model | forced)
            _require_variation(rows, term, structure.columns_in(model))
            return estimate_fields(rows, np.flatnonzero(model).tolist())

        for_outcome = picker.for_outcome(OUTCOME_SLACK)
        for_treatment = picker.for_treatment(scored(Choice(**fitted(for_outcome)))[1], TREATMENT_SLACK)
        picks: dict[str, Any] = {"for_outcome": for_outcome, "for_treatment": for_treatment, "curved": curved}
        return EffectChoice(**fitted(for_outcome, for_treatment), term=term, **picks)


def _pulls(choice: EffectChoice) -> tuple[list[Floats], Floats]:
    """The weighted residuals of the response, and of the treatment on the chosen controls; and the weights' roots."""
    design, index, summary = choice.rows.design, choice.rows.index, choice.rows.summary
    assert choice.estimate is not None
    own, roots = design.encoder.starts[choice.term], np.sqrt(design.outcomes(index).weights)
    slopes = _on_controls(summary, own, choice.estimate.basis).slopes()
    slopes[own] = -1.0
    treatment = summary.mean[:-1] @ slopes - design.times(slopes, choice.rows.picker)
    errors = scored(choice)[0][index] / roots**2
    return [roots * treatment, *([roots * errors] if roots @ errors**2 > summary.rss_floor else [])], roots


def _on_controls(summary: RowSummary, own: int, columns: Indices) -> Any:
    """Least squares of the column `own` on the other `columns`."""
    order = np.append(np.arange(summary.width), own)
    regressed = replace(summary, mean=summary.mean[order], root=summary.root[:, order], well_conditioned=False)
    return least_squares(regressed, columns[columns != own])


def _place_of(of: str, design: Design) -> int:
    """The treatment among the terms."""
    encoder = design.encoder
    names = match_terms(encoder.term_names, [of], "of")
    term = encoder.term_names.index(names[0])
    if (width := sum(design.structure.widths[encoder.term_names.index(name)] for name in names)) != 1:
        raise InputError(
            f"--of {of!r} has {width:,} coefficients, and an effect is one. Give a number or a factor of two "
            "levels, or use fit."
        )
    if not encoder.intercept:
        raise InputError("An effect needs a model with an intercept.")
    reads = [set(expressions.columns_of(variable.expression)) for variable in encoder.variables]
    own = set().union(*(reads[member] for member in encoder.terms[term].variables))
    # A term for one value, such as 999, only sets its rows aside.
    reads = [set() if v.expression.get("call") == "==" else r for v, r in zip(encoder.variables, reads, strict=True)]
    if design.table.filter(own).isna().any(axis=None):
        raise InputError(
            f"{names[0]} has missing values, and a made-up treatment would bias its effect. Give --missing drop."
        )
    others = (other for other in encoder.terms if other.name != names[0])
    sharing = [other.name for other in others if own <= set().union(*(reads[m] for m in other.variables))]
    if sharing:
        raise InputError(
            f"{listed(sharing)} cannot be held fixed while {names[0]} changes. Leave that out, or use fit."
        )
    return term


def _require_variation(rows: Rows, term: int, columns: Indices) -> None:
    """The treatment must vary apart from these controls and, unless they are too many to tell, apart from all."""
    summary, encoder = rows.summary, rows.design.encoder
    own, name = encoder.starts[term], encoder.term_names[term]
    if len(columns) + 1 + SPARE_ROWS > summary.count:
        raise InputError(
            f"The controls that {name} needs take {counted(len(columns) - 1, 'column')}, too many for "
            f"{summary.count:,} rows. Name fewer with -x."
        )
    tried = np.arange(summary.width) if summary.width + 3 * SPARE_ROWS < summary.count else columns
    fit = _on_controls(summary, own, tried)
    if fit.rss**0.5 <= DETERMINED * summary.norms[own]:
        pulls = np.abs(fit.slopes()) * summary.norms[:-1] > 10 * DETERMINED * summary.norms[own]
        culprits = [encoder.term_names[t] for t in np.flatnonzero(rows.design.structure.owning(np.flatnonzero(pulls)))]
        raise InputError(
            f"The controls determine {name}: it can be computed from {listed(culprits) or 'the intercept'}, so its "
            "effect cannot be told from theirs. Leave out the ones that restate it, with --exclude; but if it was "
            "assigned group by group, give the groups' column as --group."
        )


@dataclass(frozen=True)
class Effect(Analysis):
    """The coefficient of one term, with controls chosen by double selection from all the other terms.

    The result has `estimate`, `se`, the 95% interval from `low` to `high`, `p` and `controls`.
    """

    of: str | None = option(None, "The treatment: a number, or a factor of two levels.", "TERM")
    se: str | None = option(None, "Default: robust (HC3); cluster with --group; hac with --time.", choices=KINDS)

    name = "effect"
    aims_at_prediction = False

    def request(self, response: Any, options: Options) -> Request:
        if not isinstance(self.of, str):
            raise InputError("Name the treatment with --of.")
        options.require_no_holdout(self.name)
        predictors = list(dict.fromkeys([self.of, *as_list(options.predictors)])) if options.predictors else None
        return replace(
            for_inference(response, replace(options, predictors=predictors), self.name), chooses_controls=True
        )

    def run(self, study: Study) -> EffectResult:
        result: EffectResult = DoubleSelection(self).run(study)
        if obstacle := result.standard_errors.obstacle:
            raise InputError(obstacle)
        encoder = study.design.encoder
        column = encoder.column_names[encoder.starts[result.choice.term]]
        if np.isnan(result.se) or column in result.standard_errors.resting_on_one_group:
            raise InputError(f"Too few rows or groups differ in {result.treatment} to give its effect an interval.")
        return result
