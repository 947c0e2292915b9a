"""Playing a lesson: pointing at controls, and noticing when a step is done."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from app.panels.rule_network import consultation
from model.catalogue import SAMPLES
from model.lessons import Choice, Facts, Lesson, fill, holds
from model.project.facts import study_facts
from model.project.study import CascadeStudy, RuleStudy
from model.samples import add_lesson
from model.words import fold
from views.lesson_card import LessonCard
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
        self.widget.advanced.connect(self._advance)
        self.widget.predicted.connect(self._predict)
        self.widget.ended.connect(self.end)

    def begin(self, lesson: Lesson, folder: Path = SAMPLES) -> None:
        def started() -> None:
            self.lesson, self.step, self._prediction, self._verdict = lesson, 0, None, ""
            self.bench.refresh()

        self.bench.opening.open_prepared(lambda project: add_lesson(project, lesson, folder), started)

    def end(self) -> None:
        self.lesson = None
        self.widget.hide()
        self.pointer.point_at(None)

    def _predict(self, index: int) -> None:
        if self.lesson:
            self._prediction = self.lesson.steps[self.step].choices[index]
            self._advance()

    def _advance(self) -> None:
        self.step, self._verdict = self.step + 1, ""
        if self.lesson is None or self.step == len(self.lesson.steps):
            self.end()
        elif self.lesson.steps[self.step].reveal and self._prediction:
            right = holds(self._prediction.right_if, self.facts())
            self._verdict = "Your prediction was right. " if right else "Not as you predicted. "
        self.refresh()

    def facts(self) -> Facts:
        bench, session = self.bench, self.bench.session
        facts = dict(study_facts(session.project, session.current, session.frames))
        facts |= {"tab": bench.tab.title, "selected": session.selected.key if session.selected else "nothing"}
        if isinstance(session.study, CascadeStudy):
            facts |= {"depth": len(bench.view.path), "case": float(session.case is not None)}
        elif isinstance(session.study, RuleStudy) and (seen := consultation(bench.network)):
            facts |= {f"belief {fold(name)}": cf for name, cf in seen.ranking}
            facts |= {f"answer {name}": column.text(0) or "unknown" for name, column in seen.case.by_name.items()}
        return facts

    def _target(self, name: str) -> QWidget | None:
        bench = self.bench
        if name in ("reset", "step", "next", "run"):
            return bench.bar.widgetForAction(bench.menus.actions[name])
        named = {
            "speed": bench.bar.speed,
            "method": bench.bar.method,
            "project": bench.project.widget,
            "curves": bench.timeline.widget,
            "events": bench.events.widget,
            "sources": bench.cascade_inspector.widget.sources,
            "view": bench.tab.widget,
        }
        return named.get(name)

    def refresh(self) -> None:
        if self.lesson is None or self.bench.session.study is None:
            return
        step, facts = self.lesson.steps[self.step], self.facts()
        if step.until and holds(step.until, facts):
            self._advance()
            return
        choices = [fill(choice.text, facts) for choice in step.choices]
        self.widget.show_step(
            self.lesson.title,
            self._verdict + fill(step.text, facts),
            (self.step + 1, len(self.lesson.steps)),
            choices,
            waiting=bool(step.until),
        )
        tabs = self.bench.space.tabs
        tab = next((i for i in range(tabs.count()) if tabs.isTabVisible(i) and tabs.tabText(i) == step.point_at), None)
        if tab is None:
            self.pointer.point_at(self._target(step.point_at))
        else:
            self.pointer.point_at(tabs.tabBar(), tabs.tabBar().tabRect(tab))
