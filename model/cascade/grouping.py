"""Cases reduced to the means of small groups. No case is in two groups, so none can be solved from the means."""

import numpy as np

from ..arrays import Floats, Ints
from .prototypes import Ruler

MEMBERS = 3  # of a group
EXTREMES = 2  # values at either end of an input that have no say in its knots
NEIGHBOURS = 3  # of a mean, with which it is blended
NOISE = 0.5  # of a blend, as a share of the usual gap between neighbours


def knots_of(ordered: Floats, pieces: int) -> Floats:
    """Inputs × evenly spaced quantiles, each the mean of a group of successive values. `ordered` has sorted rows."""
    groups = (ordered.shape[1] - 2 * EXTREMES) // MEMBERS
    starts = np.linspace(EXTREMES, ordered.shape[1] - EXTREMES - MEMBERS, groups).astype(int)
    means = ordered[:, starts[:, None] + np.arange(MEMBERS)].mean(axis=2, dtype=float)
    return np.asarray(means[:, np.linspace(0, groups - 1, pieces + 1).round().astype(int)], np.float32)


def groups_of(ruler: Ruler, inputs: Floats, most: int) -> Ints:
    """A row each: the next free case and its nearest free ones. Going by class would flatter the left-out errors."""
    places, free = ruler.places(inputs), np.ones(inputs.shape[1], bool)
    groups = np.empty((min(most, len(free) // MEMBERS), MEMBERS), np.intp)
    for group in groups:
        first = free.argmax()
        distances = np.where(free, ruler.distances(places[:, first : first + 1], places)[0], np.inf)
        group[:] = distances.argpartition(MEMBERS - 1)[:MEMBERS]
        free[group] = False
    return groups


def blends(ruler: Ruler, means: Floats, count: int) -> Floats:
    """Points among the means, from them alone. Each takes its inputs from one mean or a neighbour, with some noise."""
    if not count:
        return means[:, :0]
    rng, places, own = np.random.default_rng(0), ruler.places(means), np.arange(count) % means.shape[1]
    near = ruler.distances(places, places).argsort(kind="stable")[:, 1 : 1 + NEIGHBOURS]
    gaps = means[:, near[own, rng.integers(near.shape[1], size=count)]] - means[:, own]
    steps = gaps * (rng.random(gaps.shape) < 0.5)
    steps += NOISE * rng.normal(size=gaps.shape) * np.abs(gaps).mean(axis=1, keepdims=True)
    return ruler.within(means[:, own] + steps)
