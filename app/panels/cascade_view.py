"""What the cascade's panels share: which source is open, and the plane that regions are drawn over."""

from functools import lru_cache
from itertools import takewhile
from operator import is_

import numpy as np
from PySide6.QtGui import QImage

from app.session import Session
from model.arrays import Floats
from model.cascade.inputs import encode
from model.cascade.inspect import Path, Plane, along, inputs_within
from model.cascade.network import Cascade, Source, Unit
from model.cascade.prototypes import Prototypes
from model.cascade.trainer import CascadeState
from model.errors import InputError
from views.cascade.regions import Panel, response_image
from views.theme import Colours, theme

MOST_CELLS = 6_000_000  # of a plane's activations; past this, no regions are drawn
_Rows = tuple[tuple[Unit, ...], tuple[Unit, ...], Floats]  # the units around a cascade, its own, and their outputs


class CascadeView:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.axes: tuple[int, int | None] | None = None  # the user's choice
        self._path: Path = ()
        self._study = ""
        self._plane: tuple[object, Plane] | None = None
        self._known: dict[Path, _Rows] = {}
        self._thumbnail = lru_cache(maxsize=400)(self._compute_thumbnail)  # more than a plane is drawn for
        session.changed.connect(self._follow)

    def _follow(self) -> None:
        if self._study != self.session.current:
            self._study, self._path, self.axes = self.session.current, (), None
            self._forget()

    def _forget(self) -> None:
        self._plane = None
        self._known.clear()
        self._thumbnail.cache_clear()

    @property
    def state(self) -> CascadeState:
        state: CascadeState = self.session.frame.state
        return state

    @property
    def path(self) -> Path:
        """The units opened, as far as they exist in the frame on show."""
        return self._path[: len(along(self.state.shape, self._path)) - 1]

    @property
    def chain(self) -> list[Source]:
        return along(self.state.model, self.path)

    def open(self, unit: int) -> None:
        shown = self.chain[-1]
        if isinstance(shown, Cascade) and unit < len(shown.units) and shown.units[unit].source:
            self._path = (*self.path, unit)
            self.session.select(None)

    def back_to(self, depth: int) -> None:
        self._path = self.path[: max(depth, 0)]
        self.session.select(None)

    def case_inputs(self) -> Floats | None:
        """What the selected case gives the model that is open."""
        try:
            top = self.state.shape
            return (
                inputs_within(top, self.path, encode(top.inputs, self.session.case.table))
                if self.session.case
                else None
            )
        except InputError:
            return None

    @property
    def plane(self) -> Plane | None:
        dataset, shape = self.session.dataset, self.state.shape
        if dataset is None or np.isnan(self.session.frame.training) or shape.weights.shape[1] * 20_000 > MOST_CELLS:
            return None
        last = shape.units[-1].source if shape.units else None
        order = list(range(len(shape.inputs)))
        if isinstance(last, Prototypes) and len(last.inputs) == len(order) > 2:
            order.sort(key=lambda index: -last.shares[index])
        measured = sorted(order, key=lambda index: not isinstance(shape.inputs[index].reads, str))
        x, y = (
            self.axes
            if self.axes and max(self.axes[0], self.axes[1] or 0) < len(shape.inputs)
            else (*measured, None)[:2]
        )
        case = self.session.case.table if self.session.case else None
        key = (id(shape.inputs), x, y, dataset, case)
        if self._plane is None or self._plane[0] != key:
            self._forget()
            self._plane = key, Plane(shape.inputs, x or 0, y, dataset.training, case)
        return self._plane[1] if self._compiled(self._plane[1]) else None

    def _compiled(self, plane: Plane) -> bool:
        """While the compiler is at work, a worker tries the cascade first."""
        shape, kinds = self.state.shape, {type(unit.source) for unit in self.state.shape.units}
        scope, jobs = (self.session.current, kinds), self.session.jobs
        return not self.session.compiling or bool(
            jobs.measure("kernels", scope, True, lambda _: shape.forward(next(plane.parts())))
        )

    def _rows(self, plane: Plane, path: Path) -> Floats:
        """Of the units only, because those of the inputs may be many. A recruit adds just its own."""
        top = self.state.shape
        source = along(top, path)[-1]
        assert isinstance(source, Cascade)
        first, outer = 1 + len(source.inputs), top.units[: path[0] + 1] if path else ()
        around, units, known = self._known.get(path, (None, (), np.empty((0, 0), np.float32)))
        same = sum(takewhile(bool, map(is_, units, source.units))) if around == outer else 0
        kept = source.units[same - 1].end - first if same else 0
        if around == outer and same == len(source.units):
            return known[:kept]
        stretches, start = [], 0
        for part in plane.parts():
            every = np.empty((source.weights.shape[1], part.shape[1]), np.float32)
            every[0], every[1:first] = 1, inputs_within(top, path, part)
            if kept:
                every[first : first + kept] = known[:kept, start : start + part.shape[1]]
            for unit in source.units[same:]:
                unit.forward(every)
            stretches.append(every[first:].copy())
            start += part.shape[1]
        self._known = {key: each for key, each in self._known.items() if key in ((), self.path)}
        self._known[path] = outer, source.units, (rows := np.hstack(stretches))
        return rows

    def response(self, plane: Plane, path: Path, unit: Unit) -> Floats:
        """The outputs, over the plane, of a unit of the cascade at `path`. They change only with a recruit."""
        first = 1 + len(along(self.state.shape, path)[-1].inputs)
        return self._rows(plane, path)[unit.first - first : unit.end - first]

    def regions(self, plane: Plane, title: str) -> Panel:
        shape = self.state.shape
        bias, inputs, units = np.split(self.state.weights, [1, 1 + len(shape.inputs)], axis=1)
        net = bias + plane.weighted(inputs) + units @ self._rows(plane, ())
        return Panel(title, net * shape.scale[1] + shape.scale[0]) if shape.scale else Panel(title, net, shape.outputs)

    def _compute_thumbnail(self, plane: Plane, path: Path, unit: Unit, _colours: Colours) -> QImage:
        return response_image(self.response(plane, path, unit))

    def thumbnails(self, cascade: Cascade) -> dict[int, QImage]:
        plane = self.plane
        return (
            {index: self._thumbnail(plane, self.path, unit, theme.colours) for index, unit in enumerate(cascade.units)}
            if plane
            else {}
        )
