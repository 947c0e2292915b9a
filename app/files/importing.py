"""Rules and tables on their way into the project, through their previews."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from app.files.table_import import Purpose, TableImport
from model.data.roles import Expected
from model.data.sheets import Sheet, headings
from model.data.table import Table
from model.errors import InputError
from model.project import adding
from model.project.dataset import Dataset
from model.project.project import Project
from model.project.study import RuleStudy
from model.rules.reading import Imported, RuleOptions, import_sheets, import_text
from model.rules.soften import soften
from model.rules.syntax import RuleBase
from views.rules.import_dialog import RuleImportDialog
from views.widgets.parts import message

if TYPE_CHECKING:
    from app.workbench import Workbench

Done = Callable[[], object]  # called once the user has dealt with one file, so that the next may open
ADDING = "Adding"


def nothing() -> None:
    pass


class Importing:
    def __init__(self, bench: "Workbench") -> None:
        self.bench, self.session, self.window = bench, bench.session, bench.window
        self._waiting: list[Done] = []

    def refuse(self, error: object, then: Done = nothing, title: str = "Cannot open") -> None:
        box = message(self.window, title, str(error))
        box.finished.connect(lambda: then())  # noqa: PLW0108 (drops the signal's argument)
        box.open()

    def after_adding(self, then: Done) -> None:
        """Additions take turns, and what follows one sees its outcome."""
        if ADDING in self.session.jobs.running:
            self._waiting.append(then)
        else:
            then()

    def add(self, text: str, make: Callable[[Project], tuple[Project, str]], tab: str = "Network") -> None:
        """Add a study, and show it. It is made on a worker, because that scores every case."""
        session = self.session
        parts = {*session.project.studies, *session.project.datasets}  # which `make` may count on

        def start() -> None:
            session.editing.emit()
            before = session.project
            if parts <= {*before.studies, *before.datasets}:
                session.jobs.run(ADDING, lambda _: make(before), partial(land, before), fail)
            else:
                fail(InputError("Nothing was added, because part of the project was removed meanwhile."))

        def land(before: Project, made: tuple[Project, str]) -> None:
            session.editing.emit()
            if session.project is before:
                session.commit(text, made[0], current=made[1])
                self.bench.show_tab(tab)
            else:
                start()  # again, with the edits that were made meanwhile
            self._go_on()

        def fail(error: InputError) -> None:
            session.refused.emit(str(error))
            self._go_on()

        self.after_adding(start)

    def _go_on(self) -> None:
        waiting, self._waiting = self._waiting, []
        for then in waiting:
            self.after_adding(then)

    def stop_adding(self) -> None:
        self.session.jobs.cancel(ADDING)
        self._waiting.clear()

    def _add_rules(self, name: str, rules: Imported, *, softened: bool = False) -> None:
        cases, current = self.session.dataset, self.session.current

        def make(project: Project) -> tuple[Project, str]:
            base = soften(rules.base) if softened else rules.base
            return adding.opened_rules(project, name, base, current, rules.seen)

        self.add("Open rules", make)
        self.after_adding(partial(self._match_cases, cases))

    def _match_cases(self, cases: Dataset | None) -> None:
        session = self.session
        if cases and not session.dataset:
            session.refused.emit(
                f"These rules test no column of “{cases.name}”. Open their cases now, and the preview will check "
                "the names against the rules."
            )
        elif self.bench.rule_inspector.needs_mapping():
            self.bench.rule_inspector.map_labels()

    def rule_text(self, file_name: str, text: str, then: Done = nothing) -> None:
        """A .rules file opens as it is. Any other text is previewed."""
        name = Path(file_name).stem
        if not file_name.lower().endswith(".rules"):
            self._preview_rules(name, partial(import_text, text), then)
            return

        def mend(error: InputError) -> None:
            """The text opens all the same, with its errors marked, so that it can be mended here."""
            draft = partial(adding.opened_draft, name=name, text=text, current=self.session.current)
            self.add("Open rules", draft, "Rules")
            error.file = file_name
            self.refuse(f"{error}\n\nThe text is open in the Rules tab, where you can mend it.", then, "Mend the rules")

        def show(imported: Imported) -> None:
            self._add_rules(name, imported)
            then()

        self.session.jobs.run("Opening", lambda _: import_text(text, RuleOptions(), strict=True), show, mend)

    def _preview_rules(
        self, name: str, read: Callable[[RuleOptions], Imported], then: Done, as_cases: Done | None = None
    ) -> None:
        dialog, jobs = RuleImportDialog(self.window, name, tabular=as_cases is not None), self.session.jobs

        shown = Imported(RuleBase())

        def show(imported: Imported) -> None:
            nonlocal shown
            dialog.show_result(shown := imported)

        def preview() -> None:
            options = dialog.options
            dialog.ok.setEnabled(False)
            jobs.run("preview", lambda _: read(options), show, lambda e: dialog.show_result(None, str(e)))

        def finish(result: int) -> None:
            jobs.cancel("preview")
            if result == dialog.AS_CASES and as_cases:
                as_cases()
                return
            if result == dialog.DialogCode.Accepted:
                self._add_rules(name, shown, softened=dialog.soften.isChecked())
            then()

        dialog.changed.connect(preview)
        dialog.finished.connect(finish)
        dialog.open()
        preview()

    def sheets(self, name: str, sheets: list[Sheet], then: Done = nothing, *, rules: bool) -> None:
        """Either preview leads to the other, in case the guess was wrong."""
        session = self.session
        if rules:
            columns = frozenset(session.dataset.table.by_name if session.dataset else ())
            as_cases = partial(self.sheets, name, sheets, then, rules=False)
            self._preview_rules(name, partial(import_sheets, sheets, columns=columns), then, as_cases)
        else:
            as_rules = partial(self.sheets, name, sheets, then, rules=True)
            TableImport(self.window, session.jobs, name, sheets, self._purposes(sheets), then, as_rules)

    def _purposes(self, sheets: list[Sheet]) -> list[Purpose]:
        """What the cases may be for, the likeliest first."""

        def adder(make: Callable[..., tuple[Project, str]]) -> Callable[[Table], None]:
            return lambda table: self.add("Open cases", partial(make, table=table))

        grow = Purpose(
            "Grow a cascade on them", Expected(), adder(adding.cascade_on), partial(adding.check_new, rules=False)
        )
        purposes = [
            Purpose("Learn or write rules for them", Expected(), adder(adding.rules_on), adding.check_new, grow),
            grow,
        ]
        study = self.session.study
        if study and (study.offerable or not study.data):
            use, expected = adder(partial(adding.cases_for, id_=self.session.current)), adding.expected_by_study(study)
            own = Purpose(f"Use them with “{study.name}”", expected, use, partial(adding.check_for, study))
            fits = expected.columns & headings(sheets) or (isinstance(study, RuleStudy) and not study.data)
            purposes.insert(0 if fits else len(purposes), own)
        return purposes
