"""Playing a lesson: pointing at controls, and noticing when a step is done."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QRect
from PySide6.QtWidgets import QWidget

from app.panels.rule_network import consultation
from model.lessons import LESSONS, Choice, Facts, Lesson, fill, holds
from model.project.facts import selection_facts, study_facts
from model.project.study import CascadeStudy, RuleStudy
from model.samples import add_lesson
from model.words import fold
from views.cascade.picture import CascadePicture
from views.lesson_card import LessonCard
from views.selection import Item
from views.widgets.canvas import Canvas
from views.widgets.pointer import Pointer

if TYPE_CHECKING:
    from app.workbench import Workbench


class Lessons:
    def __init__(self, bench: "Workbench") -> None:
        self.bench, self.widget, self.pointer = bench, LessonCard(), Pointer(bench.window)
        self.lesson: Lesson | None = None
        self.step = 0
        self._prediction: Choice | None = None
        self._verdict = ""
        self._kept: dict[str, float | str] = {}
        self._read: dict[int, str] = {}  # each step's text, as it was last shown
        self._earlier: int | None = None  # the step that is being read again
        self.widget.advanced.connect(self._next)
        self.widget.returned.connect(self._back)
        self.widget.predicted.connect(self._predict)
        self.widget.ended.connect(self.end)

    def begin(self, lesson: Lesson, folder: Path = LESSONS) -> None:
        def started() -> None:
            self.lesson, self.step, self._prediction, self._verdict = lesson, 0, None, ""
            self._kept, self._read, self._earlier = {}, {}, None
            if lesson.speed is not None:
                self.bench.bar.speed.setValue(lesson.speed)
            self.bench.refresh()

        self.bench.opening.open_alone(lambda project: add_lesson(project, lesson, folder), started)

    def end(self) -> None:
        self.lesson = None
        self.widget.hide()
        self.pointer.point_at(None)
        self.bench.session.changed.emit()

    def _back(self) -> None:
        shown = self.step if self._earlier is None else self._earlier
        self._earlier = max((step for step in self._read if step < shown), default=self._earlier)
        self.refresh()

    def _next(self) -> None:
        if (earlier := self._earlier) is None:
            self._advance()
        else:
            self._earlier = min((step for step in self._read if earlier < step < self.step), default=None)
            self.refresh()

    def _predict(self, index: int) -> None:
        if self.lesson:
            self._prediction = self.lesson.steps[self.step].choices[index]
            self._advance()

    def _advance(self) -> None:
        if self.lesson is None:
            return
        step, facts = self.lesson.steps[self.step], self.facts()
        self._kept |= {fold(name): facts.get(fold(fact), "–") for name, fact in step.keep.items()}
        skipped = bool(step.until) and not holds(step.until, facts)
        self.step, self._verdict, self._earlier = self.step + 1, "", None
        if self.step == len(self.lesson.steps):
            self.end()
        elif self.lesson.steps[self.step].reveal and self._prediction and not skipped:
            right = holds(self._prediction.right_if, {**facts, **self._kept})
            self._verdict = "Your prediction was right. " if right else "Not as you predicted. "
        self.refresh()

    def facts(self) -> Facts:
        bench, session = self.bench, self.bench.session
        facts = study_facts(session.project, session.current, session.frames) | self._kept
        facts["case"] = int(session.case is not None)
        if session.selected:
            facts |= selection_facts(session.frames, session.selected.kind, session.selected.key)
        facts |= {"tab": bench.tab.title, "selected": session.selected.key if session.selected else "nothing"}
        if isinstance(session.study, CascadeStudy):
            facts["depth"] = len(bench.view.path)
        elif isinstance(session.study, RuleStudy) and (seen := consultation(bench.network)):
            facts |= {f"belief {fold(name)}": cf for name, cf in seen.ranking}
            facts |= {f"answer {name}": column.text(0) or "unknown" for name, column in seen.case.by_name.items()}
        return facts

    def _target(self, name: str) -> tuple[QWidget | None, Callable[[], QRect | None] | None]:
        """A control, and how to find the part of it that is meant."""
        bench, tabs = self.bench, self.bench.space.tabs
        kind, _, key = name.partition(" ")
        for index in range(tabs.count()):
            if tabs.isTabVisible(index) and tabs.tabText(index) == name:
                return tabs.tabBar(), partial(tabs.tabBar().tabRect, index)
        if name in ("reset", "step", "next", "run"):
            return bench.bar.widgetForAction(bench.menus.actions[name]), None
        if kind == "rule":
            return bench.network.widget, partial(_around, bench.network.widget, Item("rule", key))
        if kind == "unit" and key.isdecimal():
            return bench.cascade.widget.canvas, partial(_unit_box, bench.cascade.widget.canvas, int(key) - 1)
        if kind == "answer":
            return next(
                (row.answer for each, row in bench.consult.widget.rows.items() if fold(each) == fold(key)), None
            ), None
        named = {
            "speed": bench.bar.speed,
            "method": bench.bar.method,
            "project": bench.project.widget,
            "curves": bench.timeline.widget,
            "events": bench.events.widget,
            "sources": bench.cascade_inspector.widget.sources,
            "hide case": bench.network.widget.dismiss,
            "view": bench.tab.widget,
        }
        return named.get(name), None

    def refresh(self) -> None:
        if self.lesson is None or self.bench.session.study is None:
            return
        step, facts = self.lesson.steps[self.step], self.facts()
        if step.until and holds(step.until, facts):
            self._advance()
            return
        title, steps = self.lesson.title, len(self.lesson.steps)
        if self._earlier is None:
            choices = [fill(choice.text, facts) for choice in step.choices]
            text = self._read[self.step] = self._verdict + fill(step.text, facts)
            self.widget.show_step(title, text, (self.step + 1, steps), choices, waiting=bool(step.until))
            self.pointer.point_at(*self._target(step.point_at))
        else:
            self.widget.show_step(title, self._read[self._earlier], (self._earlier + 1, steps), [], waiting=False)
            self.pointer.point_at(None)


def _unit_box(canvas: Canvas, index: int) -> QRect | None:
    boxes = canvas.picture.boxes if isinstance(canvas.picture, CascadePicture) else []
    return canvas.transform.mapRect(boxes[index]).toRect() if 0 <= index < len(boxes) else None


def _around(canvas: Canvas, item: Item) -> QRect | None:
    at = canvas.position_of(item)
    return None if at is None else QRect(at.x() - 30, at.y() - 16, 60, 32)
