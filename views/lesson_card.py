"""The step of a lesson that the user is on."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy

from views.theme import theme
from views.widgets.parts import Slot, button, column, describe, label, row


class LessonCard(QFrame):
    advanced = Signal()
    returned = Signal()
    predicted = Signal(int)
    ended = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "hint")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)
        self.title, self.text, self.place = label(role="heading"), label(), label(role="muted", wrap=False)
        self.next, self._slot = button("Next", self.advanced.emit), Slot()
        self.back = button("Back", self.returned.emit, "Read the step before. The model stays as it is")
        self.choices: list[QPushButton] = []
        self._offered: Sequence[str] = ()
        leave = button("Leave", self.ended.emit, "Leave the lesson, and keep the model")
        for each in (leave, self.back, self.next):
            each.setFixedWidth(self.fontMetrics().horizontalAdvance("Finish") + 18)
        bottom = row(self.place, None, leave, self.back, self.next, spacing=3)
        self.setLayout(column(self.title, self.text, self._slot, bottom, margin=10))
        self.hide()

    def show_step(
        self, title: str, text: str, place: tuple[int, int], choices: Sequence[str], *, waiting: bool
    ) -> None:
        self.title.setText(title)
        if self.text.styleSheet() != (size := f"font-size: {13 if theme.large else 10.5}pt"):
            self.text.setStyleSheet(size)
        self.text.setText(text)
        self.text.setMinimumHeight(0)  # or the height for the width could never fall
        self.text.setMinimumHeight(self.text.heightForWidth(max(self.width() - 24, 200)))
        self.place.setText(f"Step {place[0]} of {place[1]}")
        self.back.setEnabled(place[0] > 1)
        self.next.setEnabled(not choices)  # Hidden, it would put Leave under a pointer that is on Back.
        self.next.setText("Skip" if waiting else "Finish" if place[0] == place[1] else "Next")
        self.next.setFlat(waiting)
        describe(self.next, self.next.text(), "Go on without doing this" if waiting else "")
        if choices != self._offered:
            self._offered = choices
            self.choices = [button(each, partial(self.predicted.emit, index)) for index, each in enumerate(choices)]
            self._slot.fill(column(*self.choices, spacing=3))
        self.show()
