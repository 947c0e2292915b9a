"""Starting the window, and what happens when that or anything later goes wrong."""

import os
import subprocess
import sys
from threading import Event

import numba
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from app.launch import report_errors
from app.session import WARMING
from model.catalogue import RESOURCES, SAMPLES
from model.project.run import Run


def python(*arguments, **environment):
    kept = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=RESOURCES.parent,
        env=kept | environment,
        capture_output=True,
        text=True,
        check=False,
        timeout=120,
    )


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can lack a display.")
@pytest.mark.parametrize("display", [{}, {"DISPLAY": "no display"}])
def test_a_missing_display_gets_a_plain_message(display):
    result = python("main.py", **display)
    assert result.returncode == 2
    assert result.stderr.startswith("priorbench: The window needs a display")
    assert len(result.stderr.splitlines()) == 1


STARTED = """
import os, sys
from pathlib import Path
from app.launch import launch
from app.window import MainWindow

load = MainWindow.load_in_background

def shown(window):
    print(window.isVisible(), sorted({"numba", "pandas", "pyqtgraph", "scipy", "sklearn"} & sys.modules.keys()))
    window.windowTitleChanged.connect(lambda title: (print(title.split()[0], flush=True), os._exit(0)))
    load(window)

MainWindow.load_in_background = shown
launch([Path(sys.argv[1])])
"""


def test_the_window_shows_before_the_learners_load_and_then_opens_its_files():
    result = python("-c", STARTED, SAMPLES / "zoo.rules", QT_QPA_PLATFORM="offscreen")
    assert result.stdout.splitlines() == ["True []", "zoo"], result.stderr


def test_an_unexpected_error_is_shown_and_logged_and_keeps_the_work(driver, tmp_path, monkeypatch):
    driver.open_sample("zoo")
    project = driver.session.project
    monkeypatch.setattr("app.folders.data_folder", lambda: tmp_path)
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    report_errors(driver.window)
    driver.session.jobs.run("Dividing", lambda _: 1 / 0)
    assert "errors.log" in driver.dialog(QMessageBox).text()
    assert "ZeroDivisionError" in (tmp_path / "errors.log").read_text()
    assert driver.session.project is project


def test_a_run_that_waits_for_the_compiler_says_so(driver, monkeypatch):
    driver.open_sample("zoo")
    compiled, advance, task = Event(), Run.advance, driver.bench.bar.task
    monkeypatch.setattr(Run, "advance", lambda *arguments: compiled.wait(30) and advance(*arguments))
    driver.session.jobs.run(WARMING, lambda _: compiled.wait(30))
    driver.keys("F6")
    driver.until(task.text)
    assert task.text() == "Compiling for first use…"
    compiled.set()
    driver.until(lambda: driver.session.frame.state.epoch and not task.text())


def test_the_compiler_waits_for_a_busy_window_but_only_once(driver, monkeypatch):
    monkeypatch.setattr("app.jobs._TURN", 0)
    monkeypatch.setattr("app.jobs._MOST_WAIT", 0.05)
    jobs, compiled, pings = driver.session.jobs, Event(), []
    jobs._pinged.connect(pings.append, Qt.ConnectionType.DirectConnection)
    jobs.run("compiling", lambda _: numba.njit(lambda: 1)() and compiled.set())
    assert compiled.wait(60)
    assert len(pings) == 1
