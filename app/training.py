"""Running a trainer at the chosen speed, off the GUI thread."""

from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from app.session import Session
from model.errors import InputError
from model.progress import Progress
from model.project import study_edits
from model.project.project import Project
from model.project.run import Run, is_change
from model.project.study import CascadeStudy, Frame, Study
from model.project.thinning import Frames, thinned

SPEEDS = (1, 2, 4, 8, 15, 30, 60, 150, 400, float("inf"))  # epochs a second
CASCADE_FACTOR = 5  # A cascade's epochs change less.
BATCH_SECONDS = 0.03
DWELL_SECONDS = 1.2  # on a change of structure, so that it can be seen
LATE_SECONDS = 0.5  # after which a step is noticeably overdue
HOLD_SECONDS = 0.5  # after an edit, so that a drag is not interrupted


class Runner(QObject):
    """Each batch of steps is a pure function of the last frame, so pausing just drops the batch in flight."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.speed = session, 3
        self.held = False  # while the user holds a slider
        self._goal = ""  # "step", "change", "end", or nothing while paused
        self._study, self._gesture, self._due = "", object(), 0.0
        self._run: tuple[object, Run] | None = None
        self._timer = QTimer(self, interval=8)
        self._timer.timeout.connect(self._tick)
        session.editing.connect(self._hold)

    @property
    def running(self) -> bool:
        return bool(self._goal)

    @property
    def late(self) -> bool:
        return self.running and perf_counter() > self._due + LATE_SECONDS

    def go(self, goal: str) -> None:
        """Go on from the frame on show. A run that this cuts off is kept as a version."""
        session = self.session
        if session.study is None or session.frame.state.done:
            return
        self.pause()
        self._goal, self._study, self._gesture, self._due = goal, session.current, object(), perf_counter()
        session.commit("Train", session.project.rewound(session.current, session.past), self._gesture)
        self._timer.start()
        self._tick()
        self.changed.emit()

    def toggle(self) -> None:
        if self.running:
            self.pause()
        else:
            self.go("end")

    def pause(self) -> None:
        self.session.jobs.cancel("train")
        self._timer.stop()
        self._goal, self._run = "", None
        self.changed.emit()

    def _hold(self) -> None:
        self.session.jobs.cancel("train")
        self._due = perf_counter() + HOLD_SECONDS

    def _rate(self, study: Study) -> float:
        return SPEEDS[self.speed] * (CASCADE_FACTOR if isinstance(study, CascadeStudy) else 1)

    def _tick(self) -> None:
        session, study, now = self.session, self.session.study, perf_counter()
        if study is None or session.current != self._study or session.past is not None or study.last.state.done:
            self.pause()
        elif self.held or session.busy:
            self._due = now
        elif now >= self._due and "train" not in session.jobs.running:
            rate = self._rate(study) * (4 if self._goal == "change" else 1)
            steps = 1 if self._goal == "step" else max(min(now - self._due + 1e-9, 0.1) * rate, 1)
            until = is_change if self._goal == "change" or rate < SPEEDS[-1] else None
            work = partial(self._advance, session.project, study, steps, until)
            session.jobs.run("train", work, partial(self._land, study.last, rate), self._fail)

    def _advance(
        self,
        project: Project,
        study: Study,
        steps: float,
        until: Callable[[Frame[Any]], bool] | None,
        progress: Progress,
    ) -> list[Frame[Any]]:
        """On the worker. The run is taken while in use, because a dropped batch may still be finishing with it."""
        progress(0)
        offered = [project.studies[id_].last for id_ in getattr(study, "offered", ()) if id_ in project.studies]
        key = (self._gesture, project.data_of(study), study.settings, getattr(study, "offered", None), offered)
        taken, self._run = self._run, None
        run = taken[1] if taken and taken[0] == key else Run(project, study)
        frames = run.advance(study.last, steps, BATCH_SECONDS, until, progress)
        progress(0)  # A run holds much memory, and is not kept past a pause.
        self._run = key, run
        return frames

    def _land(self, start: Frame[Any], rate: float, frames: list[Frame[Any]]) -> None:
        session = self.session
        if session.study is None or session.study.last is not start or session.past is not None:
            self.pause()
            return
        session.commit("Train", study_edits.extend(session.project, session.current, frames), self._gesture)
        changed = is_change(frames[-1])
        dwell = DWELL_SECONDS * min(1, 8 / SPEEDS[self.speed]) if changed else 0
        self._due = max(self._due + len(frames) / rate, perf_counter() - 0.1) + dwell
        if self._goal == "step" or (self._goal == "change" and changed) or frames[-1].state.done:
            self.pause()

    def _fail(self, error: InputError) -> None:
        self.pause()
        self.session.refused.emit(error.cause)

    def finish(self, id_: str) -> None:
        """Train another study to its end, at full speed, while this one stays on show."""
        session, project = self.session, self.session.project
        study = project.studies[id_]

        def work(progress: Progress) -> Frames:
            run, frames = Run(project, study), tuple[Frame[Any], ...]([study.last])
            while batch := run.advance(frames[-1], SPEEDS[-1], BATCH_SECONDS, None, progress):
                progress(0)
                frames = thinned((*frames, *batch))
            return frames[1:]

        def land(frames: Frames) -> None:
            if id_ in session.project.studies and session.project.studies[id_].last is study.last:
                session.apply(f"Train {study.name}", lambda now: study_edits.extend(now, id_, frames), rewind=False)
            session.changed.emit()

        session.jobs.run(f"finish {id_}", work, land)
        session.changed.emit()
