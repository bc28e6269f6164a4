"""Which terms matter: double selection for each likely term, and then Benjamini and Hochberg's rule over all terms."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from modelsel.errors import InputError
from modelsel.families import Gaussian
from modelsel.families.cox import Cox
from modelsel.families.glm import GlmFamily
from modelsel.methods.stated.fit import for_inference
from modelsel.methods.stated.picking import OUTCOME_SLACK, SPARE_ROWS, Picker, errors_of, scored
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.linear.covariance import Covariance
from modelsel.options import Options, Request, is_number, option
from modelsel.phrases import counted, listed
from modelsel.resampling import Rows
from modelsel.results import KINDS, MOST_EXCERPT_ROWS, Excerpt, Result, StandardErrors, from_choice, provenance
from modelsel.study import Analysis, Choice, Selector, Study, estimate_fields

# With this many rows, or events, for each column, choosing controls would gain nothing.
ROWS_FOR_ALL_CONTROLS = 10
# A term is not tested if the likeliest terms leave it a score below this, in standard errors. It then has p = 1.
LIKELY = 1.5
MOST_TESTED = 60
# How many terms of no effect may be expected to pass for clear ones.
FALSE_CONTROLS = 0.25
# A term whose correlation with the tested one passes this is always held fixed: a LASSO may take one for the other.
NEAR = 0.7
MOST_NEAR = 10
COPY = 0.95
COLUMNS = ["term", "estimate", "low", "high", "p", "q"]


@dataclass(frozen=True, eq=False)
class Trial:
    """One term's test, beside its own controls. The `estimates` and their `covariance` are of the design's
    `columns`."""

    columns: Indices
    estimates: Floats
    covariance: Covariance
    p: float


@dataclass(frozen=True, eq=False, kw_only=True)
class ConfirmChoice(Choice):
    """The model is of the `confirmed` terms. `twins` pairs each term that predicts, unconfirmed, with a near copy."""

    trials: dict[int, Trial]
    q: Floats
    confirmed: list[int]
    twins: dict[int, int]
    holds_all: bool


class ConfirmResult(Result[ConfirmChoice]):
    """The terms that matter, each with an estimate, an interval, p and q that allow for the selection."""

    selector: "Confirming"
    section = "confirm"

    holds_all = from_choice("holds_all", "Whether each term was tested beside all the others.")

    @property
    def fdr(self) -> float:
        return float(self.selector.asked.fdr)

    @property
    def selected(self) -> list[str]:
        """The confirmed terms."""
        return [self.design.encoder.term_names[term] for term in self.choice.confirmed]

    @cached_property
    def standard_errors(self) -> StandardErrors:
        return errors_of(self.choice, self.selector.asked.se)

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """A row for each column of a tested term. The intervals are Benjamini and Yekutieli's: they are wider the fewer
        terms are confirmed, so that 95% of the confirmed terms' intervals hold."""
        encoder = self.design.encoder
        level = 1 - 0.05 * max(len(self.choice.confirmed), 1) / len(encoder.terms)
        records = [
            (encoder.term_names[term], encoder.column_names[column], value, value - margin, value + margin)
            for term, trial in self.choice.trials.items()
            for column, value, margin in zip(
                trial.columns, trial.estimates, trial.covariance.margins(level), strict=True
            )
        ]
        return pd.DataFrame(records, columns=["term", "column", "estimate", "low", "high"]).astype({"low": float})

    @cached_property
    def table(self) -> pd.DataFrame:
        """Every term, by rising p. A factor has one test, and the estimate of the `column` that stands out most."""
        names, trials = self.design.encoder.term_names, self.choice.trials
        p = [trials[term].p if term in trials else 1.0 for term in range(len(names))]
        own = self.estimates
        clearest = own.iloc[np.argsort(-(own["estimate"].abs() / (own["high"] - own["low"])).to_numpy(dtype=float))]
        table = pd.DataFrame({"term": names, "p": p, "q": self.choice.q})
        table = table.merge(clearest.drop_duplicates("term"), how="left", on="term")
        return table.sort_values("p", kind="stable", ignore_index=True)[[*COLUMNS, "column"]]

    @property
    def headline(self) -> str:
        total = counted(len(self.design.encoder.terms), "term")
        if not self.selected:
            return f"None of the {total} is confirmed to matter for {self.response}."
        verb = "matters" if len(self.selected) == 1 else "matter"
        return f"Of {total}, {len(self.selected):,} {verb} for {self.response}: {listed(self.selected, 12)}."

    @property
    def verdict(self) -> str:
        groups = self.study.group_columns
        return (
            f"On average at most {100 * self.fdr:g}% of the terms named in this way are false. A term matters if it "
            "predicts beyond all the others. One that is not named may still matter."
            + f" The tests allow for rows of one {listed(groups)} being alike."
            * bool(groups)
        )

    @property
    def own_notes(self) -> list[Note]:
        names = self.design.encoder.term_names
        pairs = [f"{names[term]} from {names[twin]}" for term, twin in self.choice.twins.items()]
        text = (
            f"Near copies cannot be told apart: these rows do not tell {listed(pairs, 5)}. Such terms predict "
            f"{self.response} together, and none can be confirmed alone. Keep one of each set, or average them."
        )
        return [
            *([Note("near-copies", text, said=text)] if pairs else []),
            *self.fit_notes,
            *self.standard_errors.caveats,
        ]

    @property
    def call(self) -> str:
        return provenance.python_call("confirm", self.study, provenance.changed_fields(self.selector.asked))

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"confirm": self.table, "estimates": self.estimates}

    def details(self) -> dict[str, Any]:
        return {"fdr": self.fdr, "estimates": self.estimates}

    def excerpts(self) -> list[str | Excerpt]:
        count = len(self.selected)
        shown = self.table.dropna(subset="estimate").head(max(count, min(count + 3, MOST_EXCERPT_ROWS)))
        shown = shown.drop(columns="column") if shown["column"].equals(shown["term"]) else shown
        return [Excerpt(shown, 4, range(count))] if len(shown) else []


