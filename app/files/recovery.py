"""Keeping unsaved work on disk, and offering it again after a crash."""

import os
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from weakref import ref

from PySide6.QtCore import QDateTime, QLockFile, QTimer
from PySide6.QtWidgets import QMessageBox, QWidget

from app.session import Session
from model.errors import InputError
from model.project.archive import SUFFIX, Origin, read_with_origin, write_project
from model.project.project import Project
from views.widgets.parts import message

AUTOSAVE_MS = 3000


def _lock(path: Path) -> QLockFile | None:
    """Held by the window that writes `path`. Qt takes over the lock of a process that has died."""
    lock = QLockFile(f"{path}.lock")
    lock.setStaleLockTime(0)
    return lock if lock.tryLock(0) else None


def _read(path: Path) -> tuple[Project, str, Origin | None]:
    found = read_with_origin(path)
    found[0].divide_cases()
    return found


class Recovery:
    def __init__(self, session: Session, window: QWidget, folder: Path) -> None:
        self.session, self.window = session, window
        self.path = folder / f"unsaved-{uuid.uuid4().hex}{SUFFIX}"
        self._held: QLockFile | None = None
        self._kept: ref[Project] | None = None  # what the file holds
        self._warned = False
        self.stamp: int | None = None  # when the project's own file was last written, as far as this window knows
        self._timer = QTimer(window, interval=AUTOSAVE_MS)
        self._timer.timeout.connect(self.autosave)
        self._timer.start()

    def autosave(self) -> None:
        session, project, current, began = self.session, self.session.project, self.session.current, perf_counter()
        if "autosave" in session.jobs.running:
            return

        def done(_: object) -> None:
            self._kept, self._warned = ref(project), False
            # A large project waits longer, so that autosaving takes a tenth of the time at most.
            self._timer.setInterval(max(AUTOSAVE_MS, round(10_000 * (perf_counter() - began))))

        if not session.modified:
            self._drop()
        elif not self._kept or project is not self._kept():
            self._held = self._held or _lock(self.path)
            origin = Origin(os.fsencode(session.path.absolute()), self.stamp) if session.path else None
            write = partial(write_project, self.path, project, current, origin=origin)
            session.jobs.run("autosave", lambda _: write(), done, self._warn)

    def _warn(self, error: InputError) -> None:
        if not self._warned:
            self._warned = True
            self.session.refused.emit(f"Your work cannot be kept for recovery, so save it often. {error}")

    def _drop(self) -> None:
        if self._held:
            self.path.unlink(missing_ok=True)
            self._held.unlock()
        self._held = self._kept = None

    def offer(self, then: Callable[[], object]) -> None:
        """Offer the work that crashed windows left behind, newest first, until some is recovered."""
        left = sorted(self.path.parent.glob(f"unsaved-*{SUFFIX}"), key=lambda path: -path.stat().st_mtime)
        self._offer([(path, lock) for path in left if (lock := _lock(path))], then)

    def _offer(self, left: list[tuple[Path, QLockFile]], then: Callable[[], object]) -> None:
        if not left:
            then()
            return
        path, lock = left[0]
        saved = QDateTime.fromSecsSinceEpoch(int(path.stat().st_mtime))
        when = saved.toString("d MMMM, HH:mm")
        text = f"priorbench did not close properly. Recover the unsaved work of {when}?"
        box = message(self.window, "Recover work", text, QMessageBox.Icon.Question)
        recover = box.addButton("Recover", QMessageBox.ButtonRole.AcceptRole)
        discard = box.addButton("Discard", QMessageBox.ButtonRole.DestructiveRole)
        box.addButton("Later", QMessageBox.ButtonRole.RejectRole)
        box.setDefaultButton(recover)

        def pass_on() -> None:
            lock.unlock()
            self._offer(left[1:], then)

        def recovered(found: tuple[Project, str, Origin | None]) -> None:
            project, current, origin = found
            self._drop()
            self.path, self._held, self._kept = path, lock, ref(project)  # It stays on disk until it is saved.
            self.session.start(project, current, Path(os.fsdecode(origin.path)) if origin else None)
            self.session.saved, self.stamp = Project(), origin.stamp if origin else None
            self.session.changed.emit()
            for _, other in left[1:]:
                other.unlock()
            then()

        def refuse(error: InputError) -> None:
            notice = message(self.window, "Cannot recover", str(error))
            notice.finished.connect(pass_on)
            notice.open()

        def answered() -> None:
            if box.clickedButton() is recover:
                self.session.jobs.run("Recovering", lambda _: _read(path), recovered, refuse)
                return
            if box.clickedButton() is discard:
                path.unlink(missing_ok=True)
            pass_on()

        box.finished.connect(answered)
        box.open()

    def close(self) -> None:
        self._timer.stop()
        self._drop()
