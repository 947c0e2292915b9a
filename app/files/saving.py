"""Saving the project, asking about unsaved work, and recovering it after a crash."""

import uuid
from collections.abc import Callable
from pathlib import Path
from threading import Lock
from time import perf_counter
from typing import TYPE_CHECKING

from PySide6.QtCore import QDateTime, QLocale, QLockFile, QTimer
from PySide6.QtWidgets import QMessageBox

from app.files.dialogs import save_dialog
from app.folders import data_folder
from app.session import Session
from model.errors import InputError
from model.project.archive import SUFFIX, read_project, write_project
from model.project.project import Project
from views.widgets.parts import message

if TYPE_CHECKING:
    from app.window import MainWindow

AUTOSAVE_MS = 3000
Button = QMessageBox.StandardButton


def _lock(path: Path) -> QLockFile | None:
    """Held for as long as the window that writes `path` lives."""
    lock = QLockFile(f"{path}.lock")
    lock.setStaleLockTime(0)
    return lock if lock.tryLock(0) else None


class Saving:
    def __init__(self, session: Session, window: "MainWindow") -> None:
        self.session, self.window = session, window
        self.recovery = data_folder() / f"unsaved-{uuid.uuid4().hex}{SUFFIX}"
        self._held, self._writing = _lock(self.recovery), Lock()
        self._autosaved: Project | None = None
        self._newest: dict[Path, Project] = {}
        self._warned = False
        self._timer = QTimer(window, interval=AUTOSAVE_MS)
        self._timer.timeout.connect(self.autosave)
        self._timer.start()

    def _write(self, path: Path, project: Project, current: str) -> None:
        """Writes take turns, and an older project never replaces a newer one."""
        with self._writing:
            if self._newest[path] is project:
                write_project(path, project, current)

    def _ask_path(self) -> Path | None:
        session = self.session
        name = session.path.stem if session.path else session.study.name if session.study else "project"
        dialog = save_dialog(self.window, self.window.settings, "Save project", name, {"Project": (SUFFIX,)})
        if not dialog.exec():
            return None
        path = Path(dialog.selectedFiles()[0])
        return path if path.suffix.lower() == SUFFIX else path.with_name(path.name + SUFFIX)

    def _saved(self, path: Path, project: Project) -> None:
        self.session.saved, self.session.path = project, path
        self.window.remember(path)
        self.session.changed.emit()

    def _refuse(self, error: InputError) -> None:
        message(
            self.window, "Not saved", f"{error}\n\nYour work is still open, and any older file is unchanged."
        ).open()

    def save(self, path: Path | None = None) -> None:
        if path := path or self.session.path or self._ask_path():
            project, current, target = self.session.project, self.session.current, path
            self._newest[path] = project
            self.session.jobs.run(
                "Saving",
                lambda _: self._write(target, project, current),
                lambda _: self._saved(target, project),
                self._refuse,
            )

    def save_as(self) -> None:
        if path := self._ask_path():
            self.save(path)

    def may_discard(self) -> bool:
        """Whether the open project may give way: it is saved, or the user lets it go."""
        session = self.session
        if not session.modified or not (session.project.studies or session.path):
            return True
        box = message(self.window, "Unsaved work", "Save the changes to this project?", QMessageBox.Icon.Question)
        box.setStandardButtons(Button.Save | Button.Discard | Button.Cancel)
        answer = box.exec()
        if answer != Button.Save or not (path := session.path or self._ask_path()):
            return answer == Button.Discard
        try:
            self._newest[path] = session.project
            self._write(path, session.project, session.current)
        except InputError as error:
            self._refuse(error)
            return False
        self.session.jobs.cancel("Saving")
        self._saved(path, session.project)
        return True

    def autosave(self, then: Callable[[], object] = lambda: None) -> None:
        session, project, began = self.session, self.session.project, perf_counter()
        if "autosave" in session.jobs.running:
            return
        if not session.modified:
            self._autosaved = None
            self.recovery.unlink(missing_ok=True)
        elif project is not self._autosaved:

            def done(_: object) -> None:
                self._timer.setInterval(max(AUTOSAVE_MS, round(10_000 * (perf_counter() - began))))
                then()

            self._autosaved = self._newest[self.recovery] = project
            current = session.current
            session.jobs.run(
                "autosave", lambda _: self._write(self.recovery, project, current), done, self._autosave_failed
            )

    def _autosave_failed(self, error: InputError) -> None:
        if not self._warned:
            self._warned = True
            self.session.refused.emit(f"Your work cannot be kept for recovery, so save it often. {error}")

    def offer_recovery(self, then: Callable[[], object]) -> None:
        """Offer the newest work that a crashed window left behind."""
        left = sorted(data_folder().glob(f"unsaved-*{SUFFIX}"), key=lambda path: -path.stat().st_mtime)
        path, lock = next(((path, lock) for path in left if (lock := _lock(path))), (None, None))
        if path is None or lock is None:
            then()
            return
        when = QLocale().toString(
            QDateTime.fromSecsSinceEpoch(int(path.stat().st_mtime)), QLocale.FormatType.ShortFormat
        )
        box = message(
            self.window,
            "Recover work",
            f"priorbench did not close properly. Recover the unsaved work of {when}?",
            QMessageBox.Icon.Question,
        )
        recover = box.addButton("Recover", QMessageBox.ButtonRole.AcceptRole)
        discard, _ = box.addButton(Button.Discard), box.addButton("Later", QMessageBox.ButtonRole.RejectRole)

        def recovered(found: tuple[Project, str]) -> None:
            self.session.start(*found)
            self.session.saved = Project()
            self.autosave(then=lambda: (path.unlink(missing_ok=True), lock.unlock()))
            then()

        def answered() -> None:
            if box.clickedButton() is recover:
                self.session.jobs.run("Recovering", lambda _: read_project(path), recovered)
                return
            if box.clickedButton() is discard:
                path.unlink(missing_ok=True)
            lock.unlock()
            then()

        box.finished.connect(answered)
        box.open()

    def close(self) -> None:
        self._timer.stop()
        self.recovery.unlink(missing_ok=True)
        if self._held:
            self._held.unlock()
