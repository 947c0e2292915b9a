"""A layer of sigmoid units that train together, for tasks where no unit helps on its own."""

from dataclasses import replace

import numpy as np

from .. import lbfgs
from ..arrays import Floats
from . import kernels
from .network import Cascade, Unit
from .readout import Readout

DIRECT = 30.0  # the penalty on the weights from inputs to outputs, so that the units do the work
EPOCHS = 120


def layer_problem(readout: Readout, size: int, decay: float) -> lbfgs.Problem:
    """Over the weights into `size` units and then those into the outputs, flattened. `readout` has no units."""
    rows, (outputs, fan_in) = readout.rows, readout.cascade.weights.shape
    into_units = np.tile(np.append(decay / 10, np.full(fan_in - 1, decay)), size)
    into_outputs = np.tile(np.concatenate([[1e-3], np.full(fan_in - 1, DIRECT), np.full(size, decay)]), outputs)
    stiffness = np.concatenate([into_units, into_outputs])

    def evaluate(point: Floats) -> tuple[float, Floats]:
        inner, outer = _unflattened(point, size, fan_in)
        hidden = inner @ rows
        kernels.squash(hidden, kernels.HALF)
        loss, slope = readout.misfit(outer[:, :fan_in] @ rows + outer[:, fan_in:] @ hidden)
        delta = (outer[:, fan_in:].T @ slope) * (0.25 - hidden * hidden)
        along_outer = np.concatenate([slope @ rows.T, slope @ hidden.T], axis=1)
        pull = stiffness * point
        return loss + float(pull @ point) / 2, np.append(delta @ rows.T, along_outer) + pull

    return lbfgs.Problem(evaluate, np.full(len(stiffness), np.inf), 0.5, 4.0)


def _unflattened(point: Floats, size: int, fan_in: int) -> tuple[Floats, Floats]:
    inner, outer = np.split(point.astype(np.float32), [size * fan_in])
    return inner.reshape(size, fan_in), outer.reshape(-1, fan_in + size)


def with_layer(readout: Readout, size: int, decay: float, rng: np.random.Generator) -> Cascade:
    """The cascade of `readout` with `size` trained units, none of which reads another."""
    outputs, fan_in = readout.cascade.weights.shape
    inner = 2 * rng.normal(size=(size, fan_in)) / np.append(1, np.full(fan_in - 1, np.sqrt(fan_in - 1)))
    outer = np.concatenate([np.zeros((outputs, fan_in)), 0.2 * rng.normal(size=(outputs, size))], axis=1)
    found = layer_problem(readout, size, decay).minimise(np.append(inner, outer), EPOCHS)
    inner, outer = _unflattened(found.point, size, fan_in)
    units = tuple(Unit(np.pad(weights, (0, index))[None]) for index, weights in enumerate(inner))
    return replace(readout.cascade, units=units, weights=outer)
