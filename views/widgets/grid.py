"""A sortable table that asks for its cells only as they are shown."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QFont, QFontMetrics, QPainter, QPaintEvent, QPen, QStaticText
from PySide6.QtWidgets import QAbstractScrollArea, QHeaderView, QTableView

from model.progress import checked
from views.theme import theme
from views.widgets.parts import tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_HEADER_ROLES = frozenset({Role.DisplayRole, Role.TextAlignmentRole, Role.ToolTipRole})
_ACROSS = Qt.Orientation.Horizontal
_ROOT = QModelIndex()
_ELIDE, _PADDING = Qt.TextElideMode.ElideRight, 6
_FIXED = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _FIXED | Qt.ItemFlag.ItemIsEditable
_LEFT, _RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)


@dataclass(frozen=True)
class Field:
    """A column. Its functions take a row's key."""

    title: str
    text: Callable[[Any], str]
    order: Callable[[Any], float] | None = None  # for a column of figures
    colour: Callable[[Any], str] | None = None
    editable: bool = False
    width: int = 0  # in characters; 0 takes the spare room
    help: str = ""
    ranks: Callable[[], np.ndarray] | None = None  # of all rows at once, where the keys are their numbers

    @property
    def alignment(self) -> Qt.AlignmentFlag:
        return _RIGHT if self.order else _LEFT

    def _rank(self, key: Hashable) -> float | str:
        return self.order(key) if self.order else self.text(key).casefold()

    def sorted(self, keys: list[Any], *, descending: bool) -> list[Any]:
        if self.ranks is None:
            return sorted(keys, key=self._rank, reverse=descending)
        rows = np.array(keys, np.intp)
        ranks = self.ranks()[rows]
        return list(rows[np.argsort(-ranks if descending else ranks, kind="stable")].tolist())


def matching(fields: Sequence[Field], keys: Iterable[Hashable], text: str) -> list[Hashable]:
    """The rows that have `text` in some cell."""
    text = text.casefold().strip()
    return [key for key in checked(keys) if any(text in field.text(key).casefold() for field in fields)]


@lru_cache(maxsize=1000)
def _typeset(text: str, width: int, face: str) -> tuple[QStaticText, int]:
    """Shortened to fit `width`, with the pixels to spare. Many cells have the same text."""
    (font := QFont()).fromString(face)
    metrics = QFontMetrics(font)
    result = QStaticText(shown := metrics.elidedText(text.replace("\n", " "), _ELIDE, width))
    result.setTextFormat(Qt.TextFormat.PlainText)
    return result, width - metrics.horizontalAdvance(shown)


class _Cells(QAbstractTableModel):
    edited = Signal(object, str, str)

    def __init__(self) -> None:
        super().__init__()
        self.fields: Sequence[Field] = ()
        self.keys: list[Hashable] = []

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.keys)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.fields)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if role not in _HEADER_ROLES or orientation != _ACROSS or section >= len(self.fields):
            return None
        field = self.fields[section]
        if role == Role.TextAlignmentRole:
            return field.alignment
        if role == Role.ToolTipRole:
            return tip(field.help or field.title)
        return field.title

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        if role not in (Role.DisplayRole, Role.EditRole, Role.ToolTipRole):
            return None
        text = self.fields[index.column()].text(self.keys[index.row()])
        return tip(text) if role == Role.ToolTipRole else text

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if index.isValid() and self.fields[index.column()].editable else _FIXED

    def setData(self, index: Index, value: object, role: int = Role.EditRole) -> bool:
        if value != self.data(index):  # Never write back a rounded value that the user did not change.
            self.edited.emit(self.keys[index.row()], self.fields[index.column()].title, str(value))
        return True


