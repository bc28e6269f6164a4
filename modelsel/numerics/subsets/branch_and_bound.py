"""Prove the best subset of each size by walking the tree of dropped terms.

A node has fixed terms, already projected out, and an ordered list of free ones whose columns are in echelon form.
Child i fixes the first i terms and drops the next, so every subset is met once. No model in a subtree has less RSS
than its root, which is the bound. Two things keep the tree small: a node puts its most important terms first, so
that the large subtrees have the worst bounds; and it scores each leading run plus any one later term itself, which
takes the hardest size off every child.
"""

from typing import NamedTuple

import numpy as np

from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.jit import ZERO, inner_kernel
from modelsel.numerics.subsets.echelon import drop_costs, echelon

# Sorting a node pays for itself only if it has at least this many free terms.
SORT_FROM = 10


class Problem(NamedTuple):
    starts: Indices
    floors: Floats
    outer: Indices
    inner: Indices
    kept: Mask


class Records(NamedTuple):
    """`size_rss[s]` is the least RSS with s terms, and `rank_rss[r]` the least with rank r or less.

    Where terms differ in width, the criterion's optimum is among the second kind.
    """

    size_rss: Floats
    size_models: Mask
    rank_rss: Floats
    rank_models: Mask


class Stack(NamedTuple):
    """The nodes from the root down to the current one; the first axis of each array is the depth."""

    matrices: Floats
    heights: Indices
    terms: Indices  # the free ones
    counts: Indices
    offsets: Indices  # for each leading run of free terms: its columns, its rank and its RSS
    ranks: Indices
    rss: Floats
    without: Floats  # for each free term, a lower bound on the RSS once it is dropped
    fixed: Mask
    fixed_sizes: Indices
    fixed_ranks: Indices
    children: Indices  # the next to visit
    scratch: Floats
    model: Mask


def search(root: Floats, problem: Problem, records: Records, budget: int) -> bool:
    """Improve `records` in place; True if the whole tree was covered within `budget` operations."""
    total, width = len(problem.kept), root.shape[1]
    depths, grid = total + 2, (total + 2, total + 1)
    heights, counts, sizes, bases, children = np.zeros((5, depths), dtype=np.intp)
    terms, offsets, ranks = np.zeros((3, *grid), dtype=np.intp)
    matrices, fixed = np.zeros((depths, *root.shape)), np.zeros((depths, total), dtype=bool)
    matrices[0], heights[0], counts[0], terms[0] = root, len(root), total, np.arange(total + 1)
    stack = Stack(
        matrices, heights, terms, counts, offsets, ranks, np.zeros(grid), np.zeros(grid), fixed, sizes, bases, children,
        np.zeros((width + 3, width)), np.zeros(total, dtype=bool),
    )  # fmt: skip
    return _walk(problem, records, stack, budget)


@inner_kernel
def _walk(problem: Problem, records: Records, stack: Stack, budget: int) -> bool:
    depth = ZERO
    work = _reduce(problem, stack, depth) + _arrive(problem, records, stack, depth)
    while depth >= 0 and work <= budget:
        child = stack.children[depth]
        stack.children[depth] -= 1
        if child < 0:
            depth -= 1
            continue
        ceiling = _ceiling(records, stack, depth, child)
        if stack.without[depth, child] < ceiling and _descend(problem, stack, depth, child):
            work += _reduce(problem, stack, depth + 1)
            if stack.rss[depth + 1, stack.counts[depth + 1]] < ceiling:
                depth += 1
                work += _arrive(problem, records, stack, depth)
    return depth < 0


@inner_kernel
def _reduce(problem: Problem, stack: Stack, depth: int) -> int:
    count, offsets = stack.counts[depth], stack.offsets[depth]
    for i in range(count):
        term = stack.terms[depth, i]
        offsets[i + 1] = offsets[i] + problem.starts[term + 1] - problem.starts[term]
        for j in range(offsets[i + 1] - offsets[i]):
            stack.scratch[0, offsets[i] + j] = problem.floors[problem.starts[term] + j]
    matrix, floors = stack.matrices[depth], stack.scratch[0]
    height, work = echelon(matrix, stack.heights[depth], offsets, count, floors, stack.ranks[depth], stack.rss[depth])
    stack.heights[depth] = height
    return work


@inner_kernel
def _arrive(problem: Problem, records: Records, stack: Stack, depth: int) -> int:
    """Sort a new node, and score the models that it can read off."""
    count, offsets, work = stack.counts[depth], stack.offsets[depth], 0
    for i in range(count):
        stack.without[depth, i] = stack.rss[depth, count]
    if count >= SORT_FROM and stack.fixed_sizes[depth] + 2 < len(records.size_rss):
        work = offsets[count] ** 3 // 4 + _sort(problem, stack, depth)
    stack.children[depth] = count - 2

    matrix, last = stack.matrices[depth], offsets[count]
    products, squares = stack.scratch[0], stack.scratch[1]
    for j in range(last):
        products[j] = squares[j] = 0.0
    row = stack.ranks[depth, count]
    for run in range(count, -1, -1):
        rank, rss = stack.ranks[depth, run], stack.rss[depth, run]
        while row > rank:
            row -= 1
            for j in range(offsets[run], last):
                products[j] += matrix[row, j] * matrix[row, last]
                squares[j] += matrix[row, j] ** 2
        size, rank = stack.fixed_sizes[depth] + run, stack.fixed_ranks[depth] + rank
        if _is_record(records, size, rank, rss):
            _record(problem, records, stack, depth, run, ZERO - 1, rank, rss)
        for later in range(run + 1, count):
            j, term = offsets[later], stack.terms[depth, later]
            if offsets[later + 1] == j + 1:
                adds_rank = squares[j] > problem.floors[problem.starts[term]] ** 2
                reached = max(rss - products[j] ** 2 / squares[j], stack.rss[depth, count]) if adds_rank else rss
                if _is_record(records, size + 1, rank + adds_rank, reached):
                    _record(problem, records, stack, depth, run, term, rank + adds_rank, reached)
    return work + 4 * last * last


