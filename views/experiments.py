"""Choosing an experiment, and its results as they come in."""

from collections.abc import Mapping, Sequence
from html import escape

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QCheckBox, QDialog, QListWidget, QProgressBar, QWidget

from model.experiments.experiment import Experiment, Plot, Report
from views.theme import theme
from views.widgets.canvas import Canvas, Message, Picture
from views.widgets.chart import Chart, Series
from views.widgets.parts import (
    Choice,
    Prose,
    button,
    column,
    describe,
    holder,
    label,
    paragraph,
    row,
    spin_box,
    splitter,
)


def chart_of(plot: Plot) -> Chart:
    return Chart(plot.title, plot.x_name, plot.y_name, [Series(*line) for line in plot.lines], plot.groups)


class Stack(Picture):
    """Several plots, one above the other."""

    def __init__(self, plots: Sequence[Plot]) -> None:
        self.charts = [chart_of(plot) for plot in plots]
        self.bounds = QRectF(0, 0, self.charts[0].bounds.width(), sum(chart.bounds.height() for chart in self.charts))

    def paint(self, painter: QPainter, zoom: float, _visible: QRectF) -> None:
        for chart in self.charts:
            chart.paint(painter, zoom, chart.bounds)
            painter.translate(0, chart.bounds.height())


def _report_html(report: Report, extent: str) -> str:
    html = paragraph(extent or "Tables of the results appear here.", theme.colours.muted, above=0)
    for title, (headings, *rows) in report.summaries:
        head = "".join(f'<td style="color: {theme.colours.muted}">{escape(cell)}</td>' for cell in headings)
        body = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in each)}</tr>" for each in rows)
        html += (
            f'{paragraph(title, bold=True, above=8)}<table cellpadding="3" width="100%"><tr>{head}</tr>{body}</table>'
        )
    return html + "".join(paragraph(note, theme.colours.muted, above=6) for note in report.notes)


class ExperimentsDialog(QDialog):
    run_wanted = Signal()
    table_wanted = Signal()
    picture_wanted = Signal()

    def __init__(self, parent: QWidget, experiments: Mapping[str, Experiment]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Experiments")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.names, self.report = list(experiments), Report()
        self.list = QListWidget()
        self.list.addItems([each.title for each in experiments.values()])
        self.list.setSpacing(3)
        self.list.setCurrentRow(0)
        describe(self.list, "Experiments", "Those on your cases use the model that is on show in the main window")
        self.about, self.problem = label(), label(role="error")
        self.quick, self.seed = QCheckBox("Quick"), spin_box("Seed", 0, 9999, lambda _: None)
        describe(self.quick, "Quick", "Fewer trials, for a first look")
        self.run = button("Run", self.run_wanted.emit, "Run the experiment, or cancel it")
        self.progress, self.plots = QProgressBar(), Choice("Plot", width=24)
        describe(self.progress, "Trials finished")
        self.progress.setFormat("%v of %m trials")
        self.exports = [
            button("Save figures…", self.table_wanted.emit, "Save a row for each trained model, as CSV or a workbook"),
            button("Save picture…", self.picture_wanted.emit, "Save the plot on show"),
        ]
        self.canvas, self.text = Canvas("Plot"), Prose("Results")
        controls = row(
            *(self.run, self.quick, label("Seed", wrap=False), self.seed, self.progress, self.plots, None),
            *(*self.exports, button("Close", self.reject, "Close, and cancel any experiment that is running")),
        )
        results = splitter("experiment", (self.canvas, 330), (self.text, 250), vertical=True)
        right = column(self.about, controls, self.problem, results, margin=8)
        right.setStretchFactor(results, 1)
        self.setLayout(column(splitter("experiments", (self.list, 220), (holder(right), 1000))))
        self.plots.chosen.connect(self._show_plot)
        self.resize(parent.size().boundedTo(QSize(1300, 860)) - QSize(60, 60))

    @property
    def name(self) -> str:
        return self.names[self.list.currentRow()]

    def _show_plot(self) -> None:
        empty = Message(
            "Starting the workers…"
            if self.progress.isVisible()
            else "Press Run. The plot fills in as the trials finish."
        )
        self.canvas.show_picture(chart_of(self.report.plots[self.plots.currentIndex()]) if self.report.plots else empty)

    def show_state(
        self, about: str, report: Report, progress: tuple[int, int] | None, problem: str, extent: str
    ) -> None:
        """`progress` counts the trials, while the experiment runs. `extent` says what the report rests on."""
        self.report = report
        self.about.setText(about)
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        self.run.setText("Cancel" if progress else "Run")
        self.run.setAccessibleName(self.run.text())
        self.progress.setVisible(progress is not None)
        self.progress.setMaximum(progress[1] if progress else 1)
        self.progress.setValue(progress[0] if progress else 0)
        self.plots.offer([(plot.title, plot.title) for plot in report.plots])
        self.plots.setVisible(len(report.plots) > 1)
        for each in self.exports:
            each.setEnabled(bool(report.plots))
        self.text.show_html(_report_html(report, extent))
        self._show_plot()
