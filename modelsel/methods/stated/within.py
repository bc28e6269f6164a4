"""Hold the group fixed while a treatment changes."""

from dataclasses import replace

import numpy as np

from modelsel.design import Term, Variable, finite_matrix
from modelsel.numerics.arrays import Indices
from modelsel.numerics.linear.covariance import group_sums
from modelsel.resampling import Rows

GROUP_MEAN = "(group mean)"


def with_group_held(rows: Rows, term: int, controls: Indices) -> Rows:
    """With a kept term: the group's mean of what the `controls` leave of the treatment within groups. That one column
    gives least squares the very estimate that an intercept for each group would (Mundlak, 1978).
    The rows are as they were if they have no groups, or the treatment is constant within each."""
    design, groups = rows.design, rows.dependence.groups
    if groups is None or design.keys is None:
        return rows
    encoder, own, weights = design.encoder, design.encoder.starts[term], design.outcomes(rows.index).weights
    is_new = GROUP_MEAN not in design.table
    controls = controls[(controls != own) & (controls < design.width - (not is_new))]
    x = design.x[np.ix_(rows.index, np.append(controls, own))]
    x = (x - x.mean(axis=0)) / np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1.0)
    means = (group_sums(x, groups, weights) / np.bincount(groups, weights)[:, None])[groups]
    within = (x - means) * np.sqrt(weights / weights.mean())[:, None]
    within[:, np.abs(within).max(axis=0) < 1e-9] = 0.0
    if not within[:, -1].any():
        return rows
    column = np.zeros(len(design))
    column[rows.index] = means @ np.append(-np.linalg.lstsq(within[:, :-1], within[:, -1], rcond=1e-9)[0], 1)
    column[np.abs(column) < 1e-9] = 0.0  # a balanced design needs no holding
    table, name = design.table.assign(**{GROUP_MEAN: column}), " and ".join(design.keys.columns)
    if is_new:
        name = f"group ({name})" if name in encoder.term_names else name
        terms = [*encoder.terms, Term(name, (len(encoder.variables),))]
        encoder = replace(encoder, variables=[*encoder.variables, Variable(name, {"column": GROUP_MEAN})], terms=terms)
        design = replace(design, kept=(*design.kept, name))
    return replace(rows, design=replace(design, table=table, encoder=encoder, matrix=finite_matrix(encoder, table)))
