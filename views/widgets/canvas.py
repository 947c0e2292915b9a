"""A picture that can be zoomed, panned, fitted and picked from."""

from copy import copy
from functools import cache, lru_cache

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFont,
    QFontMetrics,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from views.selection import Item
from views.theme import font, theme
from views.widgets.parts import tip

ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_SMOOTH = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform


class Picture:
    """Draws itself in its own units, on a canvas or into a file."""

    bounds = QRectF(0, 0, 800, 450)
    selected: Item | None = None
    hovered: Item | None = None
    on_screen = False  # where detail that cannot be seen may be left out
    moving = False  # whether an animation wants another frame

    def paint(self, painter: QPainter, zoom: float, visible: QRectF) -> None:
        raise NotImplementedError

    @property
    def backdrop(self) -> object:
        """Equal for pictures whose `paint_backdrop` paints the same, which a canvas may then keep. None if unsure."""
        return None

    def paint_backdrop(self, painter: QPainter, zoom: float, visible: QRectF) -> None:
        """This and then `paint_front` paint all that `paint` does."""
        self.paint(painter, zoom, visible)

    def paint_front(self, _painter: QPainter, _zoom: float, _visible: QRectF) -> None:
        pass

    def still(self) -> "Picture":
        """A copy for a file: nothing selected, and nothing half way through moving."""
        other = copy(self)
        other.selected, other.hovered, other.on_screen = None, None, False
        return other

    def looks_like(self, _other: "Picture") -> bool:
        """Whether it is certain to paint the same, so that a canvas may keep the other."""
        return False

    def hit(self, _point: QPointF, _tolerance: float) -> Item | None:
        return None

    def describe(self, _item: Item) -> str:
        return ""

    def place(self, _item: Item) -> QPointF | None:
        return None

    def neighbour(self, _item: Item | None, _dx: int, _dy: int) -> Item | None:
        """Where an arrow key leads."""
        return None


class Message(Picture):
    """A hint in place of a picture."""

    def __init__(self, text: str) -> None:
        self.text = text

    def paint(self, painter: QPainter, _zoom: float, _visible: QRectF) -> None:
        write(painter, self.bounds, self.text, 15, theme.colours.muted, Qt.AlignmentFlag.AlignHCenter)


def write(
    painter: QPainter,
    box: QRectF,
    text: str,
    pixels: int = 13,
    colour: str | QColor = "",
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
    *,
    bold: bool = False,
) -> None:
    """Text in the middle of the height of `box`. A single line is shortened to fit."""
    face, text, flags = _typeset(text, pixels, bold, int(box.width()), align)
    painter.setFont(face)
    painter.setPen(QColor(colour or theme.colours.ink))
    painter.drawText(box, flags, text)


_font = cache(font)


@lru_cache(maxsize=8192)
def _typeset(text: str, pixels: int, bold: bool, width: int, align: Qt.AlignmentFlag) -> tuple[QFont, str, int]:
    face = _font(pixels, bold=bold)
    if "\n" not in text:
        text = QFontMetrics(face).elidedText(text, Qt.TextElideMode.ElideRight, width + 3)
    return face, text, align | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip


