"""A picture that is only looked at, in a side panel."""

from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from views.theme import theme
from views.widgets.canvas import Picture

WIDTH = 262  # that a side panel leaves


class Figure(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self.setAccessibleName(name)
        self.hide()

    def show_picture(self, picture: Picture | None) -> None:
        self.picture = picture
        self.setVisible(picture is not None)
        if picture:
            # Not from the real width: a scroll bar would narrow it, make it shorter, and so go and come without end.
            self.setFixedHeight(round(picture.bounds.height() * min(WIDTH / picture.bounds.width(), 1.4)))
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self.picture:
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), QColor(theme.colours.paper))
                painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
                bounds = self.picture.bounds
                scale = min(self.width() / bounds.width(), self.height() / bounds.height())
                painter.translate((self.width() - scale * bounds.width()) / 2, 0)
                painter.scale(scale, scale)
                self.picture.paint(painter, scale, bounds)
