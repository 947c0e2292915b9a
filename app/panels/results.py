"""The Results tab, which serves both learners."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from app.panels.cases import model_title, predictions
from app.panels.panel import Panel
from app.session import Session
from model.data.seen import UNSURE
from model.data.split import IDENTICAL, Split
from model.data.table import Table
from model.errors import InputError
from model.project import study_edits
from model.project.results import cross_validate
from model.scoring import Predictions
from model.words import count
from views.results_tab import ResultsTab, results_html
from views.widgets.parts import set_quietly


class ResultsPanel(Panel[ResultsTab]):
    title = "Results"

    def __init__(self, session: Session, list_cases: Callable[[str, Predictions], None]) -> None:
        super().__init__(session, ResultsTab())
        tab, self._list_cases = self.widget, list_cases
        self._validated: tuple[object, str, Predictions] | None = None
        self._shown: tuple[str, Predictions | None] = "", None
        tab.on.chosen.connect(session.changed)
        tab.split_changed.connect(self._split)
        tab.validate_wanted.connect(self._validate)
        tab.text.followed.connect(self._cell)
        session.started.connect(self._forget)

    def _forget(self) -> None:
        self._validated, self._shown = None, ("", None)

    def _split(self) -> None:
        tab, study, dataset = self.widget, self.session.study, self.session.dataset
        if study and dataset:
            share = (
                dataset.split.share
                if tab.share.value() == round(100 * dataset.split.share)
                else tab.share.value() / 100
            )
            changed = replace(dataset, split=Split(share, str(tab.group.key), tab.seed.value()))
            self.session.apply(
                "Change the split", lambda project: study_edits.change_dataset(project, study.data, changed)
            )

    def _cell(self, target: str) -> None:
        title, found = self._shown
        if found:
            (truth, answer), confusion = map(int, target.split()), found.confusion()
            rows = np.flatnonzero((confusion.truth == truth) & (confusion.choice == answer))
            answered = "left undecided" if answer < 0 else f"answered {confusion.classes[answer]}"
            self._list_cases(
                f"{count(len(rows), f'{confusion.classes[truth]} case')} {answered}. {title}", found.take(rows)
            )

    def _experiment(self) -> object:
        """What a cross-validation depends on."""
        study = self.session.study
        assert study is not None
        return (
            self.session.current,
            self.session.dataset,
            study.settings,
            study.last.prior,
            getattr(study, "offered", None),
        )

    def _validate(self) -> None:
        session, project, study = self.session, self.session.project, self.session.study
        if "Cross-validating" in session.jobs.running:
            session.jobs.cancel("Cross-validating")
        elif study and session.dataset:
            key, folds = self._experiment(), self.widget.folds.value()
            title = f"{study.name}, trained afresh for each of {folds} folds of {session.dataset.name}"

            def keep(found: Predictions) -> None:
                self._validated = key, title, found
                session.changed.emit()

            def fail(error: InputError) -> None:
                session.refused.emit(error.cause)
                session.changed.emit()

            session.jobs.run(
                "Cross-validating", lambda progress: cross_validate(project, study, folds, progress), keep, fail
            )
        session.changed.emit()

    def _notes(self, held: Table) -> list[str]:
        dataset, study = self.session.dataset, self.session.study
        assert dataset is not None
        assert study is not None
        notes = [] if len(held) else ["No cases are held out. Choose a share above, or judge by cross-validation."]
        seen = self.session.project.seen_by(study)
        notes += [UNSURE] * seen.unsure(held)
        if excluded := dataset.excluded(seen):
            cases = count(excluded, "case")
            notes.append(f"{cases} that the model or a source was trained on cannot count as held out.")
        if alike := self.prepare("twins", dataset, dataset, lambda _: dataset.twins):
            twins = count(alike, "held-out case has", "held-out cases have")
            remedy = " To avoid it, keep identical rows together." * (dataset.test is None)
            notes.append(f"{twins} the same findings as a training case, which flatters this figure.{remedy}")
        return notes

    def refresh(self) -> None:
        session, tab, dataset, held = self.session, self.widget, self.session.dataset, self.session.held_out
        tab.split.setVisible(dataset is not None)
        tab.validation.setVisible(dataset is not None and tab.on.key == "folds")
        if dataset is None or held is None:
            tab.text.show_html(
                results_html("There are no cases to judge by. Open a table with File ▸ Open.", None, [], interval=False)
            )
            return
        set_quietly(tab.share, round(100 * dataset.split.share))
        set_quietly(tab.seed, dataset.split.seed)
        columns = [(each.name, each.name) for each in dataset.table.columns if each is not dataset.table.target]
        tab.group.offer([("", "nothing"), (IDENTICAL, "identical rows"), *columns], dataset.split.group)
        tab.share.setEnabled(dataset.test is None)
        tab.test_file.setText("Test file…" if dataset.test is None else "Drop the test file")
        tab.validate.setText("Cancel" if "Cross-validating" in session.jobs.running else "Cross-validate")
        notes = []
        if tab.on.key == "folds":
            current = self._validated if self._validated and self._validated[0] == self._experiment() else None
            self._shown = (
                current[1:]
                if current
                else ("Cross-validation trains afresh for each fold, so that every case is tested once.", None)
            )
        elif tab.on.key == "held":
            source = f"the test file {dataset.test.name}" if dataset.test else f"the held-out cases of {dataset.name}"
            self._shown, notes = (
                (f"{model_title(session)}, on {source}", predictions(session, held) if len(held) else None),
                self._notes(held),
            )
        else:
            self._shown = (
                f"{model_title(session)}, on the training cases of {dataset.name}",
                predictions(session, dataset.training),
            )
        tab.text.show_html(results_html(*self._shown, notes, interval=tab.on.key != "training"))
