"""One model, fixed in advance, with standard errors and tests that therefore hold."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import INTERCEPT, NormalTheory
from modelsel.errors import InputError
from modelsel.methods.baselines import FullModel
from modelsel.methods.stated.hypotheses import name_of_test, term_tests, variance_inflation
from modelsel.methods.stated.mixed import with_random_part
from modelsel.notes import Note
from modelsel.options import Options, Request, option
from modelsel.phrases import counted, figure, listed
from modelsel.resampling import Rows
from modelsel.results import KINDS, LEVEL, Excerpt, Result, StandardErrors, from_choice
from modelsel.results.result import is_constant, spline_columns
from modelsel.study import Choice, Study

MOST_PRINTED_ROWS = 60


def for_inference(response: Any, options: Options, name: str) -> Request:
    if options.preprocess == "auto":
        raise InputError(f"--preprocess auto would choose on the rows that {name} then tests on. Name the steps.")
    return Request(response, options, holds_to_range=False, row_by_row=name)


class FitResult(Result[Choice]):
    """A stated model, with its `inference`, tests and criteria."""

    selector: "Fit"
    section = "fit"
    loglik = from_choice("estimate.log_likelihood", "The log-likelihood, as R's logLik().")

    @property
    def df(self) -> int:
        return int(self.estimate.parameters + (self.choice.variances.count if self.choice.variances else 0))

    @property
    def random(self) -> pd.DataFrame | None:
        """The standard deviations of a mixed model's effects and residuals, with any slope's correlation."""
        return None if self.choice.variances is None else self.choice.variances.table

    @cached_property
    def standard_errors(self) -> StandardErrors:
        return StandardErrors.of(self.choice, self.selector.se)

    @cached_property
    def inference(self) -> pd.DataFrame:
        """Each coefficient's `estimate`, `se`, 95% interval from `low` to `high`, and `p`. Outside the gaussian family
        the `ratio` and its interval follow."""
        table = self._unless_perfect(self.standard_errors.table)
        is_cut = is_constant(self, table["term"]) & (table["term"] != INTERCEPT)
        is_cut |= table["term"].isin(spline_columns(self))
        logs = {"ratio": table["estimate"], "ratio_low": table["low"], "ratio_high": table["high"]}
        return table.assign(**self.family.ratios({name: values.mask(is_cut) for name, values in logs.items()}))

    @property
    def by_curve(self) -> pd.DataFrame:
        """The `inference`, with one row for each spline, which holds only its test."""
        table = self.inference
        owners = table["term"].map(spline_columns(self))
        if owners.isna().all():
            return table
        labels = table.filter(["class"]).assign(term=owners, p=owners.map(self.anova.set_index("term")["p"]))
        shown = pd.concat([table[owners.isna()], labels[owners.notna()]]).sort_index()
        return shown.drop_duplicates(labels.columns[:-1], ignore_index=True)

    @cached_property
    def anova(self) -> pd.DataFrame:
        """A test of each whole term; `anova_test` names the statistic."""
        return self._unless_perfect(term_tests(self.standard_errors))

    def _unless_perfect(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(p=np.nan) if self.is_perfect else table

    @property
    def anova_test(self) -> str:
        return name_of_test(self.standard_errors)

    @cached_property
    def vif(self) -> pd.DataFrame:
        """Each term's variance inflation."""
        return variance_inflation(self.standard_errors)

    @property
    def table(self) -> pd.DataFrame:
        return self.inference

    @property
    def aic(self) -> float:
        """As R's AIC()."""
        return 2 * self.df - 2 * self.loglik

    @property
    def aicc(self) -> float:
        """The AIC, corrected for few rows."""
        spare = self._sample_size - self.df - 1
        return self.aic + 2 * self.df * (self.df + 1) / spare if spare > 0 else np.nan

    @property
    def bic(self) -> float:
        """As R's BIC()."""
        return float(np.log(self._sample_size) * self.df - 2 * self.loglik)

    @property
    def _sample_size(self) -> int:
        return self.family.sample_size(self.choice.rows.whole)

    @property
    def goodness(self) -> dict[str, Any]:
        """`sigma`, `r2` and `adj_r2` as R's summary gives them; outside the gaussian family, the deviance."""
        if "rss" not in self.closeness:
            return self.closeness
        if self.random is not None:
            return {"sigma": self.random["sd"].iloc[-1]}
        summary = self.choice.rows.summary
        variance, total = self.rss / (summary.count - self.estimate.rank), summary.total_squares or np.nan
        adjusted = 1 - variance * (summary.count - summary.has_intercept) / total
        return {"rss": self.rss, "sigma": variance**0.5, "r2": 1 - self.rss / total, "adj_r2": adjusted}

    @property
    def headline(self) -> str:
        tested = self.anova.dropna()
        clear = tested["term"][tested["p"] < 1 - LEVEL].tolist()
        opening = f"{self.response} is fitted to {listed(self.selected, 6) or 'no predictor'}"
        if tested.empty:
            return f"{opening}."
        if len(clear) in (0, len(self.selected)):
            subject = "each term is" if clear else "no term is"
            subject = subject if len(self.selected) > 1 else "which is" if clear else "which is not"
            return f"{opening}{';' if len(self.selected) > 1 else ','} {subject} significant at the 5% level."
        return f"{opening}; {listed(clear, 6)} {'is' if len(clear) == 1 else 'are'} significant at the 5% level."

    @property
    def own_notes(self) -> list[Note]:
        errors, notes = self.standard_errors, [*super().own_notes, *self.standard_errors.caveats]
        crowded = self.anova["term"][self.anova["df"] >= errors.covariance.df].tolist()
        doubts = []
        if errors.kind == "cluster" and crowded:
            doubts = [f"With a coefficient for every group, the clustered errors of {listed(crowded)} mean nothing."]
        elif lone := listed(errors.resting_on_one_group):
            doubts = [f"One group nearly decides the estimate for {lone}, so its clustered error is too small."]
        if self.study.design.table.isna().any(axis=None):
            doubts.append("Filled values count as measured ones here, so the standard errors are too small.")
        return notes + [Note("errors", text) for text in doubts]

    def intervals(self) -> Any:
        """With classic errors, those of R's predict.lm for a row of the mean weight. They cannot allow for filling."""
        errors, summary = self.standard_errors, self.choice.rows.summary
        if not self.family.is_quadratic or errors.kind != "classic" or self.predictor.filled or self.choice.groups:
            return super().intervals()
        sigma, first = errors.linear.variance**0.5, int(errors.has_intercept)
        factor = np.zeros((summary.width + 1, summary.width + 1))
        factor[0, 0] = first * sigma / np.sqrt(summary.weight)
        places = errors.basis + 1
        factor[np.ix_(places, places)] = errors.covariance.root[first:, first:].T
        noise = sigma * np.sqrt(summary.count / summary.weight)
        return NormalTheory(noise, errors.linear.df, summary.mean[:-1], factor)

    def tables(self) -> dict[str, pd.DataFrame]:
        random = {} if self.random is None else {"random": self.random}
        return {"inference": self.inference, "anova": self.anova, "vif": self.vif, **random}

    def details(self) -> dict[str, Any]:
        criteria = {name: getattr(self, name) for name in ("df", "loglik", "aic", "aicc", "bic")}
        kinds = {"se_type": self.standard_errors.kind, "anova_test": self.anova_test}
        return self.tables() | kinds | criteria | self.goodness

    @property
    def criteria_sentence(self) -> str:
        labels = {"r2": "R²", "adj_r2": "adjusted R²", "sigma": "residual standard error"}
        labels |= {"deviance": "deviance", "theta": "θ", "concordance": "concordance"}
        others = [f"{labels[name]} {figure(value, 4)}" for name, value in self.goodness.items() if name in labels]
        scale = f", on the scale of {self.response}" if self.predictor.back else ""
        return f"In sample{scale}: {', '.join(others)}, AIC {self.aic:,.2f}, BIC {self.bic:,.2f}."

    def excerpts(self) -> list[str | Excerpt]:
        kind = self.standard_errors.covariance.description
        lines: list[str | Excerpt] = [f"{self.criteria_sentence} Standard errors are {kind}; intervals are 95%."]
        if len(self.inference) > MOST_PRINTED_ROWS:
            return [*lines, f"The report lists the {counted(len(self.inference), 'coefficient')}."]
        has_wide_terms = (self.anova["df"] > 1).any()
        whole_terms = [Excerpt(self.anova.rename(columns={"statistic": self.anova_test}), 4)] if has_wide_terms else []
        random = [] if self.random is None else [Excerpt(self.random, 5)]
        return [*lines, Excerpt(self.inference, 5), *random, *whole_terms]


@dataclass(frozen=True)
class Fit(FullModel):
    """Fit one model, with every term as it is given, by least squares or maximum likelihood.

    The result has `inference` (coefficients with intervals), `anova` (tests of whole terms), `vif`, `aic` and `bic`.
    """

    se: str | None = option(
        None, "Default: classic; cluster with --group; hac with --time. robust is HC3.", choices=KINDS
    )

    name = "fit"
    title = "Stated model"
    result_type = FitResult
    aims_at_prediction = False
    holds_to_range = shrinks_groups = False  # so that it predicts as R does

    def choose(self, rows: Rows) -> Choice:
        choice = super().choose(rows)
        return with_random_part(choice, random) if (random := rows.design.encoder.random) else choice

    def request(self, response: Any, options: Options) -> Request:
        return for_inference(response, options, self.name)

    def left_out(self, study: Study) -> str | None:
        return ""

    def run(self, study: Study) -> FitResult:
        result: FitResult = super().run(study)
        if obstacle := result.standard_errors.obstacle:
            raise InputError(obstacle)
        return result
