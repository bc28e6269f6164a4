"""A pass that adds something up over each fold of partitioned rows."""

from typing import Any

import numpy as np

from modelsel.design.design import finite_matrix, finite_offset, response_values
from modelsel.design.encoder import Encoder
from modelsel.design.families import Family
from modelsel.design.variables import Variable
from modelsel.numerics.arrays import Floats
from modelsel.numerics.glm import Outcomes
from modelsel.resampling.passes import Dealer, Reader, reduce_partitions
from modelsel.resampling.sweeps import Task, added, sum_over
from modelsel.tables.partitioned import Partitions

Sums = dict[int, list[Floats]]


def sweep_partitions(
    partitions: Partitions,
    reader: Reader,
    dealer: Dealer,
    lengths: list[int],
    response: Variable,
    family: Family,
    dealt: list[int],
    encoder: Encoder,
    members: tuple[int, ...],
    task: Task,
) -> list[list[Floats]]:
    """`dealt` are the dealer's numbers for the folds that hold rows. The task sees `members` of those, from 0."""
    offsets = np.cumsum([0, *lengths])

    def join(first: Sums, second: Sums) -> Sums:
        return first | second | {fold: added([first[fold], second[fold]]) for fold in first.keys() & second.keys()}

    def sweep(part: Any, number: int) -> Sums:
        sums: Sums = {}
        for rows, _ in reader.rows(part, int(offsets[number])):
            if not len(rows.response):
                continue
            x, folds = np.ascontiguousarray(finite_matrix(encoder, rows.predictors)), dealer.deal(rows)
            y, offset = response_values(response, rows.response, family), finite_offset(encoder, rows.predictors)
            outcomes = Outcomes.of(y, rows.roles.get("weights"), offset)
            for fold, member in enumerate(members):
                if len(index := np.flatnonzero(folds == dealt[member])):
                    sums = join(sums, {fold: sum_over(task, fold, x, outcomes, index)})
        return sums

    sums = reduce_partitions(partitions, reader, sweep, join, "Passing over the rows")
    return [sums[fold] for fold in range(len(members))]
