"""Bringing files, pasted text and samples into the project."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from app.files.dialogs import ask_to_open
from app.files.importing import Done, Importing
from app.files.table_import import Purpose, TableImport
from model.cascade.file import read_cascade
from model.cascade.network import Cascade
from model.cascade.trainer import CascadeSettings
from model.data.formats import SUFFIXES, read_sheets
from model.data.sheets import delimited
from model.data.table import Table
from model.files import read_text
from model.lessons import read_lesson
from model.method import Method
from model.project import adding, rule_edits, study_edits
from model.project.archive import SUFFIX, read_project
from model.project.project import Project
from model.rapture.trainer import RaptureSettings
from model.rules.reading import (
    MAX_TEXT_BYTES,
    TABLE_SUFFIXES,
    TEXT_SUFFIXES,
    looks_like_rules,
)
from model.rules.syntax import RuleBase
from model.samples import add_sample
from views.drawing_dialog import DrawingDialog

if TYPE_CHECKING:
    from app.workbench import Workbench

_TABLES = {"Tables of cases": SUFFIXES}
_EVERYTHING = {"Everything that priorbench reads": (SUFFIX, ".cascade", ".lesson", *TEXT_SUFFIXES, *SUFFIXES)}


def _turn(path: Path) -> tuple[bool, bool]:
    """A project first, and models before tables, so that a table is read as its model needs it."""
    return path.suffix.lower() != SUFFIX, path.suffix.lower() in SUFFIXES


class Opening:
    def __init__(self, bench: "Workbench") -> None:
        self.bench, self.session, self.window = bench, bench.session, bench.window
        self._importing = Importing(bench)
        self.add, self.refuse = self._importing.add, self._importing.refuse
        self.case_files: set[Path] = set()  # those that were read, which no export may replace

    def _may_discard(self) -> bool:
        self.bench.text.widget.editor.flush()
        self.bench.runner.pause()
        return self.bench.saving.may_discard()

    def _start(self, project: Project, current: str = "", path: Path | None = None) -> None:
        self.bench.runner.pause()
        self._importing.stop_adding()
        self.bench.editing.forget()
        self.bench.lessons.end()
        self.session.start(project, current, path)
        self.bench.show_tab("Network")

    def open_sample(self, name: str) -> None:
        """A sample joins any work that is open, and takes the place of one that was only looked at."""
        self.bench.lessons.end()
        session, make = self.session, partial(add_sample, name=name)

        def show(made: tuple[Project, str]) -> None:
            self.bench.text.widget.editor.flush()
            if session.modified or session.path:
                self.add("Open sample", make)
            else:
                self._start(*made)

        session.jobs.run("Opening", lambda _: make(Project()), show, self.refuse)

    def open_alone(self, make: Callable[[Project], tuple[Project, str]], then: Done) -> None:
        """In a project of its own, where the names are the ones that a lesson speaks of."""

        def show(made: tuple[Project, str]) -> None:
            if self._may_discard():
                self._start(*made)
                then()

        self.session.jobs.run("Opening", lambda _: make(Project()), show, self.refuse)

    def new_project(self) -> None:
        if self._may_discard():
            self._start(Project())

    def _data(self, data: str) -> str:
        return data or (self.session.study.data if self.session.study else "")

    def new_rules(self, data: str = "") -> None:
        settings, data = RaptureSettings(method=Method.REGULARIZED), data if self.bench.browsing else self._data(data)
        self.add(
            "New rule base",
            lambda project: rule_edits.new_rule_study(project, "New rules", RuleBase(), data, settings),
            "Rules",
        )
        self._importing.after_adding(self.bench.text.widget.editor.setFocus)

    def new_cascade(self, data: str = "") -> None:
        settings, data = CascadeSettings(method=Method.REGULARIZED), self._data(data)
        self.add("New cascade", lambda project: study_edits.new_cascade_study(project, "New cascade", data, settings))

    def draw(self) -> None:
        dialog = DrawingDialog(self.window)
        grow = partial(adding.cascade_on, method=Method.PAPER, share=0)
        dialog.accepted.connect(lambda: self.add("Draw cases", partial(grow, table=dialog.table), "Regions"))
        dialog.open()

    def choose(self) -> None:
        ask_to_open(self.window, self.window.settings, "Open", _EVERYTHING, self.open)

    def choose_rules(self) -> None:
        kinds = {"Rules": (*TEXT_SUFFIXES, ".txt", *TABLE_SUFFIXES)}
        ask_to_open(self.window, self.window.settings, "Import rules", kinds, partial(self.open, rules=True))

    def open(self, paths: list[Path], *, rules: bool = False) -> None:
        """One after another. With `rules`, tables and text are taken for rules without a guess."""
        if not paths:
            return
        path, *rest = sorted(paths, key=_turn)
        pair = {".names", ".data"}
        rest = [each for each in rest if not (each.stem == path.stem and {each.suffix, path.suffix} == pair)]
        then = partial(self._importing.after_adding, partial(self.open, rest, rules=rules))

        def go_on(finish: Callable[[Done], object]) -> None:
            self.window.remember(path)
            finish(then)

        self.session.jobs.run("Opening", lambda _: self._read(path, rules), go_on, partial(self.refuse, then=then))

    def _read(self, path: Path, rules: bool) -> Callable[[Done], object]:
        """On the worker. Gives what is left to do on the GUI thread."""
        suffix = path.suffix.lower()
        if suffix == SUFFIX:
            project, current = read_project(path)
            project.divide_cases()
            return partial(self._open_project, path, project, current)
        if suffix == ".lesson":
            lesson = read_lesson(path)
            return lambda _: self.bench.lessons.begin(lesson, path.parent)
        if suffix == ".cascade":
            return partial(self._open_cascade, path.stem, read_cascade(path))
        if suffix in TEXT_SUFFIXES or (suffix == ".txt" and (rules or looks_like_rules(read_text(path)))):
            return partial(self._importing.rule_text, path.name, read_text(path, MAX_TEXT_BYTES))
        sheets = read_sheets(path)
        if not (rules := rules or adding.holds_rules(sheets)):
            self.case_files.add(path.resolve())
        return partial(self._importing.sheets, path.stem, sheets, rules=rules)

    def _open_project(self, path: Path, project: Project, current: str, then: Done) -> None:
        """The question comes only now, so that a damaged file asks nothing and no later edit slips by."""
        session, saved = self.session, self.session.saved
        if self._may_discard():
            # Saving may just have replaced the very file that was read.
            if session.saved is saved or not (session.path and session.path.samefile(path)):
                self._start(project, current, path.absolute())
                self.bench.saving.note_file(path)
            then()

    def _open_cascade(self, name: str, cascade: Cascade, then: Done) -> None:
        self.add("Open cascade", partial(adding.opened_cascade, name=name, cascade=cascade, data=self._data("")))
        then()

    def paste(self) -> None:
        self.take(QGuiApplication.clipboard().mimeData())

    def take(self, data: QMimeData | None) -> None:
        """Dropped or pasted files, cells or rule text."""

        def cells(_progress: object) -> Done:
            sheets = [delimited(text)]
            return partial(self._importing.sheets, "Pasted", sheets, rules=adding.holds_rules(sheets))

        text = data.text() if data else ""
        if data and (paths := [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]):
            self.open(paths)
        elif not text.strip():
            self.refuse("There is nothing to paste. Copy the cells of a spreadsheet, or some rules.")
        elif looks_like_rules(text) and "\t" not in text.strip().partition("\n")[0]:
            self._importing.rule_text("Pasted rules", text)
        else:
            self.session.jobs.run("Opening", cells, lambda finish: finish(), self.refuse)

    def _choose_table(self, title: str, purpose: Purpose) -> None:
        def read(paths: list[Path]) -> None:
            self.case_files.add(paths[0].resolve())
            preview = partial(TableImport, self.window, self.session.jobs, paths[0].stem, purposes=[purpose])
            self.session.jobs.run("Opening", lambda _: read_sheets(paths[0]), preview, self.refuse)

        ask_to_open(self.window, self.window.settings, title, _TABLES, read)

    def score_file(self) -> None:
        if study := self.session.study:
            model = self.session.frame.state.model

            def check(table: Table) -> str:
                model.predict(table)
                return ""

            def use(table: Table) -> None:
                self.bench.cases.score(table)
                self.bench.show_tab("Cases")

            expected = replace(adding.expected_by_study(study, self.session.dataset), labelled=False)
            self._choose_table("Score a file of cases", Purpose("Score", expected, use, check))

    def toggle_test_file(self) -> None:
        study, dataset = self.session.study, self.session.dataset
        if not (study and dataset):
            return

        def use(table: Table | None) -> None:
            change = partial(study_edits.change_dataset, data=study.data, dataset=replace(dataset, test=table))
            self.session.apply("Change the test file", change)

        if dataset.test:
            use(None)
        else:
            check = partial(adding.check_test, dataset.table)
            self._choose_table("Choose the test file", Purpose("Test", adding.expected_like(dataset.table), use, check))
