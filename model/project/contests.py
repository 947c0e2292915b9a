"""The recruitment contests in a cascade's history."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import numpy as np

from ..arrays import Floats
from ..cascade.trainer import CascadeState
from ..words import brief, percent
from .study import Frame, approximates

Frames = Sequence[Frame[CascadeState]]


@dataclass(frozen=True)
class PastContest:
    during: Frames
    after: Frames  # up to the next contest

    @property
    def names(self) -> list[str]:
        contest = self.during[-1].state.contest
        return contest.pool.names if contest else []

    @property
    def winner(self) -> int | None:
        contest, shape = self.during[-1].state.contest, self.during[-1].state.shape
        if contest is None or not self.after or len(units := self.after[0].state.shape.units) <= len(shape.units):
            return None
        candidates = (contest.pool.unit(contest.best_weights, index) for index in range(len(self.names)))
        return next((i for i, unit in enumerate(candidates) if np.array_equal(unit.weights, units[-1].weights)), None)

    @property
    def winner_name(self) -> str:
        winner = self.winner
        return self.names[winner] if winner is not None else "no recruit" if self.after else "under way"

    @property
    def measure(self) -> str:
        """The regularized method's sources compete at once, and by another score than trained candidates."""
        state = self.during[-1].state
        at_once = state.plan is not None and state.contest and all(group.source for group in state.contest.pool.groups)
        return "fall in loss on unseen cases" if at_once else "score G"

    def scores(self) -> tuple[Floats, Floats]:
        """The epochs, and each candidate's score at each."""
        epochs = np.array([frame.state.epoch for frame in self.during], float)
        return epochs, np.array([frame.state.contest.scores for frame in self.during if frame.state.contest])

    def outcome(self) -> str:
        before, winner = self.during[-1], self.winner
        if winner is None or before.state.contest is None:
            return (
                "Nobody was recruited."
                if self.after
                else "To recruit another candidate, pause, and select it in the Network tab."
            )
        best = before.state.contest.best_scores
        recruit = self.after[0].state.shape.units[-1]
        then = [frame for frame in self.after if recruit in frame.state.shape.units][-1]
        rival = max((i for i in range(len(best)) if i != winner), key=lambda i: best[i], default=None)
        against = "" if rival is None else f", against {best[rival]:.3g} for {self.names[rival]}"
        measure, shown = ("R²", partial(brief, decimals=3)) if approximates(before) else ("the accuracy", percent)
        won = f"{self.names[winner]} was recruited with {best[winner]:.3g}{against}."
        if len(self.after) == 1:
            return f"{won} The outputs have yet to train with it."
        return (
            f"{won} The training error then went from {before.state.error:.3g} to {then.state.error:.3g}, "
            f"and {measure} from {shown(before.training)} to {shown(then.training)}."
            + " It was dropped again, because it did not help on the validation cases."
            * (then is not self.after[-1])
        )


def contests(frames: Frames) -> list[PastContest]:
    runs = [list(run) for _, run in groupby(frames, lambda frame: frame.state.contest and frame.state.contest.pool)]
    return [
        PastContest(run, following if following and not following[0].state.contest else [])
        for run, following in zip(runs, [*runs[1:], []], strict=True)
        if run[0].state.contest
    ]
