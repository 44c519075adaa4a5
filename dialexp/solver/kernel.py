"""The compiled path: proximal Newton steps on a small working set, checked against all features.

Arrays have the rows last: Y, eta and residual are (tasks, rows), columns is (working set, rows) and
coef is (working set, tasks). A residual is minus the loss's derivative. A working column is *thin* if it has
the value `base[a]` outside a few rows, `indices[spans[a, 0] : spans[a, 1]]`; the span of any other is empty.
These functions share a file because numba's cache does not notice a change in another one.
"""

import math

import numpy as np
from numpy.typing import NDArray

from dialexp.arrays import Bools, Floats, Ints
from dialexp.solver.design import Design
from dialexp.solver.jit import compiled, inlined, internal, scalar

NEWTON_STEPS = 200
SWEEPS = 2000
PATIENCE = 8  # sweeps in a fixed order
CHUNK = 512  # rows that stay in the cache while the Hessian is summed
THIN = 0.1  # the share of the rows up to which a sparse column is read by its stored rows
NEWCOMERS = 6  # the fewest features that may join the working set at once
Working = tuple[Floats, Floats, Ints, Ints]  # columns, base, spans, indices


@inlined
def dot(a: Floats, b: Floats) -> float:
    """The dot product."""
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@inlined
def add_up(a: Floats) -> float:
    """The sum."""
    total = 0.0
    for i in range(len(a)):
        total += a[i]
    return total


@inlined
def largest(a: Floats) -> float:
    """The largest absolute value."""
    most = 0.0
    for i in range(len(a)):
        most = max(most, abs(a[i]))
    return most


@inlined
def dual_norm(gradient: Floats, infinity: bool) -> float:
    """The ℓ1 norm if the penalty is ℓ∞, and else the ℓ2 norm."""
    total = 0.0
    for g in gradient:
        total += abs(g) if infinity else g * g
    return total if infinity else math.sqrt(total)


@inlined
def penalty(row: Floats, infinity: bool) -> float:
    """The ℓ∞ or the ℓ2 norm of one feature's weights."""
    return largest(row) if infinity else math.sqrt(dot(row, row))


@inlined
def rise_in_penalty(coef: Floats, target: Floats, infinity: bool) -> float:
    """How much larger the penalty is at `target` than at `coef`."""
    rise = 0.0
    for a in range(len(coef)):
        rise += penalty(target[a], infinity) - penalty(coef[a], infinity)
    return rise


@inlined
def violation(row: Floats, gradient: Floats, lam: float, infinity: bool) -> float:
    """How far one feature's coefficients are from the optimality conditions."""
    size = penalty(row, infinity)
    if size == 0:
        return max(dual_norm(gradient, infinity) - lam, 0.0)
    on, off = 0.0, 0.0
    for t in range(len(row)):
        if not infinity:
            off += (gradient[t] - lam * row[t] / size) ** 2
        elif abs(row[t]) == size and row[t] * gradient[t] > 0:
            on += abs(gradient[t])
        else:
            off += abs(gradient[t])
    return abs(on - lam) + off if infinity else math.sqrt(off)


@inlined
def worst_violation(coef: Floats, gradient: Floats, lam: float, infinity: bool) -> float:
    """The largest violation of the optimality conditions among these features."""
    worst = 0.0
    for a in range(len(coef)):
        worst = max(worst, violation(coef[a], gradient[a], lam, infinity))
    return worst


@inlined
def shrink(pull: Floats, curvature: Floats, lam: float, infinity: bool, tasks: int, row: Floats) -> None:
    """Replace `row` by the b that minimises Σ(curvature·b²/2 - pull·b) + λ‖b‖."""
    norm, steepest, guess = 0.0, 0.0, 0.0
    for t in range(tasks):
        norm += abs(pull[t]) if infinity else pull[t] ** 2
        steepest = steepest + curvature[t] if infinity else max(steepest, curvature[t])
        guess += row[t] ** 2
    excess = (norm if infinity else math.sqrt(norm)) - lam
    if excess <= 0:
        for t in range(tasks):
            row[t] = 0.0
        return
    # Newton's method for ‖b‖. The ℓ2 case starts from the last sweep's, and each sweep refines it further.
    least = excess / steepest
    size = least if infinity or guess == 0 else math.sqrt(guess)
    for _ in range(100):
        value, slope = 0.0, 0.0
        for t in range(tasks):
            if not infinity:
                share = 1 / (curvature[t] * size + lam)
                value += (pull[t] * share) ** 2
                slope += (pull[t] * share) ** 2 * share * curvature[t]
            elif abs(pull[t]) > curvature[t] * size:
                value += abs(pull[t]) - curvature[t] * size
                slope += curvature[t]
        step = (value - lam) / slope if infinity else value * (math.sqrt(value) - 1) / slope
        if slope == 0:
            break
        last, size = size, max(size + step, least)
        if abs(size - last) < (1e-13 if infinity else 1e-2) * size:
            break
    for t in range(tasks):
        if infinity:
            row[t] = math.copysign(min(abs(pull[t]) / curvature[t], size), pull[t])
        else:
            row[t] = pull[t] * size / (curvature[t] * size + lam)


