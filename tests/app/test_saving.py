"""Work is saved, asked about and recovered, and never lost on the way."""

import errno
import os
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
from driver import Driver
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox, QSplitter

from app.window import MainWindow
from model.catalogue import RESOURCES
from model.project.archive import read_project, write_project
from model.project.project import Project
from model.samples import add_sample

Button = QMessageBox.StandardButton


@contextmanager
def answering(*answers):
    """Answer, in turn, the dialogs that an action waits for: with a button, or with a file's name."""
    left, timer = list(answers), QTimer(interval=5)

    def answer():
        dialog = QApplication.activeModalWidget()
        if left and isinstance(dialog, QMessageBox if isinstance(left[0], Button) else QFileDialog):
            reply = left.pop(0)
            if isinstance(reply, Button):
                QTest.mouseClick(dialog.button(reply), Qt.MouseButton.LeftButton)
            elif reply is None:
                dialog.reject()
            else:
                dialog.findChild(QLineEdit, "fileNameEdit").setText(str(reply))
                dialog.accept()

    timer.timeout.connect(answer)
    timer.start()
    yield
    timer.stop()
    assert not left


def epoch(path):
    project, current = read_project(path)
    return project.studies[current].last.state.epoch


@pytest.fixture
def path(driver, tmp_path):
    """The open project's file, which is one epoch behind the window."""
    write_project(tmp_path / "work.priorbench", *add_sample(Project(), "zoo"))
    driver.open(tmp_path / "work.priorbench")
    while not driver.session.frame.state.epoch:
        driver.keys("F6")
        driver.idle()
    return tmp_path / "work.priorbench"


def test_the_first_save_asks_for_a_name(driver, tmp_path):
    driver.act("new rules")
    driver.type("if a then b cf 0.5")
    driver.keys("Ctrl+S")
    driver.dialog(QFileDialog)
    driver.type(f"{tmp_path / 'draft v1.2'}\n")
    project, current = read_project(tmp_path / "draft v1.2.priorbench")
    assert len(project.studies[current].engine.base) == 1
    assert driver.window.windowTitle() == "draft v1.2 – priorbench"


def test_an_added_suffix_replaces_no_file_unasked(driver, path):
    other = path.with_name("v1.2.priorbench")
    other.write_text("precious")
    driver.act("save as")
    driver.dialog(QFileDialog)
    with answering(Button.Cancel):
        driver.type(f"{path.with_name('v1.2')}\n")
    assert other.read_text() == "precious"


@pytest.mark.parametrize(
    ("answer", "closes", "saved"), [(Button.Cancel, 0, 0), (Button.Discard, 1, 0), (Button.Save, 1, 1)]
)
def test_closing_asks(driver, path, answer, closes, saved):
    driver.bench.saving.recovery.autosave()
    driver.idle()
    with answering(answer):
        assert driver.window.close() == closes
    assert epoch(path) == saved
    assert driver.bench.saving.recovery.path.exists() != closes


@pytest.mark.parametrize(("answer", "saved"), [(Button.Cancel, 0), (Button.Yes, 1)])
def test_a_file_that_another_window_has_saved_is_not_replaced_unasked(driver, path, answer, saved):
    os.utime(path, (0, 0))
    with answering(answer):
        driver.keys("Ctrl+S")
    assert epoch(path) == saved


def test_giving_no_name_keeps_the_window_open(driver):
    driver.act("new rules")
    with answering(Button.Save, None):
        assert not driver.window.close()


def test_a_full_disk_keeps_the_window_open_and_the_old_file_whole(driver, path, monkeypatch):
    def full(_file):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with answering(Button.Save):
        assert not driver.window.close()
    assert "work.priorbench: Cannot be written: No space left" in driver.dialog(QMessageBox).text()
    assert epoch(path) == 0
    assert driver.session.modified


def test_a_slow_save_does_not_claim_the_next_project(driver, path, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr("os.fsync", lambda _: release.wait())
    driver.bench.saving.save()
    QTimer.singleShot(0, release.set)
    driver.act("new project")
    assert driver.session.path is None
    assert epoch(path) == 1


@pytest.mark.parametrize(("answer", "shown"), [(Button.Save, 1), (Button.Discard, 0), (Button.Cancel, 1)])
def test_opening_the_open_file_again(driver, path, answer, shown):
    with answering(answer):
        driver.open(path)
    assert driver.session.frame.state.epoch == shown


@pytest.mark.parametrize("name", ["bad.priorbench", "bad.cascade"])
def test_a_damaged_file_leaves_the_open_project_alone(driver, path, name):
    before = driver.session.project
    path.with_name(name).write_bytes(path.read_bytes()[:500])
    driver.open(path.with_name(name))
    assert name in driver.dialog(QMessageBox).text()
    assert (driver.session.project, driver.session.path) == (before, path)


def test_recent_files_and_the_arrangement_are_remembered(driver, path, qtbot):
    def shares(window):
        return {each.objectName(): each.sizes() for each in window.bench.space.findChildren(QSplitter)}

    splitter = driver.bench.space.findChild(QSplitter)
    before, handle = shares(driver.window), splitter.handle(1)
    driver.drag(handle, handle.rect().center(), handle.rect().center() + QPoint(15, 15))
    moved = shares(driver.window)[splitter.objectName()]
    assert moved != before[splitter.objectName()]
    with answering(Button.Save):
        assert driver.window.close()
    again = Driver(MainWindow(), qtbot)
    again.follow(again.window.start.recent, str(path))
    assert again.session.path == path
    assert shares(again.window)[splitter.objectName()] == moved
    again.close()


KILLED = """
import gc, sys
from pathlib import Path
from PySide6.QtWidgets import QApplication, QWidget
from app.files.recovery import Recovery
from app.session import Session
from model.samples import add_sample

gc.disable()
application, session = QApplication([]), Session()
recovery = Recovery(session, QWidget(), Path(sys.argv[1]))
session.commit("Open", add_sample(session.project, "zoo")[0])
session.path = Path(sys.argv[1], "mine.priorbench")
session.path.write_text("as last saved")
recovery.stamp = session.path.stat().st_mtime_ns
recovery.autosave()
while session.jobs.running:
    application.processEvents()
print("kept", flush=True)
sys.stdin.read()
"""


def test_autosave_recovers_work_after_a_kill(driver):
    saving, done = driver.bench.saving, []
    folder = saving.recovery.path.parent
    command = [sys.executable, "-c", KILLED, folder]
    with subprocess.Popen(command, cwd=RESOURCES.parent, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline().strip() == b"kept"
        saving.offer_recovery(lambda: done.append("A living window's work is not offered."))
        assert done
        child.kill()
    (folder / "unsaved-damaged.priorbench").write_text("newer, but no project")
    saving.offer_recovery(done.clear)
    driver.press("Recover", driver.dialog(QMessageBox))
    assert "unsaved-damaged" in driver.dialog(QMessageBox).text()
    driver.keys("Return")
    driver.press("Recover", driver.dialog(QMessageBox))
    assert driver.session.study.name == "Zoo guesses"
    assert driver.session.modified
    assert saving.recovery.path.exists()
    assert not done
    driver.activate(driver.window)
    driver.keys("Ctrl+S")
    assert read_project(folder / "mine.priorbench")[0].studies


def test_autosave_comes_by_itself_and_goes_with_a_save(driver, path):
    recovery = driver.bench.saving.recovery
    driver.until(lambda: recovery.path.exists() and epoch(recovery.path) == 1)
    driver.keys("Ctrl+S")
    recovery.autosave()
    assert not recovery.path.exists()
