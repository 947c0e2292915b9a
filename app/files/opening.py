"""Bringing files, pasted text and samples into the project."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from app.files.dialogs import ask_to_open
from app.files.table_import import Purpose, TableImport
from model.cascade.file import read_cascade
from model.cascade.trainer import CascadeSettings
from model.data.formats import SUFFIXES, read_sheets
from model.data.roles import Expected
from model.data.sheets import Sheet, delimited, headings
from model.data.table import Table
from model.errors import InputError
from model.files import read_text
from model.lessons import read_lesson
from model.method import Method
from model.project import adding, rule_edits, study_edits
from model.project.archive import SUFFIX, read_project
from model.project.project import Project
from model.project.study import RuleStudy
from model.rapture.trainer import RaptureSettings
from model.rules.reading import (
    MAX_TEXT_BYTES,
    TABLE_SUFFIXES,
    TEXT_SUFFIXES,
    Imported,
    RuleOptions,
    import_sheets,
    import_text,
    looks_like_rules,
)
from model.rules.soften import soften
from model.rules.syntax import RuleBase
from model.rules.tables import has_rule_rows
from model.samples import add_sample
from views.drawing_dialog import DrawingDialog
from views.rules.import_dialog import RuleImportDialog
from views.widgets.parts import message

if TYPE_CHECKING:
    from app.workbench import Workbench

_TABLES = {"Tables of cases": SUFFIXES}
_EVERYTHING = {"Everything that priorbench reads": (SUFFIX, ".cascade", ".lesson", *TEXT_SUFFIXES, *SUFFIXES)}
Done = Callable[[], object]


def _nothing() -> None:
    pass


class Opening:
    def __init__(self, bench: "Workbench") -> None:
        self.bench, self.session, self.window = bench, bench.session, bench.window

    def refuse(self, error: object, then: Done = _nothing) -> None:
        box = message(self.window, "Cannot open", str(error))
        box.finished.connect(then)
        box.open()

    def _add(self, text: str, make: Callable[[Project], tuple[Project, str]], tab: str = "Network") -> None:
        if self.session.add(text, make):
            self.bench.show_tab(tab)

    def _start(self, project: Project, current: str = "", path: Path | None = None) -> None:
        self.bench.runner.pause()
        self.bench.editing.forget()
        self.bench.lessons.end()
        self.session.start(project, current, path)
        self.bench.show_tab("Network")

    def open_sample(self, name: str) -> None:
        self.bench.lessons.end()
        self.open_prepared(partial(add_sample, name=name))

    def open_prepared(self, make: Callable[[Project], tuple[Project, str]], then: Done = _nothing) -> None:
        """A sample joins any work that is open, and takes the place of one that was only looked at."""
        session = self.session

        def show(made: tuple[Project, str]) -> None:
            if session.modified or session.path:
                self._add("Open sample", make)
            else:
                self._start(*made)
            then()

        session.jobs.run("Opening", lambda _: make(Project()), show, self.refuse)

    def new_project(self) -> None:
        if self.bench.saving.may_discard():
            self._start(Project())

    def _data(self, data: str) -> str:
        return data or (self.session.study.data if self.session.study else "")

    def new_rules(self, data: str = "") -> None:
        settings, data = RaptureSettings(method=Method.REGULARIZED), data if self.bench.browsing else self._data(data)
        self._add(
            "New rule base",
            lambda project: rule_edits.new_rule_study(project, "New rules", RuleBase(), data, settings),
            "Rules",
        )
        self.bench.text.widget.editor.setFocus()

    def new_cascade(self, data: str = "") -> None:
        settings, data = CascadeSettings(method=Method.REGULARIZED), self._data(data)
        self._add("New cascade", lambda project: study_edits.new_cascade_study(project, "New cascade", data, settings))

    def draw(self) -> None:
        dialog = DrawingDialog(self.window)
        dialog.accepted.connect(
            lambda: self._add(
                "Draw cases", partial(adding.cascade_on, table=dialog.table, method=Method.PAPER, share=0), "Regions"
            )
        )
        dialog.open()

    def choose(self) -> None:
        ask_to_open(self.window, self.window.settings, "Open", _EVERYTHING, self.open)

    def choose_rules(self) -> None:
        kinds = {"Rules": (*TEXT_SUFFIXES, ".txt", *TABLE_SUFFIXES)}
        ask_to_open(
            self.window,
            self.window.settings,
            "Import rules",
            kinds,
            lambda paths: self._open(paths[0], _nothing, rules=True),
        )

    def open(self, paths: list[Path]) -> None:
        """One after another, models before tables, so that a table is read as its model needs it."""
        if paths:
            first, *rest = sorted(
                paths, key=lambda path: (path.suffix.lower() != SUFFIX, path.suffix.lower() in SUFFIXES)
            )
            rest = [
                path
                for path in rest
                if not (path.stem == first.stem and {path.suffix, first.suffix} == {".names", ".data"})
            ]
            self._open(first, partial(self.open, rest))

    def _open(self, path: Path, then: Done, *, rules: bool = False) -> None:
        suffix = path.suffix.lower()
        if suffix == SUFFIX and not self.bench.saving.may_discard():
            return

        def read(_progress: object) -> Done:
            """On the worker. Gives what is left to do on the GUI thread."""
            if suffix == SUFFIX:
                return partial(_and_then, partial(self._start, *read_project(path), path), then)
            if suffix == ".lesson":
                return partial(self.bench.lessons.begin, read_lesson(path), path.parent)
            if suffix == ".cascade":
                make = partial(adding.opened_cascade, name=path.stem, cascade=read_cascade(path), data=self._data(""))
                return partial(_and_then, partial(self._add, "Open cascade", make), then)
            if suffix in TEXT_SUFFIXES or (suffix == ".txt" and (rules or looks_like_rules(read_text(path)))):
                return partial(self._rule_text, path.name, read_text(path, MAX_TEXT_BYTES), then)
            return partial(self._sheets, path.stem, read_sheets(path), then, rules=rules)

        def go_on(finish: Done) -> None:
            self.window.remember(path)
            finish()

        self.session.jobs.run("Opening", read, go_on, partial(self.refuse, then=then))

    def paste(self) -> None:
        self.take(QGuiApplication.clipboard().mimeData())

    def take(self, data: QMimeData | None) -> None:
        """Dropped or pasted files, cells or rule text."""
        if data and (paths := [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]):
            self.open(paths)
        elif not (data and (text := data.text()).strip()):
            self.refuse("There is nothing to paste. Copy the cells of a spreadsheet, or some rules.")
        elif looks_like_rules(text) and "\t" not in text.strip().partition("\n")[0]:
            self._rule_text("Pasted rules", text, _nothing)
        else:
            self.session.jobs.run(
                "Opening",
                lambda _: [delimited(text)],
                lambda sheets: self._sheets("Pasted", sheets, _nothing),
                self.refuse,
            )

    def _add_rules(self, name: str, base: RuleBase) -> None:
        self._add("Open rules", partial(adding.opened_rules, name=name, base=base, current=self.session.current))
        if self.bench.rule_inspector.needs_mapping():
            self.bench.rule_inspector.map_labels()

    def _rule_text(self, name: str, text: str, then: Done) -> None:
        if not name.lower().endswith(".rules"):
            self._preview_rules(Path(name).stem, partial(import_text, text), then, tabular=False)
            return

        def mend(error: InputError) -> None:
            """The text opens all the same, with its errors marked, so that it can be mended here."""
            self._add(
                "Open rules",
                partial(adding.opened_draft, name=Path(name).stem, text=text, current=self.session.current),
                "Rules",
            )
            self.refuse(f"{name}, {error}" if error.line else f"{name}: {error}", then)

        def show(imported: Imported) -> None:
            self._add_rules(Path(name).stem, imported.base)
            then()

        self.session.jobs.run("Opening", lambda _: import_text(text, RuleOptions(), strict=True), show, mend)

    def _preview_rules(self, name: str, read: Callable[[RuleOptions], Imported], then: Done, *, tabular: bool) -> None:
        dialog, jobs = RuleImportDialog(self.window, name, tabular=tabular), self.session.jobs

        def preview() -> None:
            options = dialog.options
            jobs.run(
                "preview",
                lambda _: read(options),
                dialog.show_result,
                lambda error: dialog.show_result(None, str(error)),
            )

        dialog.changed.connect(preview)
        dialog.accepted.connect(
            lambda: self._add_rules(name, soften(dialog.base) if dialog.soften.isChecked() else dialog.base)
        )
        dialog.finished.connect(lambda: _and_then(partial(jobs.cancel, "preview"), then))
        dialog.open()
        preview()

    def _sheets(self, name: str, sheets: list[Sheet], then: Done, *, rules: bool = False) -> None:
        session, study = self.session, self.session.study
        columns = frozenset(session.dataset.table.by_name if session.dataset else ())
        as_rules = partial(self._preview_rules, name, partial(import_sheets, sheets, columns=columns), tabular=True)
        if rules or has_rule_rows(sheets):
            as_rules(then)
            return
        purposes = [
            Purpose(
                "Learn or write rules for them",
                Expected(),
                lambda table: self._add("Open cases", partial(adding.rules_on, table=table)),
                adding.check_new,
            ),
            Purpose(
                "Grow a cascade on them",
                Expected(),
                lambda table: self._add("Open cases", partial(adding.cascade_on, table=table)),
                adding.check_new,
            ),
            Purpose("These are rules, as a matrix of CFs", Expected(labelled=False), lambda _: as_rules(_nothing)),
        ]
        if study and (study.offerable or not study.data):
            use = partial(adding.cases_for, id_=session.current)
            own = Purpose(
                f"Use them with “{study.name}”",
                adding.expected_by_study(study),
                lambda table: self._add("Open cases", partial(use, table=table)),
                partial(adding.check_for, study),
            )
            fits = own.expected.columns & headings(sheets) or (isinstance(study, RuleStudy) and not study.data)
            purposes.insert(0 if fits else 2, own)
        TableImport(self.window, session.jobs, name, sheets, purposes).dialog.finished.connect(then)

    def _choose_table(self, title: str, purpose: Purpose) -> None:
        def read(paths: list[Path]) -> None:
            preview = partial(TableImport, self.window, self.session.jobs, paths[0].stem, purposes=[purpose])
            self.session.jobs.run("Opening", lambda _: read_sheets(paths[0]), preview, self.refuse)

        ask_to_open(self.window, self.window.settings, title, _TABLES, read)

    def score_file(self) -> None:
        def use(table: Table) -> None:
            self.bench.cases.score(table)
            self.bench.show_tab("Cases")

        if study := self.session.study:
            model = self.session.frame.state.model
            expected = replace(adding.expected_by_study(study, self.session.dataset), labelled=False)
            self._choose_table(
                "Score a file of cases", Purpose("Score", expected, use, lambda table: model.predict(table) and "")
            )

    def toggle_test_file(self) -> None:
        study, dataset = self.session.study, self.session.dataset
        if study and dataset:

            def use(table: Table | None) -> None:
                self.session.apply(
                    "Change the test file",
                    lambda project: study_edits.change_dataset(project, study.data, replace(dataset, test=table)),
                )

            if dataset.test:
                use(None)
            else:
                self._choose_table(
                    "Choose the test file",
                    Purpose(
                        "Test", adding.expected_like(dataset.table), use, partial(adding.check_test, dataset.table)
                    ),
                )


def _and_then(first: Done, then: Done) -> None:
    first()
    then()
