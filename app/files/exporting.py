"""Rules, cascades, predictions, pictures and reports, out to files."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from app.files.dialogs import Kinds, ask_to_save
from model.cascade.file import write_cascade
from model.data.writing import prediction_rows, write_table
from model.errors import InputError
from model.files import write_file
from model.progress import Progress
from model.rules.record import with_record
from model.rules.writing import write_rules
from views.animation import run_as_gif
from views.export import picture_bytes
from views.report import revision_report
from views.widgets.canvas import Message, Picture
from views.widgets.parts import message

if TYPE_CHECKING:
    from app.workbench import Workbench

PICTURES = {"PNG picture": (".png",), "SVG drawing": (".svg",), "PDF": (".pdf",)}
TABLES = {"CSV": (".csv",), "Excel workbook": (".xlsx",)}


class Exporting:
    def __init__(self, bench: "Workbench") -> None:
        self.bench, self.session = bench, bench.session

    @property
    def _name(self) -> str:
        return self.session.study.name if self.session.study else "priorbench"

    def export(self, title: str, name: str, kinds: Kinds, write: Callable[[Path, Progress], object]) -> None:
        window = self.bench.window

        def refuse(error: InputError) -> None:
            message(window, "Not exported", str(error)).open()

        def chosen(path: Path) -> None:
            if path.resolve() in self.bench.opening.case_files:
                refuse(InputError("Your cases came from this file. Choose another name.", file=path.name))
            else:
                self.session.jobs.run(f"Writing {path.name}", lambda progress: write(path, progress), failed=refuse)

        self.bench.runner.pause()
        ask_to_save(window, window.settings, title, name, kinds, chosen).open()

    def rules(self) -> None:
        study, state = self.bench.editing.study, self.session.frame.state
        unfinished = study.draft.text if study.draft and not study.draft.applied and self.session.past is None else None

        def write(path: Path, _progress: Progress) -> None:
            if unfinished is not None and path.suffix.lower() == ".rules":
                write_file(path, with_record(unfinished, state.seen))
            else:
                write_rules(path, state.model.base, state.seen)

        self.export("Export rules", self._name, {"Rule text": (".rules",), **TABLES}, write)

    def cascade(self) -> None:
        model = replace(self.session.frame.state.model, name=self._name)
        self.export(
            "Export cascade", self._name, {"Cascade": (".cascade",)}, lambda path, _: write_cascade(path, model)
        )

    def predictions(self) -> None:
        """For the cases in the Cases tab if it is on show, and otherwise for the whole table."""
        dataset, model = self.session.dataset, self.session.frame.state.model
        table = self.bench.cases.table if self.bench.tab is self.bench.cases else dataset and dataset.table
        if table is None:
            self.session.refused.emit("There are no cases to answer. Use File ▸ Score a file of cases.")
            return

        def write(path: Path, _progress: Progress) -> None:
            write_table(path, prediction_rows(model.predict(table), names=True))

        self.export("Export predictions", f"{table.name} predictions", TABLES, write)

    def save_picture(self, picture: Picture | None, name: str) -> None:
        if picture is None or isinstance(picture, Message):
            self.session.refused.emit("This tab has no picture to export.")
        else:
            still = picture.still()
            self.export(
                "Export picture", name, PICTURES, lambda path, _: write_file(path, picture_bytes(still, path.suffix))
            )

    def picture(self) -> None:
        self.save_picture(self.bench.tab.picture(), self._name)

    def curves(self) -> None:
        self.save_picture(self.bench.timeline.widget.picture(self._name), f"{self._name} curves")

    def animation(self) -> None:
        frames = self.session.frames

        def write(path: Path, progress: Progress) -> None:
            write_file(path, run_as_gif(frames, progress))

        self.export("Export the run", self._name, {"Animated GIF": (".gif",)}, write)

    def report(self) -> None:
        study = replace(self.bench.editing.study, frames=self.session.frames)
        dataset, held = self.session.dataset, self.session.held_out
        if dataset is None or held is None:
            return

        def write(path: Path, progress: Progress) -> None:
            write_file(path, revision_report(study, dataset, held, progress))

        self.export("Export report", f"{study.name} report", {"Web page": (".html",)}, write)
