"""A source that answers by how much a case resembles each of some typical cases."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..compiled import kernel
from ..data.seen import NOTHING_SEEN
from ..progress import checkpoint
from .inputs import Input

_PART = 512  # cases at a time, which stay in the processor's cache
_FAR = 60  # a distance whose likeness is 0 in all but name, and not yet a slow subnormal number


@kernel(fast=True)
def _distances(centres: Floats, places: Floats, squared: bool) -> Floats:
    """Centres × cases. Both arguments have a row for each input."""
    distances = np.zeros((centres.shape[1], places.shape[1]), places.dtype)
    for centre in range(len(distances)):
        row = distances[centre]
        for index in range(len(places)):
            at, along = centres[index, centre], places[index]
            for case in range(len(row)):
                gap = abs(along[case] - at)
                row[case] += gap * gap if squared else gap
    return distances


@kernel(fast=True)
def _distances_back(centres: Floats, places: Floats, squared: bool, delta: Floats) -> Floats:
    slopes = np.zeros_like(places)
    for centre in range(len(delta)):
        row = delta[centre]
        for index in range(len(places)):
            at, along, slope = centres[index, centre], places[index], slopes[index]
            for case in range(len(row)):
                gap = along[case] - at
                slope[case] += row[case] * (gap + gap if squared else np.sign(gap))
    return slopes


@dataclass(frozen=True, eq=False)
class Ruler:
    """How far apart two cases are. Each input is stretched piece by piece, so that it counts where it matters."""

    knots: Floats  # inputs × rising values
    levels: Floats  # where each knot comes to lie
    squared: bool  # whether the gaps are squared before they are summed

    def places(self, inputs: Floats) -> Floats:
        """Beyond the outer knots, nothing changes."""
        places = np.empty(inputs.shape, np.float32)
        for place, values, knots, levels in zip(places, inputs, self.knots, self.levels, strict=True):
            place[:] = np.interp(values, knots, levels)
        return places

    def within(self, inputs: Floats) -> Floats:
        """Cut to the outer knots."""
        return inputs.clip(self.knots[:, :1], self.knots[:, -1:])

    def stretches(self, inputs: Floats) -> Floats:
        """The slope of `places`."""
        widths = np.diff(self.knots)
        slopes = np.pad(np.diff(self.levels) / np.where(widths > 0, widths, 1), ((0, 0), (1, 1)))
        pieces = [np.searchsorted(knots, values, "right") for knots, values in zip(self.knots, inputs, strict=True)]
        return np.take_along_axis(slopes, np.array(pieces), axis=1)

    def distances(self, centres: Floats, places: Floats) -> Floats:
        checkpoint()
        return _distances(np.ascontiguousarray(centres), np.ascontiguousarray(places), self.squared)


def likeness(distances: Floats) -> Floats:
    """1 at no distance, and falling towards 0. Uses `distances` up."""
    return np.asarray(np.exp(np.maximum(np.negative(distances, out=distances), -_FAR, out=distances), out=distances))


def parts(cases: int) -> Iterator[slice]:
    return (slice(first, first + _PART) for first in range(0, cases, _PART))


@dataclass(frozen=True, eq=False)
class Prototypes:
    """Each output is a weighted sum of the likenesses."""

    inputs: tuple[Input, ...]
    outputs: tuple[str, ...]
    centres: Floats  # inputs × prototypes
    labels: tuple[str, ...]  # each prototype's class, or its value of a numeric target; empty for a blend of others
    ruler: Ruler
    weights: Floats  # outputs × (the bias and the prototypes)
    trained_on: str = ""
    name, named, depth, seen = "prototypes", True, 1, NOTHING_SEEN  # Only the cascade that made them holds them.

    @property
    def size(self) -> int:
        return len(self.labels)

    def check(self) -> None:
        """Refuse parts that do not fit together. The compiled loops trust their shapes."""
        knots, levels, size = self.ruler.knots, self.ruler.levels, self.size
        if not (
            size
            and self.outputs
            and self.inputs
            and all(each.sound for each in self.inputs)
            and self.centres.shape == (len(self.inputs), size)
            and self.weights.shape == (len(self.outputs), 1 + size)
            and knots.ndim == 2
            and knots.shape == levels.shape == (len(self.inputs), max(knots.shape[1], 2))
            and all(a.dtype == np.float32 and np.isfinite(a).all() for a in (self.centres, self.weights, knots, levels))
            and (np.diff(knots) >= 0).all()
        ):
            raise ValueError("its prototypes do not fit together")

    @cached_property
    def placed(self) -> Floats:
        return self.ruler.places(self.centres)

    @cached_property
    def shares(self) -> Floats:
        """Each input's part in the usual distance."""
        gaps = np.abs(self.placed - self.placed.mean(axis=1, keepdims=True)) ** (1 + self.ruler.squared)
        return np.asarray(gaps.sum(axis=1) / (gaps.sum() or 1))

    def examples(self, most: int) -> list[int]:
        """A prototype of each of the commonest labels."""
        return [self.labels.index(label) for label, _ in Counter(filter(None, self.labels)).most_common(most)]

    def likenesses(self, inputs: Floats) -> Iterator[tuple[slice, Floats]]:
        """Prototypes × cases, for one stretch of cases at a time."""
        ruler, moves = self.ruler, np.ptp(inputs, axis=1) > 0 if inputs.size else np.ones(len(inputs), bool)
        # In a picture of regions, all inputs but two are the same at every point.
        held = ruler.distances(self.placed[~moves], ruler.places(inputs[:, :1])[~moves])
        places = Ruler(ruler.knots[moves], ruler.levels[moves], ruler.squared).places(inputs[moves])
        centres = self.placed[moves]
        for part in parts(inputs.shape[1]):
            distances = ruler.distances(centres, places[:, part])
            distances += held
            yield part, likeness(distances)

    def forward(self, inputs: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
        outputs = np.empty((len(self.outputs), inputs.shape[1]), inputs.dtype)
        for part, alike in self.likenesses(inputs):
            outputs[:, part] = self.weights[:, 1:] @ alike.astype(inputs.dtype, copy=False) + self.weights[:, :1]

        def backward(delta: Floats) -> Floats:
            slopes = self.ruler.places(inputs)
            for part, alike in self.likenesses(inputs):
                along = alike * (self.weights[:, 1:].T @ -delta[:, part]).astype(np.float32)
                slopes[:, part] = _distances_back(self.placed, slopes[:, part].copy(), self.ruler.squared, along)
            return np.asarray(slopes * self.ruler.stretches(inputs), inputs.dtype)

        return outputs, backward
