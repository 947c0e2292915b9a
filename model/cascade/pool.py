"""The candidate pool: sigmoid units and copies of sources, and their score (the paper's equation 2)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats
from . import kernels
from .network import Cascade, Source, Unit

SIGMOID_RATE = 100.0
SOURCE_RATE = 0.1  # Larger steps ruin a source's wiring.
NOISE = 0.1


@dataclass(frozen=True, eq=False)
class Offer:
    """A source, and the user's choice of which input feeds which of its inputs."""

    source: Source
    mapping: tuple[tuple[str, str], ...] = ()  # (the source's input, the cascade's input or ""), by key

    def matches(self, cascade: Cascade) -> list[int | None]:
        """For each input of the source, the cascade's input that feeds it: by name, or by position for arrays."""
        place = {each.key: index for index, each in enumerate(cascade.inputs)}
        chosen = dict(self.mapping)
        by_position = not (self.source.named and cascade.named) and not chosen
        if by_position and not any(each.key in place for each in self.source.inputs):
            return [i if i < len(cascade.inputs) else None for i in range(len(self.source.inputs))]
        return [place.get(chosen.get(each.key, each.key)) for each in self.source.inputs]


def direct_wiring(offer: Offer, cascade: Cascade, *, standardised: bool = False) -> Floats:
    """Weights that hand each matched input on unchanged, in the user's units. Unmatched rows are NaN.

    `standardised` instead gives each input the mean and spread that the source was trained on.
    """
    weights = np.full((len(offer.source.inputs), cascade.weights.shape[1]), np.nan, np.float32)
    for row, theirs, match in zip(weights, offer.source.inputs, offer.matches(cascade), strict=True):
        if match is not None:
            ours = cascade.inputs[match]
            row[:] = 0
            if standardised:
                row[1 + match] = 1
            else:
                row[0], row[1 + match] = (ours.mean - theirs.mean) / theirs.scale, ours.scale / theirs.scale
    return weights


@dataclass(frozen=True, eq=False)
class Group:
    """Copies of one kind of candidate. Their weights are rows of the pool's matrix, by input and then by copy."""

    source: Source | None
    copies: int

    @property
    def rows(self) -> int:
        return self.copies * (len(self.source.inputs) if self.source else 1)


@dataclass(frozen=True, eq=False)
class Pool:
    groups: tuple[Group, ...]

    @cached_property
    def spans(self) -> list[tuple[Group, slice]]:
        ends = np.cumsum([group.rows for group in self.groups]).tolist()
        return [(group, slice(end - group.rows, end)) for group, end in zip(self.groups, ends, strict=True)]

    @cached_property
    def names(self) -> list[str]:
        return [
            f"{group.source.name or 'source'}, copy {copy + 1}" if group.source else f"sigmoid {copy + 1}"
            for group in self.groups
            for copy in range(group.copies)
        ]

    @cached_property
    def sources(self) -> list[Source | None]:
        return [group.source for group in self.groups for _ in range(group.copies)]

    def rates(self, cases: int, fan_in: int) -> Floats:
        rates = [SOURCE_RATE if group.source else SIGMOID_RATE for group in self.groups]
        return np.asarray(np.repeat(rates, [group.rows for group in self.groups]) / (cases * fan_in), np.float32)

    def _candidates(self) -> Iterator[tuple[Source | None, slice]]:
        for group, span in self.spans:
            for copy in range(group.copies):
                yield group.source, slice(span.start + copy, span.stop, group.copies)

    def unit(self, weights: Floats, candidate: int) -> Unit:
        source, rows = list(self._candidates())[candidate]
        return Unit(weights[rows].copy(), source)

    @cached_property
    def owners(self) -> np.ndarray:
        """The candidate of each row of weights."""
        owners = np.empty(self.spans[-1][1].stop, np.intp)
        for candidate, (_, rows) in enumerate(self._candidates()):
            owners[rows] = candidate
        return owners

    def score(self, weights: Floats, rows: Floats, error: Floats) -> tuple[Floats, Floats]:
        """Each candidate's G, and the slopes of −G along `weights`. `error` comes from `normalised`."""
        net, scores = weights @ rows, []
        for group, span in self.spans:
            if group.source:
                values, backward = group.source.forward(net[span].reshape(-1, group.copies * rows.shape[1]))
                values = values.reshape(-1, rows.shape[1])
            else:
                values = net[span]
                kernels.squash(values, kernels.HALF)
            covariance = values @ error.T
            scores.append((covariance * covariance).reshape(-1, group.copies, len(error)).sum(axis=(0, 2)))
            delta = np.dot(-2 * covariance, error)
            if group.source:
                delta = backward(delta.reshape(-1, group.copies * rows.shape[1])).reshape(-1, rows.shape[1])
            else:
                kernels.squash_back(delta, values, kernels.HALF)
            net[span] = delta
        return np.concatenate(scores), net @ rows.T


def normalised(residual: Floats) -> Floats:
    """Centred, and divided by the root of its sum of squares, so that a squared product with it is equation 2."""
    size = max(float(np.linalg.norm(residual)), 1e-12)
    return np.asarray((residual - residual.mean(axis=1, keepdims=True)) / size)


def new_pool(cascade: Cascade, offers: Sequence[Offer], size: int, rng: np.random.Generator) -> tuple[Pool, Floats]:
    """`size` sigmoid units or, with sources, half as many and as many copies of each source."""
    fan_in = cascade.weights.shape[1]
    copies = max(size // 2, 1) if offers else size
    groups, weights = [Group(None, copies)], [rng.uniform(-1, 1, (copies, fan_in))]
    for offer in offers:
        direct = direct_wiring(offer, cascade)[:, None, :]
        noise = rng.uniform(-NOISE, NOISE, (len(direct), copies, fan_in))
        noise[:, 0] = 0
        groups.append(Group(offer.source, copies))
        weights.append(np.where(np.isnan(direct), rng.uniform(-1, 1, noise.shape), direct + noise).reshape(-1, fan_in))
    return Pool(tuple(groups)), np.concatenate(weights).astype(np.float32)
