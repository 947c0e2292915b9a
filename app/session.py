"""The open project, its one undo stack, and what the user is looking at."""

from collections import deque
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from app.jobs import Jobs
from model.data.table import Table
from model.errors import InputError
from model.project.dataset import Dataset
from model.project.project import Project
from model.project.study import Frame, RuleStudy, Study
from views.selection import Case, Item

Change = Callable[[Project], Project]
EDITING, WARMING = "Editing", "warm up"  # the names of jobs
# Past either, an edit or a layout takes too long for the GUI thread.
MANY_RULES, MANY_CELLS = 400, 2_000_000


class _Edit(NamedTuple):
    text: str
    change: Change
    gesture: Hashable
    rewind: bool
    then: Callable[[], object]
    study: str  # the one on show when it was made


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


class Session(QObject):
    changed = Signal()
    editing = Signal()  # just before the user changes the project
    refused = Signal(str)
    started = Signal()  # another project, so that nothing need hold the last one's cases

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
        self._latest: _Command | None = None
        self._waiting: deque[tuple[Hashable, Callable[[], object]]] = deque()  # each with its gesture
        self._held: dict[object, Table] = {}
        self.jobs.measured.connect(self.changed)
        self.jobs.refused.connect(lambda error: self.refused.emit(str(error)))

    @property
    def modified(self) -> bool:
        return self.project is not self.saved or self.busy

    @property
    def busy(self) -> bool:
        """Whether an edit is still on its way."""
        return EDITING in self.jobs.running

    @property
    def dragging(self) -> bool:
        """Whether the project is the outcome of a gesture that may go on."""
        return bool(self._gesture and self._gesture[0] is not None and self._gesture[2] is self.project)

    @property
    def compiling(self) -> bool:
        """Whether calling a kernel may mean waiting seconds for the compiler."""
        return WARMING in self.jobs.running

    @property
    def large(self) -> bool:
        rules = len(self.frame.state.model.cf) if isinstance(self.study, RuleStudy) else 0
        table = self.dataset.table if self.dataset else Table(())
        return rules > MANY_RULES or len(table) * max(rules, len(table.columns)) > MANY_CELLS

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
        self.jobs.cancel(EDITING)
        self.jobs.forget()
        self._waiting.clear()
        self._held.clear()
        self.stack.clear()
        self.started.emit()
        self.saved, self.path, self.current, self.selected, self.case = project, path, "", None, None
        self._gesture = self._latest = None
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
        if project is self.project:
            return
        after, latest = (project, current or self.current), self._latest
        if gesture is not None and latest and latest.gesture == gesture and not self.stack.canRedo():
            latest.after = after  # PySide never frees a command that Qt has merged, nor so its projects.
            latest.redo()
        else:
            self._latest = _Command(self, text, after, gesture)
            self.stack.push(self._latest)

    def in_turn(self, action: Callable[[], object], gesture: Hashable = None) -> None:
        """Call `action` now, or else once the edits before it have landed. It overtakes any of its own `gesture`."""
        if not self.busy:
            action()
            return
        if gesture is not None and self._waiting and self._waiting[-1][0] == gesture:
            self._waiting.pop()
        self._waiting.append((gesture, action))

    def apply(
        self,
        text: str,
        change: Change,
        gesture: Hashable = None,
        *,
        rewind: bool = True,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """Make a change to what is on show, and `then` go on. Within a `gesture`, each change replaces the one before.

        In a large study, `change` runs later and on a worker, so it must read nothing but its project.
        """
        self.editing.emit()
        self.in_turn(partial(self._begin, _Edit(text, change, gesture, rewind, then, self.current)), gesture)

    def _begin(self, edit: _Edit) -> None:
        before = origin = self.project
        if edit.study and edit.study not in before.studies:
            return
        open_ = self._gesture if edit.gesture is not None and self.past is None else None
        if going_on := open_ if open_ and open_[::2] == (edit.gesture, before) else None:
            origin = going_on[1]
        elif edit.rewind and self.study and edit.study == self.current:
            origin = origin.rewound(self.current, self.past)

        def attempt(_progress: object = None) -> Project | Exception:
            try:
                return edit.change(origin)
            except Exception as error:  # noqa: BLE001 (raised again as it lands)
                return error

        def land(outcome: Project | Exception) -> None:
            try:
                if self.project is before:
                    self._land(edit, origin, outcome, going_on=bool(going_on))
                else:
                    self._begin(edit)
            finally:
                while self._waiting and not self.busy:
                    self._waiting.popleft()[1]()

        if self.large or self.compiling:
            self.jobs.run(EDITING, attempt, land)
        else:
            self._land(edit, origin, attempt(), going_on=bool(going_on))

    def _land(self, edit: _Edit, origin: Project, outcome: Project | Exception, *, going_on: bool) -> None:
        self.changed.emit()
        if isinstance(outcome, InputError):
            self.refused.emit(outcome.cause)
            return
        if isinstance(outcome, Exception):
            raise outcome
        past, self._gestures = self.past, self._gestures + (not going_on)
        if outcome is not origin or going_on:
            self.commit(edit.text, outcome, None if edit.gesture is None else self._gestures)
            self._gesture = edit.gesture, origin, outcome
        if not edit.rewind and past is not None:
            self.look_at(past)
        if edit.study == self.current:
            edit.then()

    def end_gesture(self) -> None:
        self.in_turn(partial(setattr, self, "_gesture", None))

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
