"""Joins the session, the panels and the menus in one window, and redraws them when something has changed."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QDialog, QSplitter

from app.actions import actions
from app.collector import Collector
from app.files.exporting import Exporting
from app.files.opening import Opening
from app.files.saving import Saving
from app.lessons import Lessons
from app.menus import Menus
from app.panels.cascade_inspector import CascadeInspectorPanel
from app.panels.cascade_tabs import CascadeNetworkPanel, ContestsPanel, RegionsPanel
from app.panels.cascade_view import CascadeView
from app.panels.cases import CasesPanel
from app.panels.history import EventPanel, TimelinePanel
from app.panels.panel import Panel
from app.panels.project import ProjectPanel
from app.panels.results import ResultsPanel
from app.panels.rule_changes import ChangesPanel
from app.panels.rule_consult import ConsultPanel
from app.panels.rule_editing import RuleEditing
from app.panels.rule_inspector import RuleInspectorPanel
from app.panels.rule_network import RuleNetworkPanel
from app.panels.rule_text import RuleTextPanel
from app.presentation import Presentation
from app.race import Race
from app.session import WARMING, Session
from app.training import SPEEDS, Runner
from model.method import Method
from model.project import comparing, study_edits
from model.project.study import status
from model.scoring import Predictions
from model.threads import one_blas_thread
from model.warm_up import warm_up
from views.help import HelpDialog
from views.theme import theme
from views.train_bar import TrainBar
from views.workspace import Workspace

if TYPE_CHECKING:
    from app.window import MainWindow

FOOT_SECONDS = 0.05  # between redraws of the curves and the events, during a drag


class Workbench(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.window, self.session, self._lasting = window, Session(), ExitStack()

    def build(self) -> Iterator[None]:
        """In steps, between which the start page answers."""
        window, session = self.window, self.session
        self.runner = Runner(session)
        self.saving = Saving(session, window)
        self.opening, self.exporting = Opening(self), Exporting(self)
        self.editing, self.view = RuleEditing(session, self.runner, window), CascadeView(session)
        self.network, self.text, self.cases = (
            RuleNetworkPanel(session, self.editing),
            RuleTextPanel(session, self.editing, self.runner),
            CasesPanel(session),
        )
        self.cascade, self.results = CascadeNetworkPanel(self.view), ResultsPanel(session, self._list_cases)
        self.consult, self.changes = ConsultPanel(session, self.editing), ChangesPanel(session, self.editing)
        self.regions, self.contests = RegionsPanel(self.view), ContestsPanel(self.view)
        self.tabs: list[Panel[Any]] = [
            *(self.network, self.cascade, self.text, self.regions, self.contests),
            *(self.consult, self.cases, self.changes, self.results),
        ]
        yield
        self.rule_inspector = RuleInspectorPanel(session, self.editing, self.network)
        self.cascade_inspector = CascadeInspectorPanel(self.view, self.runner)
        yield
        self.project, self.timeline, self.events = (
            ProjectPanel(session, self.opening),
            TimelinePanel(session),
            EventPanel(session),
        )
        yield
        self.lessons = Lessons(self)
        self.space = Workspace(
            self.project.widget,
            [(tab.title, tab.widget) for tab in self.tabs],
            [self.rule_inspector.widget, self.cascade_inspector.widget],
            *(self.timeline.widget, self.events.widget, self.lessons.widget),
        )
        yield
        self.menus = Menus(window, actions(self), self._in_turn)
        self.bar = TrainBar([self.menus.actions[name] for name in ("reset", "step", "next", "run")], len(SPEEDS))
        self.presentation = Presentation(self)
        self._shown, self._entered, self.browsing = "", self.tab, False
        self._redraw, self._tasks = QTimer(self, singleShot=True), QTimer(self, interval=150)
        self._foot_due, self.catching_up = 0.0, QTimer(self, singleShot=True, interval=round(1000 * FOOT_SECONDS))
        yield
        window.pages.addWidget(self.space)
        window.addToolBar(self.bar)
        yield
        self.space.ensurePolished()  # or the first study to open would pay for it
        yield
        self._connect()
        for splitter in self.space.findChildren(QSplitter):
            splitter.restoreState(window.settings.value(f"splitters/{splitter.objectName()}", b""))  # type: ignore[arg-type]
        self.refresh()

    def _connect(self) -> None:
        session, bar = self.session, self.bar
        for signal in (session.changed, self.runner.changed, theme.changed, self.space.tabs.currentChanged):
            signal.connect(self._schedule)
        self._redraw.timeout.connect(self.refresh)
        self.catching_up.timeout.connect(self.refresh)
        self._tasks.timeout.connect(self._show_task)
        self._tasks.start()
        session.refused.connect(self._refuse)
        session.editing.connect(self.space.notice.hide)
        session.editing.connect(lambda: self.menus.actions["undo"].setEnabled(True))  # before a slow edit has landed
        bar.speed.setValue(self.runner.speed)
        bar.speed.valueChanged.connect(lambda speed: setattr(self.runner, "speed", speed))
        bar.method.chosen.connect(
            lambda method: self.network.do("Change method", study_edits.configure, method=Method(method))
        )
        self.window.start.back.clicked.connect(lambda: self.show_tab(self.tab.title))
        self.results.widget.test_file_wanted.connect(self.opening.toggle_test_file)
        self.menus.offer_recent(lambda: self.window.recent, self.opening.open)

    def begin(self, paths: list[Path]) -> None:
        """Once the window is on screen."""
        Collector(self)
        self._lasting.enter_context(one_blas_thread())  # The GUI thread would wait for a second one to get a core.
        self.session.jobs.run(WARMING, warm_up, self._schedule)
        self.saving.offer_recovery(then=lambda: self.opening.open(paths))

    def _in_turn(self, action: Callable[[], None]) -> None:
        self.text.widget.editor.flush()
        self.session.in_turn(action)

    def _schedule(self, *_: object) -> None:
        if not self._redraw.isActive():
            self._redraw.start(0)

    def _refuse(self, text: str) -> None:
        if self.space.isVisible():
            self.space.show_notice(text)
        else:
            self.opening.refuse(text)

    def _show_task(self) -> None:
        """Jobs whose names are capitalised are worth telling the user about."""
        name, job = next(
            ((name, job) for name, job in self.session.jobs.running.items() if name[0].isupper()), ("", None)
        )
        if not job and self.session.compiling and self.runner.late:
            name = "Compiling for first use"
        self.bar.show_task(name, job.share if job else 0)

    @property
    def tab(self) -> Panel[Any]:
        return self.tabs[self.space.tabs.currentIndex()]

    def refresh(self) -> None:
        self._redraw.stop()
        session, study, stack = self.session, self.session.study, self.session.stack
        name = session.path.stem if session.path else study.name if study else ""
        self.window.setWindowTitle(f"{name}{' (not saved)' * session.modified} – priorbench" if name else "priorbench")
        self.menus.refresh(running=self.runner.running, undo=stack.undoText(), redo=stack.redoText())
        self.window.pages.setCurrentWidget(self.space if study and not self.browsing else self.window.start)
        self.bar.setVisible(bool(study) and not self.browsing and not self.presentation.bare)
        self.window.start.back.setVisible(study is not None)
        if study is None or self.browsing:
            return
        self._offer_tabs()
        self._follow_tab()
        inspector = self.rule_inspector if isinstance(study, self.rule_inspector.kinds) else self.cascade_inspector
        self.space.show_inspector(inspector.widget)
        self.bar.method.show_key(study.settings.method)
        self.bar.status.setText(status(session.frame, past=session.past is not None))
        for panel in (self.tab, inspector, self.project, *self._foot()):
            if panel.widget.isVisibleTo(self.space):
                panel.refresh()
        self.presentation.refresh()
        self.lessons.refresh()
        session.jobs.drop_unwanted()

    def _foot(self) -> list[Panel[Any]]:
        """The curves and the events, unless they can wait: they would slow a drag by a third."""
        if self.session.dragging and perf_counter() < self._foot_due:
            self.catching_up.start()
            return []
        self._foot_due = perf_counter() + FOOT_SECONDS
        self.catching_up.stop()
        return [self.timeline, self.events]

    def _follow_tab(self) -> None:
        tab, left, self._entered = self.tab, self._entered, self.tab
        if tab is not left:
            left.leave()
            tab.enter()
        curves = tab.curves and self.session.dataset is not None and not self.presentation.bare
        self.space.make_room(curves=curves, events=tab.events)

    def _offer_tabs(self) -> None:
        kind, tabs = type(self.session.study).__name__, self.space.tabs
        if kind != self._shown:
            self._shown, offered = kind, self._offered()
            for tab in offered:
                tabs.setTabVisible(self.tabs.index(tab), True)
            self._turn_to(self.tab.title)  # first, or the keyboard would pass through stale tabs as they hide
            for index, tab in enumerate(self.tabs):
                tabs.setTabVisible(index, tab in offered)

    def _turn_to(self, title: str) -> None:
        offered = self._offered()
        self.space.tabs.setCurrentWidget(next((tab for tab in offered if tab.title == title), offered[0]).widget)

    def _offered(self) -> list[Panel[Any]]:
        return [tab for tab in self.tabs if isinstance(self.session.study, tab.kinds)]

    def show_tab(self, title: str) -> None:
        """Also leaves the start page."""
        self.browsing = False
        if self._offered():
            self._offer_tabs()
            self._turn_to(title)
        self.refresh()

    def show_tab_number(self, number: int) -> None:
        if number <= len(self._offered()):
            self.show_tab(self._offered()[number - 1].title)
            self.tab.focus()

    def show_start(self) -> None:
        self.runner.pause()
        self.browsing = True
        self.refresh()

    def _list_cases(self, text: str, found: Predictions) -> None:
        self.cases.list_cases(text, found)
        self.show_tab("Cases")

    def undo(self) -> None:
        self.runner.pause()
        self.session.stack.undo()

    def redo(self) -> None:
        self.runner.pause()
        self.session.stack.redo()

    def reset(self) -> None:
        self.runner.pause()
        self.session.look_at(None)
        self.network.do("Reset", study_edits.reset)

    def step_case(self) -> None:
        self.runner.pause()
        self.show_tab("Network")
        self.network.step_case()

    def change_speed(self, by: int) -> None:
        self.bar.speed.setValue(self.runner.speed + by)

    def find(self) -> None:
        field = self.text.widget.filter if self.tab is self.text else self.network.tools.search
        self.show_tab(self.tab.title if self.tab is self.text else "Network")
        field.setFocus()
        field.selectAll()

    def focus(self) -> None:
        self.show_tab("Network")
        choice, node = self.network.tools.focus, self.editing.node
        choice.show_key(node.key if node and choice.key != node.key else "")
        self.refresh()

    def toggle_presentation(self) -> None:
        self.presentation.toggle()

    def set_theme(self, name: str) -> None:
        self.window.settings.setValue("theme", name)
        self.window.restyle(large=self.presentation.on)
        self.window.start.show_recent(self.window.recent)

    def new_kbann(self) -> None:
        self.opening.add("New KBANN", partial(comparing.kbann_of, id_=self.session.current))

    def new_cf_kbann(self) -> None:
        self.opening.add("New CF-KBANN", partial(comparing.cf_kbann_of, id_=self.session.current))

    def show_experiments(self) -> None:
        from app.experiments import Experiments, load_experiments  # noqa: PLC0415 (rarely needed)
        from views.experiments import ExperimentsDialog  # noqa: PLC0415

        if shown := next((each for each in self.window.findChildren(ExperimentsDialog) if each.isVisible()), None):
            shown.activateWindow()  # A second one would cancel the first one's work.
            return
        self.session.jobs.run("Loading", load_experiments, partial(Experiments, self))

    def race(self) -> None:
        self.runner.pause()
        project, current = self.session.project, self.session.current
        self.session.jobs.run("Preparing", lambda _: comparing.racers(project, current), partial(Race, self))

    def show_manual(self) -> None:
        HelpDialog(self.window).show()

    def show_shortcuts(self) -> None:
        listed = [each for each in self.menus.listed.values() if each.keys and each.menu]
        HelpDialog(
            self.window, [(each.keys, " ▸ ".join([*each.menu.split("/"), each.title])) for each in listed]
        ).show()

    def close(self) -> bool:
        """Whether the window may close."""
        self.text.widget.editor.flush()
        self.runner.pause()
        if not self.saving.may_discard():
            return False
        if self.presentation.on:
            self.presentation.toggle()
        for splitter in self.space.findChildren(QSplitter):
            self.window.settings.setValue(f"splitters/{splitter.objectName()}", splitter.saveState())
        for dialog in self.window.findChildren(QDialog):
            dialog.reject()
        for timer in (self._tasks, self._redraw, self.catching_up):
            timer.stop()
        self.window.hide()  # A worker may be a while in finishing its step.
        self.session.jobs.close()
        self.saving.close()
        self._lasting.close()
        self.session.blockSignals(True)
        theme.changed.disconnect(self._schedule)
        return True
