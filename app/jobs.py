"""Work off the GUI thread. A result that is no longer wanted cannot land."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from threading import Event
from time import perf_counter
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from app.compiling import between_passes
from model.errors import InputError
from model.progress import Cancelled, Progress, unwatched, watched

Result = TypeVar("Result")
_PATIENCE = 0.5  # seconds after which a measurement gives way to a newer one
_TURN = 0.004  # seconds that a job works before it lets the GUI thread finish what it is doing
_MOST_WAIT = 0.1


@dataclass(eq=False)
class Job:
    done: Callable[[Any], object]
    failed: Callable[[InputError], object]
    share: float = 0.0
    cancelled: bool = False
    ended: bool = False  # A cancelled job works on until its next checkpoint.
    turn_ends: float = 0.0
    answered: Event | None = None  # when it last gave way


@dataclass(eq=False)
class _Measurement:
    scope: object
    asked: object = None
    since: float = 0.0
    value: Any = None
    wanted: bool = True  # since `drop_unwanted`


def _step_back() -> None:
    """Each call to Qt wakes a worker that waits for the interpreter's lock. An equal would take the core as well."""
    if sys.platform == "linux":  # Elsewhere this would be the whole process's priority.
        os.nice(5)


class Jobs(QObject):
    measured = Signal()
    refused = Signal(object)  # an InputError
    _finished = Signal(str, object, object, object)
    _pinged = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.running: dict[str, Job] = {}
        self._measurements: dict[str, _Measurement] = {}
        self._pool = ThreadPoolExecutor(6, "priorbench", _step_back)
        self._closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._pinged.connect(self._answer, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        name: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object] = lambda _: None,
        failed: Callable[[InputError], object] | None = None,
    ) -> None:
        """Start `work`, in place of any job of that name. `done` or `failed` is called on the GUI thread."""
        self.cancel(name)
        if not self._closed:
            job = self.running[name] = Job(done, failed or self.refused.emit)
            self._pool.submit(self._work, name, job, work)

    def _work(self, name: str, job: Job, work: Callable[[Progress], object]) -> None:
        try:
            with (
                watched(lambda _: self._checkpoint(job), quiet=_TURN),
                between_passes(partial(self._give_way_compiling, job)),
            ):
                result = [work(partial(self._progress, job))]  # wrapped, or Qt would convert containers
            self._finished.emit(name, job, result.pop, None)
        except Exception as error:  # noqa: BLE001 (raised again on the GUI thread)
            self._finished.emit(name, job, None, error)
        job.ended = True

    def _checkpoint(self, job: Job) -> None:
        self._give_way(job)
        if job.cancelled:
            raise Cancelled

    def _progress(self, job: Job, share: float) -> None:
        job.share = share
        self._checkpoint(job)

    def _give_way(self, job: Job) -> None:
        """On the worker, which would otherwise take the interpreter's lock each time that the GUI thread calls Qt."""
        if not job.cancelled and perf_counter() > job.turn_ends:
            job.answered = Event()
            self._pinged.emit(job.answered)
            job.answered.wait(_MOST_WAIT)
            job.turn_ends = perf_counter() + _TURN

    def _give_way_compiling(self, job: Job) -> None:
        """A GUI thread that has not answered may itself be waiting for the compiler."""
        if job.answered is None or job.answered.is_set():
            self._give_way(job)

    def _answer(self, answered: Event) -> None:
        answered.set()

    def _deliver(self, name: str, job: Job, result: Callable[[], object], error: Exception | None) -> None:
        if job.cancelled:
            return
        del self.running[name]
        if isinstance(error, InputError):
            job.failed(error)
        elif error:
            raise error
        else:
            job.done(result())

    def cancel(self, name: str) -> None:
        if job := self.running.pop(name, None):
            job.cancelled = True

    def measure(
        self, name: str, scope: object, inputs: object, work: Callable[[Progress], Result], *, at_once: bool = False
    ) -> Result | None:
        """The newest result of `work` within `scope`. Unless `at_once`, it may lag behind `inputs` until `measured`."""
        record = self._measurements.get(name)
        if record is None or record.scope != scope:
            self.cancel(name)
            record = self._measurements[name] = _Measurement(scope)
        record.wanted = True
        if at_once and (record.asked != inputs or name in self.running):
            self.cancel(name)
            record.value, record.asked = work(unwatched), inputs
        busy = name in self.running and perf_counter() - record.since < _PATIENCE
        if record.asked != inputs and not busy:
            record.asked, record.since = inputs, perf_counter()

            def keep(value: object) -> None:
                record.value = value
                self.measured.emit()

            self.run(name, work, keep, lambda _: keep(None))
        return record.value  # type: ignore[no-any-return]

    def drop_unwanted(self) -> None:
        """Stop the measurements that nothing has asked for since the last call."""
        for name, record in self._measurements.items():
            if not record.wanted and name in self.running:
                self.cancel(name)
                record.asked = None
            record.wanted = False

    def forget(self) -> None:
        """Drop every measurement, and so the models and cases that it holds."""
        for name in self._measurements:
            self.cancel(name)
        self._measurements.clear()

    def close(self) -> None:
        self._closed = True
        for name in list(self.running):
            self.cancel(name)
        self._pool.shutdown(cancel_futures=True)