@internal
def extrapolate(gram: Floats, gradient: Floats, coef: Floats, before: Floats, lam: float, infinity: bool) -> None:
    """Near-copies make coordinate descent crawl along a valley: follow its last moves for as long as that pays."""
    size, tasks = coef.shape
    way, bend, row = before, np.empty((size, tasks)), np.empty(tasks)
    for a in range(size):
        for t in range(tasks):
            way[a, t] = coef[a, t] - before[a, t]
    for a in range(size):
        for t in range(tasks):
            bend[a, t] = 0.0
            for b in range(size):
                bend[a, t] += gram[t, a, b] * way[b, t]
    slope = dot(gradient.ravel(), way.ravel())
    curve = dot(bend.ravel(), way.ravel())
    step, best, lowest = 0.0, 0.0, math.inf
    while step < 1e12:
        value = step * (step * curve / 2 - slope)
        for a in range(size):
            for t in range(tasks):
                row[t] = coef[a, t] + step * way[a, t]
            value += lam * penalty(row, infinity)
        if not value < lowest * (1 - 1e-14):
            break
        step, best, lowest = 2 * step + 1, step, value
    for a in range(size):
        for t in range(tasks):
            coef[a, t] += best * way[a, t]
            gradient[a, t] -= best * bend[a, t]


@inlined
def sweep(
    gram: Floats, gradient: Floats, coef: Floats, lam: float, infinity: bool, tasks: int, order: Ints, room: Floats
) -> float:
    """Updates each feature once, and returns the most that this changed a gradient. `room` is (3, tasks)."""
    pull, curvature, before, moved = room[0], room[1], room[2], 0.0
    for place in range(len(order)):
        a = np.uint64(order[place])
        for t in range(tasks):
            before[t], curvature[t] = coef[a, t], gram[t, a, a]
            pull[t] = gradient[a, t] + curvature[t] * coef[a, t]
        shrink(pull, curvature, lam, infinity, tasks, coef[a])
        for t in range(tasks):
            change = coef[a, t] - before[t]
            if change != 0:
                moved = max(moved, abs(change) * curvature[t])
                for b in range(len(order)):
                    gradient[b, t] -= change * gram[t, a, b]
    return moved


@internal
def descend(
    gram: Floats, gradient: Floats, coef: Floats, lam: float, infinity: bool, goal: float, shuffled: bool
) -> bool:
    """Block coordinate descent on the quadratic model; `gradient` and `coef` are updated in place.

    A fixed order is mostly faster, but many times slower where all features correlate. Returns whether it was slow.
    """
    size, tasks = coef.shape
    before, room, order, lot = coef, np.empty((3, tasks)), np.empty(size, np.int64), 1
    for count in range(SWEEPS):
        if count % 12 == 11:
            extrapolate(gram, gradient, coef, before, lam, infinity)
        elif count % 12 == 8:
            before = coef.copy()
        shuffled = shuffled or count == PATIENCE
        for a in range(size):
            lot = (lot * 1664525 + 1013904223) % 2**32
            place = lot * (a + 1) >> 32 if shuffled else a
            order[a] = order[place]
            order[place] = a
        if tasks == 2 and not infinity:  # with these as constants, the usual case is compiled without inner loops
            moved = sweep(gram, gradient, coef, lam, False, 2, order, room)
        else:
            moved = sweep(gram, gradient, coef, lam, infinity, tasks, order, room)
        if moved <= 10 * goal and worst_violation(coef, gradient, lam, infinity) <= goal:
            break
    return shuffled


