"""Rules, cascades, predictions, pictures and reports, out to files."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from app.files.dialogs import ask_to_save
from model.cascade.file import write_cascade
from model.data.writing import prediction_rows, write_table
from model.errors import InputError
from model.files import write_file
from model.progress import Progress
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

    def export(
        self, title: str, name: str, kinds: Mapping[str, tuple[str, ...]], write: Callable[[Path, Progress], object]
    ) -> None:
        window, suffixes = self.bench.window, [suffix for each in kinds.values() for suffix in each]

        def refuse(error: InputError) -> None:
            message(window, "Not exported", str(error)).open()

        def chosen(path: Path) -> None:
            if path.suffix.lower() in suffixes:
                self.session.jobs.run(f"Writing {path.name}", lambda progress: write(path, progress), failed=refuse)
            else:
                refuse(InputError(f"The name must end in {' or '.join(suffixes)}.", file=path.name))

        self.bench.runner.pause()
        ask_to_save(window, window.settings, title, name, kinds, chosen)

    def rules(self) -> None:
        study, base = self.bench.editing.study, self.session.frame.state.model.base
        unfinished = study.draft.text if study.draft and not study.draft.applied and self.session.past is None else None

        def write(path: Path, _progress: Progress) -> None:
            if unfinished is not None and path.suffix.lower() == ".rules":
                write_file(path, unfinished)
            else:
                write_rules(path, base)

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
        else:
            rows = lambda: prediction_rows(model.predict(table), names=True)  # noqa: E731
            self.export(
                "Export predictions", f"{table.name} predictions", TABLES, lambda path, _: write_table(path, rows())
            )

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
        frames, name = self.session.frames, self._name
        self.export(
            "Export the run",
            name,
            {"Animated GIF": (".gif",)},
            lambda path, progress: write_file(path, run_as_gif(frames, progress)),
        )

    def report(self) -> None:
        study, dataset, held = (
            replace(self.bench.editing.study, frames=self.session.frames),
            self.session.dataset,
            self.session.held_out,
        )
        if dataset and held:
            kinds = {"Web page": (".html",)}
            self.export(
                "Export report",
                f"{study.name} report",
                kinds,
                lambda path, progress: write_file(path, revision_report(study, dataset, held, progress)),
            )
