"""The inspector of a cascade."""

from app.panels.cascade_tabs import source_regions
from app.panels.cascade_view import CascadeView
from app.panels.cases import predictions
from app.panels.panel import Panel
from app.training import Runner
from model.cascade.inspect import accuracy_without, wiring_lines
from model.cascade.network import Cascade
from model.cascade.prototypes import Prototypes
from model.project import study_edits
from model.project.study import CascadeStudy
from model.words import brief, count, percent
from views.cascade.heat_map import HeatMap
from views.cascade.inspector import CascadeInspector
from views.cascade.regions import Panel as Regions
from views.cascade.regions import RegionsPicture
from views.cascade.sources import Candidate, WiringDialog
from views.widgets.canvas import Picture
from views.widgets.parts import set_quietly, show_text


def _wiring(cascade: Cascade, index: int) -> list[str]:
    """How the first few inputs of a source are wired, of those that do not pass unchanged."""
    changed = [line for line in wiring_lines(cascade, index) if not line.endswith("unchanged")]
    return changed[:3] or ["Its inputs are handed on unchanged."]


class CascadeInspectorPanel(Panel[CascadeInspector]):
    kinds = (CascadeStudy,)

    def __init__(self, view: CascadeView, runner: Runner) -> None:
        super().__init__(view.session, CascadeInspector())
        page, self.view, self._runner = self.widget, view, runner
        page.setting_changed.connect(
            lambda name, value: self.do("Change setting", study_edits.configure, **{name: value})
        )
        page.sources.toggled.connect(
            lambda id_, on: self.do(
                "Offer source" if on else "Withdraw source", study_edits.offer, id_, () if on else None
            )
        )
        page.sources.train_wanted.connect(runner.finish)
        page.sources.wiring_wanted.connect(self._wire)
        page.open_wanted.connect(lambda: view.open(self._index))
        page.recruit_wanted.connect(lambda: self.do("Recruit", study_edits.choose_recruit, self._index))

    @property
    def study(self) -> CascadeStudy:
        return self.session.project.cascade_study(self.session.current)

    @property
    def _index(self) -> int:
        item = self.session.selected
        return int(item.key) if item and item.key.isdecimal() else 0

    def _wire(self, id_: str) -> None:
        if offer := self.session.project.offer(id_, self.study.offered.get(id_, ())):
            dialog = WiringDialog(self.widget, offer, self.view.state.shape)
            dialog.accepted.connect(lambda: self.do("Wire source", study_edits.offer, id_, dialog.mapping))
            dialog.open()

    def _show(
        self,
        title: str,
        lines: list[str],
        regions: list[Regions],
        weights: tuple[str, Picture] | None = None,
        *parts: object,
    ) -> None:
        page, plane = self.widget, self.view.plane
        page.title.setText(title)
        show_text(page.text, "\n".join(lines))
        page.regions.show_picture(
            RegionsPicture(plane, regions, 200, legend=False, stacked=True)
            if plane and plane.graded and regions
            else None
        )
        show_text(page.weights_title, weights[0] if weights else "")
        page.weights.show_picture(weights[1] if weights else None)
        for each in (page.sources, page.settings, page.open, page.recruit):
            each.setVisible(each in parts)

    def refresh(self) -> None:
        item, chain, contest = self.session.selected, self.view.chain, self.view.state.contest
        shown, kind = chain[-1], item.kind if item else ""
        self.widget.hint.say("" if item or self.view.path or self.view.state.epoch else self.study.hint)
        if isinstance(shown, Cascade) and kind == "unit" and self._index < len(shown.units):
            self._show_unit(shown, self._index)
        elif isinstance(shown, Cascade) and kind == "outputs":
            self._show(
                "Outputs",
                [],
                [],
                ("Weights into the outputs", HeatMap(shown.weights, shown.outputs, shown.row_names())),
            )
        elif kind == "candidate" and contest and self._index < len(contest.scores):
            score, best = contest.scores[self._index], contest.best_scores[self._index]
            lines = [f"Its score is {score:.3g}, and its best so far {best:.3g}."]
            self._show(contest.pool.names[self._index], lines, [], None, self.widget.recruit)
        elif self.view.path and isinstance(outer := chain[-2], Cascade):
            self._show_unit(outer, self.view.path[-1], inside=True)
        else:
            self._show_overview()

    def _without(self, cascade: Cascade, index: int) -> list[str]:
        dataset, held, frame = self.session.dataset, self.session.held_out, self.session.frame
        if dataset is None or held is None:
            return []
        table, name, now = (
            (held, "held-out", frame.held_out) if len(held) else (dataset.training, "training", frame.training)
        )
        without = self.measure(
            "without", index, frame, lambda _: accuracy_without(cascade, index, dataset.training, table)
        )
        shown = (lambda share: brief(share, 3)) if cascade.scale else percent
        measure = "R²" if cascade.scale else "accuracy"
        if without is None:
            return []
        return [f"Without it, {name} {measure} goes from {shown(now)} to {shown(without)}, if nothing retrains."]

    def _show_unit(self, cascade: Cascade, index: int, *, inside: bool = False) -> None:
        view, unit, plane = self.view, cascade.units[index], self.view.plane
        outermost = len(view.path) == int(inside)
        lines = self._without(cascade, index) if outermost else []
        names = cascade.row_names()[: unit.first]
        if unit.source is None:
            regions = [Regions("What it responds to", view.response(view.path, unit), unit=True)] if plane else []
            self._show(
                f"Unit {index + 1}, a sigmoid",
                lines,
                regions,
                ("Its frozen weights", HeatMap(unit.weights, ["weight"], names)),
            )
            return
        source, opening = unit.source, None if inside else self.widget.open
        regions = source_regions(view) if outermost else []
        if isinstance(source, Prototypes):
            about = f"It answers by a case's likeness to {count(source.size, 'prototype')}, from {source.trained_on}."
            self._show(f"Unit {index + 1}, prototypes", [about, *lines], regions, None, opening)
            return
        about = f"Trained on {source.trained_on}." if source.trained_on else "Not trained on any cases."
        lines = [about, *lines, *([] if inside and isinstance(source, Cascade) else _wiring(cascade, index))]
        weights = (
            "Weights into its inputs, standardised",
            HeatMap(unit.weights, [each.name for each in source.inputs], names),
        )
        self._show(f"The source “{source.name}”", lines, regions, weights, opening)

    def _show_overview(self) -> None:
        session, page, study = self.session, self.widget, self.study
        shape, plane = self.view.state.shape, self.view.plane
        grows = study.settings.rules is None  # A KBANN network has its units from the rules.
        unit = "recruit" if grows else "hidden unit"
        sizes = (len(shape.inputs), "input"), (len(shape.units), unit), (len(shape.outputs), "output")
        lines = [", ".join(count(*size) for size in sizes) + "."]
        if (columns := len({each.column for each in shape.inputs})) < len(shape.inputs):
            lines.append(f"The inputs come from {count(columns, 'column')}.")
        if session.dataset is None:
            lines.append("It has no cases here. Open a table to score it, or offer it to another cascade.")
        elif (case := session.case) and (found := predictions(session, case.table, "answer")):
            lines.append(f"{case.name} is answered “{found.answer(0)}”.")
        what = "The fit" if shape.scale else "Regions"
        self._show(
            study.name,
            lines,
            [self.view.regions(f"{what}, with the training cases")] if plane and plane.graded else [],
            None,
            page.sources if grows else None,
            page.settings,
        )
        others = [(id_, each) for id_, each in session.project.studies.items() if id_ != session.current]
        page.sources.show_candidates(
            [
                Candidate(id_, each.name, each.offerable, id_ in study.offered, f"finish {id_}" in session.jobs.running)
                for id_, each in others
                if each.offerable or (isinstance(each, CascadeStudy) and each.data)
            ]
        )
        page.recruits.setEnabled(grows)
        set_quietly(page.recruits, study.settings.max_recruits)
        set_quietly(page.seed, study.settings.seed)
