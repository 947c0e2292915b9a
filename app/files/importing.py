"""Rules and tables on their way into the project, through their previews."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from app.files.table_import import Purpose, TableImport
from model.data.roles import Expected
from model.data.sheets import Sheet, headings
from model.data.table import Table
from model.errors import InputError
from model.project import adding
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


def nothing() -> None:
    pass


class Importing:
    def __init__(self, bench: "Workbench") -> None:
        self.bench, self.session, self.window = bench, bench.session, bench.window

    def refuse(self, error: object, then: Done = nothing, title: str = "Cannot open") -> None:
        box = message(self.window, title, str(error))
        box.finished.connect(lambda: then())  # noqa: PLW0108 (drops the signal's argument)
        box.open()

    def add(self, text: str, make: Callable[[Project], tuple[Project, str]], tab: str = "Network") -> None:
        if self.session.add(text, make):
            self.bench.show_tab(tab)

    def _add_rules(self, name: str, rules: Imported) -> None:
        session, cases = self.session, self.session.dataset
        make = partial(adding.opened_rules, name=name, base=rules.base, current=session.current, seen=rules.seen)
        self.add("Open rules", make)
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
                self._add_rules(name, replace(shown, base=soften(shown.base)) if dialog.soften.isChecked() else shown)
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

        purposes = [
            Purpose("Learn or write rules for them", Expected(), adder(adding.rules_on), adding.check_new),
            Purpose("Grow a cascade on them", Expected(), adder(adding.cascade_on), adding.check_new),
        ]
        study = self.session.study
        if study and (study.offerable or not study.data):
            use, expected = adder(partial(adding.cases_for, id_=self.session.current)), adding.expected_by_study(study)
            own = Purpose(f"Use them with “{study.name}”", expected, use, partial(adding.check_for, study))
            fits = expected.columns & headings(sheets) or (isinstance(study, RuleStudy) and not study.data)
            purposes.insert(0 if fits else len(purposes), own)
        return purposes
