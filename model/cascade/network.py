"""A cascade as an immutable value, with its forward and backward pass."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..data.roles import Expected
from ..data.seen import NOTHING_SEEN, Seen
from ..data.table import Table
from ..rules.syntax import category_columns
from ..scoring import Predictions, softmax
from . import kernels
from .inputs import FAR, Input, encode
from .prototypes import Prototypes
from .rule_source import RuleSource

Backward = Callable[[Floats], Floats]  # from slopes along the outputs to slopes along the inputs
MAX_DEPTH = 20
MAX_UNITS = 20_000  # counting those inside sources
ZERO = np.float32(0)


@dataclass(frozen=True, eq=False)
class Unit:
    """A recruit: a sigmoid unit, or a source. Its `weights` read the bias, the inputs and every earlier recruit."""

    weights: Floats  # the recruit's inputs × fan-in
    source: Source | None = None
    name: str = ""  # of the term or gate that it was compiled from

    @property
    def first(self) -> int:
        """The row of its first output."""
        return int(self.weights.shape[1])

    @property
    def end(self) -> int:
        return self.first + (len(self.source.outputs) if self.source else 1)

    def forward(self, rows: Floats) -> Backward | None:
        """Fill this unit's rows from those above."""
        if self.source is None:
            kernels.sigmoid_unit(self.weights[0], rows)
            return None
        rows[self.first : self.end], backward = self.source.forward(self.weights @ rows[: self.first])
        return backward


