"""A table on its way in: previewed, corrected, and put to a purpose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from app.jobs import Jobs
from model.data.reading import Reading, ReadOptions, interpret
from model.data.roles import Expected
from model.data.sheets import Sheet
from model.data.table import Table
from model.errors import InputError
from views.import_dialog import ImportDialog


@dataclass(frozen=True)
class Purpose:
    title: str
    expected: Expected
    use: Callable[[Table], object]
    check: Callable[[Table], str] = lambda _: ""  # gives a warning, or raises InputError where the table will not do
    for_numbers: "Purpose | None" = None  # what is likelier where the target turns out to be numeric


def _release(sheets: list[Sheet]) -> None:
    """Millions of cells would otherwise be freed at once, on the GUI thread."""
    for sheet in sheets:
        while sheet.rows:
            del sheet.rows[-100:]


class TableImport:
    def __init__(
        self,
        parent: QWidget,
        jobs: Jobs,
        name: str,
        sheets: list[Sheet],
        purposes: Sequence[Purpose],
        then: Callable[[], object] = lambda: None,
        as_rules: Callable[[], object] | None = None,
    ) -> None:
        """`then` is called once the preview has closed, unless the user chooses `as_rules`."""
        self.jobs, self.name, self.sheets = jobs, name, sheets
        self.dialog = dialog = ImportDialog(parent, name, [sheet.name for sheet in sheets])
        self._table: Table | None = None

        def finish(result: int) -> None:
            jobs.cancel("preview")
            if result == dialog.AS_RULES and as_rules:
                as_rules()
                return
            if result == dialog.DialogCode.Accepted and self._table is not None:
                self._purpose.use(self._table)
            jobs.run(f"release {id(self)}", lambda _: _release(sheets))
            then()

        dialog.purpose.offer([(each, each.title) for each in purposes])
        dialog.purpose.setVisible(len(purposes) > 1)
        dialog.as_rules.setVisible(as_rules is not None)
        dialog.purpose.chosen.connect(lambda _: dialog.set(labels={}))
        dialog.changed.connect(lambda: self._read(dialog.options))
        dialog.finished.connect(finish)
        dialog.open()
        dialog.set()

    @property
    def _purpose(self) -> Purpose:
        purpose = self.dialog.purpose.key
        assert isinstance(purpose, Purpose)
        return purpose

    def _read(self, options: ReadOptions) -> None:
        purpose = self._purpose

        def work(_progress: object) -> tuple[Reading, str, bool]:
            reading = interpret(self.sheets, options, purpose.expected, self.name)
            try:
                return reading, purpose.check(reading.table), True
            except InputError as error:
                return reading, error.cause, False

        def show(result: tuple[Reading, str, bool]) -> None:
            reading, problem, usable = result
            first, self._table = self._table is None, reading.table
            if first and purpose.for_numbers and reading.table.target and reading.table.target.numeric:
                self.dialog.purpose.show_key(purpose.for_numbers)
                self.dialog.set()
                return
            self.dialog.show_reading(reading, purpose.expected.classes)
            self.dialog.show_problem(problem, usable=usable)

        self.jobs.run("preview", work, show, lambda error: self.dialog.show_problem(str(error), usable=False))
