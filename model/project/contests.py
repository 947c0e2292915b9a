"""The recruitment contests in a cascade's history."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

import numpy as np

from ..arrays import Floats
from ..cascade.prototypes import Prototypes
from ..cascade.trainer import CascadeState
from ..events import Event, Kind
from ..words import brief, percent
from .study import Frame, approximates

Frames = Sequence[Frame[CascadeState]]


@dataclass(frozen=True)
class PastContest:
    during: Frames
    after: Frames  # up to the next contest
    dropped: str = ""  # why its recruit is gone again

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
            return f"{won} {self.dropped or 'The outputs have yet to train with it.'}"
        return (
            f"{won} The training error then went from {before.state.error:.3g} to {then.state.error:.3g}, "
            f"and {measure} from {shown(before.training)} to {shown(then.training)}. {self.dropped}"
        ).rstrip()


@dataclass(frozen=True)
class ToldContest:
    """One whose frames were thinned out of a long history. The event of its recruit is left."""

    event: Event
    dropped: str = ""

    @property
    def winner_name(self) -> str:
        return self.event.text.removeprefix("Recruited ").rpartition(" as unit ")[0]

    def outcome(self) -> str:
        others = "; ".join(f"{name} ({score:.3g})" for name, score in self.event.runners_up)
        figures = f"It scored {self.event.gain:.3g}" + f", ahead of {others}" * bool(others)
        return f"{self.event.text} {figures}. {self.dropped}".rstrip()


def _why_dropped(state: CascadeState, place: int) -> str:
    """Nothing while the recruit at `place` is still there."""
    units = state.shape.units
    if place < len(units):
        return "It gave its place to the prototypes." * isinstance(units[place].source, Prototypes)
    if state.plan and state.plan.final:
        return "It was dropped again, because it did not help on the validation cases."
    return "It was dropped again, along with the prototypes before it."


def contests(frames: Frames) -> list[PastContest | ToldContest]:
    runs = [list(run) for _, run in groupby(frames, lambda frame: frame.state.contest and frame.state.contest.pool)]
    found: list[PastContest | ToldContest] = []
    standing: list[tuple[int, int]] = []  # for each recruit still there, its contest and its place among the units
    for run, following in zip(runs, [*runs[1:], []], strict=True):
        first = run[0].state
        told = [event for _, event in run[0].earlier if event.kind == Kind.RECRUITED and event.gain is not None]
        for place, event in enumerate(told, len(first.shape.units) - len(told)):
            standing.append((len(found), place))
            found.append(ToldContest(event))
        for frame in run:
            while standing and (why := _why_dropped(frame.state, standing[-1][1])):
                index = standing.pop()[0]
                found[index] = replace(found[index], dropped=why)
        if first.contest:
            # Another source may compete at once, with no output phase between.
            after = following[:1] if following and following[0].state.contest else following
            if after and len(after[0].state.shape.units) > len(first.shape.units):
                standing.append((len(found), len(first.shape.units)))
            found.append(PastContest(run, after))
    return found
