"""Importing slow modules without holding up the GUI thread, which takes one short step in each turn of its loop."""

import sys
from collections.abc import Iterator
from importlib import import_module
from queue import SimpleQueue
from threading import Semaphore, Thread
from time import perf_counter
from types import FrameType

from PySide6 import QtCore, QtGui, QtWidgets

_STEP = 0.01  # seconds


def _import_learners() -> None:
    import_module("model.compiled").load_without_blas()
    for name in ("model.samples", "model.project.archive", "model.warm_up"):
        import_module(name)


def import_learners() -> Iterator[None]:
    """They know no Qt, and so load between the steps too."""
    thread = Thread(target=_import_learners, name="loading")
    thread.start()
    while thread.is_alive():
        thread.join(_STEP)
        yield


def define_qt_classes() -> Iterator[None]:
    """PySide defines each class at its first use, and pyqtgraph would use them all in one step."""
    for module in (QtCore, QtGui, QtWidgets):
        for number, name in enumerate(dir(module)):
            getattr(module, name)
            if not number % 50:
                yield


def import_in_steps(name: str) -> Iterator[None]:
    """For modules that define Qt classes. They load only within a step, while the GUI thread waits.

    PySide lists its classes in a table that Qt reads without any lock, so a class defined meanwhile can crash it.
    """
    go, more, due = Semaphore(0), SimpleQueue[bool](), perf_counter() + _STEP

    def pause(frame: FrameType, *_: object) -> None:
        """Where a module begins, no lock is held but those of the modules being imported."""
        nonlocal due
        if frame.f_code.co_name == "<module>" and perf_counter() > due:
            more.put(True)
            go.acquire()
            due = perf_counter() + _STEP

    def load() -> None:
        sys.settrace(pause)
        try:
            import_module(name)
        finally:
            more.put(False)

    Thread(target=load, name="loading", daemon=True).start()
    while more.get():
        yield
        go.release()
