"""What an experiment is, and running its trials in parallel."""

import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from itertools import islice
from time import sleep
from typing import Any, NamedTuple

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

from ..arrays import Floats
from ..cascade.network import Source
from ..data.split import Split
from ..data.table import Table
from ..progress import checkpoint
from ..rules.syntax import RuleBase

Record = dict[str, Any]  # one trained model's figures
Trial = Callable[[], list[Record]]  # can be pickled, and depends on nothing but its own arguments
_POLL_SECONDS = 0.01


@dataclass(frozen=True)
class Setup:
    seed: int = 0
    quick: bool = False
    table: Table | None = None  # the user's own, with what goes with it
    rules: RuleBase | None = None
    sources: tuple[Source, ...] = ()
    group: str = ""

    def split(self, trial: int, share: float = 0.0) -> Split:
        return Split(share, self.group, self.trial_seed(trial))

    def trial_seed(self, trial: int) -> int:
        return self.seed * 10_000 + trial


class Line(NamedTuple):
    name: str
    x: Floats
    y: Floats
    spread: Floats | None = None  # half of the 95% interval
    bold: bool = False


class Plot(NamedTuple):
    title: str
    x_name: str
    y_name: str
    lines: Sequence[Line]
    groups: Sequence[str] = ()


class Summary(NamedTuple):
    title: str
    rows: Sequence[Sequence[str]]  # the first holds the headings


@dataclass(frozen=True)
class Report:
    plots: list[Plot] = field(default_factory=list)
    summaries: list[Summary] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        parts = []
        for title, rows in self.summaries:
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            lines = [
                "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows
            ]
            parts.append("\n".join([title, *lines]))
        return "\n\n".join([*parts, *self.notes])


@dataclass(frozen=True)
class Experiment:
    title: str
    about: str
    trials: Callable[[Setup], list[Trial]]
    report: Callable[[list[Record]], Report]  # also of the records so far
    own: bool = False  # whether it takes the user's cases


def _run(trial: Trial) -> list[Record]:
    # One thread each, so that sums are taken in the same order with any number of workers.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        return trial()


def run_trials(trials: list[Trial], jobs: int = 0, *, in_process: bool = True) -> Generator[list[Record], None, None]:
    """Each trial's records, in order. `jobs` is 0 for one worker per core. Closing the iterator stops the workers.

    A single worker is this process, unless `in_process` is off. The wait for a trial is a checkpoint.
    """
    workers = jobs or cpu_count()
    if workers == 1 and in_process:
        yield from map(_run, trials)
        return
    pool, left, begun = ProcessPoolExecutor(workers), iter(trials), deque[Future[list[Record]]]()
    try:
        while True:
            room = 2 * workers - sum(not future.done() for future in begun)
            begun.extend(pool.submit(_run, trial) for trial in islice(left, room))
            if not begun:
                return
            if wait([begun[0]], _POLL_SECONDS).done:
                yield begun.popleft().result()
            checkpoint()
    finally:
        # loky cannot kill its workers while it has trials that it has not queued for them.
        while not all(future.running() or future.done() for future in begun):
            sleep(0.001)
        pool.shutdown(kill_workers=True)


def record_rows(records: list[Record]) -> Iterator[list[str | float]]:
    """A row for each trained model, for CSV or a workbook."""
    names = list(
        dict.fromkeys(
            name for record in records for name, value in record.items() if isinstance(value, str | int | float)
        )
    )
    yield list(names)
    for record in records:
        yield [value if isinstance(value := record.get(name, ""), str) else float(value) for name in names]
