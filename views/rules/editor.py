"""The rule text, with highlighting, completion and problems marked in place."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import starmap, takewhile

from PySide6.QtCore import QEvent, QRectF, QStringListModel, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFontDatabase,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextLayout,
)
from PySide6.QtWidgets import QCompleter, QPlainTextEdit, QTextEdit, QToolTip, QWidget

from model.rules.grammar import tokens
from model.rules.printer import KEYWORDS
from model.words import as_number
from views.theme import faded, theme
from views.widgets.parts import tip

PLACEHOLDER = """Write one rule on each line, like these:

if fever and rash then measles cf 0.7
if temperature > 38.5 and (cough or "sore throat") then flu cf 0.6
if season = summer then flu cf -0.3

The CF runs from -1 (certainly not) to 1 (certainly).
Tab completes a name, and Ctrl+Space lists the names."""
MOST_LINES = 1000  # that are put in at once
_REWRITTEN = re.compile(r"[\r\xa0\u2028\u2029\ufdd0\ufdd1]")  # by Qt, which would give back another text


@dataclass(frozen=True)
class Mark:
    """A problem, at its place in the text."""

    line: int  # from 1
    text: str
    error: bool
    column: int = 0
    word: str = ""


def _coloured(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, length and colour of each part of a line that stands out."""
    colours, before = theme.colours, ""
    found = tokens(text[:2000])
    for index, token in enumerate(found):
        word, start = token[0].casefold(), _units(text, token.start())
        if word == "#":
            yield start, _units(text, len(text)) - start, colours.muted
            return
        if word in KEYWORDS:
            yield start, len(word), colours.accent
        elif before in ("cf", "cnf") and (cf := as_number(word)) is not None:
            yield start, len(word), theme.sign(cf)
        elif index == 0 and len(found) > 1 and found[1][0] == ":":
            yield start, len(word), colours.muted
        before = word


def _format(start: int, length: int, colour: str) -> QTextLayout.FormatRange:
    part, style = QTextLayout.FormatRange(), QTextCharFormat()
    style.setForeground(QColor(colour))
    part.start, part.length, part.format = start, length, style
    return part


def _underlined(colour: str) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
    style.setUnderlineColor(QColor(colour))
    style.setBackground(faded(colour, 0.14))
    return style


def _visible_blocks(editor: QPlainTextEdit) -> Iterator[tuple[QTextBlock, int]]:
    """Each with its top."""
    block = editor.firstVisibleBlock()
    while block.isValid() and (top := editor.cursorRect(QTextCursor(block)).top()) < editor.height():
        yield block, top
        block = block.next()


def _alike(one: Sequence[str], other: Sequence[str]) -> int:
    """How many lines both begin with."""
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _units(text: str, index: int) -> int:
    """Qt counts UTF-16 units."""
    return index if text.isascii() else len(text[:index].encode("utf-16-le", "replace")) // 2


class _LineNumbers(QWidget):
    """Problems are told by line."""

    WIDTH = 36

    def __init__(self, editor: QPlainTextEdit) -> None:
        super().__init__(editor)
        self._editor = editor
        editor.setViewportMargins(self.WIDTH, 0, 0, 0)
        editor.updateRequest.connect(self._follow)

    def _follow(self) -> None:
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        editor = self._editor
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours.panel))
            painter.setFont(editor.font())
            painter.setPen(QColor(theme.colours.muted))
            for block, top in _visible_blocks(editor):
                box = QRectF(0, top, self.WIDTH - 5, editor.fontMetrics().height())
                painter.drawText(box, Qt.AlignmentFlag.AlignRight, str(block.blockNumber() + 1))