@dataclass(frozen=True, eq=False)
class Cascade:
    inputs: tuple[Input, ...]
    outputs: tuple[str, ...]
    weights: Floats  # outputs × (the bias, the inputs and every recruit's outputs)
    units: tuple[Unit, ...] = ()
    target: str = ""  # the column that it predicts
    scale: tuple[float, float] | None = None  # the mean and spread of a numeric target, whose output is linear
    name: str = ""
    trained_on: str = ""
    seen: Seen = NOTHING_SEEN
    named: bool = True  # False where its inputs came from an array
    softmax: bool = False  # whether the classes' outputs share one probability, instead of each being logistic

    @cached_property
    def depth(self) -> int:
        return 1 + max((unit.source.depth for unit in self.units if unit.source), default=0)

    @cached_property
    def size(self) -> int:
        return sum(1 + (unit.source.size if unit.source else 0) for unit in self.units)

    @cached_property
    def _reach(self) -> Floats | None:
        """Where the inputs are cut, if any is. They are also cut when another cascade hands them on."""
        reach = np.array([[each.reach] for each in self.inputs], np.float32)
        return reach if (reach < FAR).any() else None

    def check(self) -> None:
        """Refuse weights that do not fit together. The compiled loops trust their shapes."""
        fan_in = 1 + len(self.inputs)
        for unit in self.units:
            if unit.weights.shape != (len(unit.source.inputs) if unit.source else 1, fan_in):
                raise ValueError("a unit's weights have the wrong shape")
            fan_in = unit.end
        if not (self.inputs and self.outputs) or self.weights.shape != (len(self.outputs), fan_in):
            raise ValueError("the output weights have the wrong shape")
        if self.scale and len(self.outputs) > 1:
            raise ValueError("a numeric target has more than one output")
        if self.depth > MAX_DEPTH or self.size > MAX_UNITS:
            raise ValueError(f"it is past the limit of {MAX_DEPTH} levels of sources or {MAX_UNITS:,} units")

    def unit_name(self, index: int) -> str:
        source = self.units[index].source
        return f"{index + 1}: {source.name or 'source'}" if source else self.units[index].name or f"unit {index + 1}"

    def row_names(self) -> list[str]:
        """What each column of `weights` reads."""
        names = ["bias", *(each.name for each in self.inputs)]
        for index, unit in enumerate(self.units):
            names += (
                [f"{index + 1}: {each}" for each in unit.source.outputs] if unit.source else [self.unit_name(index)]
            )
        return names

    def rows(self, inputs: Floats) -> tuple[Floats, list[Backward | None]]:
        """The bias, the inputs and every recruit's outputs, for each case."""
        rows = np.empty((self.weights.shape[1], inputs.shape[1]), inputs.dtype)
        rows[0], rows[1 : 1 + len(inputs)] = (
            1,
            inputs if self._reach is None else inputs.clip(-self._reach, self._reach),
        )
        return rows, [unit.forward(rows) for unit in self.units]

    def forward(self, inputs: Floats) -> tuple[Floats, Backward]:
        rows, backwards = self.rows(inputs)
        outputs: Floats = self.weights @ rows
        if self.softmax:
            outputs = softmax(outputs)
        elif self.scale is None:
            kernels.squash(outputs, ZERO)

        def backward(delta: Floats) -> Floats:
            """Uses `delta` up."""
            if self.softmax:
                delta = outputs * (delta - (delta * outputs).sum(axis=0))
            elif self.scale is None:
                kernels.squash_back(delta, outputs, ZERO)
            deltas = self.weights.T @ delta
            for unit, through in zip(reversed(self.units), reversed(backwards), strict=True):
                if through is None:
                    kernels.sigmoid_unit_back(unit.weights[0], rows, deltas)
                else:
                    deltas[: unit.first] += unit.weights.T @ through(deltas[unit.first : unit.end])
            if self._reach is not None:
                deltas[1 : 1 + len(inputs)] *= np.abs(inputs) <= self._reach
            return deltas[1 : 1 + len(inputs)]

        return outputs, backward

    def answer(self, inputs: Floats) -> tuple[Floats, np.ndarray | None]:
        """Scores in the user's units, and the winning class. Saturated outputs are ranked by their net input."""
        net = self.weights @ self.rows(inputs.astype(np.float64))[0]
        if self.scale is not None:
            return net * self.scale[1] + self.scale[0], None
        return softmax(net) if self.softmax else 0.5 + 0.5 * np.tanh(net / 2), net.argmax(axis=0)

    def logits(self, inputs: Floats) -> Floats:
        """Log probabilities of the classes, up to a constant for each case."""
        net = self.weights @ self.rows(inputs.astype(np.float64))[0]
        return np.asarray(net if self.softmax else 1e-9 * net - np.logaddexp(0, -net))

    def expected(self, *, labelled: bool = True) -> Expected:
        """What this cascade tells about a table that goes with it."""
        columns = frozenset(each.column for each in self.inputs)
        categories = category_columns(each.reads for each in self.inputs if not isinstance(each.reads, str))
        return Expected(columns, self.outputs, self.target, labelled, categories)

    def predict(self, table: Table) -> Predictions:
        return Predictions(table, self.outputs, *self.answer(encode(self.inputs, table)))

    def wanted(self, truth: np.ndarray) -> Floats:
        """Outputs × cases, from their classes or their standardised numbers."""
        return np.asarray(truth[None] if self.scale else truth == np.arange(len(self.outputs))[:, None], np.float32)

    def with_unit(self, unit: Unit) -> Cascade:
        """With a recruit that nothing reads yet."""
        weights = np.pad(self.weights, ((0, 0), (0, unit.end - unit.first)))
        seen = self.seen | unit.source.seen if unit.source else self.seen
        return replace(self, units=(*self.units, unit), weights=weights, seen=seen)

    def before(self, unit: int) -> Cascade:
        """Without that recruit and all later ones."""
        return replace(self, units=self.units[:unit], weights=self.weights[:, : self.units[unit].first].copy())

    def with_inputs(self, extra: tuple[Input, ...]) -> Cascade:
        """With further inputs, which nothing reads yet."""
        places = [1 + len(self.inputs)] * len(extra)
        units = tuple(replace(unit, weights=np.insert(unit.weights, places, 0, axis=1)) for unit in self.units)
        return replace(
            self, inputs=self.inputs + extra, units=units, weights=np.insert(self.weights, places, 0, axis=1)
        )


Source = Cascade | RuleSource | Prototypes


class Activations:
    """A table's rows through a growing cascade. Frozen units are computed once."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._inputs: tuple[Input, ...] = ()
        self._units: tuple[Unit, ...] = ()
        self._rows: Floats = np.empty((0, 0), np.float32)

    def of(self, cascade: Cascade) -> Floats:
        if cascade.inputs is not self._inputs:
            self._inputs, self._units = cascade.inputs, ()
            self._rows = np.vstack([np.ones((1, len(self.table)), np.float32), encode(cascade.inputs, self.table)])
        if cascade.units is not self._units:
            pairs = zip(cascade.units, self._units, strict=False)
            same = next(
                (i for i, (new, old) in enumerate(pairs) if new is not old), min(len(cascade.units), len(self._units))
            )
            known = cascade.units[same - 1].end if same else 1 + len(cascade.inputs)
            rows = np.empty((cascade.weights.shape[1], len(self.table)), np.float32)
            rows[:known] = self._rows[:known]
            for unit in cascade.units[same:]:
                unit.forward(rows)
            self._units, self._rows = cascade.units, rows
        return self._rows