class Grid(QTableView):
    picked = Signal(object)  # a row's key

    def __init__(self, name: str, empty: str = "") -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.empty = empty
        self._cells, self._all, self._quiet = _Cells(), list[Hashable](), False
        self._given: Sequence[Hashable] = ()
        self.edited = self._cells.edited  # key, column title, text
        self.setAccessibleName(name)
        self.setModel(self._cells)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setHighlightSections(False)
        header.sortIndicatorChanged.connect(self._arrange)
        self.selectionModel().currentRowChanged.connect(self._pick)

    @property
    def keys(self) -> list[Any]:
        """Of the rows on show, in order."""
        return self._cells.keys

    @property
    def chosen(self) -> list[Any]:
        return [self.keys[index.row()] for index in self.selectionModel().selectedRows()]

    def show_rows(self, fields: Sequence[Field], keys: Sequence[Hashable]) -> None:
        if self.state() == QTableView.State.EditingState:
            return
        if not (isinstance(keys, range) and keys == self._given):  # A list of 100,000 is slow to make.
            self._given, self._all = keys, list(keys)
        if [field.title for field in fields] == [field.title for field in self._cells.fields]:
            self._cells.fields = fields
        else:
            self._cells.beginResetModel()
            self._cells.fields, self._cells.keys = fields, []
            self._cells.endResetModel()
            for index, field in enumerate(fields):
                mode = QHeaderView.ResizeMode.Interactive if field.width else QHeaderView.ResizeMode.Stretch
                self.horizontalHeader().setSectionResizeMode(index, mode)
                wide = max(self.fontMetrics().horizontalAdvance(text) for text in ("0" * field.width, field.title[:24]))
                self.setColumnWidth(index, wide + 20)
        self._arrange()

    def _arrange(self) -> None:
        fields, keys, header = self._cells.fields, self._all, self.horizontalHeader()
        if 0 <= header.sortIndicatorSection() < len(fields):
            field = fields[header.sortIndicatorSection()]
            keys = field.sorted(keys, descending=header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder)
        if keys is not self._cells.keys and keys != self._cells.keys:
            place = self.verticalScrollBar().value()
            self._cells.beginResetModel()
            self._cells.keys = keys
            self._cells.endResetModel()
            self.verticalScrollBar().setValue(place)
        self.viewport().update()

    def select(self, key: Hashable) -> None:
        """Follow the shared selection, without announcing it."""
        if key in self.chosen or self.state() == QTableView.State.EditingState:
            return
        self._quiet = True
        if key is not None and key in self.keys:
            flags = QItemSelectionModel.SelectionFlag.ClearAndSelect | QItemSelectionModel.SelectionFlag.Rows
            self.selectionModel().setCurrentIndex(
                self._cells.index(self.keys.index(key), max(self.currentIndex().column(), 0)), flags
            )
        else:
            self.selectionModel().clear()
        self._quiet = False

    def _pick(self, index: QModelIndex) -> None:
        if index.isValid() and not self._quiet:
            self.picked.emit(self.keys[index.row()])

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Qt would pick the first row, which may still be that of another model."""
        if self.currentIndex().isValid():
            super().focusInEvent(event)
        else:
            QAbstractScrollArea.focusInEvent(self, event)

    def _in_view(self, header: QHeaderView, length: int) -> range:
        first, last = header.logicalIndexAt(0), header.logicalIndexAt(length - 1)
        return range(first, header.count() if last < 0 else last + 1) if first >= 0 else range(0)

    def _paint_cells(self, painter: QPainter) -> None:
        """Qt's own painting asks the model a dozen questions for each cell, and takes ten times as long."""
        colours, size = theme.colours, self.viewport().size()
        face, line = self.font().toString(), self.fontMetrics().height()
        columns = [
            (self._cells.fields[index], self.columnViewportPosition(index), self.columnWidth(index))
            for index in self._in_view(self.horizontalHeader(), size.width())
        ]
        right = columns[-1][1] + columns[-1][2] if columns else 0
        for row in self._in_view(self.verticalHeader(), size.height()):
            key, top, height = self.keys[row], self.rowViewportPosition(row), self.rowHeight(row)
            chosen = self.selectionModel().isSelected(self._cells.index(row, 0))
            ground = colours.accent if chosen else colours.panel if row % 2 else colours.paper
            painter.fillRect(0, top, right, height, QColor(ground))
            for field, left, width in columns:
                painter.setPen(QColor(colours.paper if chosen else (field.colour and field.colour(key)) or colours.ink))
                text, spare = _typeset(field.text(key), width - 2 * _PADDING, face)
                painter.drawStaticText(left + _PADDING + spare * bool(field.order), top + (height - line) // 2, text)
        if self.hasFocus() and self.currentIndex().isValid():
            chosen = self.selectionModel().isSelected(self.currentIndex())
            painter.setPen(QPen(QColor(colours.paper if chosen else colours.accent), 1, Qt.PenStyle.DotLine))
            painter.drawRect(self.visualRect(self.currentIndex()).adjusted(1, 1, -2, -2))

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            self._paint_cells(painter)
            if not self.keys:
                painter.setPen(QColor(theme.colours.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(20, 0, -20, 0), flags, self.empty)
