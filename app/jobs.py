"""Work off the GUI thread. A result that is no longer wanted cannot land."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from time import perf_counter
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from model.errors import InputError
from model.progress import Cancelled, Progress

Result = TypeVar("Result")
_PATIENCE = 0.5  # seconds after which a measurement gives way to a newer one


@dataclass(eq=False)
class Job:
    done: Callable[[Any], object]
    failed: Callable[[InputError], object]
    share: float = 0.0
    cancelled: bool = False

    def progress(self, share: float) -> None:
        self.share = share
        if self.cancelled:
            raise Cancelled


@dataclass(eq=False)
class _Measurement:
    scope: object
    asked: object = None
    since: float = 0.0
    value: Any = None


class Jobs(QObject):
    measured = Signal()
    refused = Signal(object)  # an InputError
    _finished = Signal(str, object, object, object)

    def __init__(self) -> None:
        super().__init__()
        self.running: dict[str, Job] = {}
        self._measurements: dict[str, _Measurement] = {}
        self._pool = ThreadPoolExecutor(6, "priorbench")
        self._closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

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
            self._finished.emit(name, job, [work(job.progress)].pop, None)  # wrapped, or Qt would convert containers
        except Exception as error:  # noqa: BLE001 (raised again on the GUI thread)
            self._finished.emit(name, job, None, error)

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

    def measure(self, name: str, scope: object, inputs: object, work: Callable[[Progress], Result]) -> Result | None:
        """The newest result of `work` within `scope`, which may lag behind `inputs` until `measured`."""
        record = self._measurements.get(name)
        if record is None or record.scope != scope:
            self.cancel(name)
            record = self._measurements[name] = _Measurement(scope)
        busy = name in self.running and perf_counter() - record.since < _PATIENCE
        if record.asked != inputs and not busy:
            record.asked, record.since = inputs, perf_counter()

            def keep(value: object) -> None:
                record.value = value
                self.measured.emit()

            self.run(name, work, keep, lambda _: keep(None))
        return record.value  # type: ignore[no-any-return]

    def close(self) -> None:
        self._closed = True
        for name in list(self.running):
            self.cancel(name)
        self._pool.shutdown(cancel_futures=True)
