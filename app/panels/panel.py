"""What every panel has."""

from collections.abc import Callable, Hashable
from typing import Concatenate, Generic, ParamSpec, TypeVar

import numpy as np
from PySide6.QtWidgets import QAbstractScrollArea, QWidget

from app.session import Change, Session
from model.data.table import Table
from model.progress import Progress
from model.project.project import Project
from model.project.study import CascadeStudy, RuleStudy
from model.rapture.engine import Engine
from views.widgets.canvas import Canvas, Picture

Widget = TypeVar("Widget", bound=QWidget)
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


class Panel(Generic[Widget]):
    title = ""
    kinds: tuple[type, ...] = (RuleStudy, CascadeStudy)  # of the studies that it shows
    curves = events = True  # whether these stay beside it, or give it their room

    def __init__(self, session: Session, widget: Widget) -> None:
        self.session, self.widget = session, widget

    def refresh(self) -> None:
        """Show the session as it is now. Only called while the widget can be seen."""
        raise NotImplementedError

    def enter(self) -> None:
        """The user has come to this tab."""

    def leave(self) -> None:
        """The user has gone to another tab."""

    def focus(self) -> None:
        """Give the keyboard to the panel's main view."""
        views = (each for each in self.widget.findChildren(QWidget) if isinstance(each, Canvas | QAbstractScrollArea))
        (self.widget.focusProxy() or next((each for each in views if each.isVisible()), self.widget)).setFocus()

    def picture(self) -> Picture | None:
        """What File ▸ Export ▸ Picture saves."""
        canvas = self.widget if isinstance(self.widget, Canvas) else self.widget.findChild(Canvas)
        return canvas.picture if canvas else None

    def change(
        self,
        edit: Callable[Concatenate[Project, str, Arguments], Project],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Change:
        """`edit`, bound to the study on show."""
        id_ = self.session.current
        return lambda project: edit(project, id_, *args, **kwargs)

    def do(
        self,
        text: str,
        edit: Callable[Concatenate[Project, str, Arguments], Project],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> None:
        """Make an undoable edit to the study on show."""
        self.session.apply(text, self.change(edit, *args, **kwargs))

    def measure(self, name: str, scope: Hashable, inputs: object, work: Callable[[Progress], Result]) -> Result | None:
        return self.session.jobs.measure(name, (self.session.current, scope), inputs, work)

    def prepare(self, name: str, scope: Hashable, inputs: object, work: Callable[[Progress], Result]) -> Result | None:
        """Like `measure`, for work that is quick enough to do at once unless the study is large."""
        session = self.session
        return session.jobs.measure(name, (session.current, scope), inputs, work, at_once=not session.large)


class RulePanel(Panel[Widget]):
    kinds = (RuleStudy,)

    @property
    def study(self) -> RuleStudy:
        return self.session.project.rule_study(self.session.current)

    @property
    def engine(self) -> Engine:
        engine: Engine = self.session.frame.state.model
        return engine

    @property
    def table(self) -> Table | None:
        return self.session.dataset.table if self.session.dataset else None

    @property
    def training(self) -> Table | None:
        """The training cases, if there are any that the rules fit."""
        dataset = self.session.dataset
        return dataset.training if dataset and not np.isnan(self.session.frame.training) else None
