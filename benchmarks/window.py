"""The real window: start-up, frames, edits and stalls. Offscreen, unless QT_QPA_PLATFORM says otherwise."""

import gc
import os
import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep, thread_time

from PySide6.QtCore import QPointF, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from app.window import MainWindow
from benchmarks.figures import Figure, duration, within
from benchmarks.generated import expert_system
from model.project.dataset import Dataset
from model.project.project import Project
from model.project.rule_edits import new_rule_study
from model.samples import add_sample
from model.warm_up import warm_up
from views.selection import Item

_START = """
import os, main
from PySide6.QtWidgets import QApplication
QApplication.exec = lambda _: (QApplication.processEvents(), os._exit(0))
main.run()
"""
# On a shared machine, the GUI thread's own CPU time is steadier. It leaves out waiting for the interpreter's lock.
CLOCK = thread_time if os.environ.get("BENCHMARK_CLOCK") == "cpu" else perf_counter


def _seconds(work: Callable[[], object], clock: Callable[[], float] = CLOCK) -> float:
    start = clock()
    work()
    return clock() - start


def _memory(work: str, limit: int) -> Figure:
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Figure(f"Peak memory, {work}", f"{megabytes:,.0f} MB", f"{limit:,} MB", megabytes <= limit)


class Bench:
    def __init__(self) -> None:
        self.window = MainWindow()
        self.window.resize(1366, 768)
        self.window.show()
        self.bench, self.session = self.window.bench, self.window.bench.session

    def stall(self, action: Callable[[], object]) -> float:
        """The longest that the GUI thread is busy, from `action` until every job has landed, or for 2 s."""
        longest, quiet, end = _seconds(action), 0, perf_counter() + 2
        while quiet < 3 and perf_counter() < end:
            longest = max(longest, _seconds(QApplication.processEvents))
            quiet = 0 if self.session.jobs.running else quiet + 1
            sleep(0.002)
        return longest

    def show(self, project: Project, id_: str) -> None:
        self.bench.editing.forget()
        self.session.start(project, id_)
        self.bench.show_tab("Network")

    def edit(self) -> float:
        """From a new CF until the status line and the picture show it."""

        def once(cf: float) -> None:
            self.bench.editing.set_cf(cf)
            QApplication.processEvents()

        rule = next(rule for rule in self.bench.editing.engine.base.rules if not rule.locked)
        self.stall(partial(self.session.select, Item("rule", rule.id)))
        times = [_seconds(partial(once, cf / 20)) for cf in range(1, 10)]
        self.stall(partial(self.session.select, None))
        return median(times)

    def frames(self, name: str, target: int) -> Iterator[Figure]:
        """Three seconds of panning and zooming, while training runs at full speed."""
        canvas, runner, times = self.bench.network.widget, self.bench.runner, list[float]()

        def frame() -> None:
            way = 1 if len(times) // 30 % 2 == 0 else -1
            canvas.zoom_by(1.08**way)
            canvas.pan_by(QPointF(3 * way, 2 * way))
            QApplication.processEvents()

        canvas.fit()
        self.bench.bar.speed.setValue(self.bench.bar.speed.maximum())
        runner.go("end")
        end = perf_counter() + 3
        while perf_counter() < end and runner.running:
            times.append(_seconds(frame))
        rate = len(times) / sum(times)
        yield Figure(f"Frames a second while training, {name}", f"{rate:.0f}", str(target), rate >= target)
        yield within("Its longest frame", max(times), 0.1)
        yield within("Pause", _seconds(runner.pause), 0.2)

    def stalls(self, name: str, project: Project, id_: str) -> Figure:
        editing, first = self.bench.editing, project.rule_study(id_).engine.base.rules[0].id
        actions: dict[str, Callable[[], object]] = {
            "opening": partial(self.show, project, id_),
            "selecting": partial(self.session.select, Item("rule", first)),
            "removing a rule": editing.remove,
            "undo": self.bench.undo,
            "tidying": editing.tidy,
            "explaining": lambda: self.session.select_row(project.datasets["d1"].table, 0),
            **{f"the {tab} tab": partial(self.bench.show_tab, tab) for tab in ("Rules", "Consult", "Cases", "Results")},
        }
        times = {action: self.stall(work) for action, work in actions.items()}
        self.stall(partial(self.show, project, id_))
        slow = sorted((action for action in times if times[action] > 0.1), key=times.__getitem__, reverse=True)
        text = ", ".join(f"{action} {duration(times[action])}" for action in slow) or duration(max(times.values()))
        return Figure(f"Stalls, {name}", text, "100 ms", not slow)


def generated_project(rules: int, cases: int) -> tuple[Project, str]:
    base, table = expert_system(rules, cases)
    project, data = Project().add_dataset(Dataset(table))
    return new_rule_study(project, "Generated", base, data)


def figures() -> Iterator[Figure]:
    with TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home)
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        start = partial(subprocess.run, [sys.executable, "-c", _START], cwd=Path(__file__).parents[1], check=True)
        yield within("Start to the first screen", min(_seconds(start, perf_counter) for _ in range(3)), 1.5)
        application = QApplication([])
        qInstallMessageHandler(lambda *_: None)  # the offscreen platform's remarks
        sys.setswitchinterval(0.001)  # as app.launch does
        gc.disable()
        warm_up()
        bench = Bench()
        yield bench.stalls("splice", *add_sample(Project(), "splice"))
        yield within("A CF edit on splice", bench.edit(), 0.016)
        yield _memory("splice", 400)
        for rules, target in ((1000, 60), (10_000, 30)):
            yield bench.stalls(f"{rules:,} rules", *generated_project(rules, 2000))
            yield from bench.frames(f"{rules:,} rules", target)
        yield bench.stalls("1,000 rules by 100,000 cases", *generated_project(1000, 100_000))
        yield within("A CF edit on 1,000 rules by 100,000 cases", bench.edit(), 0.1)
        yield _memory("1,000 rules by 100,000 cases", 2000)
        bench.session.saved = bench.session.project
        bench.window.close()
        application.quit()
