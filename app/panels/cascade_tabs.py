"""The Network, Regions and Contests tabs of a cascade."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut

from app.panels.cascade_view import CascadeView
from app.panels.panel import Panel
from model.cascade.inspect import wiring_lines
from model.cascade.network import Cascade, Source
from model.cascade.prototypes import Prototypes
from model.cascade.rule_source import RuleSource
from model.project.contests import ToldContest, contests
from model.project.study import CascadeStudy
from model.words import count
from views.cascade.picture import CascadePicture, Live, live_state
from views.cascade.prototypes import PrototypesPicture
from views.cascade.regions import Panel as Regions
from views.cascade.regions import RegionsPicture
from views.cascade.tabs import CascadeTab, ContestsTab, RegionsTab
from views.rules.diagram import Diagram
from views.rules.drawing import still_picture
from views.rules.picture import Marks, RulePicture
from views.selection import Item
from views.widgets.canvas import Message, Picture
from views.widgets.chart import Chart, Series


class CascadeNetworkPanel(Panel[CascadeTab]):
    title, kinds = "Network", (CascadeStudy,)

    def __init__(self, view: CascadeView) -> None:
        super().__init__(view.session, CascadeTab())
        self.view, canvas = view, self.widget.canvas
        self._shown: object = None
        self._rules: Diagram | None = None
        canvas.picked.connect(self.session.select)
        canvas.opened.connect(self._open)
        self.widget.breadcrumb.chosen.connect(view.back_to)
        QShortcut(
            Qt.Key.Key_Backspace,
            canvas,
            lambda: view.back_to(len(view.path) - 1),
            context=Qt.ShortcutContext.WidgetShortcut,
        )

    def _open(self, item: Item) -> None:
        if item.kind == "unit":
            self.view.open(int(item.key))

    def _live(self, shown: Cascade) -> Live:
        view, state, inputs = self.view, self.view.state, self.view.case_inputs()
        rows, outputs = (
            (None, None) if inputs is None else (shown.rows(inputs)[0][:, 0], shown.forward(inputs)[0][:, 0])
        )
        live = live_state(state)
        if view.path and isinstance(outer := view.chain[-2], Cascade):
            wiring = [f"\n{line}" for line in wiring_lines(outer, view.path[-1])[:5]]
            feeds = f"\nIts {count(len(shown.outputs), 'output feeds', 'outputs feed')} all that was added later."
            live = Live(
                f"Inside “{shown.name or 'source'}”",
                [f"Trained on {shown.trained_on}, and frozen. It is wired in so:", *wiring, feeds],
            )
        return replace(live, thumbnails=view.thumbnails(shown), rows=rows, outputs=outputs)

    def _rule_picture(self, source: RuleSource) -> Picture:
        case, inputs = self.session.case, self.view.case_inputs()
        if self._rules is None or self._rules.network is not source.engine.network:
            self._rules = still_picture(source.engine).diagram
        marks = Marks(caption="Select a case in the Cases tab to see it flow through")
        if case and inputs is not None:
            values, choice = source.engine.propagate(
                source.findings(inputs), np.arange(len(source.engine.network.nodes))
            )
            marks = Marks(values=values[:, 0], winner=int(choice[0]), caption=f"Belief for {case.name}, as wired in")
        return RulePicture(self._rules, source.engine.cf, marks, self.session.selected)

    def _picture(self, shown: Source) -> Picture:
        if isinstance(shown, Prototypes):
            case, outer = self.session.case, self.view.chain[-2]
            target = outer.target if isinstance(outer, Cascade) else ""
            return PrototypesPicture(shown, target, self.view.case_inputs(), case.name if case else "")
        if isinstance(shown, Cascade):
            return CascadePicture(shown, self._live(shown), self.session.selected)
        return self._rule_picture(shown)

    def refresh(self) -> None:
        chain, study = self.view.chain, self.session.study
        assert study is not None
        self.widget.breadcrumb.show_trail([study.name, *(source.name or "source" for source in chain[1:])])
        where = (self.session.current, self.view.path)
        self.widget.canvas.show_picture(self._picture(chain[-1]), refit=where != self._shown)
        self._shown = where


class RegionsPanel(Panel[RegionsTab]):
    title, kinds = "Regions", (CascadeStudy,)

    def __init__(self, view: CascadeView) -> None:
        super().__init__(view.session, RegionsTab())
        self.view = view
        for choice in (self.widget.across, self.widget.up):
            choice.chosen.connect(self._choose)

    def _choose(self) -> None:
        x, y = self.widget.across.key, self.widget.up.key
        self.view.axes = (x, None if x == y else y)  # type: ignore[assignment]
        self.session.changed.emit()

    def refresh(self) -> None:
        view, plane, tab = self.view, self.view.plane, self.widget
        if plane is None:
            limits = "Regions are drawn for a cascade that has cases, and at most 300 inputs and units."
            tab.show_picture(Message("Getting ready…" if view.drawable else limits), refit=True)
            return
        names = [(index, each.name) for index, each in enumerate(plane.inputs)]
        tab.across.offer(names, plane.x)
        tab.up.offer([*names, (None, "(nothing)")], plane.y)
        panels = source_regions(view) or [
            view.regions(f"Epoch {view.state.epoch:,}, with the training cases. {plane.held_text()}")
        ]
        picture = RegionsPicture(plane, panels)
        tab.show_picture(picture, refit=picture.bounds != tab.picture.bounds)


def source_regions(view: CascadeView) -> list[Regions]:
    """A selected source's own regions beside its regions as wired in."""
    item, plane, top = view.session.selected, view.plane, view.state.shape
    index = view.path[0] if view.path else int(item.key) if item and item.kind == "unit" else len(top.units)
    if plane is None or index >= len(top.units) or (source := top.units[index].source) is None:
        return []
    scale = source.scale if isinstance(source, Cascade) else top.scale if isinstance(source, Prototypes) else None
    classes, (mean, spread) = () if scale else source.outputs, scale or (0, 1)
    wired = view.response((), top.units[index])
    shown = (
        {"The prototypes alone": wired}
        if isinstance(source, Prototypes)
        else {f"{source.name} as it was trained": view.responses.own(top, source), f"{source.name} as wired in": wired}
    )
    return [Regions(title, each * spread + mean, classes, quantity=source.outputs[0]) for title, each in shown.items()]