@internal
def fill_residual(y: Floats, eta: Floats, move: Floats, step: float, logistic: bool, residual: Floats) -> None:
    """At `eta + step * move`. The exponential is written out, because a call would keep the loop from vectorising."""
    if not logistic:
        for i in range(len(y)):
            residual[i] = y[i] - eta[i] - step * move[i]
        return
    for i in range(len(y)):
        x = min(max(y[i] * (eta[i] + step * move[i]), -45.0), 45.0) / 128
        odds = 1 + x / 12
        odds = 1 + x / 8 * (1 + x / 9 * (1 + x / 10 * (1 + x / 11 * odds)))
        odds = 1 + x / 4 * (1 + x / 5 * (1 + x / 6 * (1 + x / 7 * odds)))
        odds = 1 + x * (1 + x / 2 * (1 + x / 3 * odds))
        residual[i] = y[i] / (1 + odds**128)


@inlined
def bend_of(residual: float, logistic: bool) -> float:
    """The loss's second derivative."""
    return max(abs(residual) * (1 - abs(residual)), 1e-14) if logistic else 1.0


@internal
def fill_gram(work: Working, residual: Floats, logistic: bool, gram: Floats, centre: Floats) -> float:
    """One task's Hessian with the intercept eliminated. Returns the intercept's own curvature."""
    columns, base, spans, indices = work
    size, mass = len(centre), 0.0
    weight, weighted = np.empty(CHUNK), np.empty(CHUNK)
    gram.fill(0.0)
    centre.fill(0.0)
    for first in range(0, len(residual), CHUNK):
        last = min(first + CHUNK, len(residual))
        part = residual[first:last]
        for i in range(len(part)):
            weight[i] = bend_of(part[i], logistic)
            mass += weight[i]
        for a in range(size):
            if spans[a, 1]:
                continue
            column, total = columns[a, first:last], 0.0
            for i in range(len(column)):
                weighted[i] = weight[i] * column[i]
                total += weighted[i]
            centre[a] += total
            for b in range(a + 1):
                if not spans[b, 1]:
                    total = 0.0
                    for i in range(np.uint64(last - first)):
                        total += weighted[i] * columns[b, np.uint64(first) + i]
                    gram[a, b] += total
    for a in range(size):
        if spans[a, 1]:
            centre[a] = base[a] * mass
            for i in indices[spans[a, 0] : spans[a, 1]]:
                bent = (columns[a, i] - base[a]) * bend_of(residual[i], logistic)
                centre[a] += bent
                for b in range(size):
                    if b <= a or not spans[b, 1]:
                        gram[max(a, b), min(a, b)] += bent * columns[b, i]
            for b in range(size):
                if b <= a or not spans[b, 1]:
                    gram[max(a, b), min(a, b)] += base[a] * centre[b]
    for a in range(size):
        centre[a] /= mass
        floor = max(1e-12 * gram[a, a], 1e-300)
        for b in range(a + 1):
            gram[a, b] = gram[b, a] = gram[a, b] - mass * centre[a] * centre[b]
        gram[a, a] = max(gram[a, a], floor)
    return mass


@inlined
def fill_gradient(work: Working, residual: Floats, total: Floats, gradient: Floats) -> float:
    """And `total`, the intercepts' gradients, of which it returns the largest."""
    columns, base, spans, indices = work
    for t in range(len(total)):
        total[t] = add_up(residual[t])
        for a in range(len(base)):
            product = base[a] * total[t] if spans[a, 1] else dot(columns[a], residual[t])
            for at in range(spans[a, 0], spans[a, 1]):
                product += (columns[a, indices[at]] - base[a]) * residual[t, indices[at]]
            gradient[a, t] = product
    return largest(total)


@inlined
def fill_move(work: Working, change: Floats, shift: float, move: Floats) -> None:
    """Set `move` to shift + change @ columns."""
    columns, base, spans, indices = work
    shift += dot(change, base)
    for i in range(len(move)):
        move[i] = shift
    for a in range(len(change)):
        column, moved = columns[a], change[a]
        if spans[a, 1]:
            for at in range(spans[a, 0], spans[a, 1]):
                move[indices[at]] += moved * (column[indices[at]] - base[a])
        elif moved != 0:
            for i in range(len(move)):
                move[i] += moved * column[i]


