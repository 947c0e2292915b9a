"""The controls of training, and where the run stands."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QToolBar

from model.method import Method
from views.widgets.parts import Choice, holder, label, row, slider

METHOD_HELP = (
    "How to train.\n"
    "paper: as published, until every training case is right\n"
    "regularized: stops short of memorising the training cases"
)


class TrainBar(QToolBar):
    def __init__(self, actions: Sequence[QAction], speeds: int) -> None:
        super().__init__("Training", movable=False, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setObjectName("training")
        self.setIconSize(QSize(18, 18))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.addActions(list(actions))
        self.widgetForAction(actions[-1]).setMinimumWidth(self.fontMetrics().horizontalAdvance("Pause") + 42)
        self.method = Choice("Method", [(each, each.value) for each in Method], METHOD_HELP, 10)
        self.speed = slider("Speed", 0, speeds - 1, "From one epoch a second to as fast as it will go", page=1)
        self.speed.setFixedWidth(110)
        self.status, self.task = label(wrap=False), label(role="muted", wrap=False)
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.status.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setMaximumSize(80, 10)
        parts = row(
            label("Method", "muted", wrap=False),
            self.method,
            label("Speed", "muted", wrap=False),
            self.speed,
            self.task,
            self.progress,
            self.status,
            spacing=8,
        )
        parts.setContentsMargins(6, 0, 6, 0)
        parts.setStretchFactor(self.status, 1)
        rest = holder(parts)
        rest.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(rest)

    def show_task(self, name: str, share: float) -> None:
        self.task.setText(f"{name}…" * bool(name))
        self.progress.setVisible(bool(name))
        self.progress.setRange(0, 100 if share else 0)
        self.progress.setValue(round(100 * share))
