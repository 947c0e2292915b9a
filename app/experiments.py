"""Running experiments from the window, in worker processes."""

from contextlib import closing
from dataclasses import dataclass, field
from time import perf_counter
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

from app.files.exporting import TABLES
from model.data.writing import write_table
from model.errors import InputError
from model.experiments.experiment import Experiment, Record, Report, Setup, record_rows, run_trials
from model.progress import Progress
from model.project.study import CascadeStudy, RuleStudy
from model.words import count
from views.experiments import ExperimentsDialog
from views.theme import theme

if TYPE_CHECKING:
    from app.workbench import Workbench

JOB = "experiment"


def load_experiments(_progress: Progress) -> dict[str, Experiment]:
    from model.experiments.ready import EXPERIMENTS  # noqa: PLC0415 (scikit-learn takes seconds to load)

    return EXPERIMENTS


@dataclass
class _Outcome:
    """Filled in by the worker thread, and read on a timer."""

    records: list[Record] = field(default_factory=list)
    report: Report = field(default_factory=Report)
    progress: tuple[int, int] = (0, 0)
    problem: str = ""
    how: str = ""  # the settings that it was started with

    def extent(self, *, running: bool) -> str:
        done, total = self.progress
        if not self.records:
            return ""
        part = "" if done == total else f"{'So far' if running else 'Cancelled after'} {done} of "
        return f"{self.how}. {part}{count(total, 'trial')}."


class Experiments:
    def __init__(self, bench: "Workbench", experiments: dict[str, Experiment]) -> None:
        self.bench, self.experiments = bench, experiments
        self.dialog = dialog = ExperimentsDialog(bench.window, experiments)
        self.outcomes = {name: _Outcome() for name in experiments}
        self._running, self._shown = "", object()
        self._timer = QTimer(dialog, interval=200)
        self._timer.timeout.connect(lambda: self.refresh())  # noqa: PLW0108 (the lambda keeps this object alive)
        self._timer.start()
        dialog.list.currentRowChanged.connect(lambda _: self.refresh())
        dialog.run_wanted.connect(self._toggle)
        dialog.table_wanted.connect(self._save_table)
        dialog.picture_wanted.connect(lambda: bench.exporting.save_picture(dialog.canvas.picture, dialog.name))
        dialog.finished.connect(lambda: bench.session.jobs.cancel(JOB))
        dialog.show()
        self.refresh()

    def _setup(self, experiment: Experiment) -> Setup:
        """An experiment on the user's cases starts from the expert's own rules, and tests no case that shaped them."""
        session, seed, quick = self.bench.session, self.dialog.seed.value(), self.dialog.quick.isChecked()
        study, dataset = session.study, session.dataset
        if not (experiment.own and dataset):
            return Setup(seed, quick)
        offers = session.project.cascade_settings(study).offers if isinstance(study, CascadeStudy) else ()
        table, rules = dataset.table, None
        if isinstance(study, RuleStudy):
            table, rules = study.prior.seen.unseen(table), study.prior.base
        return Setup(seed, quick, table, rules, tuple(offer.source for offer in offers), dataset.split.group)

    def _toggle(self) -> None:
        jobs, name = self.bench.session.jobs, self.dialog.name
        if self._running == name and JOB in jobs.running:
            jobs.cancel(JOB)
        else:
            experiment, study = self.experiments[name], self.bench.session.study
            try:
                setup, self._running = self._setup(experiment), name
            except InputError as error:
                self.outcomes[name] = _Outcome(problem=error.cause)
                self.refresh()
                return
            how = f"A {'quick' if setup.quick else 'full'} run with seed {setup.seed}"
            outcome = self.outcomes[name] = _Outcome(
                how=how + (f", on “{study.name}”" if setup.table and study else "")
            )

            def fail(error: InputError) -> None:
                outcome.problem = error.cause

            jobs.run(JOB, lambda progress: _run(experiment, setup, outcome, progress), failed=fail)
        self.refresh()

    def _save_table(self) -> None:
        records = self.outcomes[self.dialog.name].records
        self.bench.exporting.export(
            "Save figures", self.dialog.name, TABLES, lambda path, _: write_table(path, record_rows(records))
        )

    def refresh(self) -> None:
        name, study = self.dialog.name, self.bench.session.study
        experiment, outcome = self.experiments[name], self.outcomes[name]
        running = self._running == name and JOB in self.bench.session.jobs.running
        about = experiment.about + (f" It runs on “{study.name}”." if experiment.own and study else "")
        report, state = outcome.report, (outcome.progress if running else None, outcome.problem)
        extent = outcome.extent(running=running)
        if (key := (about, id(report), state, extent, theme.colours)) != self._shown:
            self._shown = key
            self.dialog.show_state(about, report, *state, extent)


def _run(experiment: Experiment, setup: Setup, outcome: _Outcome, progress: Progress) -> None:
    trials, due = experiment.trials(setup), 0.0
    outcome.progress = 0, len(trials)
    records: list[Record] = []
    with closing(run_trials(trials, in_process=False)) as results:
        progress(0)
        for done, more in enumerate(results, start=1):
            progress(done / len(trials))
            records = records + more
            if perf_counter() > due or done == len(trials):  # The plot, the count and the saved figures agree.
                outcome.report, outcome.records = experiment.report(records), records
                outcome.progress, due = (done, len(trials)), perf_counter() + 0.7
