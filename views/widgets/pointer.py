"""A frame drawn round the control that a lesson speaks of."""

from collections.abc import Callable

from PySide6.QtCore import QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from views.theme import theme


class Pointer(QWidget):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.target: QWidget | None = None
        self._part: Callable[[], QRect | None] | None = None
        self._timer = QTimer(self, interval=200)  # The control may move.
        self._timer.timeout.connect(self._follow)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def point_at(self, target: QWidget | None, part: Callable[[], QRect | None] | None = None) -> None:
        self.target, self._part = target, part
        self._follow()
        if target is None:
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start()

    def _follow(self) -> None:
        target, part = self.target, None
        if target is not None and isValid(target) and target.isVisible():  # A form may have been built anew.
            part = self._part() if self._part else target.rect()
            part = part and part & target.visibleRegion().boundingRect()
            if part:
                frame = QRect(target.mapTo(self.window(), part.topLeft()), part.size()).adjusted(-4, -4, 4, 4)
                self.setGeometry(frame & self.window().rect())
                self.raise_()
        self.setVisible(bool(part))

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.colours.accent), 3))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5), 6, 6)
