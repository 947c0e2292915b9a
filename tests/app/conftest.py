"""The real window, for tests that use it as a person would."""

import gc
import threading
from collections.abc import Iterator
from pathlib import Path

import pytest
from driver import Driver
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication
from pytestqt.qtbot import QtBot

from app.window import MainWindow


@pytest.fixture
def driver(qtbot: QtBot, tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> Iterator[Driver]:
    """A window on its start page. pytest-qt fails the test if a slot raises."""
    home: Path = tmp_path_factory.mktemp("settings")
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(home))
    monkeypatch.setattr("app.files.saving.data_folder", lambda: home)
    threads = set(threading.enumerate())
    driver = Driver(MainWindow(), qtbot)
    yield driver
    driver.close()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.freeze()  # What has survived is mostly libraries, which later collections need not look at.
    assert not [each.name for each in set(threading.enumerate()) - threads if not each.daemon]


@pytest.fixture
def window(driver: Driver) -> MainWindow:
    return driver.window
