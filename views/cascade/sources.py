"""Offering other models to a cascade, and wiring their inputs."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QPushButton, QWidget

from model.cascade.network import Cascade
from model.cascade.pool import Offer
from views.widgets.parts import Choice, Slot, button, column, describe, holder, label, ok_cancel, row, scrolling


class Candidate(NamedTuple):
    """A model of the project that could be offered."""

    id: str
    name: str
    ready: bool
    offered: bool
    busy: bool


class SourceList(Slot):
    toggled = Signal(str, bool)
    train_wanted = Signal(str)
    wiring_wanted = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str, QCheckBox] = {}
        self.buttons: dict[str, QPushButton] = {}
        self._shown: Sequence[Candidate] | None = None

    def show_candidates(self, candidates: Sequence[Candidate]) -> None:
        if candidates == self._shown:
            return
        self._shown, self.boxes, self.buttons = candidates, {}, {}
        none = label("Other cascades and rule bases in the project can be offered here.", "muted")
        self.fill(column(label("Sources", "heading"), *([self._row(each) for each in candidates] or [none]), spacing=3))

    def _row(self, model: Candidate) -> QWidget:
        box = self.boxes[model.id] = QCheckBox(
            self.fontMetrics().elidedText(model.name, Qt.TextElideMode.ElideRight, 150).replace("&", "&&")
        )
        box.setChecked(model.offered and model.ready)
        box.setEnabled(model.ready)
        box.clicked.connect(lambda checked: self.toggled.emit(model.id, checked))
        describe(box, model.name, f"Let “{model.name}” compete to be recruited" if model.ready else "Train it first")
        if model.ready:
            action = button(
                "Wiring…", lambda: self.wiring_wanted.emit(model.id), "Choose which input feeds each of its inputs"
            )
        else:
            action = button(
                "Training…" if model.busy else "Train",
                lambda: self.train_wanted.emit(model.id),
                "Train it now, at full speed",
            )
        action.setEnabled(model.offered if model.ready else not model.busy)
        self.buttons[model.id] = action
        return holder(row(box, None, action))


class WiringDialog(QDialog):
    def __init__(self, parent: QWidget, offer: Offer, cascade: Cascade) -> None:
        super().__init__(parent)
        self.setWindowTitle("Wiring")
        options = [("", "(start at random)"), *((each.key, each.name) for each in cascade.inputs)]
        self.choices: dict[str, Choice] = {}
        form = QFormLayout()
        for theirs, match in zip(offer.source.inputs, offer.matches(cascade), strict=True):
            choice = self.choices[theirs.key] = Choice(theirs.name, options, width=18)
            choice.show_key("" if match is None else cascade.inputs[match].key)
            form.addRow(label(f"its {theirs.name} gets", wrap=False), choice)
        self._first = self._chosen()
        self._earlier = offer.mapping
        buttons = ok_cancel(self)
        intro = label(
            f"“{offer.source.name}” starts each contest wired like this. Training then adjusts the wiring.", "muted"
        )
        self.setLayout(column(intro, scrolling(holder(form)), buttons, margin=14))

    def _chosen(self) -> dict[str, str]:
        return {key: str(choice.key) for key, choice in self.choices.items()}

    @property
    def mapping(self) -> tuple[tuple[str, str], ...]:
        changed = {key: value for key, value in self._chosen().items() if value != self._first[key]}
        return tuple((dict(self._earlier) | changed).items())
