"""A picture that is only looked at: as wide as its panel, and as tall as it needs."""

from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from views.theme import theme
from views.widgets.canvas import Picture


class Figure(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self.setAccessibleName(name)
        self.hide()

    def show_picture(self, picture: Picture | None) -> None:
        self.picture = picture
        self.setVisible(picture is not None)
        self.resizeEvent(None)
        self.update()

    def _scale(self, picture: Picture) -> float:
        return min(self.width() / picture.bounds.width(), 1.4)

    def resizeEvent(self, _event: object) -> None:
        if self.picture:
            self.setFixedHeight(round(self.picture.bounds.height() * self._scale(self.picture)))

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self.picture:
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), QColor(theme.colours.paper))
                painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
                painter.scale(scale := self._scale(self.picture), scale)
                self.picture.paint(painter, scale, self.picture.bounds)