@inner_kernel
def _sort(problem: Problem, stack: Stack, depth: int) -> int:
    count, height, offsets = stack.counts[depth], stack.heights[depth], stack.offsets[depth]
    matrix, spare, costs = stack.matrices[depth], stack.matrices[depth + 1], stack.without[depth + 1]
    drop_costs(matrix, offsets, count, stack.ranks[depth], stack.scratch, costs)
    order, terms = stack.ranks[depth + 1], stack.terms[depth + 1]
    for i in range(count):
        terms[i], place = stack.terms[depth, i], i
        costs[i] = np.inf if problem.kept[terms[i]] else costs[i]
        while place > 0 and costs[order[place - 1]] < costs[i]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = i
    for row in range(height):
        for j in range(offsets[count]):
            spare[row, j] = matrix[row, j]
    to = 0
    for i in range(count):
        stack.terms[depth, i] = terms[order[i]]
        if stack.ranks[depth, count] == offsets[count]:  # an aliased column could stand in, so the cost is no bound
            stack.without[depth, i] += costs[order[i]] * (1 - 1e-6)
        for j in range(offsets[order[i]], offsets[order[i] + 1]):
            for row in range(height):
                matrix[row, to] = spare[row, j]
            to += 1
    return _reduce(problem, stack, depth)


@inner_kernel
def _ceiling(records: Records, stack: Stack, depth: int, child: int) -> float:
    """The RSS that a model under this child has to beat, among those that the node has not scored itself."""
    count, offsets = stack.counts[depth], stack.offsets[depth]
    added = 2 if offsets[count] - offsets[child + 1] == count - child - 1 else 1
    smallest = stack.fixed_sizes[depth] + child + added
    largest = min(stack.fixed_sizes[depth] + count - 1, len(records.size_rss) - 1)
    rank = stack.fixed_ranks[depth] + stack.ranks[depth, child]
    if stack.ranks[depth, count] == offsets[count]:  # no column is aliased, so every term adds rank
        rank += added
    if smallest > largest or rank >= len(records.rank_rss):
        return 0.0
    ceiling = records.rank_rss[rank]
    for size in range(smallest, largest + 1):
        ceiling = max(ceiling, records.size_rss[size])
    return ceiling


@inner_kernel
def _descend(problem: Problem, stack: Stack, depth: int, child: int) -> bool:
    """Lay out a child below its node; False if the term that it drops has to stay."""
    below, dropped = depth + 1, stack.terms[depth, child]
    for term in range(len(problem.kept)):
        stack.fixed[below, term] = stack.fixed[depth, term]
    for i in range(child):
        stack.fixed[below, stack.terms[depth, i]] = True
    for link in range(len(problem.outer)):
        if problem.inner[link] == dropped and stack.fixed[below, problem.outer[link]]:
            return False
    top, left = stack.ranks[depth, child], stack.offsets[depth, child + 1]
    stack.counts[below], stack.heights[below] = stack.counts[depth] - child - 1, stack.heights[depth] - top
    stack.fixed_sizes[below], stack.fixed_ranks[below] = (
        stack.fixed_sizes[depth] + child,
        stack.fixed_ranks[depth] + top,
    )
    for i in range(stack.counts[below]):
        stack.terms[below, i] = stack.terms[depth, child + 1 + i]
    for row in range(stack.heights[below]):
        for j in range(stack.offsets[depth, stack.counts[depth]] + 1 - left):
            stack.matrices[below, row, j] = stack.matrices[depth, top + row, left + j]
    return not problem.kept[dropped]


@inner_kernel
def _is_record(records: Records, size: int, rank: int, rss: float) -> bool:
    within = size < len(records.size_rss) and rank < len(records.rank_rss)
    return within and (rss < records.size_rss[size] or rss < records.rank_rss[rank])


@inner_kernel
def _record(
    problem: Problem, records: Records, stack: Stack, depth: int, run: int, extra: int, rank: int, rss: float
) -> None:
    """Note the fixed terms, a leading run and the term `extra`, if they keep the hierarchy and the kept terms."""
    model, size = stack.model, stack.fixed_sizes[depth] + run + (extra >= 0)
    for term in range(len(model)):
        model[term] = stack.fixed[depth, term] or term == extra
    for i in range(run):
        model[stack.terms[depth, i]] = True
    for term in range(len(model)):
        if problem.kept[term] and not model[term]:
            return
    for link in range(len(problem.outer)):
        if model[problem.outer[link]] and not model[problem.inner[link]]:
            return
    if rss < records.size_rss[size]:
        records.size_rss[size] = rss
        for term in range(len(model)):
            records.size_models[size, term] = model[term]
    while rank < len(records.rank_rss) and rss < records.rank_rss[rank]:
        records.rank_rss[rank] = rss
        for term in range(len(model)):
            records.rank_models[rank, term] = model[term]
        rank += 1