class Canvas(QWidget):
    picked = Signal(object)  # an Item, or None for the background
    opened = Signal(object)
    menu_wanted = Signal(object, QPoint)
    view_changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.picture: Picture = Message("")
        self._view: tuple[float, QPointF] | None = None  # zoom and centre; None follows the picture
        self._eased = QRectF()  # the bounds being followed, on their way to the picture's
        self._press: QPointF | None = None
        self._dragging = False
        self._backdrop: tuple[object, QPixmap | None] = None, None
        self._frame = QTimer(self, singleShot=True, interval=15)
        self._frame.timeout.connect(self.update)
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(200, 150)
        theme.changed.connect(self.update)

    def show_picture(self, picture: Picture, *, refit: bool = False) -> None:
        if not refit and picture.looks_like(self.picture):
            return
        picture.hovered, picture.on_screen = None if refit else self.picture.hovered, True
        if refit or isinstance(self.picture, Message):
            self._view, self._eased = None, picture.bounds
        self.picture = picture
        self.update()

    def fit(self) -> None:
        self._view, self._eased = None, self.picture.bounds
        self._moved()

    def _zoom_and_centre(self) -> tuple[float, QPointF]:
        if self._view:
            return self._view
        bounds = self._eased if self._eased.isValid() else self.picture.bounds
        zoom = min(
            (self.width() - 8) / bounds.width(), (self.height() - 8) / bounds.height(), 3 if theme.large else 1.5
        )
        return zoom, bounds.center()

    @property
    def transform(self) -> QTransform:
        zoom, centre = self._zoom_and_centre()
        return QTransform(zoom, 0, 0, zoom, self.width() / 2 - zoom * centre.x(), self.height() / 2 - zoom * centre.y())

    def to_picture(self, point: QPointF) -> QPointF:
        return self.transform.inverted()[0].map(point)

    def position_of(self, item: Item) -> QPoint | None:
        place = self.picture.place(item)
        return None if place is None else self.transform.map(place).toPoint()

    def item_at(self, point: QPointF) -> Item | None:
        return self.picture.hit(self.to_picture(point), 6 / self.transform.m11())

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        zoom, centre = self._zoom_and_centre()
        anchor, new = centre if about is None else self.to_picture(about), min(max(zoom * factor, min(zoom, 0.02)), 8)
        self._view = new, anchor + (centre - anchor) * (zoom / new)
        self._moved()

    def pan_by(self, pixels: QPointF) -> None:
        zoom, centre = self._zoom_and_centre()
        self._view = zoom, centre - pixels / zoom
        self._moved()

    def reveal(self, item: Item) -> None:
        """Bring `item` into view, large enough to read."""
        place, position, zoom = self.picture.place(item), self.position_of(item), self.transform.m11()
        if place is not None and position is not None and (zoom < 0.55 or not self.rect().contains(position)):
            self._view = max(zoom, 0.9), place
            self._moved()

    def _moved(self) -> None:
        self.update()
        self.view_changed.emit()

    def _ease(self) -> bool:
        """Move the followed bounds a step towards the picture's. Returns whether there is further to go."""
        now, goal = self._eased.getCoords(), self.picture.bounds.getCoords()
        pairs = list(zip(now, goal, strict=True))  # type: ignore[call-overload]
        far = self._eased.isValid() and max(abs(a - b) for a, b in pairs) > 1
        self._eased = QRectF()
        self._eased.setCoords(*(a + (b - a) * 0.25 if far else b for a, b in pairs))
        return bool(far)

    def _paint_backdrop(self, device: "Canvas | QPixmap", transform: QTransform, visible: QRectF) -> None:
        with QPainter(device) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours.paper))
            painter.setRenderHints(_SMOOTH)
            painter.setTransform(transform)
            self.picture.paint_backdrop(painter, transform.m11(), visible)

    def _kept_backdrop(self, transform: QTransform, visible: QRectF) -> QPixmap | None:
        """Kept from the second time that it is the same, so that panning and training pay nothing for it."""
        backdrop, ratio = self.picture.backdrop, self.devicePixelRatioF()
        key = (backdrop, transform, self.size(), ratio, theme.colours, theme.large)
        if backdrop is None or key != self._backdrop[0]:
            self._backdrop = key, None
        elif self._backdrop[1] is None:
            pixmap = QPixmap((self.size().toSizeF() * ratio).toSize() + QSize(1, 1))
            pixmap.setDevicePixelRatio(ratio)
            pixmap.fill(QColor(theme.colours.paper))
            self._paint_backdrop(pixmap, transform, visible)
            self._backdrop = key, pixmap
        return self._backdrop[1]

    def paintEvent(self, _event: QPaintEvent) -> None:
        easing, transform = self._ease(), self.transform
        visible = transform.inverted()[0].mapRect(QRectF(self.rect()))
        if (kept := self._kept_backdrop(transform, visible)) is None:
            self._paint_backdrop(self, transform, visible)
        with QPainter(self) as painter:
            if kept:
                painter.drawPixmap(0, 0, kept)
            painter.setRenderHints(_SMOOTH)
            painter.setTransform(transform)
            self.picture.paint_front(painter, transform.m11(), visible)
            self.paint_over(painter)
        if self.picture.moving:
            self._backdrop = None, None
        if easing or self.picture.moving:
            self._frame.start()

    def paint_over(self, _painter: QPainter) -> None:
        pass

    def drag(self, start: QPointF, now: QPointF) -> None:
        self.pan_by(now - start)
        self._press = now

    def drop(self, _point: QPointF) -> None:
        pass

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.RightButton:
            self._press, self._dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._press is not None and (self._dragging or (event.position() - self._press).manhattanLength() > 4):
            self.drag(self._press, event.position())
            self._dragging = True
        elif (item := self.item_at(event.position())) != self.picture.hovered:
            self.picture.hovered = item
            self.setCursor(Qt.CursorShape.PointingHandCursor if item else Qt.CursorShape.ArrowCursor)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._press = self._press is not None, None
        if self._dragging:
            self.drop(event.position())
        elif pressed:
            self.picked.emit(self.item_at(event.position()))
        self._dragging = False

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if item := self.item_at(event.position()):
            self.opened.emit(item)
        else:
            self.fit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        self.menu_wanted.emit(
            self.picture.selected if by_key else self.item_at(QPointF(event.pos())), event.globalPos()
        )

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.0015 ** event.angleDelta().y(), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in ARROWS and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.pan_by(QPointF(*ARROWS[key]) * -60)
        elif key in ARROWS:
            if item := self.picture.neighbour(self.picture.selected, *ARROWS[key]):
                self.picked.emit(item)
                self.reveal(item)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.picture.selected:
            self.opened.emit(self.picture.selected)
        elif key == Qt.Key.Key_Escape and self.picture.selected:
            self.picked.emit(None)
        elif event.text() in ("+", "=", "-"):
            self.zoom_by(0.8 if event.text() == "-" else 1.25)
        elif event.text() == "0":
            self.fit()
        else:
            super().keyPressEvent(event)

    def leaveEvent(self, _event: QEvent) -> None:
        self.picture.hovered = None
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            item = self.item_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tip(self.picture.describe(item)) if item else "", self)
            return True
        return super().event(event)