class ContestsPanel(Panel[ContestsTab]):
    title, kinds = "Contests", (CascadeStudy,)

    def __init__(self, view: CascadeView) -> None:
        super().__init__(view.session, ContestsTab())
        self.widget.contests.currentRowChanged.connect(lambda _: self.session.changed.emit())

    def refresh(self) -> None:
        found, tab = contests(self.session.frames), self.widget
        tab.show_contests(
            [f"{number}: {each.winner_name}" + ", dropped" * bool(each.dropped) for number, each in enumerate(found, 1)]
        )
        if not found:
            if self.session.project.cascade_study(self.session.current).settings.rules is not None:
                text = "A KBANN network has its units from the rules, so it holds no contests."
            elif self.session.frame.state.done:
                text = "This cascade finished without a contest."
            else:
                text = "Each input phase is a contest between candidates.\nPress Run to see the first."
            tab.canvas.show_picture(Message(text))
            tab.outcome.setText("")
            return
        contest = found[tab.contests.currentRow()]
        tab.outcome.setText(contest.outcome())
        if isinstance(contest, ToldContest):
            tab.canvas.show_picture(Message("In so long a run, this contest's outcome is kept, but not its curves."))
            return
        epochs, scores = contest.scores()
        at_once = len(epochs) == 1  # There is no curve to draw, so the scores stand side by side.
        across, groups = (0 * epochs, [f"{epochs[0]:,.0f}"]) if at_once else (epochs, [])
        series = [Series(name, across, scores[:, i], bold=i == contest.winner) for i, name in enumerate(contest.names)]
        title = f"Contest {tab.contests.currentRow() + 1}"
        tab.canvas.show_picture(Chart(title, "epoch", contest.measure, series, groups, height=400))
