"""Colours and type. Blue is for and orange is against, everywhere."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import isValid

# Okabe and Ito's colours for the colour-blind, and then Paul Tol's.
CLASS_COLOURS = (
    "#009e73",
    "#cc79a7",
    "#e6b800",
    "#56b4e9",
    "#d55e00",
    "#5548b8",
    "#999933",
    "#882255",
    "#0072b2",
    "#8a8f98",
    "#44aa99",
    "#aa4499",
)
_ON_DARK = {"#5548b8": "#8f84f0", "#882255": "#e0457b", "#0072b2": "#2f86e0"}  # for those that would sink into it


@dataclass(frozen=True)
class Colours:
    paper: str
    panel: str
    ink: str
    muted: str
    line: str
    node: str
    positive: str
    negative: str
    held_out: str
    accent: str
    error: str


LIGHT = Colours(
    paper="#ffffff",
    panel="#f4f5f7",
    ink="#1d2430",
    muted="#626c7a",
    line="#d3d8df",
    node="#eef1f5",
    positive="#0b6fb8",
    negative="#d4640a",
    held_out="#00875f",
    accent="#6a4cc7",
    error="#c02b3c",
)
DARK = Colours(
    paper="#191c22",
    panel="#23272f",
    ink="#e6e9ee",
    muted="#9aa4b2",
    line="#404754",
    node="#2d333e",
    positive="#5cb0f2",
    negative="#f59b4c",
    held_out="#3fcf9f",
    accent="#b29cff",
    error="#ff7b88",
)

_Role = QPalette.ColorRole
# The roles in the palette of each colour. The first is the one that the style sheet reads.
_ROLES = {
    "paper": (_Role.Base, _Role.ToolTipBase, _Role.HighlightedText),
    "panel": (_Role.AlternateBase,),
    "node": (_Role.Button,),
    "ink": (_Role.Text, _Role.WindowText, _Role.ButtonText, _Role.ToolTipText),
    "muted": (_Role.PlaceholderText,),
    "accent": (_Role.Link, _Role.Highlight, _Role.Accent),
    "line": (_Role.BrightText,),
    "error": (_Role.LinkVisited,),
}
_POLISHED_AT_ONCE = 100  # hidden widgets

# For the window, and the same in every theme: a new style sheet would restyle a thousand hidden widgets at once.
STYLE = """
QToolBar {{ border: 0; border-bottom: 1px solid {line}; padding: 2px 6px; spacing: 3px; background: {panel}; }}
QTabWidget::pane {{ border: 0; border-top: 1px solid {line}; }}
QTabBar::tab {{ padding: 6px 11px; border: 0; border-bottom: 2px solid transparent; color: {muted}; }}
QTabBar::tab:selected {{ color: {ink}; border-bottom-color: {accent}; }}
QTabBar::tab:focus {{ background: {node}; }}
QCheckBox::indicator:unchecked {{
    width: 12px; height: 12px; background: {paper}; border: 1px solid {muted}; border-radius: 2px;
}}
QCheckBox::indicator:unchecked:disabled {{ background: {panel}; border-color: {line}; }}
QRadioButton::indicator {{
    width: 12px; height: 12px; background: {paper}; border: 1px solid {muted}; border-radius: 7px;
}}
QRadioButton::indicator:checked {{ background: {accent}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QSplitter::handle {{ background: {line}; }}
QTreeWidget, QListWidget, QTableView, QTextBrowser, QPlainTextEdit, QScrollArea {{ border: 0; }}
QListWidget::item {{ padding: 3px 4px; }}
QListWidget::item:selected {{ background: {accent}; color: {paper}; }}
QHeaderView::section {{
    background: {panel}; color: {muted}; border: 0; border-bottom: 1px solid {line}; padding: 4px 6px;
}}
QLabel[role="muted"] {{ color: {muted}; }}
QLabel[role="error"] {{ color: {error}; }}
QLabel[role="heading"] {{ font-weight: 600; }}
QFrame[role="card"] {{ background: {paper}; border: 1px solid {line}; border-radius: 7px; }}
QFrame[role="hint"] {{ background: {paper}; border: 0; border-left: 3px solid {accent}; }}
QPushButton[role="card"] {{ background: {paper}; border: 1px solid {line}; border-radius: 9px; }}
QPushButton[role="card"]:hover, QPushButton[role="card"]:focus {{ border: 2px solid {accent}; }}
""".format_map(
    {name: f"palette({re.sub('(?<=.)(?=[A-Z])', '-', roles[0].name).lower()})" for name, roles in _ROLES.items()}
)


def _polish(widgets: list[QWidget], most: int) -> None:
    """Have the style sheet read the palette again: for the first `most` now, and for the rest in later turns."""
    for widget in filter(isValid, widgets[:most]):
        widget.style().unpolish(widget)
        widget.style().polish(widget)
    if widgets[most:]:
        QTimer.singleShot(10, partial(_polish, widgets[most:], _POLISHED_AT_ONCE))


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._colours = LIGHT
        self._printing: set[int] = set()  # threads
        self.large = False  # for the room
        self._points = 0.0

    @property
    def colours(self) -> Colours:
        return LIGHT if self._printing and threading.get_ident() in self._printing else self._colours

    @contextmanager
    def printing(self) -> Iterator[None]:
        """Light colours for what this thread draws into a file, while the window keeps its own."""
        self._printing.add(thread := threading.get_ident())
        try:
            yield
        finally:
            self._printing.discard(thread)

    def apply(self, *, dark: bool, large: bool = False) -> None:
        """Qt's own colour schemes do nothing on some platforms, so the palette is set in full."""
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        self._colours, self.large = (colours := DARK if dark else LIGHT), large
        if not self._points:
            app.setStyle("Fusion")
            self._points = app.font().pointSizeF()
        palette = QPalette(QColor(colours.panel), QColor(colours.panel))
        for name, roles in _ROLES.items():
            for role in roles:
                palette.setColor(role, QColor(getattr(colours, name)))
        for role in (_Role.Text, _Role.WindowText, _Role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, role, blend(colours.muted, colours.panel, 0.4))
        if palette != app.palette():
            app.setPalette(palette)
            styled = [each for each in app.allWidgets() if each.testAttribute(Qt.WidgetAttribute.WA_WState_Polished)]
            _polish(sorted(styled, key=QWidget.isVisible, reverse=True), sum(map(QWidget.isVisible, styled)))
        self.changed.emit()

    def sign(self, value: float) -> str:
        return self.colours.negative if value < 0 else self.colours.positive


theme = Theme()


def blend(colour: str, towards: str, share: float) -> QColor:
    one, other = QColor(colour), QColor(towards)
    parts = ((one.redF(), other.redF()), (one.greenF(), other.greenF()), (one.blueF(), other.blueF()))
    return QColor.fromRgbF(*(a + (b - a) * share for a, b in parts))


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(min(max(opacity, 0), 1))
    return result


def class_colour(index: int) -> str:
    colour = CLASS_COLOURS[index % len(CLASS_COLOURS)]
    return _ON_DARK.get(colour, colour) if theme.colours is DARK else colour


def font(pixels: int = 13, *, bold: bool = False) -> QFont:
    """For pictures, whose units are pixels at a zoom of 1. Unhinted, so that text keeps its width at any zoom."""
    result = QFont()
    result.setPixelSize(pixels)
    result.setBold(bold)
    result.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    result.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)  # the same on the screen as in a pixmap
    return result
