"""Saving the project, and asking about unsaved work."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QEventLoop
from PySide6.QtWidgets import QDialog

from app.files.dialogs import Button, ask, ask_to_save, wait_for
from app.files.recovery import Recovery
from app.folders import data_folder
from app.session import EDITING, Session
from model.errors import InputError
from model.project.archive import SUFFIX, write_project
from views.widgets.parts import message

if TYPE_CHECKING:
    from app.window import MainWindow

_WAITING = QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents | QEventLoop.ProcessEventsFlag.WaitForMoreEvents


def _changed_at(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None


class Saving:
    def __init__(self, session: Session, window: "MainWindow") -> None:
        self.session, self.window = session, window
        self.recovery = Recovery(session, window, data_folder())

    def note_file(self, path: Path) -> None:
        """The project has just been read from `path`, or written to it."""
        self.recovery.stamp = _changed_at(path)

    def _finish_saving(self, jobs: tuple[str, ...] = ("Saving", EDITING)) -> None:
        """Saves take turns and follow earlier edits, and none lands after its project has given way to another."""
        while any(name.startswith(jobs) for name in self.session.jobs.running):
            QCoreApplication.processEvents(_WAITING)

    def _write(self, path: Path) -> None:
        self._finish_saving()
        session, project, current = self.session, self.session.project, self.session.current

        def saved(_: object) -> None:
            session.saved, session.path = project, path
            self.note_file(path)
            self.window.remember(path)
            session.changed.emit()

        def refuse(error: InputError) -> None:
            text = f"{error}\n\nYour work is still open, and any older file is unchanged. Try File ▸ Save project as."
            message(self.window, "Not saved", text).open()

        session.jobs.run("Saving", lambda _: write_project(path, project, current, verify=True), saved, refuse)

    def _write_again(self, path: Path) -> None:
        question = f"{path.name} has been changed elsewhere, perhaps in another window. Replace it with this project?"
        same = _changed_at(path) in (self.recovery.stamp, None)
        if same or ask(self.window, "Save project", question, Button.Yes, Button.Cancel) == Button.Yes:
            self._write(path)

    def _name_dialog(self) -> QDialog:
        session = self.session
        name = session.path.stem if session.path else session.study.name if session.study else "project"
        return ask_to_save(self.window, self.window.settings, "Save project", name, {"Project": (SUFFIX,)}, self._write)

    def save(self) -> None:
        self._finish_saving()
        if self.session.path:
            self._write_again(self.session.path)
        else:
            self.save_as()

    def save_as(self) -> None:
        self._name_dialog().open()

    def may_discard(self) -> bool:
        """Whether the open project may give way: it is saved, or the user lets it go."""
        self._finish_saving(("Saving", EDITING, "Writing"))  # Closing would cut an export short.
        session = self.session
        if not session.modified or not (session.project.studies or session.project.datasets or session.path):
            return True
        question = "Save the changes to this project?"
        answer = ask(self.window, "Unsaved work", question, Button.Save | Button.Discard, Button.Save)
        if answer != Button.Save:
            return answer == Button.Discard
        if session.path:
            self._write_again(session.path)
        else:
            wait_for(self._name_dialog())
        self._finish_saving()
        return not session.modified

    def offer_recovery(self, then: Callable[[], object]) -> None:
        self.recovery.offer(then)

    def close(self) -> None:
        self.recovery.close()
