"""A race: two runs kept at the same epoch. It changes nothing in the project."""

from functools import partial
from threading import Lock
from time import perf_counter
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer

from app.training import BATCH_SECONDS, CASCADE_FACTOR, SPEEDS
from model.progress import Progress
from model.project.run import Run
from model.project.study import CascadeStudy, Frame, Study
from model.project.thinning import thinned
from views.frames import FramePainter
from views.race import RaceDialog
from views.widgets.canvas import Message, Picture

if TYPE_CHECKING:
    from app.workbench import Workbench

_Leg = tuple[list[Frame[Any]], Picture]  # one racer's new frames, and its picture after them


class Race:
    def __init__(self, bench: "Workbench", racers: list[tuple[Study, Run]]) -> None:
        self.jobs, self.runs = bench.session.jobs, [run for _, run in racers]
        self._turn = Lock()  # A dropped batch may still be finishing with the runs.
        self.frames: list[list[Frame[Any]]] = [[study.last] for study, _ in racers]
        self._painters, self._drawn = [FramePainter(frames[0]) for frames in self.frames], False
        self.dialog = RaceDialog(bench.window, [study.name for study, _ in racers], len(SPEEDS))
        self._factor = CASCADE_FACTOR if isinstance(racers[0][0], CascadeStudy) else 1
        self._job, self._epoch, self._time = f"race {id(self)}", 0.0, perf_counter()
        self._timer = QTimer(self.dialog, interval=40)
        self._timer.timeout.connect(lambda: self._tick())  # noqa: PLW0108 (the lambda keeps this object alive)
        self.dialog.finished.connect(self._stop)
        self.dialog.again_wanted.connect(self._start)
        self.dialog.speed.setValue(bench.runner.speed)
        self._start()
        self.dialog.show()

    def _start(self) -> None:
        self._stop()
        self.frames = [frames[:1] for frames in self.frames]
        self._epoch, self._time = 0.0, perf_counter()
        self.dialog.pause.setChecked(False)
        self._drawn = False
        self.dialog.show_runs(self.frames, [Message("")] * len(self.frames))
        self._timer.start()

    def _stop(self) -> None:
        self._timer.stop()
        self.jobs.cancel(self._job)

    def _tick(self) -> None:
        elapsed, self._time = perf_counter() - self._time, perf_counter()
        lasts = [frames[-1] for frames in self.frames]
        going = [last.state.epoch for last in lasts if not last.state.done]
        if not going and self._drawn:
            self._timer.stop()
        elif not self.dialog.pause.isChecked() and self._job not in self.jobs.running:
            goal = self._epoch = min(
                self._epoch + elapsed * SPEEDS[self.dialog.speed.value()] * self._factor, min(going, default=0) + 60
            )
            self.jobs.run(self._job, partial(self._advance, lasts, goal if self._drawn else 0), self._land)

    def _advance(self, lasts: list[Frame[Any]], goal: float, progress: Progress) -> list[_Leg]:
        """On the worker, which also lays out the pictures."""
        legs = []
        with self._turn:
            for run, painter, last in zip(self.runs, self._painters, lasts, strict=True):
                progress(0)
                batch = run.advance(last, goal - last.state.epoch, BATCH_SECONDS, progress=progress)
                legs.append((batch, painter.picture(batch[-1] if batch else last)))
        return legs

    def _land(self, legs: list[_Leg]) -> None:
        for frames, (batch, _) in zip(self.frames, legs, strict=True):
            frames[:] = thinned((*frames, *batch))
        if not self._drawn or any(batch for batch, _ in legs):
            self._drawn = True
            self.dialog.show_runs(self.frames, [picture for _, picture in legs])
