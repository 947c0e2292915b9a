"""Looking inside a cascade: its sources at any depth, their wiring, and what each part responds to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..data.table import Column, Table
from ..scoring import r_squared
from .inputs import Input, encode
from .network import Cascade, Source

Path = tuple[int, ...]  # the indices of the units opened, from the outside in
GRID = 140
_PART = 500_000  # of a plane's encoded inputs that are laid out at once


def along(cascade: Cascade, path: Path) -> list[Source]:
    """The cascade and each source on `path`, as far as it leads."""
    chain: list[Source] = [cascade]
    for index in path:
        outer = chain[-1]
        if not (isinstance(outer, Cascade) and index < len(outer.units) and (source := outer.units[index].source)):
            break
        chain.append(source)
    return chain


def inputs_within(cascade: Cascade, path: Path, inputs: Floats) -> Floats:
    """What reaches the source at `path` when the cascade gets `inputs`."""
    for outer, index in zip(along(cascade, path)[:-1], path, strict=False):
        assert isinstance(outer, Cascade)
        unit = outer.units[index]
        inputs = unit.weights @ outer.rows(inputs)[0][: unit.first]
    return inputs


def wiring_in_units(cascade: Cascade, index: int) -> Floats:
    """A source's input weights in the users' units: its inputs × (a constant, the inputs, earlier recruits)."""
    unit = cascade.units[index]
    assert unit.source is not None
    weights, ours = unit.weights.astype(float), slice(1, 1 + len(cascade.inputs))
    weights[:, ours] /= [each.scale for each in cascade.inputs]
    weights[:, 0] -= weights[:, ours] @ [each.mean for each in cascade.inputs]
    weights *= np.array([each.scale for each in unit.source.inputs])[:, None]
    weights[:, 0] += [each.mean for each in unit.source.inputs]
    return weights


def wiring_lines(cascade: Cascade, index: int, most: int = 3) -> list[str]:
    """`its F1 = 1.13 × F1 − 0.02 × F2 + 14`, with the terms that matter most."""
    unit, names, lines = cascade.units[index], cascade.row_names(), []
    assert unit.source is not None
    for theirs, scaled, weights in zip(unit.source.inputs, unit.weights, wiring_in_units(cascade, index), strict=True):
        strongest = [i for i in 1 + np.argsort(-np.abs(scaled[1:]))[:most] if weights[i]]
        terms = [(weights[i], f" × {_operand(names[i])}") for i in strongest]
        terms += [(round(weights[0], 3), "")] if round(weights[0], 3) or not terms else []
        parts = [f"{'−' if weight < 0 else '+'} {abs(weight):.3g}{name}" for weight, name in terms]
        text = " ".join(parts + ["+ …"] * bool(np.count_nonzero(weights[1:]) > most))
        text = text.removeprefix("+ ").removeprefix("1 × ") if text.startswith("+") else f"−{text[2:]}"
        same = text == _operand(theirs.name)
        lines.append(f"its {_operand(theirs.name)} " + ("is handed on unchanged" if same else f"= {text}"))
    return lines


def _operand(name: str) -> str:
    return f"({name})" if " " in name else name


def accuracy_without(cascade: Cascade, index: int, training: Table, table: Table) -> float:
    """On `table`, with one recruit's outputs held at their means over the `training` cases."""
    unit = cascade.units[index]
    means = cascade.rows(encode(cascade.inputs, training))[0][unit.first : unit.end].mean(axis=1)
    rows = cascade.rows(encode(cascade.inputs, table))[0]
    rows[unit.first : unit.end] = means[:, None]
    for later in cascade.units[index + 1 :]:
        later.forward(rows)
    net = cascade.weights @ rows
    if cascade.scale and table.target:
        return r_squared(net[0] * cascade.scale[1] + cascade.scale[0], table.target.numbers())
    return float((net.argmax(axis=0) == table.truth(cascade.outputs)).mean())


@dataclass(frozen=True, eq=False)
class Plane:
    """A grid over one or two inputs, with the others held at one case or at their means."""

    inputs: Sequence[Input]
    x: int
    y: int | None  # None for a line
    table: Table
    case: Table | None = None

    def values(self, axis: int) -> Floats:
        return self.inputs[axis].read(self.table)

    def _piles_up(self, axis: int) -> bool:
        values = self.values(axis)
        return len(np.unique(values[~np.isnan(values)])) <= 2

    @cached_property
    def places(self) -> dict[int, Floats]:
        """Where the cases are drawn, by axis. A pile is scattered a little, or its last class would hide the rest."""
        places, rng = dict[int, Floats](), np.random.default_rng(1)
        for axis in (self.x,) if self.y is None else (self.x, self.y):
            reach = 0.045 * np.ptp(self.extent(axis)) * self._piles_up(axis)
            places[axis] = self.values(axis) + rng.uniform(-reach, reach, len(self.table))
        return places

    @cached_property
    def graded(self) -> bool:
        """Whether the cases spread along the first axis. Those of a yes-or-no input pile up at its ends."""
        return not self._piles_up(self.x)

    def extent(self, axis: int) -> tuple[float, float]:
        values = self.values(axis)
        low, high = (0, 1) if np.isnan(values).all() else (float(np.nanmin(values)), float(np.nanmax(values)))
        margin = 0.07 * (high - low or 1)
        return low - margin, high + margin

    @cached_property
    def _grid(self) -> tuple[Floats, list[int], Floats]:
        """The held inputs as one column, which inputs move, and their values × points, row by row from the top."""
        axes = {self.x: np.linspace(*self.extent(self.x), GRID)}
        if self.y is not None:
            axes = {
                self.x: np.tile(axes[self.x], GRID),
                self.y: np.repeat(np.linspace(*self.extent(self.y), GRID)[::-1], GRID),
            }
        moving = dict[int, Floats]()
        for axis, values in axes.items():
            moved = self.inputs[axis]
            moving[axis] = (values - moved.mean) / moved.scale
            if isinstance(moved.reads, str) and not self.table.input(moved.column).yes_no:  # Its thresholds follow it.
                column = Table((Column(moved.column, values),))
                for index, each in enumerate(self.inputs):
                    if index not in axes and each.column == moved.column:
                        moving[index] = encode([each], column)[0]
        held = encode(self.inputs, self.case) if self.case else np.zeros((len(self.inputs), 1), np.float32)
        held[list(moving)] = 0
        return held, list(moving), np.array(list(moving.values()), np.float32)

    def parts(self) -> Iterator[Floats]:
        """Encoded inputs × points, a stretch at a time, because the inputs may be many."""
        held, moving, values = self._grid
        for stretch in np.array_split(values, 1 + len(held) * values.shape[1] // _PART, axis=1):
            part = np.repeat(held, stretch.shape[1], axis=1)
            part[moving] = stretch
            yield part

    def weighted(self, weights: Floats) -> Floats:
        """`weights` times the encoded inputs, at every point."""
        held, moving, values = self._grid
        return np.asarray(weights @ held + weights[:, moving] @ values)

    def held_text(self) -> str:
        if len({each.column for each in self.inputs}) <= 1 + (self.y is not None):
            return ""
        return f"Other inputs as in {self.case.case_name(0)}." if self.case else "Other inputs at their means."
