"""The first start ever, with an empty compile cache. Nothing here may load the learners before the window does."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.figures import Figure, within
from benchmarks.stopwatch import Action, Stopwatch, seconds, stalls, stopwatch

_START = """
import os, main
from PySide6.QtWidgets import QApplication
QApplication.exec = lambda _: (QApplication.processEvents(), os._exit(0))
main.run()
"""


def _first_steps(watch: Stopwatch) -> Iterator[tuple[str, Action]]:
    for name in ("vowels", "zoo"):
        yield f"opening {name}", partial(watch.bench.opening.open_sample, name)
        yield f"resetting {name}", watch.act("reset")
        yield f"a step on {name}", watch.act("step")
    yield "stepping one case", watch.act("step case")


def figures() -> Iterator[Figure]:
    with TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home, NUMBA_CACHE_DIR=home)
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        launch = partial(subprocess.run, [sys.executable, "-c", _START], cwd=Path(__file__).parents[1], check=True)
        yield within("Start to the first screen", min(seconds(launch, perf_counter) for _ in range(3)), 1.5)
        with stopwatch(warm=False) as watch:
            running, runner = watch.session.jobs.running, watch.bench.runner
            times = {"loading": watch.loading}
            for name, action in _first_steps(watch):
                times[name] = watch.stall(action, 600, lambda: running.keys() <= {"warm up"} and not runner.running)
            times["compiling the rest"] = watch.stall(lambda: None, 600)
            yield stalls("the first steps with a cold compile cache", times)
