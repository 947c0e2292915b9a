"""The inspector of a cascade: the whole, or the selected unit, source or candidate."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from views.cascade.sources import SourceList
from views.widgets.figure import Figure
from views.widgets.parts import Hint, button, column, folded, label, row, spin_box


class CascadeInspector(QWidget):
    setting_changed = Signal(str, object)
    open_wanted = Signal()
    recruit_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.title, self.hint, self.text = label(role="heading"), Hint(), label()
        self.regions, self.weights, self.weights_title = Figure("Regions"), Figure("Weights"), label(role="muted")
        self.sources = SourceList()
        self.open = button("Open", self.open_wanted.emit, "Look inside this source (Enter)")
        self.recruit = button("Recruit this one", self.recruit_wanted.emit, "End the contest now, with this candidate")
        self.recruits = spin_box(
            "Most recruits", 0, 200, lambda value: self.setting_changed.emit("max_recruits", value)
        )
        self.seed = spin_box("Seed", 0, 999_999, lambda value: self.setting_changed.emit("seed", value))
        form = QFormLayout()
        form.addRow("Most recruits", self.recruits)
        form.addRow("Seed", self.seed)
        self.settings = folded("Settings", form)
        parts = (self.title, self.hint, self.text, row(self.open, self.recruit, None), self.settings, self.sources)
        self.setLayout(column(*parts, self.regions, self.weights_title, self.weights, None, margin=10))
