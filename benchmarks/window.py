"""The real window: stalls, frames, edits and memory. Each scene needs a process of its own."""

from collections.abc import Iterator
from functools import partial
from statistics import median
from time import perf_counter, sleep

from PySide6.QtCore import QEventLoop, QPointF
from PySide6.QtWidgets import QApplication

from benchmarks.figures import Figure, within
from benchmarks.memory import peak_memory, resident_megabytes
from benchmarks.stopwatch import STALL, Action, Stopwatch, seconds, stalls, stopwatch
from benchmarks.tour import generated, sample, tour
from model import catalogue
from model.method import Method
from model.project import study_edits
from views.experiments import ExperimentsDialog
from views.selection import Item

ANSWER = 0.2  # to a pause or a cancel


def _until_shown(watch: Stopwatch, action: Action) -> float:
    """From `action` until its edit has landed, and the window has been painted."""

    def work() -> None:
        action()
        while watch.session.busy:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        QApplication.processEvents()  # the refresh
        QApplication.processEvents()  # the painting

    return seconds(work)


def _until_stopped(watch: Stopwatch, action: Action) -> float:
    """From `action` until the window shows it, and the jobs that it cancelled have stopped working."""
    jobs = list(watch.session.jobs.running.values())

    def work() -> None:
        _until_shown(watch, action)
        while any(job.cancelled and not job.ended for job in jobs):
            sleep(0.001)

    return seconds(work, perf_counter)


def _edit(watch: Stopwatch) -> float:
    """The median over a drag of the slider, for the slowest of five rules."""
    editing, slowest = watch.bench.editing, 0.0
    rules = [rule for rule in editing.engine.network.base.rules if not rule.locked]
    for rule in rules[:: len(rules) // 5 + 1]:
        watch.stall(partial(watch.session.select, Item("rule", rule.id)))
        slowest = max(slowest, median(_until_shown(watch, partial(editing.set_cf, cf / 20)) for cf in range(1, 10)))
    watch.stall(partial(watch.session.select, None))
    return slowest


def _frames(watch: Stopwatch, name: str, target: int) -> Iterator[Figure]:
    """Five seconds of panning and zooming, while training runs at full speed."""
    canvas, runner, times = watch.bench.network.widget, watch.bench.runner, list[float]()

    def frame() -> None:
        way = 1 if len(times) // 30 % 2 == 0 else -1
        canvas.zoom_by(1.08**way)
        canvas.pan_by(QPointF(3 * way, 2 * way))
        QApplication.processEvents()

    canvas.fit()
    watch.run_at_full_speed()
    end = perf_counter() + 5
    while perf_counter() < end and runner.running:
        times.append(seconds(frame))
    rate = len(times) / sum(times)
    yield Figure(f"Frames a second while training, {name}", f"{rate:.0f}", str(target), rate >= target)
    yield within("Its longest frame", max(times), STALL)
    yield within("Pause", _until_stopped(watch, runner.pause), ANSWER)


def _experiments(watch: Stopwatch) -> Iterator[Figure]:
    bench, running = watch.bench, watch.session.jobs.running
    times = {"opening": watch.stall(watch.act("experiments"), 60)}
    dialog = watch.dialog(ExperimentsDialog)
    run = dialog.run.click
    times["running"] = watch.stall(run, 15)
    assert "experiment" in running
    cancels = [_until_stopped(watch, run)]
    times["closing"] = watch.stall(dialog.reject)
    times["a race"] = watch.stall(watch.act("race"), 4, lambda: False)
    watch.close_dialogs()
    bench.show_tab("Results")
    times["cross-validating"] = watch.stall(validate := bench.results.widget.validate_wanted.emit, 0.5)
    assert "Cross-validating" in running
    cancels.append(_until_stopped(watch, validate))
    yield stalls("experiments", times)
    yield within("Cancel", max(cancels), ANSWER)
    watch.stall(watch.act("experiments"))
    watch.stall(watch.dialog(ExperimentsDialog).run.click, 8)
    assert "experiment" in running
    yield within("Closing the window during an experiment", seconds(watch.close, perf_counter), ANSWER)


def samples() -> Iterator[Figure]:
    with stopwatch() as watch:
        for name in catalogue.samples():
            yield stalls(name, tour(watch, sample(watch, name)))
        watch.stall(sample(watch, "splice"))
        yield within("A CF edit on splice", _edit(watch), 0.016)
        yield peak_memory("the samples", 400)
        yield from _experiments(watch)


def rules() -> Iterator[Figure]:
    with stopwatch() as watch:
        for size, target in ((1000, 60), (10_000, 30)):
            yield stalls(f"{size:,} rules", tour(watch, generated(watch, size, 2000)))
            watch.stall(generated(watch, size, 2000))
            yield from _frames(watch, f"{size:,} rules", target)


def cases() -> Iterator[Figure]:
    name = "1,000 rules by 100,000 cases"
    with stopwatch() as watch:
        watch.stall(generated(watch, 1000, 100_000))
        yield within(f"A CF edit on {name}", _edit(watch), 0.1)
        yield stalls(name, tour(watch, generated(watch, 1000, 100_000)))
        yield peak_memory(name, 2000)


def _long_run(watch: Stopwatch, name: str, minutes: float) -> Iterator[Figure]:
    """At full speed, watched and autosaved. Flat is a rise of less than a tenth from its first half to its second."""
    watch.run_at_full_speed()
    sizes, times = [], {}
    for tenth in range(1, 11):
        times[f"part {tenth} of 10"] = watch.stall(lambda: None, 6 * minutes)
        sizes.append(resident_megabytes())
    watch.stall(watch.bench.runner.pause)
    state, figures = watch.session.frame.state, ", ".join(f"{size:,.0f}" for size in sizes)
    run = f"{minutes:g} min and {state.epoch:,} epochs of {name}" + ", which ended early" * state.done
    yield Figure(f"Memory over {run}", f"{figures} MB", "flat", max(sizes[5:]) <= 1.1 * max(sizes[:5]))
    yield stalls("that run", times)


def history(minutes: float) -> Iterator[Figure]:
    """A cascade, whose run can be made to last and whose frames are the largest."""
    with stopwatch() as watch:
        watch.stall(generated(watch, 1000, 50_000))
        watch.stall(watch.act("new cascade"))
        watch.stall(
            partial(watch.bench.cascade.do, "Set", study_edits.configure, method=Method.PAPER, max_recruits=999)
        )
        yield from _long_run(watch, "a cascade on 50,000 cases", minutes)
