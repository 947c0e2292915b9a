"""Decisions, and how good they are."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Floats, Ints, Mask
from .data.table import Table
from .words import fold

UNDECIDED = -1


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's answers for a table. A function approximator has one output and no `choice`."""

    table: Table
    classes: tuple[str, ...]
    scores: Floats  # classes × cases
    choice: Ints | None  # the winning class of each case, or UNDECIDED

    def answer(self, row: int) -> str:
        if self.choice is None:
            return f"{self.scores[0, row]:.6g}"
        return "undecided" if self.choice[row] == UNDECIDED else self.classes[self.choice[row]]

    @cached_property
    def right(self) -> Mask:
        return np.asarray(self.choice == self.table.truth(self.classes))

    @property
    def accuracy(self) -> float:
        """The share of labelled cases that are right. For an approximator, R²."""
        if self.table.target is None or not (known := self.table.target.known).any():
            return float("nan")
        if self.choice is None:
            return r_squared(self.scores[0, known], self.table.target.numbers()[known])
        return float(self.right[known].mean())

    def take(self, rows: Ints) -> "Predictions":
        choice = None if self.choice is None else self.choice[rows]
        return Predictions(self.table.take(rows), self.classes, self.scores[:, rows], choice)

    def confusion(self) -> "Confusion":
        assert self.choice is not None
        truth = self.table.truth(self.classes)
        strangers = set(self.table.labels.codes[(truth < 0) & self.table.labels.known].tolist())
        known = {fold(name) for name in self.classes}
        extra = [value for i, value in enumerate(self.table.labels.values or ()) if i in strangers]
        classes = (*self.classes, *(name for name in extra if fold(name) not in known))
        return Confusion(classes, self.table.truth(classes), self.choice)


@dataclass(frozen=True, eq=False)
class Confusion:
    """True classes against answers."""

    classes: tuple[str, ...]
    truth: Ints
    choice: Ints

    @cached_property
    def counts(self) -> Ints:
        """A row per true class and a column per answer. The last column counts the undecided."""
        counts = np.zeros((len(self.classes), len(self.classes) + 1), np.intp)
        np.add.at(counts, (self.truth[self.truth >= 0], self.choice[self.truth >= 0]), 1)
        return counts

    @property
    def cases(self) -> int:
        return int(self.counts.sum())

    @property
    def right(self) -> int:
        return int(self.counts.trace())

    @property
    def undecided(self) -> int:
        return int(self.counts[:, -1].sum())

    @property
    def precision(self) -> Floats:
        return _share(self.counts.diagonal(), self.counts.sum(axis=0)[:-1])

    @property
    def recall(self) -> Floats:
        return _share(self.counts.diagonal(), self.counts.sum(axis=1))


def _share(part: Ints, whole: Ints) -> Floats:
    return np.where(whole > 0, part / np.maximum(whole, 1), np.nan)


def softmax(logits: Floats) -> Floats:
    """Classes × cases."""
    odds = np.exp(logits - logits.max(axis=0))
    return np.asarray(odds / odds.sum(axis=0))


def r_squared(fitted: Floats, actual: Floats) -> float:
    spread = float(((actual - actual.mean()) ** 2).sum())
    return 1 - float(((fitted - actual) ** 2).sum()) / spread if spread else float("nan")


def wilson_interval(right: int, cases: int) -> tuple[float, float]:
    """The 95% Wilson score interval of an accuracy."""
    z2 = 1.959964**2
    centre = (right + z2 / 2) / (cases + z2)
    half = (z2 * (right * (cases - right) / cases + z2 / 4)) ** 0.5 / (cases + z2)
    return max(centre - half, 0.0), 1.0 if right == cases else centre + half
