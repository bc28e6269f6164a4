"""Prove the best subset of each size by walking the tree of dropped terms.

A node has fixed terms, already projected out, and an ordered list of free ones whose columns are in echelon form.
Each leading run of the list is a model whose RSS can be read off. Child i fixes the first i terms and drops the
next, so every subset is met once. No model in a subtree has less RSS than its root, which is the bound.
"""

import numpy as np

from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.jit import kernel

# Sorting a node's terms by importance tightens the bounds below it, and pays for itself only on large subtrees.
SORT_FROM = 12


@kernel
def _echelon(
    matrix: Floats,
    height: int,
    terms: Indices,
    count: int,
    starts: Indices,
    floors: Floats,
    ranks: Indices,
    rss: Floats,
) -> int:
    """Rotate into echelon form; fill the rank and RSS of each leading run of terms, and return the work done."""
    last = 0
    for i in range(count):
        last += starts[terms[i] + 1] - starts[terms[i]]
    row = column = work = 0
    ranks[0] = 0
    for i in range(count):
        for original in range(starts[terms[i]], starts[terms[i] + 1]):
            for other in range(row + 1, height):
                if matrix[other, column] != 0:
                    upper, lower = matrix[row], matrix[other]
                    norm = np.sqrt(upper[column] ** 2 + lower[column] ** 2)
                    cos, sin = upper[column] / norm, lower[column] / norm
                    for j in range(column, last + 1):
                        upper[j], lower[j] = cos * upper[j] + sin * lower[j], cos * lower[j] - sin * upper[j]
                    lower[column] = 0.0
                    work += last - column + 16
            if row < height:
                if abs(matrix[row, column]) > floors[original]:
                    row += 1
                else:
                    matrix[row, column] = 0.0
            column += 1
        ranks[i + 1] = row
    total, row = 0.0, height
    for i in range(count, -1, -1):
        while row > ranks[i]:
            row -= 1
            total += matrix[row, last] ** 2
        rss[i] = total
    return work + height * last


@kernel
def _offset(terms: Indices, count: int, starts: Indices) -> int:
    """How many columns the first `count` terms have."""
    total = 0
    for i in range(count):
        total += starts[terms[i] + 1] - starts[terms[i]]
    return total


@kernel
def _copy(source: Floats, top: int, height: int, left: int, width: int, target: Floats, to: int) -> None:
    for i in range(height):
        for j in range(width):
            target[i, to + j] = source[top + i, left + j]


