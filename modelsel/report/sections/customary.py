"""The tables that each field looks for: rates by level, what parts each pair of classes, and the groups' intercepts."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import columns_of
from modelsel.phrases import listed
from modelsel.report.blocks import Block, Table
from modelsel.report.cells import in_natural_order
from modelsel.results import Result
from modelsel.tables.values.distinct import as_factor

MOST_LEVELS = 60
MOST_CLASSES = 8
PARTING_COLUMNS = 3
LONGEST_OPEN_TABLE = 20


def blocks(result: Result[Any]) -> list[Block]:
    return [*_rates_by_level(result), *_pairs_of_classes(result), *_groups(result)]


def _rates_by_level(result: Result[Any]) -> list[Block]:
    design = result.design
    if design.exposure is None:
        return []
    model = result.predictor
    factors = columns_of(*(variable.expression for variable in design.encoder.variables if variable.levels))
    fitted = model.fitted(design.every_column)
    cells = pd.DataFrame({"Exposure": design.exposure, "Observed": design.y, "Fitted": fitted})
    cells = cells.mul(design.outcomes().weights, axis=0)
    tables = []
    for name in (name for name in factors if name in design.table and design.table[name].nunique() <= MOST_LEVELS):
        sums = cells.groupby(as_factor(design.table[name].array), observed=True).sum()
        sums = sums.iloc[in_natural_order(sums.index)]
        tables.append(sums.set_axis(pd.MultiIndex.from_product([[name], sums.index], names=["Column", "Level"])))
    if not tables:
        return []
    frame = pd.concat(tables).reset_index()
    frame["Observed rate"] = frame["Observed"] / frame["Exposure"]
    frame["Fitted rate"] = frame.pop("Fitted") / frame["Exposure"]
    remark = "Each rate is over the level's own rows, whatever their other columns. A rate ratio holds those fixed."
    remark += " These are a sample of the rows." * bool(result.summary.modelled.unsampled)
    return [Table(frame, "Rates by level", folded=len(frame) > LONGEST_OPEN_TABLE, printed=True, remark=remark)]


def _pairs_of_classes(result: Result[Any]) -> list[Block]:
    design = result.design
    levels = result.family.levels
    if result.slopes.ndim == 1 or not result.slopes.any():
        return []
    counts = np.bincount(design.y.astype(np.intp), minlength=len(levels))
    shown = [code for code in np.sort(np.argsort(-counts, kind="stable")[:MOST_CLASSES]).tolist() if counts[code]]
    parts = {code: result.explain(design.every_column[design.y == code]).mean() for code in shown}
    suffix = result.family.of_output("", 0)
    names = [name.removesuffix(suffix) for name in parts[shown[0]].index if name.endswith(suffix)][1:]
    records = []
    for first, second in combinations(shown, 2):
        apart = parts[first] - parts[second]
        own = pd.Series(
            {
                name.removeprefix("effect_"): apart[result.family.of_output(name, first)]
                - apart[result.family.of_output(name, second)]
                for name in names
            }
        )
        shares = own[own > 0].nlargest(PARTING_COLUMNS) / own[own > 0].sum()
        said = [f"{name} ({share:.0%})" for name, share in shares.items() if share >= 0.01]
        records.append((f"{levels[first]} from {levels[second]}", listed(said) or "no column"))
    remark = "Each column's share of the gap in log odds between the two classes' average rows."
    frame = pd.DataFrame(records, columns=["To tell", "It goes by"])
    return [Table(frame, "What parts each pair of classes", folded=len(frame) > LONGEST_OPEN_TABLE, remark=remark)]


def _groups(result: Result[Any]) -> list[Block]:
    groups = result.predictor.groups
    if groups is None:
        return []
    family = result.family
    intercepts = groups.intercepts.reshape(len(groups.intercepts), -1).T
    columns = {family.of_output("Intercept", output): own for output, own in enumerate(intercepts)}
    columns |= {f"Slope of {name}": own for name, own in groups.slopes.items()}
    frame = pd.concat([pd.DataFrame(groups.keys), pd.DataFrame(columns)], axis=1)
    frame = frame.iloc[np.argsort(-intercepts[0], kind="stable")]
    remark = f"What a known group adds to the {family.words.scale_of(result.response)}. A new group adds nothing."
    return [Table(frame, "The groups' own intercepts", folded=len(frame) > LONGEST_OPEN_TABLE, remark=remark)]
