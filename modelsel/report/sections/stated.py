"""A comparison's own formulas: their criteria, tests of nested pairs, and their coefficients side by side."""

import numpy as np
import pandas as pd

from modelsel.evaluation.compare import Comparison
from modelsel.evaluation.stated import StatedModels
from modelsel.phrases import listed
from modelsel.report.blocks import Block, Heading, Paragraph, Table
from modelsel.report.cells import fixed, number
from modelsel.report.sections import model

STARS = (0.05, 0.01, 0.001)
HEADINGS = {"df": "df", "loglik": "Log-likelihood", "aic": "AIC", "aicc": "AICc", "bic": "BIC"}


def numbers_of(stated: StatedModels) -> dict[str, str]:
    return {name: f"({place})" for place, name in enumerate(stated.fits, 1)}


def _account(result: Comparison, numbers: dict[str, str]) -> str:
    table = result.table.set_index("method").loc[list(numbers)]
    alike = [numbers[name] for name in table.index[table["difference_low"] <= 0]]
    text = f"The recommendation, {numbers.get(result.recommended, result.candidate.title)}, goes by prediction error."
    text += f" By that, these rows cannot tell {listed(alike)} apart." * (len(alike) > 1)
    if table["aic"].isna().all():
        return text
    least = table["aic"].idxmin()
    close = [numbers[name] for name in table.index[table["aic"] < table["aic"].min() + 2] if name != least]
    text += " AIC agrees" if least == result.recommended else f" AIC, which is in sample, prefers {numbers[least]}"
    return text + (f", though {listed(close)} {'are' if len(close) > 1 else 'is'} within 2 of it." if close else ".")


def blocks(result: Comparison) -> list[Block]:
    if not (stated := result.stated).fits:
        return []
    numbers = numbers_of(stated)
    tables = [*_criteria(stated, numbers), *_tests(stated, numbers), _side_by_side(stated, numbers)]
    return [Heading("The formulas"), Paragraph(_account(result, numbers)), *tables]


def _criteria(stated: StatedModels, numbers: dict[str, str]) -> list[Block]:
    table = stated.criteria
    frame = table[list(HEADINGS)].round(2).rename(columns=HEADINGS)
    frame.insert(0, "Model", [f"{numbers[name]} {name}" for name in table["method"]])
    frame["Akaike weight"] = table["weight"].round(3)
    remark = (
        "Lower criteria are better. An Akaike weight is a model's share of the support that AIC gives to these "
        "models; it does not show that any of them is good."
    )
    if any(result.candidate.transforms_response for result in stated.fits.values()):
        remark += " A transformed response's likelihood includes the Jacobian, so all are in the column's own units."
    if any(result.standard_errors.kind in ("cluster", "hac") for result in stated.fits.values()):
        remark += " The criteria take the rows as independent, which these are not: go by the prediction error."
    return [Table(frame, "Information criteria", 6, remark=remark)]


def _tests(stated: StatedModels, numbers: dict[str, str]) -> list[Block]:
    tests = stated.tests
    if tests.empty:
        return [Paragraph("No model is a special case of another, so none is tested.")] if len(numbers) > 1 else []
    pairs = {side.title(): [f"{numbers[name]} {name}" for name in tests[side]] for side in ("smaller", "larger")}
    figures = {"Test": tests["test"], "df": tests["df"], "Statistic": tests["statistic"]}
    frame = pd.DataFrame({**pairs, **figures, "p-value": tests["p"]})
    remark = "A small p-value says that the larger model fits better than its extra coefficients would by chance."
    return [Table(frame, "Tests of nested models", remark=remark)]


def _side_by_side(stated: StatedModels, numbers: dict[str, str]) -> Table:
    cells, footers = {}, {}
    for name, result in stated.fits.items():
        table = result.inference.assign(term=model.term_labels(result.inference))
        cells[numbers[name]] = {row.term: _cell(row.estimate, row.se, row.p) for row in table.itertuples()}
        goodness = result.goodness
        footers[numbers[name]] = {"Response": result.response, "Rows": f"{result.summary.modelled.n_train:,}"} | (
            {"R²": fixed(goodness["r2"], 3), "Adjusted R²": fixed(goodness["adj_r2"], 3)}
            if "r2" in goodness
            else {"Log-likelihood": number(result.loglik, 5)}
        )
    frame = pd.concat([pd.DataFrame(cells), pd.DataFrame(footers)]).fillna("").rename_axis("Term").reset_index()
    sentences = dict.fromkeys(model.errors_sentence(result.standard_errors) for result in stated.fits.values())
    key = "Estimates, with standard errors in brackets. * p < 0.05, ** p < 0.01, *** p < 0.001."
    return Table(frame, "Coefficients side by side", remark=f"{key} {' '.join(sentences)}")


def _cell(estimate: float, se: float, p: float) -> str:
    if np.isnan(estimate):
        return "aliased"
    return f"{number(estimate)}{'*' * sum(p < level for level in STARS)} ({number(se)})"