@kernel
def search(
    root: Floats,
    starts: Indices,
    floors: Floats,
    outer: Indices,
    inner: Indices,
    kept: Mask,
    size_rss: Floats,
    size_models: Mask,
    rank_rss: Floats,
    rank_models: Mask,
    budget: int,
) -> bool:
    """Improve the incumbents in place; True if the whole tree was covered within `budget` operations.

    `size_rss[s]` is the least RSS with s terms. `rank_rss[r]` is the least with rank r or less: where terms differ
    in width, the criterion's optimum is among those.
    """
    total, largest = len(kept), len(size_rss) - 1
    depths = total + 2
    matrices = np.empty((depths, root.shape[0], root.shape[1]))
    terms, ranks = np.empty((depths, total + 1), dtype=np.intp), np.empty((depths, total + 1), dtype=np.intp)
    rss, without = np.empty((depths, total + 1)), np.empty((depths, total + 1))
    fixed = np.zeros((depths, total), dtype=np.bool_)
    # For each depth: free terms, matrix rows, fixed terms, their rank, and the next child.
    counts, heights = np.zeros(depths, dtype=np.intp), np.zeros(depths, dtype=np.intp)
    sizes, bases, children = np.zeros(depths, np.intp), np.zeros(depths, np.intp), np.zeros(depths, np.intp)
    model, order = np.zeros(total, dtype=np.bool_), np.empty(total, dtype=np.intp)

    for t in range(total):
        terms[0, t] = t
    counts[0], heights[0] = total, root.shape[0]
    _copy(root, 0, root.shape[0], 0, root.shape[1], matrices[0], 0)
    work = _echelon(matrices[0], heights[0], terms[0], total, starts, floors, ranks[0], rss[0])
    depth, arrived, sorting, sorted_here = 0, True, False, False
    while depth >= 0:
        if work > budget:
            return False
        count, below = counts[depth], depth + 1
        if arrived:
            arrived = False
            sorting = not sorted_here and count >= SORT_FROM and sizes[depth] + 1 < largest
            children[depth] = count - 1 if sorting else count - 2
            if not sorted_here:
                for i in range(count):
                    without[depth, i] = rss[depth, count]
            sorted_here = False
            for i in range(min(count, largest - sizes[depth]) + 1):
                size, rank, value = sizes[depth] + i, bases[depth] + ranks[depth, i], rss[depth, i]
                if rank >= len(rank_rss) or (value >= size_rss[size] and value >= rank_rss[rank]):
                    continue
                for t in range(total):
                    model[t] = fixed[depth, t]
                for j in range(i):
                    model[terms[depth, j]] = True
                valid = True
                for t in range(total):
                    valid = valid and (model[t] or not kept[t])
                for link in range(len(outer)):
                    valid = valid and (model[inner[link]] or not model[outer[link]])
                if valid and value < size_rss[size]:
                    size_rss[size] = value
                    for t in range(total):
                        size_models[size, t] = model[t]
                while valid and rank < len(rank_rss) and value < rank_rss[rank]:
                    rank_rss[rank] = value
                    for t in range(total):
                        rank_models[rank, t] = model[t]
                    rank += 1

        child = children[depth]
        children[depth] -= 1
        if child < 0 and not sorting:
            depth -= 1
            continue
        if child < 0:
            # Every drop has been priced: rebuild this node with its most important terms first.
            width = _offset(terms[depth], count, starts)
            for i in range(count):
                place = i
                while place > 0 and without[depth, order[place - 1]] < without[depth, i]:
                    order[place] = order[place - 1]
                    place -= 1
                order[place] = i
            to = 0
            for i in range(count):
                term = terms[depth, order[i]]
                left, span = _offset(terms[depth], order[i], starts), starts[term + 1] - starts[term]
                _copy(matrices[depth], 0, heights[depth], left, span, matrices[below], to)
                terms[below, i], without[below, i] = term, without[depth, order[i]]
                to += span
            _copy(matrices[depth], 0, heights[depth], width, 1, matrices[below], width)
            _copy(matrices[below], 0, heights[depth], 0, width + 1, matrices[depth], 0)
            for i in range(count):
                terms[depth, i], without[depth, i] = terms[below, i], without[below, i]
            work += _echelon(
                matrices[depth], heights[depth], terms[depth], count, starts, floors, ranks[depth], rss[depth]
            )
            arrived = sorted_here = True
            continue

        dropped, size, rank = terms[depth, child], sizes[depth] + child + 1, bases[depth] + ranks[depth, child]
        if not sorting:
            if kept[dropped] or size > largest or rank >= len(rank_rss):
                continue
            # Without aliasing, each model below has one more unit of rank than the fixed terms.
            full_rank = ranks[depth, count] == _offset(terms[depth], count, starts)
            ceiling = rank_rss[min(rank + full_rank, len(rank_rss) - 1)]
            for reachable in range(size, min(sizes[depth] + count - 1, largest) + 1):
                if size_rss[reachable] >= 0:
                    ceiling = max(ceiling, size_rss[reachable])
            if without[depth, child] >= ceiling:
                continue
            for t in range(total):
                fixed[below, t] = fixed[depth, t]
            for i in range(child):
                fixed[below, terms[depth, i]] = True
            needed = False
            for link in range(len(outer)):
                needed = needed or (inner[link] == dropped and fixed[below, outer[link]])
            if needed:
                continue
        left = _offset(terms[depth], child + 1, starts)
        counts[below], heights[below] = count - child - 1, heights[depth] - ranks[depth, child]
        for i in range(counts[below]):
            terms[below, i] = terms[depth, child + 1 + i]
        width = _offset(terms[below], counts[below], starts)
        _copy(matrices[depth], ranks[depth, child], heights[below], left, width + 1, matrices[below], 0)
        work += _echelon(
            matrices[below], heights[below], terms[below], counts[below], starts, floors, ranks[below], rss[below]
        )
        if sorting:
            without[depth, child] = np.inf if kept[dropped] else rss[below, counts[below]]
        elif rss[below, counts[below]] < ceiling:
            # The rows under the model hold only residual, which one row can carry.
            top = ranks[below, counts[below]]
            if top < heights[below]:
                matrices[below, top, width], heights[below] = np.sqrt(rss[below, counts[below]]), top + 1
            sizes[below], bases[below] = size - 1, rank
            depth, arrived = below, True
    return True
