"""Random use of the real window. MONKEY_ACTIONS and MONKEY_SEED choose a longer or another run."""

import os
import random
from collections import deque
from collections.abc import Callable
from pathlib import Path

import pytest
from driver import LEFT, PLAIN, Driver
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QMenu,
    QMessageBox,
    QSpinBox,
    QWidget,
)

from app.session import MANY_RULES
from model.catalogue import SAMPLES
from model.lessons import bundled_lessons
from model.project import study_edits
from model.project.archive import read_project, write_project
from model.project.study import CascadeStudy, RuleStudy
from views.experiments import ExperimentsDialog
from views.selection import Item
from views.widgets.canvas import Canvas

ACTIONS = int(os.environ.get("MONKEY_ACTIONS", "200"))
SEED = int(os.environ.get("MONKEY_SEED", "0"))
FILES = ("zoo.csv", "zoo.rules", "promoters.rules", "vowels-children.csv", "spirals.csv")
KEYS = ("Left", "Right", "Up", "Down", "Shift+Down", "Return", "Escape", "Delete", ".", ",", "+", "-", "0")
TYPED = ("if hair then mammal cf 0.4\n", "if fins then swims\nif swims then fish\n", "threshold 0.2\n", "if (", "#")


class Monkey:
    """The seed fixes the choices. When jobs land is left to chance, as it is for a user."""

    def __init__(self, driver: Driver, seed: int, patch: pytest.MonkeyPatch) -> None:
        self.window, self.bench, self.session = driver.window, driver.bench, driver.session
        self.random, self.patch = random.Random(seed), patch
        self.log: deque[str] = deque(maxlen=25)
        self.moves: dict[Callable[[], object], float] = {
            self.menu: 20,
            self.control: 20,
            self.canvas: 12,
            self.train: 10,
            self.undo: 8,
            self.tab: 8,
            self.edit: 8,
            self.switch: 5,
            self.rewind: 4,
            self.type: 3,
            self.offer: 3,
            self.open: 3,
            self.remove: 1,
            self.lesson: 3,
            self.present: 2,
            self.experiment: 0.5,
            self.resize: 1,
        }

    def play(self, actions: int) -> None:
        questions = QTimer(interval=10)  # A question has an event loop of its own.
        questions.timeout.connect(self.answer)
        questions.start()
        for _ in range(actions):
            (move,) = self.random.choices(list(self.moves), list(self.moves.values()))
            if not self.session.study:
                move = self.open
            elif self.dialogs():
                move = self.dialog
            self.log.append(move.__name__)
            move()
            QTest.qWait(1)
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        questions.stop()

    def dialogs(self) -> list[QDialog]:
        return [each for each in self.window.findChildren(QDialog) if each.isVisible()]

    def answer(self) -> None:
        for each in self.dialogs():
            if isinstance(each, QMessageBox):
                each.done(QMessageBox.StandardButton.Discard)
            elif isinstance(each, QFileDialog):
                each.reject()

    def dialog(self) -> None:
        dialog = self.dialogs()[-1]
        if isinstance(dialog, QMessageBox | QFileDialog) or self.random.random() < 0.35:
            dialog.reject()
        else:
            self.control(dialog)

    def _usable(self, kinds: tuple[type[QWidget], ...], within: QWidget) -> list[QWidget]:
        return [each for kind in kinds for each in within.findChildren(kind) if each.isVisible() and each.isEnabled()]

    def _point(self, widget: QWidget) -> QPoint:
        return QPoint(*(self.random.randint(1, max(side - 2, 1)) for side in (widget.width(), widget.height())))

    def menu(self) -> None:
        actions = self.bench.menus.actions
        name = self.random.choice([name for name in actions if actions[name].isEnabled() and name != "quit"])
        self.log[-1] += f" {name}"
        actions[name].trigger()

    def control(self, within: QWidget | None = None) -> None:
        """Any button, list, field or slider on show: the method and the split among them."""
        kinds = (QAbstractButton, QComboBox, QSpinBox, QAbstractSlider, QAbstractItemView)
        if not (controls := self._usable(kinds, within or self.window)):
            return
        control = self.random.choice(controls)
        self.log[-1] += f" {type(control).__name__} {control.accessibleName()}"
        if isinstance(control, QAbstractButton):
            control.click()
        elif isinstance(control, QAbstractItemView):
            QTest.mouseClick(control.viewport(), LEFT, PLAIN, self._point(control.viewport()))
        else:
            QTest.keyClick(control, self.random.choice([Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageDown]))

    def canvas(self) -> None:
        if not (canvases := self._usable((Canvas,), self.window)):
            return
        canvas = self.random.choice(canvases)
        start, end = self._point(canvas), self._point(canvas)
        match self.random.randrange(5):
            case 0:
                QTest.mouseClick(canvas, LEFT, PLAIN, start)
            case 1:
                QTest.mouseDClick(canvas, LEFT, PLAIN, start)
            case 2:
                QTest.mousePress(canvas, LEFT, PLAIN, start)
                QTest.mouseMove(canvas, end)
                QTest.qWait(1)
                QTest.mouseRelease(canvas, LEFT, PLAIN, end)
            case 3:
                QApplication.sendEvent(canvas, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, start, start))
                if isinstance(menu := QApplication.activePopupWidget(), QMenu):
                    self.random.choice(menu.actions()).trigger()
                    menu.close()
            case _:
                for name in self.random.choices(KEYS, k=3):
                    key = QKeySequence(name)[0]
                    QTest.keyClick(canvas, key.key(), key.keyboardModifiers())

    def train(self) -> None:
        self.bench.bar.speed.setValue(self.random.choice([4, 8, 9]))
        self.bench.menus.actions[self.random.choice(["run", "run", "next", "step"])].trigger()
        QTest.qWait(30)

    def undo(self) -> None:
        self.bench.menus.actions[self.random.choice(["undo", "undo", "redo"])].trigger()

    def tab(self) -> None:
        self.bench.show_tab_number(self.random.randint(1, 6))

    def edit(self) -> None:
        editing = self.bench.editing
        if isinstance(self.session.study, RuleStudy) and (rules := editing.engine.network.base.rules):
            self.session.select(Item("rule", self.random.choice(rules).id))
            editing.set_cf(self.random.choice([-1, -0.3, 0, 0.6, 1]))

    def type(self) -> None:
        if isinstance(self.session.study, RuleStudy):
            self.bench.show_tab("Rules")
            self.bench.text.widget.editor.insertPlainText(self.random.choice(TYPED))

    def switch(self) -> None:
        self.session.switch_to(self.random.choice(list(self.session.project.studies)))

    def rewind(self) -> None:
        self.session.look_at(self.random.randrange(len(self.session.study.frames)))

    def offer(self) -> None:
        study, source = self.session.study, self.random.choice(list(self.session.project.studies))
        if isinstance(study, CascadeStudy) and source != self.session.current:
            self.bench.cascade.do("Offer source", study_edits.offer, source, None if source in study.offered else ())

    def open(self) -> None:
        self.answer()
        if self.session.study and self.random.random() < 0.4:
            self.bench.opening.open([SAMPLES / self.random.choice(FILES)])
        else:
            self.bench.opening.open_sample(self.random.choice(["zoo", "zoo", "promoters", "vowels", "spirals"]))
        while "Opening" in self.session.jobs.running:
            QTest.qWait(5)

    def remove(self) -> None:
        id_ = self.random.choice([*self.session.project.studies, *self.session.project.datasets])
        self.session.apply("Remove", lambda project: study_edits.remove(project, id_), rewind=False)

    def lesson(self) -> None:
        if self.bench.lessons.widget.isVisible():
            self.control(self.bench.lessons.widget)
        else:
            self.window.start.lesson_wanted.emit(self.random.choice(list(bundled_lessons())))

    def present(self) -> None:
        """A new theme, or presentation mode and its keys."""
        if self.bench.presentation.on:
            key = QKeySequence(self.random.choice(["Space", "S", "N", "C", "R", "PgUp", "Q"]))[0]
            QTest.keyClick(self.window, key.key())
        else:
            self.bench.menus.actions[self.random.choice(["present", "dark", "light", "system"])].trigger()

    def experiment(self) -> None:
        """Start a quick one. Later moves cancel it, or close it while it runs."""
        self.bench.menus.actions["experiments"].trigger()
        while "Loading" in self.session.jobs.running:
            QTest.qWait(5)
        for dialog in self.dialogs():
            if isinstance(dialog, ExperimentsDialog):
                dialog.list.setCurrentRow(self.random.randrange(dialog.list.count()))
                dialog.quick.setChecked(True)
                dialog.run.click()

    def resize(self) -> None:
        """Treat every study as large, with its edits and layouts on workers, or go back."""
        self.patch.setattr("app.session.MANY_RULES", self.random.choice([-1, MANY_RULES]))


def test_random_use_raises_nothing_and_leaves_a_project_that_saves(
    driver: Driver, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    if "MONKEY_ACTIONS" not in os.environ:  # Worker processes take many seconds to start.
        monkeypatch.setattr("app.experiments.run_trials", lambda trials, **_: (each() for each in trials[:1]))
    monkey = Monkey(driver, SEED, monkeypatch)
    try:
        monkey.play(ACTIONS)
    finally:
        print("The last actions:", *monkey.log, sep="\n")
    for dialog in monkey.dialogs():
        dialog.reject()
    project, path = driver.session.project, tmp_path / "monkey.priorbench"
    write_project(path, project, driver.session.current)
    opened, _ = read_project(path)
    assert {id_: len(study.frames) for id_, study in opened.studies.items()} == {
        id_: len(study.frames) for id_, study in project.studies.items()
    }
    driver.open_sample("spirals")
    driver.act("run")
    assert driver.bench.runner.running  # The fixture closes the window in the middle of this run.
