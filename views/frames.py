"""A picture of any frame of a history, outside the main window."""

from typing import Any

from model.project.study import Frame
from model.rapture.trainer import RaptureState
from views.cascade.picture import CascadePicture, live_state
from views.rules.drawing import Drawing, Layout
from views.rules.picture import Marks
from views.widgets.canvas import Picture


class FramePainter:
    """Keeps the nodes in their places from one frame to the next."""

    def __init__(self, first: Frame[Any]) -> None:
        self._first, self._drawing = first, Drawing()
        self._layout: Layout | None = None

    def picture(self, frame: Frame[Any]) -> Picture:
        if isinstance(frame.state, RaptureState):
            engine, layout = frame.state.model, self._layout
            if layout is None or layout.diagram.network is not engine.network or layout.stale:
                layout = self._layout = self._drawing.lay_out(engine.network, self._first.state.model.network, {})
            return layout.picture(engine.cf, Marks())
        return CascadePicture(frame.state.model, live_state(frame.state))