@dataclass(frozen=True)
class Confirming(Selector):
    asked: "Confirm"

    name = "confirm"
    title = "The terms that matter"
    result_type = ConfirmResult
    shrinks_groups = False
    families = (Gaussian, GlmFamily, Cox)

    def choose(self, rows: Rows) -> ConfirmChoice:
        from statsmodels.stats.multitest import multipletests

        structure = rows.design.structure
        picks = Picker(rows, None, structure.kept).for_outcome(OUTCOME_SLACK)
        holds_all = _information(rows) >= ROWS_FOR_ALL_CONTROLS * rows.width
        if holds_all:
            found = self._beside_all(rows)
        else:
            fitted, scores = _clear_terms(rows)
            base = structure.marking(fitted.terms)
            ranked = np.argsort(-scores, kind="stable")[: base.sum() + MOST_TESTED]
            likely = ranked[scores[ranked] > LIKELY].tolist()
            task = partial(self._beside_its_controls, rows, base, scored(fitted)[1])
            found = dict(zip(likely, rows.side_by_side(task, likely, "Testing terms"), strict=True))
        trials = {term: trial for term, trial in found.items() if trial is not None}
        p = np.array([trials[term].p if term in trials else 1.0 for term in range(len(structure))])
        q = multipletests(p, method="fdr_bh")[1]
        confirmed = [term for term in np.argsort(p, kind="stable").tolist() if q[term] <= self.asked.fdr]
        model = structure.completed(structure.marking(confirmed) | structure.kept)
        twins = {term: near[0] for term in picks if term not in confirmed and (near := _near(rows, term, COPY))}
        fields = estimate_fields(rows, np.flatnonzero(model).tolist())
        return ConfirmChoice(**fields, trials=trials, q=q, confirmed=confirmed, twins=twins, holds_all=holds_all)

    def _errors(self, rows: Rows, model: Mask) -> StandardErrors:
        choice = Choice(**estimate_fields(rows, np.flatnonzero(model).tolist()))
        errors = errors_of(choice, self.asked.se)
        if errors.obstacle:
            raise InputError(errors.obstacle)
        return errors

    def _beside_all(self, rows: Rows) -> dict[int, Trial | None]:
        structure = rows.design.structure
        every = np.ones(len(structure), dtype=bool)
        full = self._errors(rows, every)
        # The fit keeps one of each set of exact copies, which must not get the credit of all.
        has_aliases = len(full.basis) < rows.width
        is_shared = not len(structure.inner) and not has_aliases
        return {
            term: _trial(full, term) if is_shared else self._beside(rows, term, every) for term in range(len(structure))
        }

    def _beside_its_controls(self, rows: Rows, base: Mask, weights: Floats, term: int) -> Trial | None:
        structure = rows.design.structure
        picks = Picker(rows, term, structure.kept).for_treatment(weights, OUTCOME_SLACK)
        return self._beside(
            rows, term, structure.completed(base | structure.marking([term, *picks, *_near(rows, term)]))
        )

    def _beside(self, rows: Rows, term: int, model: Mask) -> Trial | None:
        """None where the controls determine the term, or leave no rows to spare. Its interactions are no controls."""
        structure = rows.design.structure
        model = model & ~structure.marking(structure.outer[structure.inner == term])
        columns = structure.columns_in(model)
        if len(columns) + 1 + SPARE_ROWS > len(rows.index) or _is_determined(rows, term, columns):
            return None
        return _trial(self._errors(rows, model), term)


