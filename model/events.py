"""What trainers and editors report."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    ADDED = "added"
    DELETED = "deleted"
    MOVED = "moved"  # a threshold
    UNDONE = "undone"
    RECRUITED = "recruited"
    PHASE = "phase"
    CASE = "case"
    EDITED = "edited"
    STOPPED = "stopped"


@dataclass(frozen=True)
class Event:
    """One thing that happened, with its reason and figures."""

    kind: Kind
    text: str
    detail: str = ""
    rules: tuple[str, ...] = ()  # ids of the rules concerned
    cases: tuple[str, ...] = ()  # names of the cases behind it
    gain: float | None = None  # information gain in bits, or a candidate's score
    runners_up: tuple[tuple[str, float], ...] = ()

    @property
    def structural(self) -> bool:
        return self.kind in (Kind.ADDED, Kind.DELETED, Kind.MOVED, Kind.UNDONE, Kind.RECRUITED)
