"""Small widgets and layouts. Users' text is always set as plain text, or escaped."""

from collections.abc import Callable, Iterable, Sequence
from html import escape

from PySide6.QtCore import QSignalBlocker, Qt, QUrl, Signal
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QHBoxLayout,
    QInputDialog,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QSpinBox,
    QSplitter,
    QTextBrowser,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from views.theme import theme

Part = QWidget | QLayout | None  # None is a stretch


def tip(text: str) -> str:
    """A tooltip. Qt would take text like <b>x</b> for markup."""
    return f"<qt>{escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def describe(widget: QWidget, name: str, help_: str = "") -> None:
    widget.setAccessibleName(name)
    widget.setToolTip(tip(help_ or name))


def label(text: str = "", role: str = "", *, wrap: bool = True) -> QLabel:
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    result.setProperty("role", role)
    if wrap:  # A long word must not widen the panel.
        result.setMinimumWidth(10)
    return result


def show_text(widget: QLabel, text: str) -> None:
    widget.setText(text)
    widget.setVisible(bool(text))


def button(text: str, clicked: Callable[[], object], help_: str = "") -> QPushButton:
    result = QPushButton(text.replace("&", "&&"), autoDefault=False)
    result.clicked.connect(clicked)
    describe(result, text, help_)
    return result


def spin_box(name: str, low: int, high: int, changed: Callable[[int], object], suffix: str = "") -> QSpinBox:
    box = QSpinBox(minimum=low, maximum=high, suffix=suffix)
    box.setKeyboardTracking(False)
    box.valueChanged.connect(changed)
    describe(box, name)
    return box


def slider(name: str, low: int, high: int, help_: str, page: int = 10) -> QSlider:
    result = QSlider(Qt.Orientation.Horizontal)
    result.setRange(low, high)
    result.setPageStep(page)
    describe(result, name, help_)
    return result


def set_quietly(box: QSpinBox, value: int) -> None:
    if box.value() != value:
        with QSignalBlocker(box):
            box.setValue(value)


class Choice(QComboBox):
    """A drop-down list of keys with their texts. `chosen` is emitted for the user's choices only."""

    chosen = Signal(object)

    def __init__(self, name: str, options: Iterable[tuple[object, str]] = (), help_: str = "", width: int = 8) -> None:
        super().__init__()
        self._options: list[tuple[object, str]] = []
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(width)
        self.activated.connect(lambda: self.chosen.emit(self.key))
        describe(self, name, help_)
        self.offer(options)

    @property
    def key(self) -> object:
        return self._options[self.currentIndex()][0] if self._options else None

    def offer(self, options: Iterable[tuple[object, str]], current: object = ...) -> None:
        options, current = list(options), self.key if current is ... else current
        if options != self._options:
            self._options = options
            self.clear()
            self.addItems([text for _, text in options])
            self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 500))
        self.show_key(current)

    def show_key(self, key: object) -> None:
        self.setCurrentIndex(next((i for i, (each, _) in enumerate(self._options) if each == key), 0))


def _fill(layout: QBoxLayout, parts: Sequence[Part], margin: int, spacing: int) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)


def row(*parts: Part, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    _fill(layout := QHBoxLayout(), parts, margin, spacing)
    return layout


def column(*parts: Part, margin: int = 0, spacing: int = 6) -> QVBoxLayout:
    _fill(layout := QVBoxLayout(), parts, margin, spacing)
    return layout


def holder(layout: QLayout, role: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def scrolling(widget: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(widget)
    return area


def splitter(name: str, *parts: tuple[QWidget, int], vertical: bool = False) -> QSplitter:
    """Parts with their starting sizes. The largest takes up any change of size."""
    result = QSplitter(
        Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal, handleWidth=1, childrenCollapsible=False
    )
    result.setObjectName(name)
    sizes = [size for _, size in parts]
    for index, (part, size) in enumerate(parts):
        result.addWidget(part)
        result.setStretchFactor(index, int(size == max(sizes)))
    result.setSizes(sizes)
    return result


def folded(title: str, content: QLayout) -> QFrame:
    """Advanced settings, behind a heading that opens them."""
    body = holder(content)
    heading = QToolButton(autoRaise=True, arrowType=Qt.ArrowType.RightArrow)
    heading.setCheckable(True)
    heading.setText(title)
    heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    describe(heading, title)
    heading.toggled.connect(body.setVisible)
    heading.toggled.connect(lambda on: heading.setArrowType(Qt.ArrowType.DownArrow if on else Qt.ArrowType.RightArrow))
    body.hide()
    return holder(column(heading, body))


def link(target: str, text: str, colour: str = "") -> str:
    style = f"text-decoration: none; color: {colour or theme.colours.accent}"
    return f'<a href="go:{target.encode().hex()}" style="{style}">{escape(text)}</a>'


def paragraph(text: str, colour: str = "", *, bold: bool = False, above: int = 3) -> str:
    style = f"margin: {above}px 0 0 0; color: {colour or theme.colours.ink}; font-weight: {600 if bold else 400}"
    return f'<p style="{style}">{escape(text)}</p>'


class Prose(QTextBrowser):
    """Text built with `paragraph` and `link`. With `fitted`, it is as tall as its text and has no scroll bar."""

    followed = Signal(str)

    def __init__(self, name: str, *, fitted: bool = False) -> None:
        super().__init__(openLinks=False)
        self._html = ""
        self.setAccessibleName(name)
        self.anchorClicked.connect(self._follow)
        self.document().setDocumentMargin(0 if fitted else 10)
        if fitted:
            self.setStyleSheet("QTextBrowser { background: transparent; }")
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self.document().documentLayout().documentSizeChanged.connect(
                lambda size: self.setFixedHeight(int(size.height()) + 2)
            )

    def _follow(self, url: QUrl) -> None:
        if url.scheme() == "go":
            self.followed.emit(bytes.fromhex(url.path()).decode())

    def show_html(self, html: str) -> None:
        if html != self._html:
            self._html, place = html, self.verticalScrollBar().value()
            self.setHtml(html)
            self.verticalScrollBar().setValue(place)


class Hint(QFrame):
    """What to do next. It hides while it has nothing to say."""

    def __init__(self) -> None:
        super().__init__()
        self.label = label()
        self.setProperty("role", "hint")
        self.setLayout(column(self.label, margin=7))
        self.hide()

    def say(self, text: str) -> None:
        self.label.setText(text)
        self.setVisible(bool(text))


class Slot(QWidget):
    """A place whose whole content is replaced at once."""

    def __init__(self) -> None:
        super().__init__()
        self._content = holder(row())
        self._layout = column(self._content)
        self.setLayout(self._layout)

    def fill(self, content: QLayout) -> None:
        old, self._content = self._content, holder(content)
        self._layout.replaceWidget(old, self._content)
        old.hide()
        old.deleteLater()


def ok_cancel(dialog: QDialog) -> QDialogButtonBox:
    """The buttons that close `dialog`, which is then deleted."""
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.finished.connect(dialog.deleteLater)
    return buttons


def ask_name(parent: QWidget, prompt: str, name: str, chosen: Callable[[str], object]) -> None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle("Rename")
    dialog.setLabelText(prompt)
    dialog.setTextValue(name)
    dialog.textValueSelected.connect(chosen)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def message(parent: QWidget, title: str, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning) -> QMessageBox:
    box = QMessageBox(icon, title, text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.finished.connect(box.deleteLater)
    return box
