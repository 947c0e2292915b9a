"""The first page: samples, lessons, and the way to the user's own files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QWidget

from model.catalogue import Sample
from views.widgets.parts import Prose, button, column, describe, holder, label, link, row, scrolling


class StartPage(QWidget):
    sample_wanted = Signal(str)
    lesson_wanted = Signal(str)
    file_wanted = Signal(object)  # a Path, or None to choose one
    blank_wanted = Signal()
    drawing_wanted = Signal()

    def __init__(self, samples: Mapping[str, Sample], lessons: Mapping[str, str]) -> None:
        super().__init__()
        title = label("priorbench", "heading", wrap=False)
        title.setStyleSheet("font-size: 24pt")
        intro = label("Learning from what is already known. Choose a sample, and then press Run.", "muted")
        intro.setStyleSheet("font-size: 12pt")
        self.cards = {name: self._card(name, sample) for name, sample in samples.items()}
        grid = QGridLayout()
        grid.setSpacing(12)
        for index, card in enumerate(self.cards.values()):
            grid.addWidget(card, index // 3, index % 3)
        self.open = button("Open a file…", lambda: self.file_wanted.emit(None), "Cases, rules, a cascade or a project")
        self.blank = button("Write new rules", self.blank_wanted.emit, "Start from a blank rule base")
        self.draw = button("Draw cases…", self.drawing_wanted.emit, "Draw a two-dimensional data set with the mouse")
        self.lessons, self.recent = Prose("Lessons", fitted=True), Prose("Recent files", fitted=True)
        self._lessons = lessons
        self.lessons.followed.connect(self.lesson_wanted)
        self.recent.followed.connect(lambda path: self.file_wanted.emit(Path(path)))
        own = column(
            label("Your own work", "heading"), row(self.open, self.blank, self.draw, None), self.recent, None, spacing=8
        )
        below = row(holder(own), holder(column(label("Lessons", "heading"), self.lessons, None, spacing=8)), spacing=30)
        below.setStretch(0, 1)
        below.setStretch(1, 1)
        self.back = QPushButton("Back to your project")
        self.back.hide()
        page = holder(column(None, row(title, None, self.back), intro, grid, below, None, margin=20, spacing=14))
        page.setMaximumWidth(1040)
        middle = row(None, page, None)
        middle.setStretchFactor(page, 100)
        self.setLayout(column(scrolling(holder(middle))))

    def _card(self, name: str, sample: Sample) -> QPushButton:
        card = QPushButton(autoDefault=True)
        card.setProperty("role", "card")
        card.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        card.setFixedHeight(self.fontMetrics().height() * 10)
        card.setCursor(Qt.CursorShape.PointingHandCursor)
        title = label(sample.title, "heading", wrap=False)
        title.setStyleSheet("font-size: 13pt")
        heading = row(title, None, label(sample.learner, "muted", wrap=False))
        card.setLayout(column(heading, label(sample.summary), None, label(sample.credit, "muted"), margin=13))
        card.clicked.connect(lambda: self.sample_wanted.emit(name))
        describe(card, sample.title, f"Open the sample “{sample.title}”")
        return card

    def show_recent(self, paths: Sequence[Path]) -> None:
        files = [f'<p style="margin: 3px 0">{link(str(path), path.name)}</p>' for path in paths]
        self.recent.show_html("".join(files) or "You can also drop a spreadsheet or a rule file on this window.")
        self.lessons.show_html(
            "".join(f'<p style="margin: 3px 0">{link(key, title)}</p>' for key, title in self._lessons.items())
        )