def _trial(errors: StandardErrors, term: int) -> Trial | None:
    whole = errors.covariance
    places = np.flatnonzero(np.isin(errors.columns, errors.choice.rows.design.structure.columns_of(term)))
    places = places[whole.errors[places] > 0]  # a level of one row has no robust error
    if not len(places) or np.isnan(chi_squared := whole.wald(errors.estimates, places)):
        return None
    own = replace(whole, root=whole.root[places])
    return Trial(errors.columns[places], errors.estimates[places], own, whole.test(chi_squared, len(places))[1])


def _information(rows: Rows) -> float:
    """The rows or, where they have events, the fewer of those with and without."""
    events = rows.design.family.strata(rows.design.y[rows.index])
    return len(rows.index) if events is None else float(min(events.sum(), len(events) - events.sum()) or len(events))


def _is_determined(rows: Rows, term: int, columns: Indices) -> bool:
    summary, own = rows.summary, rows.design.structure.columns_of(term)
    unit = summary.root[:, :-1] / np.where(summary.norms[:-1] > 0, summary.norms[:-1], np.inf)
    others = unit[:, np.setdiff1d(columns, own)]
    return bool(np.linalg.norm(unit[:, own] - others @ np.linalg.lstsq(others, unit[:, own], rcond=1e-10)[0]) < 1e-7)


def _clear_terms(rows: Rows) -> tuple[Choice, Floats]:
    """The model of the terms that clearly predict, taken one by one, and each term's score beside it. A LASSO would
    miss some, which adds noise to every test, and pick false ones, which hides noise."""
    structure = rows.design.structure
    base = structure.kept
    clear = ndtri(1 - FALSE_CONTROLS / 2 / rows.width)
    while True:
        fitted = Choice(**estimate_fields(rows, np.flatnonzero(base).tolist()))
        scores = _scores(fitted, base)
        best = int(np.argmax(np.where(base, 0, scores)))
        if base[best] or scores[best] < clear or ROWS_FOR_ALL_CONTROLS * base.sum() > len(rows.index):
            return fitted, scores
        base = structure.completed(base | structure.marking([best]))


def _scores(fitted: Choice, base: Mask) -> Floats:
    """Each term's largest, in standard errors. Those of the `base` model are infinite."""
    rows = fitted.rows
    structure = rows.design.structure
    scores, information = (each[rows.index] for each in scored(fitted))
    x = rows.design.x[rows.index]
    x = (x - np.average(x, axis=0, weights=information)) * np.sqrt(information)[:, None]
    basis = np.linalg.qr(x[:, structure.columns_in(base)])[0]
    x -= basis @ (basis.T @ x)
    pulls = scores / np.sqrt(information)
    sizes = np.abs(pulls @ x) / (np.sqrt(pulls**2 @ x**2) + 1e-300)
    return np.where(base, np.inf, np.maximum.reduceat(sizes, structure.starts[: len(structure)]))


def _near(rows: Rows, term: int, least: float = NEAR) -> list[int]:
    """The other terms that are most like this one, the nearest first."""
    summary, structure = rows.summary, rows.design.structure
    norms = np.where(summary.norms[:-1] > 0, summary.norms[:-1], np.inf)
    own = structure.columns_of(term)
    likeness = np.abs((summary.root[:, own] / norms[own]).T @ summary.root[:, :-1] / norms).max(axis=0)
    likeness[own] = 0.0
    ranked = np.argsort(-likeness, kind="stable")[:MOST_NEAR]
    return list(dict.fromkeys(structure.term_of_column[ranked[likeness[ranked] > least]].tolist()))


@dataclass(frozen=True)
class Confirm(Analysis):
    """The terms that predict the response beyond all the others, with at most a share `fdr` of them false on average.

    The result has the confirmed terms in `selected`, and a `table` of `term, estimate, low, high, p, q`.
    """

    fdr: float = option(0.1, "The false discovery rate. Default: 0.1.", "Q")
    se: str | None = option(None, "Default: robust (HC3); cluster with --group; hac with --time.", choices=KINDS)

    name = "confirm"
    aims_at_prediction = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not is_number(self.fdr) or not 0 < self.fdr < 1:
            raise InputError(f"--fdr must lie between 0 and 1, as 0.1 does, and {self.fdr!r} does not.")

    def request(self, response: Any, options: Options) -> Request:
        options.require_no_holdout(self.name)
        return replace(for_inference(response, options, self.name), chooses_controls=True)

    def run(self, study: Study) -> ConfirmResult:
        if not study.design.encoder.intercept:
            raise InputError("confirm needs a model with an intercept.")
        result: ConfirmResult = Confirming(self).run(study)
        return result
