"""The tabs of a cascade: its network with a way back out of sources, its regions, and its contests."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QListWidget, QPushButton, QWidget

from views.widgets.canvas import Canvas
from views.widgets.parts import Choice, Slot, button, column, holder, label, row, splitter


class Breadcrumb(Slot):
    chosen = Signal(int)  # a depth

    def __init__(self) -> None:
        super().__init__()
        self.buttons: list[QPushButton] = []
        self._names: Sequence[str] = ()

    def _choose(self, depth: int, _checked: bool = False) -> None:
        self.chosen.emit(depth)

    def show_trail(self, names: Sequence[str]) -> None:
        if names == self._names:
            return
        self._names, self.buttons = names, []
        parts: list[QWidget] = []
        for depth, name in enumerate(names[:-1]):
            self.buttons.append(button(name[:24], partial(self._choose, depth), f"Back to {name} (Backspace)"))
            if depth == 0 or len(names) - depth < 6:
                parts += [self.buttons[-1], label("›", "muted", wrap=False)]
        self.fill(row(*parts, label(names[-1][:40], "heading", wrap=False), None, margin=3))
        self.setVisible(len(names) > 1)


class CascadeTab(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.canvas, self.breadcrumb = Canvas("Cascade"), Breadcrumb()
        self.tools = holder(row(button("Fit", self.canvas.fit, "Fit the whole cascade in view (0)"), margin=2))
        self.setLayout(layout := column(self.breadcrumb, self.canvas, spacing=0))
        layout.setStretchFactor(self.canvas, 1)


class RegionsTab(Canvas):
    def __init__(self) -> None:
        super().__init__("Decision regions")
        self.across, self.up = Choice("Input across", width=10), Choice("Input up", width=10)
        self.tools = holder(row(label("Across", wrap=False), self.across, label("Up", wrap=False), self.up, margin=2))


class ContestsTab(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.contests, self.canvas, self.outcome = QListWidget(), Canvas("Candidates' scores"), label()
        self.contests.setAccessibleName("Contests")
        self.outcome.setMargin(8)
        chart = column(self.canvas, self.outcome, spacing=0)
        chart.setStretchFactor(self.canvas, 1)
        self.setLayout(column(splitter("contests", (self.contests, 190), (holder(chart), 700))))

    def show_contests(self, names: Sequence[str]) -> None:
        """The newest stays chosen, unless the user has chosen an older one."""
        if names != [self.contests.item(index).text() for index in range(self.contests.count())]:
            chosen = self.contests.currentRow()
            newest = chosen >= min(self.contests.count(), len(names)) - 1 or chosen < 0
            self.contests.blockSignals(True)
            self.contests.clear()
            self.contests.addItems(list(names))
            self.contests.setCurrentRow(len(names) - 1 if newest else chosen)
            self.contests.blockSignals(False)
