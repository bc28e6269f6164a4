"""Follow a penalised path of generalised linear models, by Newton steps on the non-zero slopes.

The gradient is always exact, and so the answer is. The Hessian only sets the pace. Its factor is kept from step to
step and from λ to λ, gains and loses columns as in `active_set`, and is made again once the steps slow down.
"""

import numpy as np

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.glm.likelihoods import LARGEST_LOG_MEAN, LOGISTIC
from modelsel.numerics.jit import ZERO, inner_kernel, kernel
from modelsel.numerics.paths.active_set import first_to_zero
from modelsel.numerics.paths.triangular import back_substitute, dot, forward_substitute_four, remove_column, subtract

# A column depends on the active ones if they leave less than this share of its curvature.
DEPENDENT = 1e-13
# With no column entering or leaving, this many steps that do not converge never will.
MOST_IDLE_STEPS = 80
TILE_ROWS = 512
PARTLY, WHOLLY = 1, 2


@inner_kernel
def _derivatives(eta: Floats, y: Floats, weights: Floats, power: float, residual: Floats, curvature: Floats) -> None:
    for i in range(len(y)):
        if power == LOGISTIC:
            odds = np.exp(-abs(eta[i]))
            rarer = odds / (1 + odds)
            residual[i] = weights[i] * (y[i] - 1 + rarer if eta[i] > 0 else y[i] - rarer)
            curvature[i] = weights[i] * rarer * (1 - rarer)
        elif power > 1:
            held = max(min(eta[i], LARGEST_LOG_MEAN), -LARGEST_LOG_MEAN)
            mean, share = np.exp(held), weights[i] * np.exp((1 - power) * held)
            residual[i], curvature[i] = share * (y[i] - mean), share * ((2 - power) * mean + (power - 1) * y[i])
        else:
            mean = np.exp(min(eta[i], LARGEST_LOG_MEAN))
            residual[i], curvature[i] = weights[i] * (y[i] - mean), weights[i] * mean


