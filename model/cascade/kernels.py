"""The cascade's inner loops, compiled. Arrays are units × cases, in single precision while training."""

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import kernel

ONE, HALF = np.float32(1), np.float32(0.5)
FLAT_SPOT = np.float32(0.1)  # added to the logistic's slope, so that a saturated output still learns
GROWTH_LIMIT = np.float32(2)
_REACH = np.float32(20)
_TERMS = tuple(np.float32(-1 / (16 * n)) for n in range(1, 9))


@kernel(inline=True, fast=True)
def logistic(x: np.float32) -> np.float32:
    """Within 1e-6. exp(−x) is a Taylor series of exp(−x/16) squared four times, which vectorises."""
    x = min(max(x, -_REACH), _REACH)
    a, b, c, d, e, f, g, h = _TERMS
    y = ONE + x * a * (
        ONE + x * b * (ONE + x * c * (ONE + x * d * (ONE + x * e * (ONE + x * f * (ONE + x * g * (ONE + x * h))))))
    )
    y *= y
    y *= y
    y *= y
    return ONE / (ONE + y * y)


@kernel(fast=True)
def squash(net: Floats, shift: np.float32) -> None:
    """logistic − shift, in place."""
    flat = net.reshape(-1)
    for i in range(len(flat)):
        flat[i] = logistic(flat[i]) - shift


@kernel(inline=True, fast=True)
def squash_back(delta: Floats, value: Floats, shift: np.float32) -> None:
    """Take `delta` back through the `squash` that gave `value`, in place."""
    flat, values = delta.reshape(-1), value.reshape(-1)
    for i in range(len(flat)):
        y = values[i] + shift
        flat[i] *= y * (ONE - y)


@kernel(fast=True)
def sigmoid_unit(weights: Floats, rows: Floats) -> None:
    """Fill the row below those that `weights` reads."""
    net = rows[len(weights)]
    net[:] = weights[0]
    for source in range(1, len(weights)):
        weight, row = weights[source], rows[source]
        for case in range(len(net)):
            net[case] += weight * row[case]
    for case in range(len(net)):
        net[case] = logistic(net[case]) - HALF


@kernel(fast=True)
def sigmoid_unit_back(weights: Floats, rows: Floats, deltas: Floats) -> None:
    delta = deltas[len(weights)]
    squash_back(delta, rows[len(weights)], HALF)
    for source in range(1, len(weights)):
        weight, row = weights[source], deltas[source]
        for case in range(len(delta)):
            row[case] += weight * delta[case]


@kernel(fast=True)
def count_right(net: Floats, truth: Ints) -> int:
    """The cases whose own class has the highest output."""
    top, choice = net[0].copy(), np.zeros(net.shape[1], np.int32)
    for output in range(1, len(net)):
        row = net[output]
        for case in range(len(top)):
            choice[case] = output if row[case] > top[case] else choice[case]
            top[case] = max(top[case], row[case])
    right = 0
    for case in range(len(top)):
        right += choice[case] == truth[case]
    return right


@kernel(fast=True)
def residuals(net: Floats, targets: Floats, linear: bool) -> float:
    """Turn the outputs' net input into the residual, in place. Returns equation 1, the sum squared error."""
    total = 0.0
    for output in range(len(net)):
        row, wanted, part = net[output], targets[output], np.float32(0)
        for case in range(len(row)):
            y = row[case] if linear else logistic(row[case])
            error = y - wanted[case]
            part += error * error
            row[case] = error if linear else error * (y * (ONE - y) + FLAT_SPOT)
        total += float(part)
    return total


@kernel()
def quickprop(old: Floats, rates: Floats) -> Floats:
    """One step downhill. `old` and the result stack weights, their slopes, last steps and last slopes.

    The new slopes are left for the caller to fill in.
    """
    new = np.empty_like(old)
    for row in range(old.shape[1]):
        for column in range(old.shape[2]):
            slope, last_step, last_slope = old[1, row, column], old[2, row, column], old[3, row, column]
            step = -rates[row] * slope if slope * last_step <= 0 else np.float32(0)
            if last_step != 0:
                # Jump to the foot of the parabola through the two slopes, but grow by no more than the limit.
                steep = slope * last_step <= GROWTH_LIMIT / (1 + GROWTH_LIMIT) * last_slope * last_step
                if steep or slope == last_slope:
                    step += GROWTH_LIMIT * last_step * (slope * last_step < 0)
                else:
                    step += last_step * min(max(slope / (last_slope - slope), -GROWTH_LIMIT), GROWTH_LIMIT)
            new[0, row, column] = min(max(old[0, row, column] + step, -1e4), 1e4)
            new[2, row, column], new[3, row, column] = new[0, row, column] - old[0, row, column], slope
    return new
