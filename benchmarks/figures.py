"""Timing, and a figure as a row of a Markdown table."""

from collections.abc import Callable
from dataclasses import dataclass
from time import process_time

HEADING = "| Work | priorbench | Peer | Ratio | Target |\n|---|---|---|---|---|"


def cpu_seconds(work: Callable[[], object], repeats: int = 5, calls: int = 1) -> float:
    """The least CPU time, over all threads, of `repeats` tries. A slower try met a compiler or another program.

    Another thread's time is booked late, so a try of very short work must be the mean of many `calls`.
    """
    times = []
    for _ in range(repeats):
        start = process_time()
        for _ in range(calls):
            work()
        times.append((process_time() - start) / calls)
    return min(times)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


@dataclass(frozen=True)
class Figure:
    work: str
    ours: str
    target: str = ""
    met: bool = True
    peer: str = ""
    ratio: str = ""

    def __str__(self) -> str:
        return f"| {self.work} | {self.ours} | {self.peer} | {self.ratio} | {self.target}{', short' * (not self.met)} |"


def versus(work: str, ours: float, peer: str, theirs: float, times: int) -> Figure:
    ratio = theirs / ours
    return Figure(work, duration(ours), f"{times}×", ratio >= times, f"{peer} {duration(theirs)}", f"{ratio:.1f}×")


def within(work: str, seconds: float, limit: float) -> Figure:
    return Figure(work, duration(seconds), duration(limit), seconds <= limit)