@kernel
def cross_products(columns: Floats, weights: Floats, active: Indices, count: int, lower: Floats) -> None:
    """The lower triangle of the active columns' weighted cross-products, four by four, so with three rows spare."""
    height, last = len(weights), count - 1
    weighted = np.empty((4, TILE_ROWS))
    for i in range(count + 3):
        for j in range(i + 1):
            lower[i, j] = 0.0
    for top in range(0, height, TILE_ROWS):
        end = min(top + TILE_ROWS, height)
        shares = weights[top:end]
        for i in range(0, count, 4):
            for k in range(4):
                source, row = columns[active[min(i + k, last)]][top:end], weighted[k]
                for t in range(end - top):
                    row[t] = source[t] * shares[t]
            a, b, c, d = weighted[0], weighted[1], weighted[2], weighted[3]
            for j in range(0, i + 1, 4):
                p, q = columns[active[j]][top:end], columns[active[min(j + 1, last)]][top:end]
                r, s = columns[active[min(j + 2, last)]][top:end], columns[active[min(j + 3, last)]][top:end]
                ap = aq = ar = az = bp = bq = br = bz = cp = cq = cr = cz = dp = dq = dr = dz = 0.0
                for t in range(end - top):
                    ap, aq, ar, az = ap + a[t] * p[t], aq + a[t] * q[t], ar + a[t] * r[t], az + a[t] * s[t]
                    bp, bq, br, bz = bp + b[t] * p[t], bq + b[t] * q[t], br + b[t] * r[t], bz + b[t] * s[t]
                    cp, cq, cr, cz = cp + c[t] * p[t], cq + c[t] * q[t], cr + c[t] * r[t], cz + c[t] * s[t]
                    dp, dq, dr, dz = dp + d[t] * p[t], dq + d[t] * q[t], dr + d[t] * r[t], dz + d[t] * s[t]
                sums = (ap, aq, ar, az, bp, bq, br, bz, cp, cq, cr, cz, dp, dq, dr, dz)
                for k in range(16):
                    lower[i + k // 4, j + k % 4] += sums[k]


@inner_kernel
def _factor_row(lower: Floats, place: int, begun: int, ridge: float) -> bool:
    """Turn a row of cross-products into the factor's, from entry `begun`; False if it depends on the earlier rows.

    Such a column gets a tiny pivot, so the next step trades it against the others until one of them reaches zero.
    """
    row = lower[place]
    for i in range(begun, place):
        row[i] = (row[i] - dot(lower[i], row, i)) / lower[i, i]
    square, least = row[place] + ridge - dot(row, row, place), DEPENDENT * row[place] + 1e-200
    row[place] = np.sqrt(max(square, least))
    return bool(square > least)


@kernel
def _walk(lower: Floats, active: Indices, count: int, slopes: Floats, signs: Floats, reduced: Floats) -> int:
    """Move to the quadratic model's minimum, dropping slopes that reach zero on the way; the number left.

    `reduced` comes as the active slopes' downhill gradient.
    """
    move, turns, no_basis = np.empty(count), np.empty((count, 2)), np.empty((count, 0))
    for i in range(count):
        reduced[i] = (reduced[i] - dot(lower[i], reduced, i)) / lower[i, i]
    while True:
        for i in range(count):
            move[i] = reduced[i]
        back_substitute(lower, move, count)
        leaving, distance = first_to_zero(slopes, signs, active, count, move)
        for i in range(count):
            slopes[active[i]] += min(distance, 1.0) * move[i]
            reduced[i] *= 1 - min(distance, 1.0)
        if distance > 1:
            return count
        slopes[active[leaving]] = 0.0
        remove_column(leaving, count, lower, no_basis, reduced, turns)
        count -= 1
        for i in range(leaving, count):
            active[i] = active[i + 1]


@kernel
def follow_path(
    columns: Floats,
    costs: Floats,
    y: Floats,
    weights: Floats,
    offset: Floats,
    power: float,
    l1s: Floats,
    l2s: Floats,
    slacks: Floats,
    start: Floats,
    vanishing: float,
) -> tuple[Floats, int, int]:
    """The solutions, how many of them converged to within `slacks`, and how far the next one is separated.

    `columns` has a row for each, the intercept's included, and the penalty falls on `costs` times the slopes.
    Given `vanishing`, a fit ends once it parts the classes, or a step moves only rows of less curvature than that.
    """
    width, height = columns.shape
    solutions, slopes, before = np.zeros((len(l1s), width)), start.copy(), np.empty(width)
    signs, pulls, excess, is_active = np.zeros(width), np.zeros(width), np.zeros(width), np.zeros(width)
    room = min(width, 2 * height + 64) + 4 if l1s.min() > 0 and l2s.max() == 0 else width + 4
    lower, reduced = np.empty((room, room)), np.empty(room)
    active = np.empty(room, dtype=np.intp)
    eta, move, scaled = np.empty(height), np.empty(height), np.empty(height)
    residual, curvature, frozen = np.empty(height), np.empty(height), np.empty(height)
    count, batch, refactor, separated = ZERO, 4, True, ZERO

    for point in range(len(l1s)):
        l1, l2, slack = l1s[point], l2s[point], slacks[point]
        refactor = refactor or (l1 == 0 and l1s[point - 1] > 0)
        last_gap, idle, entry_checks, converged = np.inf, 0, 2, False
        for step in range(20 * room + 200):
            if refactor:
                count = ZERO
                for i in range(height):
                    eta[i] = offset[i]
                for j in range(width):
                    is_signed = l1 * costs[j] > 0
                    signs[j] = np.sign(slopes[j]) if is_signed else 0.0
                    is_active[j] = slopes[j] != 0 or not is_signed
                    if is_active[j]:
                        active[count] = j
                        count += 1
                        subtract(eta, -slopes[j], columns[j], height)
                _derivatives(eta, y, weights, power, residual, frozen)
                cross_products(columns, frozen, active, count, lower)
                for i in range(count):
                    if i % 4 == 0:
                        forward_substitute_four(lower, lower[i : i + 4], i)
                    if not _factor_row(lower, i, i - i % 4, l2 * costs[active[i]] ** 2) and not signs[active[i]]:
                        lower[i, i] = 1e100  # an aliased column that no penalty can trade stays where it is

            # How far the active slopes are from their conditions and, while it may matter, the other columns.
            gap = 0.0
            for i in range(count):
                j = active[i]
                if step or refactor:
                    pulls[j] = dot(columns[j], residual, height)
                reduced[i] = pulls[j] - costs[j] * (l1 * signs[j] + l2 * costs[j] * slopes[j])
                gap = max(gap, abs(reduced[i]))
            # The more columns, the dearer a new factor is beside a step.
            if not refactor and gap > max(slack, last_gap * min(0.02 + count / 300, 0.35)):
                refactor = True
                continue
            known, idle, entry_checks = count, idle + 1, entry_checks - 1
            if entry_checks >= 0 or gap <= slack:
                for j in range(width):
                    if not is_active[j] and (step or refactor):
                        pulls[j] = dot(columns[j], residual, height)
                    excess[j] = 0.0 if is_active[j] else abs(pulls[j]) - l1 * costs[j] - slack
                for _ in range(min(batch, room - 4 - count)):
                    j = int(excess.argmax())
                    if excess[j] <= 0:
                        break
                    gap, excess[j], active[count] = max(gap, slack + excess[j]), 0.0, j
                    for i in range(height):
                        scaled[i] = columns[j, i] * frozen[i]
                    for i in range(count + 1):
                        lower[count, i] = dot(columns[active[i]], scaled, height)
                    if _factor_row(lower, count, ZERO, l2 * costs[j] ** 2) or count == known:
                        signs[j], is_active[j] = np.sign(pulls[j]), 1.0
                        reduced[count] = pulls[j] - l1 * costs[j] * signs[j]
                        count += 1
            converged = gap <= slack and count == known
            if converged or idle > MOST_IDLE_STEPS:
                break

            for j in range(width):
                before[j] = slopes[j]
            admitted, count = count, _walk(lower, active, count, slopes, signs, reduced)
            last_gap, refactor = gap, False
            if admitted > known or count < admitted:
                batch = min(2 * batch, 64) if count == admitted else max(batch * 3 // 4, 2)
                last_gap, idle, entry_checks = np.inf, 0, 1

            # Along the step the objective's slope is linear in the share taken, apart from the likelihood's part.
            move[:] = 0.0
            linear = bend = 0.0
            for j in range(width):
                change = slopes[j] - before[j]
                if change != 0:
                    subtract(move, -change, columns[j], height)
                    linear += change * costs[j] * (l1 * signs[j] + l2 * costs[j] * before[j])
                    bend += l2 * (costs[j] * change) ** 2
                is_active[j] = 0.0
            for i in range(count):
                is_active[active[i]] = 1.0
            descent, longest = dot(residual, move, height) - linear, 0.0
            for i in range(height):
                longest = max(longest, abs(move[i]))
            share, ascent = 1.0, 0.0
            for _ in range(60):
                for i in range(height):
                    scaled[i] = eta[i] + share * move[i]
                _derivatives(scaled, y, weights, power, residual, curvature)
                ascent = linear + share * bend - dot(residual, move, height)
                # Curvature changes by at most e^move, so a short step that overshoots a little has still gained.
                if longest < 1e-7 or ascent <= (descent / 2 if share * longest <= 1 else 0.0):
                    break
                share *= min(max(descent / (descent + ascent), 0.2), 0.9)
            eta, scaled = scaled, eta
            if not ascent < np.inf:
                slopes = before
                break
            if share < 1:
                refactor = True
                for j in range(width):
                    slopes[j] = before[j] + share * (slopes[j] - before[j])

            if vanishing and longest > 0.1:
                curved = moved = misfits = 0.0
                for i in range(height):
                    curved, moved = curved + curvature[i] * move[i] ** 2, moved + weights[i] * move[i] ** 2
                    misfits += power != LOGISTIC or (eta[i] - offset[i]) * (y[i] - 0.5) <= 0 or 0 < y[i] < 1
                if curved < vanishing * moved or not misfits:
                    separated = PARTLY if misfits else WHOLLY
                    break
        for j in range(width):
            solutions[point, j] = slopes[j]
        if not converged:
            return solutions, point, separated
    return solutions, len(l1s), ZERO
