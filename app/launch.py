"""Starting the window."""

import gc
import os
import signal
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

from app.heap import share_one_heap
from model.errors import InputError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QWidget

    from app.window import MainWindow

NO_DISPLAY = (
    "The window needs a display, and none could be opened. The commands work without one: see priorbench --help."
)
NO_LIBRARIES = (
    "Qt's system libraries are missing ({}). On Debian or Ubuntu: sudo apt-get install libegl1 libgl1 libglib2.0-0 "
    "libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-image0 "
    "libxcb-render-util0 libxcb-shape0 fonts-dejavu-core"
)


def report_errors(window: "QWidget") -> None:
    """An unexpected error is logged and shown, and the work stays open."""
    from PySide6.QtWidgets import QMessageBox  # noqa: PLC0415

    from app.folders import data_folder  # noqa: PLC0415
    from views.widgets.parts import message  # noqa: PLC0415

    log = data_folder() / "errors.log"

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if not any(box.isVisible() for box in window.findChildren(QMessageBox)):
            text = (
                "Something went wrong, and the last action was not completed. Your work is still open."
                f"\n\n{error!r:.400}\n\nThe details are in {log}."
            )
            message(window, "Unexpected error", text, QMessageBox.Icon.Critical).open()
        sys.__excepthook__(kind, error, trace)
        with suppress(OSError), log.open("a", encoding="utf-8") as file:
            print(time.ctime(), file=file)
            traceback.print_exception(kind, error, trace, file=file)

    sys.excepthook = report


def _refuse_plainly(kind: object, _context: object, text: str) -> None:
    """Qt aborts when it cannot reach the display, and blames a library that is not at fault."""
    if "could not connect to display" in text or getattr(kind, "name", "") == "QtFatalMsg":
        cause = NO_DISPLAY if "could not connect" in text else NO_LIBRARIES.format("no platform plugin could be loaded")
        print(f"priorbench: {cause}", file=sys.stderr, flush=True)
        os._exit(2)


def open_window(paths: list[Path]) -> "MainWindow":
    """The start page, at once. The rest loads behind it, and then opens `paths`."""
    from PySide6.QtCore import QTimer  # noqa: PLC0415

    from app.window import MainWindow  # noqa: PLC0415

    sys.setswitchinterval(0.0002)  # The GUI thread waits this long for a busy worker.
    share_one_heap()
    gc.disable()  # A collection on a worker thread could free widgets. The workbench collects on a timer.
    window = MainWindow()
    window.show()
    window.loaded.connect(lambda: window.bench.begin(paths))
    QTimer.singleShot(0, window.load_in_background)
    return window


def launch(paths: list[Path]) -> int:
    if sys.platform.startswith("linux") and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
        raise InputError(NO_DISPLAY)
    try:
        from PySide6.QtCore import qInstallMessageHandler  # noqa: PLC0415
        from PySide6.QtWidgets import QApplication  # noqa: PLC0415
    except ImportError as error:
        raise InputError(NO_LIBRARIES.format(error)) from None
    qInstallMessageHandler(_refuse_plainly)
    application = QApplication(["priorbench"])
    qInstallMessageHandler(None)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    report_errors(open_window(paths))
    return application.exec()
