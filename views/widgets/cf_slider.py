"""A certainty factor on a slider, and as text."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QSlider, QWidget

from model.data.cells import read_number
from model.errors import InputError
from model.words import brief
from views.widgets.parts import describe, row, slider


def read_cf(text: str) -> float:
    """With a decimal point or comma, whatever the locale."""
    number = read_number(text.strip().replace(",", "."))
    if number is not None and text.strip().endswith("%"):
        number /= 100
    if number is None or abs(number) > 1:
        raise InputError(f"A CF is a number from −1 to 1, not “{text.strip()}”.")
    return number


class CfSlider(QWidget):
    changed = Signal(float)  # by the user
    released = Signal()
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.slider = slider("CF", -100, 100, "The certainty factor: −1 is certainly against, and 1 is certainly for")
        self.slider.setTickInterval(100)
        self.slider.setTickPosition(QSlider.TickPosition.TicksBelow)
        self.field = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
        self.field.setFixedWidth(self.fontMetrics().horizontalAdvance("−0.0000") + 14)
        describe(self.field, "CF as a number")
        self.setLayout(row(self.slider, self.field))
        self.slider.valueChanged.connect(self._slid)
        self.slider.sliderReleased.connect(self.released)
        self.field.editingFinished.connect(self._typed)
        self.cf = 0.0

    def show_cf(self, cf: float) -> None:
        self.cf = cf
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(cf * 100))
        focused = self.field.hasFocus()
        if self.field.text() != (text := brief(cf, 4)) and not (focused and self.field.isModified()):
            self.field.setText(text)
            if focused:  # While training moves the CF, typing must still replace it.
                self.field.selectAll()

    def _slid(self, value: int) -> None:
        self.show_cf(value / 100)
        self.changed.emit(self.cf)

    def _typed(self) -> None:
        if not self.field.isModified():
            return
        self.field.setModified(False)
        try:
            self.show_cf(read_cf(self.field.text()))
        except InputError as error:
            self.show_cf(self.cf)
            self.refused.emit(error.cause)
        else:
            self.changed.emit(self.cf)
            self.released.emit()
