"""What the cascade's panels share: which source is open, and the plane that regions are drawn over."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from PySide6.QtGui import QImage

from app.session import Session
from model.arrays import Floats
from model.cascade.inputs import encode
from model.cascade.inspect import Path, Plane, along, inputs_within
from model.cascade.network import Cascade, Source, Unit
from model.cascade.prototypes import Prototypes
from model.cascade.responses import Responses
from model.cascade.trainer import CascadeState
from model.errors import InputError
from model.project.dataset import Dataset
from views.cascade.regions import Panel, response_image
from views.theme import Colours, theme

MOST_CELLS = 6_000_000  # of a plane's activations; past this, no regions are drawn


class CascadeView:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.axes: tuple[int, int | None] | None = None  # the user's choice
        self._path: Path = ()
        self._study = ""
        self._wanted: tuple[object, Responses] | None = None
        self._shown: Responses | None = None
        self._thumbnail = lru_cache(maxsize=400)(self._compute_thumbnail)  # more than a plane is drawn for
        session.changed.connect(self._follow)

    def _follow(self) -> None:
        if self._study != self.session.current:
            self._study, self._path, self.axes = self.session.current, (), None
            self._forget()

    def _forget(self) -> None:
        self._wanted = self._shown = None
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
    def drawable(self) -> bool:
        """Whether there is a plane, or soon will be."""
        fits = self.session.dataset is not None and not np.isnan(self.session.frame.training)
        return fits and self.state.shape.weights.shape[1] * 20_000 <= MOST_CELLS

    def _wanted_responses(self, dataset: Dataset) -> Responses:
        shape = self.state.shape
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
        if self._wanted is None or self._wanted[0] != key:
            self._wanted = key, Responses(Plane(shape.inputs, x or 0, y, dataset.training, case))
        wanted = self._wanted[1]
        if not wanted.quick(shape, path := self.path):
            scope = (wanted.plane, shape.units, path)
            if done := self.session.jobs.measure("regions", scope, True, lambda _: wanted.completed(shape, path)):
                self._wanted = key, replace(done)
        return self._wanted[1]

    @property
    def plane(self) -> Plane | None:
        """While a job works out the prototypes over another plane, the last one stays."""
        dataset, shape = self.session.dataset, self.state.shape
        if dataset is None or not self.drawable:
            self._forget()
            return None
        for each in (self._wanted_responses(dataset), self._shown):
            if each and each.plane.inputs is shape.inputs and each.quick(shape, self.path):
                if self._shown and self._shown.plane is not each.plane:
                    self._thumbnail.cache_clear()
                self._shown = each
                return each.plane if self._compiled(each.plane) else None
        return None

    def _compiled(self, plane: Plane) -> bool:
        """While the compiler is at work, a worker tries the cascade first."""
        shape, kinds = self.state.shape, {type(unit.source) for unit in self.state.shape.units}
        scope, jobs = (self.session.current, kinds), self.session.jobs
        return not self.session.compiling or bool(
            jobs.measure("kernels", scope, True, lambda _: shape.forward(next(plane.parts())))
        )

    @property
    def responses(self) -> Responses:
        """Over the last `plane`."""
        assert self._shown is not None
        return self._shown

    def response(self, path: Path, unit: Unit) -> Floats:
        return self.responses.of(self.state.shape, path, unit)

    def regions(self, title: str) -> Panel:
        shape, responses = self.state.shape, self.responses
        bias, inputs, units = np.split(self.state.weights, [1, 1 + len(shape.inputs)], axis=1)
        net = bias + responses.plane.weighted(inputs) + units @ responses.rows(shape)
        if shape.scale:
            return Panel(title, net * shape.scale[1] + shape.scale[0], quantity=shape.outputs[0])
        return Panel(title, net, shape.outputs)

    def _compute_thumbnail(self, path: Path, unit: Unit, _colours: Colours) -> QImage:
        return response_image(self.response(path, unit))

    def thumbnails(self, cascade: Cascade) -> dict[int, QImage]:
        units, path = cascade.units if self.plane else (), self.path
        return {index: self._thumbnail(path, unit, theme.colours) for index, unit in enumerate(units)}
