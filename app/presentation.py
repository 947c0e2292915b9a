"""Presentation mode: the picture, a caption for each event, and control by keys."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut

from model.project.study import status

if TYPE_CHECKING:
    from app.workbench import Workbench

KEYS = "Space runs and pauses · S steps · N goes to the next change · C steps one case · R resets · Esc leaves"
PICTURED = ("Consult", "Regions", "Contests")  # the tabs that can be presented, besides Network


class Presentation:
    def __init__(self, bench: "Workbench") -> None:
        self.bench, self.on = bench, False
        self._state = Qt.WindowState.WindowNoState
        keys = {
            "Space": "run",
            "S": "step",
            "N": "next",
            "PgDown": "next",
            "PgUp": "undo",
            "R": "reset",
            "C": "step case",
            "Q": "present",
        }
        self._shortcuts = [
            QShortcut(QKeySequence(key), bench.window, bench.menus.actions[name].trigger) for key, name in keys.items()
        ]
        for shortcut in self._shortcuts:
            shortcut.setEnabled(False)

    @property
    def bare(self) -> bool:
        """Whether only the picture and its caption are on show. A lesson keeps the controls that it points at."""
        return self.on and self.bench.lessons.lesson is None

    def toggle(self) -> None:
        bench, window = self.bench, self.bench.window
        self.on = not self.on
        if self.on:
            self._state = window.windowState()
        for shortcut in self._shortcuts:
            shortcut.setEnabled(self.on)
        window.restyle(large=self.on)
        window.menuBar().setVisible(not self.on)
        bench.space.present(on=self.bare)
        window.setWindowState(Qt.WindowState.WindowFullScreen if self.on else self._state)
        bench.show_tab(bench.tab.title if bench.tab.title in PICTURED or not self.bare else "Network")
        bench.tab.focus()

    def refresh(self) -> None:
        if self.on:
            self.bench.space.present(on=self.bare)
            frames = self.bench.session.frames
            events = next((frame.state.events for frame in reversed(frames) if frame.state.events), ())
            told = events[0].text + f" (and {len(events) - 1} more)" * (len(events) > 1) if events else KEYS
            self.bench.space.caption.setText(f"{told}\n{self._equation() or status(frames[-1])}")

    def _equation(self) -> str:
        """The update of the selected rule, after a step of one case. The inspector that shows it is hidden."""
        update, item = self.bench.network.update, self.bench.session.selected
        if update and item and item.key in update.network.rule_index:
            return " ".join(update.lines(update.network.rule_index[item.key])[-2:]).replace(" The CF", ". The CF")
        return ""
