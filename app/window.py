"""The window. It shows the start page at once, and gets its workbench when the learners have loaded."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QIcon, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QMainWindow, QPlainTextEdit, QStackedWidget

from app.loading import define_qt_classes, import_in_steps, import_learners
from model.catalogue import RESOURCES, samples
from model.lessons import bundled_lessons
from views.start_page import StartPage
from views.theme import STYLE, theme

if TYPE_CHECKING:
    from app.workbench import Workbench

_FRAME = QSize(4, 36)  # room for the title bar and the borders


class MainWindow(QMainWindow):
    loaded = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("priorbench")
        self.setAcceptDrops(True)
        self.settings = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "priorbench", "priorbench")
        self.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
        self._loading = self._load()
        self.restyle()
        self.setStyleSheet(STYLE)
        self.start = StartPage(samples(), {name: lesson.title for name, lesson in bundled_lessons().items()})
        self.pages = QStackedWidget()
        self.pages.addWidget(self.start)
        self.setCentralWidget(self.pages)
        self.start.show_recent(self.recent)
        self.resize((self.screen().availableSize() - _FRAME).boundedTo(QSize(1500, 900)))
        self.restoreGeometry(self.settings.value("geometry", b""))  # type: ignore[arg-type]
        self.start.sample_wanted.connect(self._open_sample)
        self.start.lesson_wanted.connect(lambda name: self.bench.lessons.begin(bundled_lessons()[name]))
        self.start.file_wanted.connect(
            lambda path: self.bench.opening.open([path]) if path else self.bench.opening.choose()
        )
        self.start.blank_wanted.connect(self._write_rules)
        self.start.drawing_wanted.connect(self._draw_cases)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)

    # Merely naming `bench` loads it, so the start page reaches it only through these.
    def _open_sample(self, name: str) -> None:
        self.bench.opening.open_sample(name)

    def _write_rules(self) -> None:
        self.bench.opening.new_rules()

    def _draw_cases(self) -> None:
        self.bench.opening.draw()

    def _follow_system(self) -> None:
        self.restyle(large=theme.large)

    def restyle(self, *, large: bool = False) -> None:
        choice = self.settings.value("theme", "system")
        system = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        theme.apply(dark=choice == "dark" or (choice == "system" and system), large=large)

    def _load(self) -> Iterator["Workbench | None"]:
        """In steps, of which the last gives the workbench."""
        yield from import_learners()
        yield from define_qt_classes()
        yield from import_in_steps("app.workbench")
        from app.workbench import Workbench  # noqa: PLC0415 (slow to import)

        bench = Workbench(self)
        yield from bench.build()
        for kind in (QPlainTextEdit, QLineEdit):
            for field in self.findChildren(kind):
                field.setAcceptDrops(False)  # A dropped file opens, and is not typed in as its address.
        yield bench

    def load_in_background(self) -> None:
        def step() -> None:
            if "bench" in vars(self):
                timer.stop()
                self.loaded.emit()
            elif bench := next(self._loading):
                self.bench = bench

        timer = QTimer(self)
        timer.timeout.connect(step)
        timer.start()

    @cached_property
    def bench(self) -> "Workbench":
        """Whatever is left to load is loaded at once."""
        return next(filter(None, self._loading))

    @property
    def recent(self) -> list[Path]:
        return [Path(name) for name in str(self.settings.value("recent", "")).splitlines() if Path(name).exists()]

    def remember(self, path: Path) -> None:
        paths = list(dict.fromkeys([path.resolve(), *self.recent]))[:6]
        self.settings.setValue("recent", "\n".join(map(str, paths)))
        self.settings.setValue("folder", str(paths[0].parent))
        self.start.show_recent(paths)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Escape gets here once there is nothing else for it to dismiss."""
        if event.key() == Qt.Key.Key_Escape and "bench" in vars(self) and self.bench.presentation.on:
            self.bench.presentation.toggle()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.setDropAction(Qt.DropAction.CopyAction)  # After a move, the source would delete its original.
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.bench.opening.take(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if "bench" in vars(self) and not self.bench.close():
            event.ignore()
            return
        self.settings.setValue("geometry", self.saveGeometry())
        self.settings.sync()
