"""Works the window with mouse and key events. Each step waits until the window has caught up with it."""

import re
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QDialog,
    QTextBrowser,
    QWidget,
)
from pytestqt.qtbot import QtBot

from app.window import MainWindow
from model.rules.syntax import Rule
from views.selection import Item
from views.widgets.canvas import Canvas
from views.widgets.grid import Grid

Found = TypeVar("Found", bound=QWidget)
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
PATIENCE_MS = 120_000  # The first run compiles the kernels.


def _surface(widget: QWidget) -> QWidget:
    return widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget


class Driver:
    def __init__(self, window: MainWindow, qtbot: QtBot) -> None:
        self.window, self.qtbot = window, qtbot
        self.bench, self.session = window.bench, window.bench.session
        window.resize(1366, 768)
        window.show()
        self.activate(window)

    def close(self) -> None:
        self.bench.text.widget.editor.flush()
        self.session.saved = self.session.project
        assert self.window.close()
        self.window.deleteLater()

    # Waiting

    def until(self, condition: Callable[[], object]) -> None:
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def idle(self) -> None:
        """Until training has stopped, every job has landed, and the window shows the outcome."""

        def quiet() -> bool:
            QApplication.processEvents()
            QApplication.processEvents()
            return not (self.session.jobs.running or self.bench.runner.running or self.bench.catching_up.isActive())

        self.until(lambda: quiet() and quiet())

    def settle(self) -> None:
        """Like `idle`, but a run is left running."""
        if self.bench.runner.running:
            QApplication.processEvents()
        else:
            self.idle()

    # Finding

    def find(self, kind: type[Found], name: str = "", within: QWidget | None = None) -> Found:
        """The one visible widget of `kind` with that accessible name or text."""
        found = [
            each
            for each in (within or self.window).findChildren(kind)
            if each.isVisible() and name in ("", each.accessibleName(), str(each.property("text")).replace("&", ""))
        ]
        assert len(found) == 1, f"{len(found)} visible {kind.__name__} named {name!r}"
        return found[0]

    def dialog(self, kind: type[Found] = QDialog) -> Found:
        """The open dialog, which gets the keyboard."""
        self.until(lambda: any(each.isVisible() for each in self.window.findChildren(kind)))
        self.activate(found := self.find(kind))
        return found

    @property
    def rules(self) -> Mapping[str, Rule]:
        """The rules on show, by id."""
        return self.session.frame.state.model.base.by_id

    def node(self, label: str) -> Item:
        return next(
            Item("node", each.key) for each in self.session.frame.state.model.network.nodes if each.label == label
        )

    def activate(self, window: QWidget) -> None:
        window.activateWindow()
        self.until(window.isActiveWindow)

    # The mouse

    def click(self, widget: QWidget, at: QPoint | None = None, *, double: bool = False) -> None:
        assert widget.isVisible()
        assert widget.isEnabled()
        surface = _surface(widget)
        at = surface.rect().center() if at is None else at
        QTest.mouseClick(surface, LEFT, PLAIN, at)
        if double:
            QTest.mouseDClick(surface, LEFT, PLAIN, at)
        self.settle()

    def press(self, text: str, within: QWidget | None = None) -> None:
        """Click a button or a check box."""
        button = self.find(QAbstractButton, text, within)
        self.click(button, QPoint(8, button.height() // 2))

    def drag(self, widget: QWidget, start: QPoint, end: QPoint, keys: Qt.KeyboardModifier = PLAIN) -> None:
        surface = _surface(widget)
        QTest.mousePress(surface, LEFT, keys, start)
        for point in ((start + end) / 2, end):
            QTest.mouseMove(surface, point)
            QApplication.processEvents()
        QTest.mouseRelease(surface, LEFT, keys, end)
        self.settle()

    def pick(self, canvas: Canvas, item: Item, *, double: bool = False) -> None:
        canvas.fit()
        at = canvas.position_of(item)
        assert at is not None
        self.click(canvas, at, double=double)

    def cell(self, grid: Grid, key: Hashable, column: int = 0, *, double: bool = False) -> None:
        index = grid.model().index(grid.keys.index(key), column)
        grid.scrollTo(index)
        self.click(grid, grid.visualRect(index).center(), double=double)

    def follow(self, prose: QTextBrowser, target: str) -> None:
        """Click the link that was made with `link(target, …)`."""
        cursor, href = QTextCursor(prose.document()), f"go:{target.encode().hex()}"
        while cursor.charFormat().anchorHref() != href or cursor.atBlockStart():
            assert cursor.movePosition(QTextCursor.MoveOperation.NextCharacter), f"no link to {target!r}"
        prose.setTextCursor(cursor)
        self.click(prose, prose.cursorRect(cursor).center() - QPoint(3, 0))

    def tab(self, title: str) -> None:
        bar = self.bench.space.tabs.tabBar()
        index = next(i for i in range(bar.count()) if bar.isTabVisible(i) and bar.tabText(i) == title)
        self.click(bar, bar.tabRect(index).center())

    # The keyboard

    def _focused(self) -> QWidget:
        active = QApplication.activeWindow()
        if active is None or not active.isVisible():  # No window manager takes the keyboard from a closed popup.
            self.activate(self.window)
        return QApplication.activePopupWidget() or QApplication.focusWidget() or self.window

    def keys(self, *keys: str) -> None:
        """Keys as a menu spells them, such as "Ctrl+Z", sent to whatever has the keyboard."""
        for each in keys:
            combination = QKeySequence(each)[0]
            QTest.keyClick(self._focused(), combination.key(), combination.keyboardModifiers())
            self.settle()

    def type(self, text: str) -> None:
        for part in re.split("(\n)", text):
            if part == "\n":
                QTest.keyClick(self._focused(), Qt.Key.Key_Return)
            for letter in part.strip("\n"):
                QTest.keyClicks(self._focused(), letter)
        self.settle()

    def write(self, text: str) -> None:
        """Type rule text, and pause until it has been taken in."""
        self.type(text)
        self.bench.text.widget.editor.flush()
        self.settle()

    def fill(self, widget: QWidget, text: str) -> None:
        """Type over what a field holds."""
        widget.setFocus()
        self.keys("Ctrl+A")
        self.type(text)

    def choose(self, box: QComboBox, text: str) -> None:
        index = box.findText(text)
        assert index >= 0, f"{text!r} is not offered"
        while box.currentIndex() != index:
            QTest.keyClick(box, Qt.Key.Key_Down if box.currentIndex() < index else Qt.Key.Key_Up)
        self.settle()

    # Whole steps

    def act(self, name: str) -> None:
        """Choose a menu item, by its name in `app.actions`."""
        action = self.bench.menus.actions[name]
        assert action.isEnabled(), f"{name} is disabled"
        action.trigger()
        self.settle()

    def open_sample(self, name: str) -> None:
        self.bench.opening.open_sample(name)
        self.idle()

    def open(self, *paths: Path) -> None:
        self.bench.opening.open(list(paths))
        self.idle()

    def run(self) -> None:
        """Train to the end at full speed."""
        self.bench.bar.speed.setValue(self.bench.bar.speed.maximum())
        self.keys("F5")
        self.idle()
