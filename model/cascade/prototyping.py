"""Learning prototypes from cases: where they lie, how likeness is measured, and what each speaks for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..progress import checkpoint
from ..words import figure
from .grouping import MEMBERS, blends, groups_of, knots_of
from .network import Cascade
from .prototypes import Prototypes, Ruler, likeness, parts

MOST = 600  # prototypes
SEARCH_CASES, SEARCH_MOST = 1200, 200  # the cases and prototypes on which the ruler is chosen
PIECES = 16  # of an input
ROUNDS, STRETCH_PRICE = 2, 0.3
USUAL_DISTANCE = 1.0  # between a case and a prototype
NARROWER = (4, 16, 64)  # the usual distances that are tried next
PROBES = 100  # the cases on which the effect of an input is measured
RIDGES = np.geomspace(0.001, 10, 9, dtype=np.float32)
JITTER = 1e-4  # keeps prototypes that coincide apart


class Fit(NamedTuple):
    ruler: Ruler
    weights: Floats
    left_out: Floats  # the outputs for each case, by weights that have not seen it
    error: float  # of those


@dataclass(frozen=True, eq=False)
class _Cases:
    inputs: Floats
    wanted: Floats  # outputs × cases
    centres: Floats

    @cached_property
    def probes(self) -> Floats:
        return self.inputs[:, :PROBES]

    def scaled(self, ruler: Ruler, distance: float = USUAL_DISTANCE) -> Ruler:
        usual = float(ruler.distances(ruler.places(self.centres), ruler.places(self.probes)).mean()) or 1.0
        return replace(ruler, levels=ruler.levels * (distance / usual) ** (0.5 if ruler.squared else 1))

    def fit(self, ruler: Ruler) -> Fit:
        """Ridge regression on the likenesses (Nyström's method), which gives leave-one-out errors in closed form."""
        centres, places, cases = ruler.places(self.centres), ruler.places(self.inputs), self.inputs.shape[1]
        among = likeness(ruler.distances(centres, centres)) + JITTER * np.eye(centres.shape[1])
        basis = np.linalg.inv(np.linalg.cholesky(among)).astype(np.float32)
        rows = np.hstack([basis @ likeness(ruler.distances(centres, places[:, part])) for part in parts(cases)])
        means, usual = rows.mean(axis=1, keepdims=True), self.wanted.mean(axis=1, keepdims=True)
        rows -= means
        spreads, axes = np.linalg.eigh(rows @ rows.T)
        checkpoint()
        rows, wanted = axes.T @ rows, self.wanted - usual
        shrinking = 1 / (spreads.clip(0) + RIDGES[:, None] * (spreads.sum() / cases + 1e-9))
        products, freedom = wanted @ rows.T, (1 - 1 / cases - shrinking @ (rows * rows)).clip(1e-4)

        def misses(ridge: int) -> Floats:
            checkpoint()
            return np.asarray((wanted - (products * shrinking[ridge]) @ rows) / freedom[ridge])

        error, best = min((float(np.square(misses(ridge)).sum()), ridge) for ridge in range(len(RIDGES)))
        found = (products * shrinking[best]) @ axes.T
        return Fit(ruler, np.hstack([usual - found @ means, found @ basis]), self.wanted - misses(best), error)

    def stretched(self, fit: Fit, plain: Ruler) -> Ruler:
        """Each piece of each input gets a length by how much the outputs change as cases are moved across it."""
        ruler, power = fit.ruler, 1 + fit.ruler.squared
        centres, places = ruler.places(self.centres), ruler.places(self.probes)
        distances, effects = ruler.distances(centres, places), np.zeros((len(centres), PIECES), np.float32)
        # Only the size of a change counts, so many outputs can stand in a few directions.
        weights = np.linalg.svd(fit.weights[:, 1:], full_matrices=False)[0][:, :8].T @ fit.weights[:, 1:]
        for index, lengths in enumerate(np.diff(plain.levels)):
            own, pieces = centres[index : index + 1], np.flatnonzero(lengths)
            rest = likeness(distances - ruler.distances(own, places[index : index + 1]))
            steps = np.diff(likeness(ruler.distances(own, ruler.levels[index : index + 1])))[:, pieces]
            effects[index, pieces] = np.linalg.norm((steps.T[:, None] * weights) @ rest, axis=(1, 2))
        lengths = np.diff(plain.levels)
        effects *= lengths.sum() / (effects.sum() + 1e-30)
        lengths = (effects * lengths ** (power - 1)) ** (1 / power) + 0.05 * lengths
        return self.scaled(replace(ruler, levels=_levels(lengths)))

    def fits(self, plain: Ruler) -> Iterator[tuple[float, Fit]]:
        """With more and more stretching, which flatters the error, and so has a price."""
        fit = self.fit(self.scaled(plain))
        for round_ in range(ROUNDS + 1):
            yield (
                float(np.log(fit.error + 1e-9)) + STRETCH_PRICE * round_**0.5 * len(self.inputs) / self.inputs.shape[1],
                fit,
            )
            if round_ < ROUNDS:
                fit = self.fit(self.stretched(fit, plain))


def _levels(lengths: Floats) -> Floats:
    return np.pad(lengths.cumsum(axis=1), ((0, 0), (1, 0))).astype(np.float32)


def _plain_rulers(inputs: Floats) -> tuple[Ruler, Ruler]:
    """Gaps on a scale halfway to ranks, which suits skewed columns and thresholds, and squared gaps as they are."""
    ordered = np.sort(inputs)
    knots = knots_of(ordered, PIECES)
    spreads = inputs.std(axis=1, keepdims=True)
    usual = inputs.clip(knots[:, :1], knots[:, -1:]).std(axis=1, keepdims=True)
    widths = np.diff(knots) * spreads / (usual + 1e-12)
    pairs = zip(ordered, knots, strict=True)
    ranks = np.array([np.searchsorted(row, at) + np.searchsorted(row, at, "right") for row, at in pairs])
    by_rank = np.diff(ranks) * spreads / (ranks.std(axis=1, keepdims=True) + 1e-9)
    return Ruler(knots, _levels(np.sqrt(widths * by_rank)), False), Ruler(knots, _levels(widths), True)


def _centres(ruler: Ruler, inputs: Floats, most: int) -> tuple[Floats, Ints]:
    """The means of the groups, then blends of them up to a prototype for each case. Also gives the groups."""
    groups = groups_of(ruler, inputs, most)
    means = ruler.within(inputs)[:, groups].mean(axis=2)
    return np.hstack([means, blends(ruler, means, min(most, MEMBERS * len(groups)) - len(groups))]), groups


def _label(cascade: Cascade, wanted: Floats) -> str:
    if cascade.scale:
        return figure(float(wanted[0]) * cascade.scale[1] + cascade.scale[0], cascade.scale[1])
    share, name = wanted.max(), cascade.outputs[wanted.argmax()]
    return name if share > 0.99 else f"mostly {name}" if share > 0.5 else "mixed"


def learn_prototypes(cascade: Cascade, inputs: Floats, wanted: Floats) -> tuple[Prototypes, Floats]:
    """From different rows in random order. Also gives the outputs for each by weights that have not seen it."""
    some, rulers = slice(SEARCH_CASES), _plain_rulers(inputs)
    centres, groups = _centres(rulers[0], inputs[:, some], SEARCH_MOST)
    cases = _Cases(inputs[:, some], wanted[:, some], centres)
    fit = min((each for ruler in rulers for each in cases.fits(ruler)), key=lambda each: each[0])[1]
    for distance in NARROWER:
        if (narrower := cases.fit(cases.scaled(fit.ruler, distance))).error > 0.9 * fit.error:
            break
        fit = narrower
    if inputs.shape[1] > SEARCH_MOST:
        centres, groups = _centres(fit.ruler, inputs, MOST)
        cases = _Cases(inputs, wanted, centres)
        fit = cases.fit(fit.ruler)
    labels = tuple(_label(cascade, each) for each in wanted[:, groups].mean(axis=2).T)
    labels += ("",) * (centres.shape[1] - len(groups))
    found = Prototypes(
        cascade.inputs, cascade.outputs, cases.centres, labels, fit.ruler, fit.weights, cascade.trained_on
    )
    return found, fit.left_out