@internal
def newton(
    work: Working,
    Y: Floats,
    logistic: Bools,
    lam: float,
    infinity: bool,
    goal: float,
    intercept_goal: float,
    coef: Floats,
    intercept: Floats,
    eta: Floats,
    residual: Floats,
) -> bool:
    """Solve on the working set, updating the last four arguments. Returns whether it converged."""
    size, (tasks, rows) = len(coef), Y.shape
    gradient, target = np.empty((size, tasks)), np.empty((size, tasks))
    gram = np.empty((tasks, size, size))
    centre = np.empty((tasks, size))
    move = np.empty((tasks, rows))
    total, mass, shift, change = np.empty(tasks), np.empty(tasks), np.empty(tasks), np.empty(size)
    reach, last, shuffled = math.inf, math.inf, False
    for _ in range(NEWTON_STEPS):
        level = fill_gradient(work, residual, total, gradient) <= intercept_goal
        worst = worst_violation(coef, gradient, lam, infinity)
        if worst <= goal and level:
            return True

        # The Hessian is the dearest part, so it is kept while it still gives fast progress.
        stale = reach > 1 or worst > 0.05 * last
        last = worst
        for t in range(tasks):
            if stale:
                mass[t] = fill_gram(work, residual[t], logistic[t], gram[t], centre[t])
            for a in range(size):
                gradient[a, t] -= centre[t, a] * total[t]
                target[a, t] = coef[a, t]
        shuffled = descend(gram, gradient, target, lam, infinity, max(0.5 * goal, 0.01 * worst), shuffled)

        reach, dearer = 0.0, lam * rise_in_penalty(coef, target, infinity)
        for t in range(tasks):
            shift[t] = total[t] / mass[t]
            for a in range(size):
                change[a] = target[a, t] - coef[a, t]
                shift[t] -= centre[t, a] * change[a]
            fill_move(work, change, shift[t], move[t])
            if logistic[t]:
                reach = max(reach, largest(move[t]))

        # A step that moves no log-odds by more than 1 always descends; a longer one must still slope down.
        step = 1.0
        while True:
            slope = dearer
            for t in range(tasks):
                fill_residual(Y[t], eta[t], move[t], step, logistic[t], residual[t])
                slope -= dot(residual[t], move[t])
            if not (step * reach > 1 and slope > 0):
                break
            step /= 2
        for t in range(tasks):
            intercept[t] += step * shift[t]
            for i in range(rows):
                eta[t, i] += step * move[t, i]
            for a in range(size):
                coef[a, t] = target[a, t] if step == 1 else coef[a, t] + step * (target[a, t] - coef[a, t])
    return False


@inlined
def stored_value(X: Design, at: int) -> float:
    """One stored entry of the sparse columns."""
    value: float = X.data[at] if len(X.data) else X.short_data[at]
    return value


@inlined
def fill_column(X: Design, j: int, out: Floats) -> float:
    """Write column j, centred, and return its mean."""
    k = j - len(X.dense)
    for i in range(len(out)):
        out[i] = X.dense[j, i] if k < 0 else -X.offset[k] * X.masks[X.mask_of[k], i]
    if k >= 0:
        for at in range(X.spans[k, 0], X.spans[k, 1]):
            if X.place[X.indices[at]] >= 0:
                out[X.place[X.indices[at]]] += stored_value(X, at) / X.divisor[k]
    mean = add_up(out) / len(out)
    for i in range(len(out)):
        out[i] -= mean
    return mean


@internal
def working_set(X: Design, members: Ints, means: Floats, columns: Floats) -> Working:
    """The features that are being fitted, laid out for fast passes over them."""
    base, spans, rows = np.empty(len(members)), np.empty((len(members), 2), np.int64), columns.shape[1]
    for a in range(len(members)):
        k = members[a] - len(X.dense)
        base[a], spans[a, 0], spans[a, 1] = 0.0, 0, 0
        # Only in X as given is a column 0 outside its stored values, and a stored row its own place.
        if k >= 0 and not X.is_standardised and 0 < X.spans[k, 1] - X.spans[k, 0] < THIN * rows:
            base[a], spans[a, 0], spans[a, 1] = -means[a], X.spans[k, 0], X.spans[k, 1]
    return columns, base, spans, X.indices


@inlined
def dense_products(dense: Floats, chosen: Ints, vectors: Floats, products: Floats) -> None:
    """Of the chosen columns with two vectors. Three columns at a time share the reading of the vectors."""
    for first in range(0, len(chosen), 3):
        second, third = min(first + 1, len(chosen) - 1), min(first + 2, len(chosen) - 1)
        x, y, z = dense[chosen[first]], dense[chosen[second]], dense[chosen[third]]
        xu = xv = yu = yv = zu = zv = 0.0
        for i in range(len(x)):
            u, v = vectors[0, i], vectors[1, i]
            xu, yu, zu = xu + x[i] * u, yu + y[i] * u, zu + z[i] * u
            xv, yv, zv = xv + x[i] * v, yv + y[i] * v, zv + z[i] * v
        products[first, 0], products[second, 0], products[third, 0] = xu, yu, zu
        products[first, 1], products[second, 1], products[third, 1] = xv, yv, zv


