"""The open project, its one undo stack, and what the user is looking at."""

from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from app.jobs import Jobs
from model.data.table import Table
from model.errors import InputError
from model.project.dataset import Dataset
from model.project.project import Project
from model.project.study import Frame, Study
from views.selection import Case, Item

Change = Callable[[Project], Project]


class _Command(QUndoCommand):
    """Projects are immutable, so any change undoes exactly by going back to the one before."""

    def __init__(self, session: "Session", text: str, after: tuple[Project, str], gesture: Hashable) -> None:
        super().__init__(text)
        self.session, self.gesture = session, gesture
        self.before, self.after = (session.project, session.current), after

    def redo(self) -> None:
        self.session.show_project(*self.after)

    def undo(self) -> None:
        self.session.show_project(*self.before)

    def id(self) -> int:
        return -1 if self.gesture is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Command) or other.gesture != self.gesture:
            return False
        self.after = other.after
        return True


class Session(QObject):
    changed = Signal()
    editing = Signal()  # just before the user changes the project
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.project, self.current = Project(), ""
        self.path: Path | None = None
        self.saved = self.project
        self.past: int | None = None  # the frame on show, if it is not the last
        self.selected: Item | None = None
        self.case: Case | None = None
        self.stack, self.jobs = QUndoStack(self), Jobs()
        self._gesture: tuple[Hashable, Project, Project] | None = None  # with the projects before and after it
        self._gestures = 0
        self._held: dict[object, Table] = {}
        self.jobs.measured.connect(self.changed)
        self.jobs.refused.connect(lambda error: self.refused.emit(str(error)))

    @property
    def modified(self) -> bool:
        return self.project is not self.saved

    @property
    def study(self) -> Study | None:
        return self.project.studies.get(self.current)

    @property
    def dataset(self) -> Dataset | None:
        return self.project.data_of(self.study) if self.study else None

    @property
    def frames(self) -> tuple[Frame[Any], ...]:
        """The history up to the frame on show."""
        frames = self.study.frames if self.study else ()
        return frames if self.past is None else frames[: self.past + 1]

    @property
    def frame(self) -> Frame[Any]:
        assert self.study is not None
        return self.study.frames[-1 if self.past is None else self.past]

    @property
    def held_out(self) -> Table | None:
        """The held-out cases that the model has never been trained on."""
        if not (self.study and self.dataset):
            return None
        seen = self.project.seen_by(self.study)
        if (key := (self.dataset, len(seen), self.current)) not in self._held:
            self._held.clear()
            self._held[key] = self.dataset.held_out(seen)
        return self._held[key]

    def start(self, project: Project, current: str = "", path: Path | None = None) -> None:
        """Put another project in place of this one."""
        self.editing.emit()
        self.stack.clear()
        self.saved, self.path, self.current, self.selected, self.case = project, path, "", None, None
        self.show_project(project, current)

    def show_project(self, project: Project, current: str) -> None:
        dataset, shown = self.dataset, self.current
        self.project, self.past = project, None
        self.current = current if current in project.studies else next(iter(project.studies), "")
        if self.current != shown:
            self.selected = None
        if self.current != shown or (dataset and dataset.table) is not (self.dataset and self.dataset.table):
            self.case = None
        self.changed.emit()

    def commit(self, text: str, project: Project, gesture: Hashable = None, current: str = "") -> None:
        """Commands of one `gesture`, such as a run or a drag, undo together."""
        if project is not self.project:
            self.stack.push(_Command(self, text, (project, current or self.current), gesture))

    def apply(self, text: str, change: Change, gesture: Hashable = None, *, rewind: bool = True) -> bool:
        """Make a change to what is on show. Within a `gesture`, each change replaces the one before."""
        self.editing.emit()
        origin, going_on = self.project, False
        if gesture is not None and self._gesture and self._gesture[::2] == (gesture, origin) and self.past is None:
            origin, going_on = self._gesture[1], True
        elif rewind and self.study:
            origin = origin.rewound(self.current, self.past)
        try:
            project = change(origin)
        except InputError as error:
            self.refused.emit(error.cause)
            self.changed.emit()
            return False
        past, self._gestures = self.past, self._gestures + (not going_on)
        if project is not origin or going_on:
            self.commit(text, project, None if gesture is None else self._gestures)
            self._gesture = gesture, origin, project
        if not rewind and past is not None:
            self.look_at(past)
        return True

    def end_gesture(self) -> None:
        self._gesture = None

    def add(self, text: str, make: Callable[[Project], tuple[Project, str]]) -> bool:
        """Add a study, and show it."""
        self.editing.emit()
        try:
            project, id_ = make(self.project)
        except InputError as error:
            self.refused.emit(str(error))
            return False
        self.commit(text, project, current=id_)
        return True

    def switch_to(self, id_: str) -> None:
        if id_ != self.current:
            self.show_project(self.project, id_)

    def look_at(self, frame: int | None) -> None:
        """Only looks: nothing changes until the user edits or trains from there."""
        self.past = frame if self.study and frame is not None and frame < len(self.study.frames) - 1 else None
        self.changed.emit()

    def select(self, item: Item | None) -> None:
        self.selected = item
        self.end_gesture()
        self.changed.emit()

    def select_case(self, case: Case | None) -> None:
        self.case = case
        self.select(None)

    def select_row(self, table: Table, row: int) -> None:
        self.select_case(Case(table.take(np.array([row])), table.case_name(row)))
