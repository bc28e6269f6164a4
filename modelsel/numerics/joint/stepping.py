"""The compiled steps of a joint likelihood's penalised path. Only its Hessians, which are rare, are made outside."""

import numpy as np

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.jit import kernel
from modelsel.numerics.joint.objectives import CLASSES, ORDERED
from modelsel.numerics.paths.active_set import solve_path

MOST_STEPS = 100
# A step that leaves more than this share of the violation asks for a new Hessian.
SLOW = 0.5
SOLVED, NEEDS_HESSIAN, FAILED = 0, 1, 2


@kernel
def _of_classes(y: Indices, weights: Floats, eta: Floats, constants: Floats, downhill: Floats) -> float:
    value = 0.0
    for i in range(len(y)):
        top = -np.inf
        for k in range(len(eta)):
            eta[k, i] += constants[k]
            top = max(top, eta[k, i])
        own = eta[y[i], i] - top
        total = 0.0
        for k in range(len(eta)):
            eta[k, i] = 1.0 if eta[k, i] == top else np.exp(eta[k, i] - top)
            total += eta[k, i]
        value += weights[i] * (np.log(total) - own)
        for k in range(len(eta)):
            eta[k, i] = weights[i] * ((k == y[i]) - eta[k, i] / total)
            downhill[k] += eta[k, i]
    return value


@kernel
def _of_ordered_classes(y: Indices, weights: Floats, eta: Floats, cuts: Floats, downhill: Floats) -> float:
    tight = np.zeros(len(cuts) + 1)
    for k in range(1, len(cuts)):
        if not cuts[k] > cuts[k - 1]:
            return np.inf
        tight[k] = 1 / np.expm1(min(cuts[k] - cuts[k - 1], 700.0))
    value = 0.0
    for i in range(len(y)):
        k = y[i]
        above = np.exp(min(eta[0, i] - cuts[k], 300.0)) if k < len(cuts) else 0.0
        below = np.exp(min(cuts[k - 1] - eta[0, i], 300.0)) if k else 0.0
        value += weights[i] * np.log((1 + above) * (1 + below) * (1 + tight[k]))
        up = weights[i] * (above / (1 + above) + tight[k])
        down = weights[i] * (below / (1 + below) + tight[k])
        eta[0, i] = down - up
        if k < len(cuts):
            downhill[k] += up
        if k:
            downhill[k - 1] -= down
    return value


@kernel
def _of_risk_sets(last_at_risk: Indices, weights: Floats, eta: Floats) -> float:
    """With Breslow's ties. An event's risk set runs to the row `last_at_risk`, which is −1 for a censored row."""
    count = len(weights)
    top = eta.max()
    risks = np.empty(count)
    totals = np.empty(count)
    hazards = np.zeros(count)
    value = total = 0.0
    for i in range(count):
        risks[i] = weights[i] * np.exp(max(eta[0, i] - top, -300.0))
        total += risks[i]
        totals[i] = total
    for i in range(count):
        last = last_at_risk[i]
        if last >= 0:
            value += weights[i] * (np.log(totals[last]) - eta[0, i] + top)
            hazards[last] += weights[i] / totals[last]
    total = 0.0
    for i in range(count - 1, -1, -1):
        total += hazards[i]
        eta[0, i] = weights[i] * (last_at_risk[i] >= 0) - risks[i] * total
    return value


Rows = tuple[int, int, Indices, Floats, Floats, Floats]  # kind, outputs, codes, weights, x and offset


@kernel
def evaluate(rows: Rows, point: Floats, downhill: Floats) -> float:
    """The objective. Its downhill gradient is left in `downhill`."""
    kind, outputs, codes, weights, x, offset = rows
    width, height = x.shape
    first = len(point) - outputs * width
    eta = np.empty((outputs, height))
    for k in range(outputs):
        own = eta[k]
        for i in range(height):
            own[i] = offset[i]
        for j in range(width):
            slope = point[first + k * width + j]
            if slope != 0:
                column = x[j]
                for i in range(height):
                    own[i] += slope * column[i]
    for k in range(first):
        downhill[k] = 0.0
    if kind == CLASSES:
        value = _of_classes(codes, weights, eta, point[:first], downhill)
    elif kind == ORDERED:
        value = _of_ordered_classes(codes, weights, eta, point[:first], downhill)
    else:
        value = _of_risk_sets(codes, weights, eta)
    for j in range(width):
        column = x[j]
        for k in range(outputs):
            own = eta[k]
            total = 0.0
            for i in range(height):
                total += column[i] * own[i]
            downhill[first + k * width + j] = total
    return value


@kernel
def _penalty(point: Floats, costs: Floats, l1: float, l2: float) -> float:
    total = 0.0
    for j in range(len(point)):
        total += l1 * abs(costs[j] * point[j]) + l2 * (costs[j] * point[j]) ** 2 / 2
    return total