@scalar
def sparse_products(X: Design, k: int, pairs: NDArray[np.complex128]) -> tuple[float, float]:
    """Of sparse column k's stored values with two vectors, which stand side by side."""
    first, second = 0.0, 0.0
    for at in range(np.uint64(X.spans[k, 0]), np.uint64(X.spans[k, 1])):
        value, pair = stored_value(X, at), pairs[np.uint32(X.indices[at])]
        first, second = first + value * pair.real, second + value * pair.imag
    return first / X.divisor[k], second / X.divisor[k]


@inlined
def length_of(X: Design, j: int) -> float:
    """An upper bound, since centring would only shorten the column."""
    k = j - len(X.dense)
    stored = X.dense[j] if k < 0 else X.data[X.spans[k, 0] : X.spans[k, 1]]
    return math.sqrt(dot(stored, stored))


@internal
def refresh(
    X: Design, residual: Floats, lam: float, infinity: bool, score: Floats, exact: Bools, length: Floats
) -> None:
    """Replace each bound in `score` that exceeds λ by the feature's true gradient norm.

    A negative `length` is filled in while its column is in the cache.
    """
    due, count, dense_count = np.empty(len(score), np.int64), 0, 0
    for j in range(len(score)):
        due[count] = j
        count += (not exact[j]) & (score[j] > lam)
        dense_count = count if j < len(X.dense) else dense_count
    if not count:
        return
    # Two tasks at a time, which halves the reading of a column. An odd one's partner is 0.
    tasks, rows = residual.shape
    centred, masked = np.empty((2, rows)), np.empty((2, len(X.masks)))
    pairs, products = np.empty(len(X.place), np.complex128), np.empty((dense_count, 2))
    for t in range(0, tasks, 2):
        for u in range(2):
            task = min(t + u, tasks - 1)
            mean = add_up(residual[task]) / rows
            for i in range(rows):
                centred[u, i] = residual[task, i] - mean if t + u < tasks else 0.0
            for m in range(len(X.masks)):
                masked[u, m] = dot(X.masks[m], centred[u])
        for i in range(len(pairs)):
            pairs[i] = complex(centred[0, X.place[i]], centred[1, X.place[i]]) if X.place[i] >= 0 else 0j
        dense_products(X.dense, due[:dense_count], centred, products)
        for at in range(count):
            j = due[at]
            if at < dense_count:
                first, second = products[at, 0], products[at, 1]
            else:
                k = due[at] - len(X.dense)
                first, second = sparse_products(X, k, pairs)
                first -= X.offset[k] * masked[0, X.mask_of[k]]
                second -= X.offset[k] * masked[1, X.mask_of[k]]
            so_far = score[j] if t else 0.0
            score[j] = so_far + abs(first) + abs(second) if infinity else math.sqrt(so_far**2 + first**2 + second**2)
            exact[j] = True
            if length[j] < 0:
                length[j] = length_of(X, due[at])


@inlined
def loosen(residual: Floats, before: Floats, infinity: bool, length: Floats, score: Floats, exact: Bools) -> None:
    """Raise each bound in `score` by as much as the residual's movement could have raised its gradient."""
    moved = 0.0
    for t in range(len(residual)):
        total = 0.0
        for i in range(residual.shape[1]):
            total += (residual[t, i] - before[t, i]) ** 2
        moved += math.sqrt(total) if infinity else total
    moved = moved if infinity else math.sqrt(moved)
    for j in range(len(score)):
        score[j], exact[j] = score[j] + length[j] * moved, False


