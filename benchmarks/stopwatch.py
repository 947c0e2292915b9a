"""The real window, started as the program starts it, with a stopwatch on its event loop."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, thread_time
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt, QTimer, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QDialog

from app.launch import open_window
from benchmarks.figures import Figure, duration

# On a shared machine, the GUI thread's own CPU time is steadier. It leaves out waiting for the interpreter's lock.
CLOCK = thread_time if os.environ.get("BENCHMARK_CLOCK") == "cpu" else perf_counter
STALL = 0.1
Action = Callable[[], object]
Dialog = TypeVar("Dialog", bound=QDialog)


def seconds(work: Action, clock: Callable[[], float] = CLOCK) -> float:
    start = clock()
    work()
    return clock() - start


def longest_turn(action: Action, until: Action) -> float:
    """The longest that the event loop takes to come round, from `action` until `until` has held for a few turns."""
    loop, beat = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    longest, last, quiet = seconds(action), CLOCK(), 0

    def turn() -> None:
        nonlocal longest, last, quiet
        longest, last, quiet = max(longest, CLOCK() - last), CLOCK(), quiet + 1 if until() else 0
        if quiet > 10:
            loop.quit()

    beat.timeout.connect(turn)
    beat.start()
    loop.exec()
    beat.timeout.disconnect()
    return longest


def stalls(work: str, times: Mapping[str, float]) -> Figure:
    """Every action that is too slow, or else the slowest."""
    ranked = sorted(times, key=times.__getitem__, reverse=True)
    named = [action for action in ranked if times[action] > STALL] or ranked[:1]
    text = ", ".join(f"{duration(times[action])} ({action})" for action in named)
    return Figure(f"Longest stall, {work}", text, duration(STALL), times[ranked[0]] <= STALL)


class Stopwatch:
    def __init__(self, folder: Path) -> None:
        self.folder, self.window = folder, open_window([])
        self.window.resize(1366, 768)
        self.loading = longest_turn(QApplication.processEvents, lambda: "bench" in vars(self.window))
        self.bench, self.session = self.window.bench, self.window.bench.session

    def stall(self, action: Action, patience: float = 5, until: Action | None = None) -> float:
        """From `action` until all has landed. Training and measurements are waited for only `patience` seconds."""
        end, running = perf_counter() + patience, self.session.jobs.running

        def over() -> object:
            if perf_counter() > end:
                return not any(
                    name.startswith(("Opening", "Adding", "Editing", "Saving", "Writing")) for name in running
                )
            return until() if until else not (running or self.bench.runner.running)

        return longest_turn(action, over)

    def act(self, name: str) -> Action:
        return self.bench.menus.actions[name].trigger

    def dialog(self, kind: type[Dialog]) -> Dialog:
        return next(each for each in self.window.findChildren(kind) if each.isVisible())

    def close_dialogs(self) -> None:
        for dialog in self.window.findChildren(QDialog):
            dialog.reject()

    def close(self) -> None:
        self.session.saved = self.session.project
        self.window.close()

    def run_at_full_speed(self) -> None:
        self.bench.bar.speed.setValue(self.bench.bar.speed.maximum())
        self.bench.runner.go("end")


@contextmanager
def stopwatch(*, warm: bool = True) -> Iterator[Stopwatch]:
    """Offscreen, unless QT_QPA_PLATFORM says otherwise. Unless `warm`, the kernels may still be compiling."""
    with TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home)
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        application = QApplication([])
        qInstallMessageHandler(lambda *_: None)  # the offscreen platform's remarks
        watch = Stopwatch(Path(home))
        if warm:
            watch.stall(QApplication.processEvents, 600)
        yield watch
        if watch.window.isVisible():
            watch.stall(watch.bench.runner.pause)
            watch.close()
        application.quit()
