"""What the numbers that weigh rows do: counts of cases become rows, and weights lose their scale."""

from dataclasses import replace

import numpy as np

from modelsel.design import CompleteRows
from modelsel.families import Family
from modelsel.notes import Note
from modelsel.phrases import counted


def weighed(rows: CompleteRows, family: Family, notes: list[Note]) -> tuple[CompleteRows, bool]:
    """The rows with one weight each, or none, and whether those are sampling weights."""
    if "frequency" in rows.roles:
        rows = _one_row_for_each_case(rows, family, notes)
    roles = dict(rows.roles)
    factors = [roles.pop(role) for role in ("frequency", "trials") if role in roles]
    are_sampling = False
    if "weights" in roles:
        weights, are_sampling = family.weighing(roles["weights"])
        factors.append(weights)
    if factors:
        roles["weights"] = np.prod(factors, axis=0)
    return replace(rows, roles=roles), are_sampling


def _one_row_for_each_case(rows: CompleteRows, family: Family, notes: list[Note]) -> CompleteRows:
    """So that folds part the cases, and not the cells."""
    counts = rows.roles["frequency"]
    cases = int(counts.sum())
    pieces = np.ceil(counts / family.cases_per_row(cases)).astype(np.intp)
    roles = rows.roles | {"frequency": counts / pieces}
    if np.array_equal(pieces, counts):
        del roles["frequency"]
    text = f"The rows stand for {counted(cases, 'case')} in all, taken as {counted(pieces.sum(), 'row')}."
    notes.append(Note("frequencies", text))
    return replace(rows, roles=roles).taking(np.repeat(np.arange(len(counts)), pieces))
