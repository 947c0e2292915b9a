"""Qt's actions and menus, built from the list of actions."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray
from PySide6.QtGui import QAction, QIcon, QKeySequence, QPixmap
from PySide6.QtWidgets import QMainWindow, QMenu

from app.actions import Action
from views.theme import theme
from views.widgets.parts import tip

# Each is one path on a grid of 16 by 16.
_ICONS = {
    "skip-backward": "M2 3h2v10H2zM14 3v10L5 8z",
    "step-forward": "M3 3h2v10H3zM7 3v10l7-5z",
    "skip-next": "M1 3v10l6-5zM7 3v10l6-5zM13 3h2v10h-2z",
    "play": "M4 2v12l10-6z",
    "pause": "M3.5 3h3v10h-3zM9.5 3h3v10h-3z",
}


def _icon(name: str, colour: str) -> QIcon:
    path = f'<path fill="{colour}" d="{_ICONS[name]}"/>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64" viewBox="0 0 16 16">{path}</svg>'
    pixmap = QPixmap()
    pixmap.loadFromData(QByteArray(svg.encode()))
    return QIcon(pixmap)


class Menus:
    def __init__(
        self, window: QMainWindow, listed: Mapping[str, Action], in_turn: Callable[[Callable[[], None]], None]
    ) -> None:
        """`in_turn` runs each action, once the user's earlier edits are in."""
        self.listed, self._in_turn = listed, in_turn
        self.actions: dict[str, QAction] = {}
        self._menus: dict[str, QMenu] = {}
        self._window = window
        self._icons: dict[str, tuple[str, str]] = {}
        for name, each in listed.items():
            action = self.actions[name] = QAction(each.title, window)
            action.setShortcuts([QKeySequence(keys) for keys in each.keys.split("; ") if keys])
            action.setToolTip(tip(f"{each.help or each.title} ({each.keys})" if each.keys else each.help))
            action.setIconVisibleInMenu(False)
            action.triggered.connect(partial(self._run, each))
            window.addAction(action)  # so that its keys work while the menus are hidden
            if each.menu:
                if each.group:
                    self._menu(each.menu).addSeparator()
                self._menu(each.menu).addAction(action)
        self._recent = QMenu("Open recent", window)
        self._menus["File"].insertMenu(self.actions["import rules"], self._recent)

    def _run(self, action: Action, _checked: bool = False) -> None:
        def run() -> None:
            if action.enabled():
                action.run()

        self._in_turn(run)

    def _menu(self, path: str) -> QMenu:
        if path not in self._menus:
            parent, _, title = path.rpartition("/")
            self._menus[path] = (
                self._menu(parent).addMenu(title)
                if parent
                else self._window.menuBar().addMenu("E&xperiment" if title == "Experiment" else f"&{title}")
            )
        return self._menus[path]

    def offer_recent(self, paths: Callable[[], list[Path]], open_: Callable[[list[Path]], None]) -> None:
        def fill() -> None:
            self._recent.clear()
            for path in paths():
                self._recent.addAction(path.name.replace("&", "&&"), partial(open_, [path]))

        self._recent.aboutToShow.connect(fill)

    def refresh(self, *, running: bool, undo: str, redo: str) -> None:
        for name, each in self.listed.items():
            self.actions[name].setEnabled(bool(each.enabled()))
            look = (
                "pause" if name == "run" and running else each.icon,
                theme.colours.accent if name == "run" else theme.colours.ink,
            )
            if each.icon and self._icons.get(name) != look:
                self._icons[name] = look
                self.actions[name].setIcon(_icon(*look))
        self.actions["run"].setText("Pause" if running else "Run")
        self.actions["undo"].setText(f"Undo {undo}".replace("&", "&&").strip())
        self.actions["redo"].setText(f"Redo {redo}".replace("&", "&&").strip())
