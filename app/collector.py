"""Collecting garbage on the GUI thread, in short turns. A collection on a worker could free widgets."""

import gc
import sys
from time import perf_counter

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

from app.heap import release_free_memory

FULL_SECONDS = 30  # between collections of everything
FEW_BLOCKS = 400_000  # of memory, which such a collection looks through in about 30 ms


class Collector(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.freeze()  # What has been loaded stays, so no collection need look at it again.
        self._loaded, self._due = sys.getallocatedblocks(), perf_counter() + FULL_SECONDS
        for interval, work in ((100, self._collect), (1000, release_free_memory)):
            timer = QTimer(self, interval=interval)
            timer.timeout.connect(work)
            timer.start()

    def _collect(self) -> None:
        """A large project is looked through only while the user is in another program."""
        if perf_counter() > self._due:
            self._due = perf_counter() + FULL_SECONDS
            away = QGuiApplication.applicationState() != Qt.ApplicationState.ApplicationActive
            if away or sys.getallocatedblocks() - self._loaded < FEW_BLOCKS:
                gc.collect()
        elif gc.get_count()[0] > gc.get_threshold()[0]:
            gc.collect(1)
