"""The canvas of a rule network, on which rules are edited, and its tools."""

from collections.abc import Mapping

from PySide6.QtCore import QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget

from model.project.study import Place
from model.rapture.network import TERM, Network
from model.words import fold, suggestion
from views.rules.diagram import Box
from views.rules.picture import RulePicture
from views.selection import Item
from views.theme import faded, theme
from views.widgets.canvas import ARROWS, Canvas, Picture, write
from views.widgets.cf_slider import CfSlider
from views.widgets.parts import Choice, button, column, describe, holder, label, row, slider

_LEAVING = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape)  # the CF's editor


def _editable_cf(picture: Picture) -> float | None:
    """That of the selected link. While one case's errors are on show, a slider would only cover them."""
    item = picture.selected
    if not (isinstance(picture, RulePicture) and item and item.kind == "rule" and picture.marks.deltas is None):
        return None
    link = picture.diagram.by_rule.get(item.key)
    return float(picture.cfs[link.number]) if link and not link.ghost else None


class RuleCanvas(Canvas):
    """Dragging a node moves it. Dropping it on a term makes a rule."""

    node_moved = Signal(str, QPointF)  # by this much
    joined = Signal(str, str)
    cf_nudged = Signal(float)
    remove_wanted = Signal()
    case_dismissed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.tools: QWidget | None = None
        self.cf = CfSlider()
        self.editor = holder(column(self.cf, margin=5), "card")
        self.editor.setParent(self)
        self.editor.setCursor(Qt.CursorShape.ArrowCursor)
        self.editor.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)  # or a slip off the slider would pan
        self.editor.hide()
        self.dismiss = button("Hide the case", self.case_dismissed.emit, "Show all the rules again (Escape)")
        self.dismiss.setParent(self)
        self.dismiss.setCursor(Qt.CursorShape.ArrowCursor)
        self.dismiss.hide()
        self._carried: tuple[Box, QPointF, QPointF] | None = None  # with where the drag began, and where it is
        self._edited: Item | None = None
        self.view_changed.connect(self._place_editor)

    def show_picture(self, picture: Picture, *, refit: bool = False) -> None:
        super().show_picture(picture, refit=refit)
        item = picture.selected
        cf = _editable_cf(picture)
        self.editor.setVisible(cf is not None)
        if cf is not None:
            self.cf.show_cf(cf)
        if item != self._edited:
            self._edited = item
            self._place_editor()

    @property
    def places(self) -> Mapping[str, Place]:
        return self.picture.diagram.places if isinstance(self.picture, RulePicture) else {}

    def _place_editor(self) -> None:
        """Below its link, or above where it would cover the legend or leave the canvas."""
        if isinstance(self.picture, RulePicture) and self._edited and (at := self.position_of(self._edited)):
            self.editor.resize(340 if theme.large else 230, self.editor.sizeHint().height())
            x = min(max(at.x() - self.editor.width() // 2, 4), self.width() - self.editor.width() - 4)
            floor = min(self.height(), self.transform.mapRect(self.picture.legend).top())
            below = at.y() + 26 + self.editor.height() < floor
            self.editor.move(QPoint(x, at.y() + 26 if below else at.y() - 26 - self.editor.height()))

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._place_editor()
        self.dismiss.adjustSize()
        self.dismiss.move(self.width() - self.dismiss.width() - 4, 4)

    def _box_at(self, point: QPointF) -> Box | None:
        box = self.picture.diagram.box_at(self.to_picture(point)) if isinstance(self.picture, RulePicture) else None
        return None if box is None or box.ghost else box

    def _target(self, point: QPointF) -> Box | None:
        box = self._box_at(point)
        return (
            box
            if box and self._carried and box.node.kind == TERM and box.node.key != self._carried[0].node.key
            else None
        )

    def drag(self, start: QPointF, now: QPointF) -> None:
        box = self._carried[0] if self._carried else None if self._dragging else self._box_at(start)
        if box is None:
            super().drag(start, now)
        else:
            self._carried = box, start, now
            self.update()

    def drop(self, point: QPointF) -> None:
        target, carried, self._carried = self._target(point), self._carried, None
        if carried and target:
            self.joined.emit(carried[0].node.key, target.node.key)
        elif carried and isinstance(self.picture, RulePicture):
            by = self.to_picture(point) - self.to_picture(carried[1])
            self.node_moved.emit(carried[0].node.key, QPointF(by.x() / self.picture.diagram.squeeze, by.y()))
        self.update()

    def paint_over(self, painter: QPainter) -> None:
        if self._carried is None:
            return
        (box, start, now), accent = self._carried, theme.colours.accent
        painter.setPen(QPen(QColor(accent), 2, Qt.PenStyle.DashLine))
        painter.setBrush(faded(theme.colours.paper, 0.85))
        if target := self._target(now):
            painter.drawLine(box.port, QPointF(target.rect.left(), target.port.y()))
            write(
                painter,
                target.rect.translated(0, -24).adjusted(-60, 0, 60, 0),
                "add a rule",
                12,
                accent,
                Qt.AlignmentFlag.AlignHCenter,
                bold=True,
            )
        else:
            rect = box.rect.translated(self.to_picture(now) - self.to_picture(start)).adjusted(-4, -2, 4, 2)
            painter.drawRoundedRect(rect, 6, 6)
            write(painter, rect, box.node.label, 12, align=Qt.AlignmentFlag.AlignHCenter)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, item = Qt.Key(event.key()), self.picture.selected
        if self.editor.isAncestorOf(self.focusWidget()) and key in _LEAVING:
            self.setFocus()
        elif item and item.kind == "node" and key in ARROWS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.node_moved.emit(item.key, QPointF(*ARROWS[key]) * 10)
        elif item and item.kind == "rule" and event.text() in (",", "."):
            self.cf_nudged.emit(0.05 if event.text() == "." else -0.05)
        elif item and item.kind == "rule" and key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.remove_wanted.emit()
        elif item is None and key == Qt.Key.Key_Escape and self.dismiss.isVisible():
            self.case_dismissed.emit()
        else:
            super().keyPressEvent(event)


class NetworkTools(QWidget):
    """For finding the way in a large rule base."""

    found = Signal(object)  # an Item
    missed = Signal(str)  # a message
    changed = Signal()

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._network: Network | None = None
        self.search = QLineEdit(placeholderText="Find", clearButtonEnabled=True)
        self.search.setFixedWidth(110)
        describe(self.search, "Find", "Find a finding, a term or a rule's id (Ctrl+F)")
        self.focus = Choice("Focus", help_="Show one conclusion and what it depends on", width=11)
        self.weak = slider("Hide weak links", 0, 95, "Drag to the right to hide more of the weak links")
        self.weak.setSingleStep(5)
        self.weak.setFixedWidth(60)
        fit = button("Fit", canvas.fit, "Fit the whole network in view (0)")
        fit.setFixedWidth(44)
        self.setLayout(row(self.search, self.focus, label("Hide weak", "muted", wrap=False), self.weak, fit, margin=2))
        self.search.returnPressed.connect(self._find)
        self.focus.chosen.connect(self.changed)
        self.weak.valueChanged.connect(self.changed)

    def show_network(self, network: Network) -> None:
        if network is self._network:
            return
        earlier, self._network = self._network, network
        if earlier is None or earlier.by_key.keys() != network.by_key.keys():
            terms = dict.fromkeys([*network.outputs, *(node for node in network.nodes if node.kind == TERM)])
            self.focus.offer([("", "All conclusions"), *((node.key, node.label) for node in terms)])
            completer = QCompleter(sorted({node.label for node in (*terms, *network.findings)}), self.search)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            completer.activated.connect(self._find)
            if old := self.search.completer():
                old.deleteLater()
            self.search.setCompleter(completer)

    def _find(self) -> None:
        text, network = fold(self.search.text()), self._network
        if not (text and network):
            return
        nodes = sorted((node for node in network.nodes if text in fold(node.label)), key=lambda node: len(node.label))
        if text in network.rule_index or nodes:
            self.found.emit(Item("rule", text) if text in network.rule_index else Item("node", nodes[0].key))
        else:
            hint = suggestion(text, [node.label for node in network.nodes])
            self.missed.emit(f"No finding, term or rule is called “{self.search.text().strip()}”.{hint}")
