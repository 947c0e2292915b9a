"""Two runs side by side."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QDialog, QSizePolicy, QSlider, QWidget

from model.project.study import Frame, approximates, status
from views.widgets.canvas import Canvas, Picture
from views.widgets.chart import Chart, Series
from views.widgets.parts import button, column, describe, label, row

Frames = Sequence[Frame[Any]]


class RaceDialog(QDialog):
    again_wanted = Signal()

    def __init__(self, parent: QWidget, names: Sequence[str], speeds: int) -> None:
        super().__init__(parent)
        self.setWindowTitle("Race: the same cases and seed, with and without prior knowledge")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._names = names
        self.canvases, self.states = [Canvas(name) for name in names], [label(role="muted") for _ in names]
        self.chart, self.speed = Canvas("Both runs' accuracy"), QSlider(Qt.Orientation.Horizontal)
        self.chart.setFixedHeight(210)
        self.speed.setMaximum(speeds - 1)
        self.speed.setFixedWidth(130)
        describe(self.speed, "Speed")
        self.pause = button("Pause", lambda: None, "Pause the race, or go on")
        self.pause.setCheckable(True)
        self.pause.toggled.connect(lambda paused: self.pause.setText("Go on" if paused else "Pause"))
        self.again = button("Again", self.again_wanted.emit, "Run the same race from its start")
        lanes = row(
            *(
                column(label(name, "heading"), state, canvas, spacing=2)
                for name, state, canvas in zip(names, self.states, self.canvases, strict=True)
            )
        )
        for index, canvas in enumerate(self.canvases):
            lanes.setStretch(index, 1)
            canvas.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        controls = row(
            self.pause, self.again, label("Speed", wrap=False), self.speed, None, button("Close", self.reject)
        )
        self.setLayout(column(lanes, self.chart, controls, margin=10))
        self.resize(parent.size() - QSize(60, 60))

    def show_runs(self, runs: Sequence[Frames], pictures: Sequence[Picture]) -> None:
        held, series = not np.isnan(runs[0][0].held_out), []
        measure, scale, unit = ("R²", 1, "R²") if approximates(runs[0][0]) else ("accuracy", 100, "%")
        self.pause.setEnabled(not all(frames[-1].state.done for frames in runs))
        for name, frames, picture, canvas, state in zip(
            self._names, runs, pictures, self.canvases, self.states, strict=True
        ):
            canvas.show_picture(picture)
            state.setText(status(frames[-1]))
            some = [*frames[:: len(frames) // 400 + 1], frames[-1]]
            epochs, shares = np.array([(f.state.epoch, f.held_out if held else f.training) for f in some], float).T
            series.append(Series(name, epochs, scale * shares, bold=True))
        self.chart.show_picture(
            Chart(f"{'Held-out' if held else 'Training'} {measure}", "epoch", unit, series, height=190, width=1200)
        )
