"""Training a study: the trainer sees the training cases, and this watches the held-out ones from outside."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np

from ..cascade.trainer import CascadeState, Gauge
from ..cascade.trainer import Phase as CascadePhase
from ..data.seen import Seen
from ..data.table import Table
from ..errors import InputError
from ..learners import cascade_trainer, rapture_trainer
from ..progress import Progress, unwatched, watched
from ..rapture.rescoring import rescored
from ..rapture.trainer import RaptureState
from ..threads import one_blas_thread
from .project import Project
from .study import NAN, Frame, RuleStudy, Study


class Run:
    """Serves for as long as the study's data and settings stay the same."""

    def __init__(self, project: Project, study: Study, seen: Seen | None = None) -> None:
        """`seen` are the cases that cannot count as held out: by default, those that the study has seen."""
        dataset = project.data_of(study)
        if dataset is None:
            raise InputError("There are no cases to learn from yet. Open a table of cases first.")
        self.held: Table = dataset.held_out(project.seen_by(study) if seen is None else seen)
        self.trainer: Any = (
            rapture_trainer(dataset.training, study.settings)
            if isinstance(study, RuleStudy)
            else cascade_trainer(dataset.training, project.cascade_settings(study))
        )
        self._gauge = Gauge(self.held)
        self._truth: tuple[object, np.ndarray] = (None, np.empty(0))

    def frame(self, state: Any, before: Frame[Any] | None = None) -> Frame[Any]:
        """`state` with its accuracies."""
        prior = before.prior if before else None
        if isinstance(state, RaptureState):
            return Frame(state, 1 - state.now.wrong / len(self.trainer.table), self._rules_held_out(state), prior)
        assert isinstance(state, CascadeState)
        if before and state.phase == CascadePhase.INPUT and before.state.shape is state.shape:
            return Frame(state, state.accuracy, before.held_out)
        return Frame(
            state, state.accuracy, self._gauge.measure(state.shape, state.weights)[1] if len(self.held) else NAN
        )

    def _rules_held_out(self, state: RaptureState) -> float:
        if not len(self.held):
            return NAN
        if self._truth[0] != state.model.classes:
            self._truth = state.model.classes, self.held.truth(state.model.classes)
        choice = rescored(state.model, self.held).choice
        return float(np.count_nonzero(choice == self._truth[1]) / len(self.held))

    @one_blas_thread()
    def advance(
        self,
        frame: Frame[Any],
        steps: float,
        seconds: float,
        until: Callable[[Frame[Any]], bool] | None = None,
        progress: Progress = unwatched,
    ) -> list[Frame[Any]]:
        """Up to `steps` more frames, for about `seconds` at most. A long step reports to `progress`."""
        frames: list[Frame[Any]] = []
        deadline = perf_counter() + seconds
        while not frame.state.done and len(frames) < steps:
            with watched(progress):
                state = self.trainer.step(frame.state)
            frames.append(frame := self.frame(state, frame))
            if perf_counter() > deadline or (until and until(frame)):
                break
        return frames


def is_change(frame: Frame[Any]) -> bool:
    return any(event.structural for event in frame.state.events)