@kernel
def _step(
    point: Floats, downhill: Floats, costs: Floats, among: Indices, hessian: Floats, l1: float, l2: float, slack: float
) -> Floats:
    """To the penalised minimum of the quadratic model, for each parameter `among`."""
    size = len(among)
    order = np.empty(size, dtype=np.intp)
    scales = np.ones(size)
    free = 0
    for a in range(size):
        if not l1 * costs[among[a]] > 0:
            order[free] = a
            free += 1
    placed = free
    for a in range(size):
        if l1 * costs[among[a]] > 0:
            order[placed] = a
            scales[placed] = costs[among[a]]
            placed += 1
    gram = np.empty((size, size))
    target = np.empty(size)
    start = np.empty(size)
    noise = np.empty(size)
    for a in range(size):
        j = among[order[a]]
        total = downhill[j]
        for b in range(size):
            # Adding the same to every class changes nothing but the penalty, so the diagonal gets a little more.
            entry = hessian[order[a], order[b]] * (1 + 1e-9 * (a == b))
            total += entry * point[among[order[b]]]
            gram[a, b] = (entry + l2 * costs[j] ** 2 * (a == b)) / (scales[a] * scales[b])
        target[a] = total / scales[a]
        start[a] = point[j] * scales[a]
        noise[a] = slack / 4 / scales[a]
    solved = solve_path(gram, target, size >= 0, np.full(1, l1), np.zeros(1), start, noise, free, np.inf)[0]
    step = np.empty(size)
    for a in range(size):
        step[order[a]] = solved[0, a] / scales[a] - point[among[order[a]]]
    return step


@kernel
def _mend(hessian: Floats, step: Floats, change: Floats) -> None:
    """By the BFGS rule."""
    size = len(step)
    expected = np.zeros(size)
    foreseen = seen = 0.0
    for a in range(size):
        for b in range(size):
            expected[a] += hessian[a, b] * step[b]
        foreseen += step[a] * expected[a]
        seen += step[a] * change[a]
    if 1e-3 * foreseen < seen < 1e3 * foreseen:
        for a in range(size):
            for b in range(size):
                hessian[a, b] += change[a] / seen * change[b] - expected[a] / foreseen * expected[b]


@kernel
def _ahead(points: Floats, logs: Floats, place: int) -> None:
    """Where a parabola through the last three points leads, if the steps are even. No slope crosses zero."""
    stride = logs[place] - logs[place - 1]
    is_even = abs(logs[place - 1] - logs[place - 2] - stride) + abs(logs[place - 2] - logs[place - 3] - stride) < 1e-6
    for j in range(points.shape[1]):
        first, second, last = points[place - 3, j], points[place - 2, j], points[place - 1, j]
        ahead = 3 * (last - second) + first if first * last > 0 else 2 * last - second
        points[place, j] = last if not is_even else ahead if ahead * last > 0 else 0.0


@kernel
def advance(
    rows: Rows,
    costs: Floats,
    penalties: Floats,
    points: Floats,
    values: Floats,
    place: int,
    steps: int,
    among: Indices,
    hessian: Floats,
    downhill: Floats,
    wanted: Floats,
) -> tuple[int, int, int]:
    """Solve the `points` from `place` on, of which that one has had so many `steps`. The rows of `penalties` are each
    point's l1, l2, slack and log λ. It returns why it stopped, and where. A Hessian is to cover what is `wanted`."""
    size = len(costs)
    trial = np.empty(size)
    trial_downhill = np.empty(size)
    is_among = np.zeros(size)
    for j in among:
        is_among[j] = 1.0
    while place < len(points):
        l1, l2, slack = penalties[0, place], penalties[1, place], penalties[2, place]
        point = points[place]
        if not steps:
            _ahead(points, penalties[3], place)
        value = evaluate(rows, point, downhill)
        if not np.isfinite(value):
            for j in range(size):
                point[j] = points[place - 1, j]
            value = evaluate(rows, point, downhill)
        last_gap = np.inf
        while True:
            gap = 0.0
            is_covered = True
            for j in range(size):
                pull = downhill[j] - l2 * costs[j] ** 2 * point[j] - l1 * costs[j] * np.sign(point[j])
                violation = abs(pull) - l1 * costs[j] * (point[j] == 0)
                gap = max(gap, violation)
                wanted[j] = point[j] != 0 or violation > slack
                is_covered = is_covered and is_among[j] >= wanted[j]
            if gap <= slack:
                break
            steps += 1
            if steps > MOST_STEPS:
                return FAILED, place, steps
            if gap > SLOW * last_gap or not is_covered:
                return NEEDS_HESSIAN, place, steps
            step = _step(point, downhill, costs, among, hessian, l1, l2, slack)
            last_gap = gap
            before = value + _penalty(point, costs, l1, l2) + 1e-13 * (1 + abs(value))
            for _ in range(40):
                for j in range(size):
                    trial[j] = point[j]
                for a in range(len(among)):
                    trial[among[a]] += step[a]
                value = evaluate(rows, trial, trial_downhill)
                if value + _penalty(trial, costs, l1, l2) <= before:
                    break
                last_gap = 0.0
                for a in range(len(among)):
                    step[a] /= 2
            change = np.empty(len(among))
            for a in range(len(among)):
                change[a] = downhill[among[a]] - trial_downhill[among[a]]
            _mend(hessian, step, change)
            for j in range(size):
                point[j] = trial[j]
                downhill[j] = trial_downhill[j]
        values[place] = value
        place += 1
        steps = 0
    return SOLVED, place, steps


@kernel
def values_at(rows: Rows, points: Floats) -> Floats:
    values = np.empty(len(points))
    downhill = np.empty(points.shape[1])
    for place in range(len(points)):
        values[place] = evaluate(rows, points[place], downhill)
    return values