@compiled
def solve_path(
    X: Design,
    Y: Floats,
    logistic: Bools,
    lambdas: Floats,
    relative: bool,
    infinity: bool,
    limit: int,
    tol: float,
    coefs: Floats,
    intercepts: Floats,
    converged: Bools,
    sizes: Ints,
) -> int:
    """Fill the last four arguments along `lambdas`, up to the first model over `limit`.

    Returns their count, or -1 if X is not finite.
    With `relative`, `lambdas` are shares of the smallest λ that selects nothing and are scaled in place.
    Each feature outside the working set has a score: an upper bound on its gradient's norm that grows
    with the residual's movement (Cauchy-Schwarz). Only scores over λ are computed again, so the check
    of all features is exact and yet reads few of them.
    """
    (tasks, rows), features = Y.shape, coefs.shape[1]
    intercept = np.empty(tasks)
    eta = np.empty((tasks, rows))
    residual = np.empty((tasks, rows))
    for t in range(tasks):
        mean = add_up(Y[t]) / rows
        intercept[t] = math.log((1 + mean) / (1 - mean)) if logistic[t] else mean
        eta[t].fill(intercept[t])
        fill_residual(Y[t], eta[t], eta[t], 0.0, logistic[t], residual[t])
    rounding = 1e-15 * rows * largest(Y.ravel())

    score = np.empty(features)
    length = np.empty(features)
    exact = np.empty(features, np.bool_)
    score.fill(math.inf)
    exact.fill(False)
    length.fill(math.sqrt(rows) if X.is_standardised else -1.0)
    refresh(X, residual, 0.0, infinity, score, exact, length)
    if not math.isfinite(add_up(length)):
        return -1
    lambda_max, far = 0.0, 1.0
    for j in range(features):
        lambda_max = max(lambda_max, score[j])
        far = max(far, length[j] / math.sqrt(rows))
    if relative:
        for k in range(len(lambdas)):
            lambdas[k] *= lambda_max if lambda_max > rounding else 1.0

    size, change, move, violators = 0, np.empty(features), np.empty(rows), np.empty(features, np.int64)
    members = np.empty(features, np.int64)
    means = np.empty(features)
    coef = np.empty((features, tasks))
    columns = np.empty((min(features, 32), rows))
    for k, lam in enumerate(lambdas):
        goal, solved, converged[k] = tol * lam / 2, size == 0, True
        # The path's last step, taken again, is a better start. With many rows it saves less than the check it costs.
        ahead = (lam - lambdas[k - 1]) / (lambdas[k - 1] - lambdas[k - 2]) if k > 1 and rows <= CHUNK else 0.0
        if 0 < ahead < 1.5:
            before, work = residual.copy(), working_set(X, members[:size], means, columns)
            for t in range(tasks):
                for a in range(size):
                    change[a] = ahead * (coef[a, t] - coefs[k - 2, members[a], t])
                    coef[a, t] += change[a]
                fill_move(work, change[:size], 0.0, move)
                fill_residual(Y[t], eta[t], move, 1.0, logistic[t], residual[t])
                for i in range(rows):
                    eta[t, i] += move[i]
            loosen(residual, before, infinity, length, score, exact)
        while converged[k]:
            refresh(X, residual, lam, infinity, score, exact, length)
            count = 0
            for j in range(features):
                if score[j] > lam + goal:
                    violators[count], count = j, count + 1
            for _ in range(max(NEWCOMERS, size)):
                best, highest = -1, lam + goal
                for at in range(count):
                    if score[violators[at]] > highest:
                        best, highest = at, score[violators[at]]
                if best < 0:
                    break
                if size == len(columns):
                    narrow, columns = columns.ravel(), np.empty((min(features, 2 * size), rows))
                    wide = columns.ravel()
                    for i in range(len(narrow)):
                        wide[i] = narrow[i]
                members[size], means[size] = violators[best], fill_column(X, violators[best], columns[size])
                coef[size].fill(0.0)
                size, solved, score[violators[best]] = size + 1, False, -math.inf
            if solved:
                break

            before = residual.copy()
            intercept_goal = max(goal / (far * tasks), rounding)
            work = working_set(X, members[:size], means, columns)
            converged[k] = newton(
                work, Y, logistic, lam, infinity, goal, intercept_goal, coef[:size], intercept, eta, residual
            )
            solved = True
            loosen(residual, before, infinity, length, score, exact)

        # Features that stayed at zero leave the working set; the last member takes their place.
        for a in range(size - 1, -1, -1):
            if penalty(coef[a], infinity) == 0:
                size, score[members[a]], exact[members[a]] = size - 1, math.inf, False
                members[a], means[a] = members[size], means[size]
                for t in range(tasks):
                    coef[a, t] = coef[size, t]
                for i in range(rows):
                    columns[a, i] = columns[size, i]
        sizes[k] = size
        for t in range(tasks):
            intercepts[k, t] = intercept[t]
            for a in range(size):
                coefs[k, members[a], t] = coef[a, t]
                intercepts[k, t] -= means[a] * coef[a, t]
        if size > limit:
            return k + 1
    return len(lambdas)