class RuleEditor(QPlainTextEdit):
    typing = Signal()  # at each change
    typed = Signal(str)  # after a pause in typing
    left = Signal()
    line_picked = Signal(int)

    def __init__(self) -> None:
        super().__init__(placeholderText=PLACEHOLDER, undoRedoEnabled=False, tabChangesFocus=True)
        self.complete: Callable[[str], Sequence[str]] = lambda _before: ()  # from the line so far, to what may follow
        self._marks: Sequence[Mark] = ()
        self._marked: object = None
        self._setting = False
        self.setAccessibleName("Rule text")
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.document().setDocumentMargin(8)
        self._numbers = _LineNumbers(self)
        self._pause = QTimer(self, singleShot=True, interval=350)
        self._words = QStringListModel(self)
        self._completer = QCompleter(self._words, self)
        self._completer.setWidget(self)
        self._completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._completer.activated.connect(self._insert)
        self._pause.timeout.connect(lambda: self.typed.emit(self.toPlainText()))
        self.document().contentsChange.connect(self._changed)
        theme.changed.connect(self.viewport().update)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._numbers.resize(_LineNumbers.WIDTH, self.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        """Lines are coloured as they come into view. Qt's highlighter would colour thousands at once."""
        self._setting = True
        for block, _ in _visible_blocks(self):
            if block.userState() != (stamp := hash((block.text(), theme.colours)) % 2**31):
                block.setUserState(stamp)
                block.layout().setFormats(list(starmap(_format, _coloured(block.text()))))
                self.document().markContentsDirty(block.position(), block.length())
        self._setting = False
        super().paintEvent(event)

    def _changed(self, _position: int, _removed: int, _added: int) -> None:
        if not self._setting:
            self._pause.start()
            self.typing.emit()

    @property
    def is_typing(self) -> bool:
        return self._pause.isActive()

    def flush(self) -> None:
        """Hand over any typing that is still waiting for its pause."""
        if self.is_typing:
            self._pause.stop()
            self.typed.emit(self.toPlainText())

    def show_text(self, text: str) -> bool:
        """Whether it is all there. A long text takes several calls."""
        if self.is_typing or text == (old := self.toPlainText()):
            return True
        position, scroll = self.textCursor().position(), self.verticalScrollBar().value()
        self._setting = True
        if text.count("\n") < MOST_LINES or _REWRITTEN.search(text):
            self.setPlainText(text)
            whole = True
        else:
            whole = self._mend(old.splitlines(keepends=True), text.splitlines(keepends=True))
        self._setting, self._marked = False, None
        cursor = self.textCursor()
        cursor.setPosition(min(position, self.document().characterCount() - 1))
        self.setTextCursor(cursor)
        self.verticalScrollBar().setValue(scroll)
        return whole

    def _mend(self, old: list[str], new: list[str]) -> bool:
        """Replace the first of the lines that differ. Returns whether that was all of them."""
        first = _alike(old, new)
        last = _alike(old[first:][::-1], new[first:][::-1])
        going, coming = old[first : len(old) - last], new[first : len(new) - last]
        before, gone = "".join(old[:first]), "".join(going[:MOST_LINES])
        cursor = QTextCursor(self.document())
        cursor.setPosition(start := _units(before, len(before)))
        cursor.setPosition(start + _units(gone, len(gone)), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText("".join(coming[:MOST_LINES]))
        return max(len(going), len(coming)) <= MOST_LINES

    def go_to(self, line: int) -> None:
        self.setTextCursor(QTextCursor(self.document().findBlockByNumber(max(line - 1, 0))))
        self.centerCursor()

    def show_marks(self, marks: Sequence[Mark], selected_line: int = 0) -> None:
        if (key := (marks, selected_line, self.document().revision(), theme.colours)) == self._marked:
            return
        self._marks, self._marked, selections = marks, key, []
        styles = {error: _underlined(theme.colours.error if error else theme.colours.muted) for error in (True, False)}
        for mark in marks[:200]:
            block = self.document().findBlockByNumber(mark.line - 1)
            if block.isValid():
                selections.append(self._selection(block.position(), *_span(block.text(), mark), styles[mark.error]))
        if (block := self.document().findBlockByNumber(selected_line - 1)).isValid():
            style = QTextCharFormat()
            style.setBackground(faded(theme.colours.accent, 0.12))
            selections.insert(0, self._selection(block.position(), 0, block.length() - 1, style))
        self.setExtraSelections(selections)

    def _selection(self, base: int, start: int, end: int, style: QTextCharFormat) -> QTextEdit.ExtraSelection:
        selection, cursor = QTextEdit.ExtraSelection(), QTextCursor(self.document())
        cursor.setPosition(base + start)
        cursor.setPosition(base + end, QTextCursor.MoveMode.KeepAnchor)
        selection.cursor, selection.format = cursor, style
        return selection

    def _line_so_far(self) -> tuple[str, str]:
        """The text before the word being typed, and that word."""
        cursor = self.textCursor()
        cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, QTextCursor.MoveMode.KeepAnchor)
        before = cursor.selectedText()
        start = before.rfind('"') if before.count('"') % 2 else len(re.sub(r"[^\s(),=<>]+$", "", before))
        return before[:start], before[start:]

    def _insert(self, word: str) -> None:
        cursor = self.textCursor()
        cursor.movePosition(
            QTextCursor.MoveOperation.Left, QTextCursor.MoveMode.KeepAnchor, len(self._line_so_far()[1])
        )
        cursor.insertText(f"{word} ")

    def _offer(self, *, forced: bool) -> None:
        (before, start), popup = self._line_so_far(), self._completer.popup()
        assert popup is not None
        wanted = forced or len(start) > 1 or before.rstrip().endswith("=")
        known = self.complete(before) if wanted and "#" not in before else ()
        words = [word for word in known if word.strip('"').casefold().startswith(start.strip('"').casefold())]
        if not words or start.casefold() in KEYWORDS or start.casefold() in (word.casefold() for word in words):
            popup.hide()
            return
        self._words.setStringList(words[:200])
        popup.setCurrentIndex(self._completer.completionModel().index(0, 0))
        box = self.cursorRect()
        box.setWidth(popup.sizeHintForColumn(0) + 30)
        self._completer.complete(box)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self._completer.popup()
        if popup and popup.isVisible() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            # A new conclusion may well begin like a known word, so there Enter ends the line unless the user chose.
            if popup.currentIndex().row() > 0 or "then" not in self._line_so_far()[0].casefold().split():
                event.ignore()
                return
            popup.hide()
        elif popup and popup.isVisible() and event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Escape):
            event.ignore()
            return
        forced = event.key() == Qt.Key.Key_Space and bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        if not forced:
            super().keyPressEvent(event)
        if event.text() or forced:
            self._offer(forced=forced)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Tab completes while words are on offer."""
        popup = self._completer.popup()
        return not (popup and popup.isVisible()) and super().focusNextPrevChild(forwards)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.line_picked.emit(self.textCursor().blockNumber() + 1)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.flush()
            self.left.emit()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            if event.matches(QKeySequence.StandardKey.Undo) or event.matches(QKeySequence.StandardKey.Redo):
                self.flush()  # Typing is on the window's one undo stack.
                return False
        elif isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            line = self.cursorForPosition(event.pos()).blockNumber() + 1
            QToolTip.showText(
                event.globalPos(), tip("\n".join(mark.text for mark in self._marks if mark.line == line)), self
            )
            return True
        return super().event(event)


def _span(text: str, mark: Mark) -> tuple[int, int]:
    """The word at fault, or else the whole line."""
    found = tokens(text[:2000]) if mark.word or mark.column else []
    named = [t for t in found if mark.word and t[0].strip('"').casefold() == mark.word.casefold()]
    at = [t for t in found if mark.column and t.end() >= mark.column] or (found[-1:] if mark.column else [])
    start, end = next((token.span() for token in (*named, *at)), (0, len(text)))
    return _units(text, start), _units(text, end)
