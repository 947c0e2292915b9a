"""A model with its data, its settings and its whole history."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, TypeVar

from ..cascade.network import Source
from ..cascade.rule_source import RuleSource
from ..cascade.trainer import CascadeSettings, CascadeState
from ..data.seen import NOTHING_SEEN, Seen
from ..events import Event
from ..rapture.engine import Engine
from ..rapture.trainer import RaptureSettings, RaptureState
from ..rules.syntax import RuleBase
from ..words import brief, percent

State = TypeVar("State", RaptureState, CascadeState)
NAN = float("nan")


@dataclass(frozen=True, eq=False)
class Prior:
    """The expert's rules: as first written, with hand edits and accepted changes. Reset returns to them."""

    base: RuleBase
    seen: Seen = NOTHING_SEEN  # the cases behind accepted changes


@dataclass(frozen=True, eq=False, slots=True)
class Frame(Generic[State]):
    """One moment of a history. Its accuracies are NaN where there are no such cases."""

    state: State
    training: float = NAN
    held_out: float = NAN
    prior: Prior | None = None  # of a rule base
    earlier: tuple[tuple[int, Event], ...] = ()  # with their epochs: the events of frames thinned out just before it

    @property
    def story(self) -> tuple[tuple[int, Event], ...]:
        """Each event since the frame before, with its epoch."""
        events: tuple[Event, ...] = self.state.events
        return (*self.earlier, *((self.state.epoch, event) for event in events)) if events else self.earlier


@dataclass(frozen=True)
class Draft:
    """Text as the user typed it, and the rule base that it was typed over or, if `applied`, that it gave."""

    text: str
    base: RuleBase
    applied: bool


class Place(NamedTuple):
    """Where a node is drawn. A finding's label stands `reach` further left, behind its neighbours."""

    x: float
    y: float
    reach: float = 0.0


@dataclass(frozen=True, eq=False)
class _Study(Generic[State]):
    name: str
    frames: tuple[Frame[State], ...]
    data: str = ""  # the id of its dataset
    version_of: str = ""  # the id of the study that it is an earlier run of
    hint: str = ""  # what to try with a sample

    @property
    def last(self) -> Frame[State]:
        return self.frames[-1]

    def events(self) -> Iterator[tuple[int, int, Event]]:
        """Each event, after the index of its frame and its epoch."""
        return ((index, epoch, event) for index, frame in enumerate(self.frames) for epoch, event in frame.story)


@dataclass(frozen=True, eq=False)
class RuleStudy(_Study[RaptureState]):
    settings: RaptureSettings = field(default_factory=RaptureSettings)
    draft: Draft | None = None
    places: Mapping[str, Place] = field(default_factory=dict)  # once the user has moved a node
    collapsed: frozenset[str] = frozenset()

    @property
    def engine(self) -> Engine:
        return self.last.state.model

    @property
    def prior(self) -> Prior:
        assert self.last.prior is not None
        return self.last.prior

    @property
    def offerable(self) -> bool:
        return len(self.engine.cf) > 0

    def source(self, trained_on: str = "") -> Source | None:
        seen = self.last.state.seen
        return RuleSource(self.engine, self.name, trained_on * bool(seen), seen) if self.offerable else None


@dataclass(frozen=True, eq=False)
class CascadeStudy(_Study[CascadeState]):
    settings: CascadeSettings = field(default_factory=CascadeSettings)  # without offers
    offered: Mapping[str, tuple[tuple[str, str], ...]] = field(default_factory=dict)  # study ids, with input mappings

    @property
    def offerable(self) -> bool:
        return bool(self.last.state.shape.trained_on)

    def source(self, _trained_on: str = "") -> Source | None:
        return replace(self.last.state.model, name=self.name) if self.offerable else None


Study = RuleStudy | CascadeStudy


def approximates(frame: Frame[Any]) -> bool:
    """Whether its accuracies are R², for a numeric target."""
    return isinstance(frame.state, CascadeState) and frame.state.shape.scale is not None


def status(frame: Frame[Any], *, past: bool = False) -> str:
    """`Adjusting CFs · epoch 42 · 91% training · 88% held-out`"""
    shares = [
        (name, share) for name, share in (("training", frame.training), ("held-out", frame.held_out)) if share == share
    ]
    figures = [f"{f'R² {brief(share, 3)}' if approximates(frame) else percent(share)} {name}" for name, share in shares]
    return " · ".join(["Looking back"] * past + [frame.state.phase.value, f"epoch {frame.state.epoch:,}", *figures])
