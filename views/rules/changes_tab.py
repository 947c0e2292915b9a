"""Learning as tracked changes: on the graph, and as a list to accept or reject."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from model.project.history import Reviewed
from model.words import percent
from views.rules.network_view import RuleCanvas
from views.theme import theme
from views.widgets.grid import Field, Grid
from views.widgets.parts import Choice, button, column, holder, label, row, splitter

NO_CHANGES = "No changes. Train, and what learning changed is listed here."
REVIEWED = "Nothing is left to review. File ▸ Export ▸ Rules saves your rules."
SAME = "These versions have the same rules."


class ChangesTab(QWidget):
    decided = Signal(list, bool)  # rule ids, and whether they are accepted
    stability_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.canvas = RuleCanvas("Changes in the network")
        self.list = Grid("Changes", NO_CHANGES)
        self.old, self.new = Choice("Compare this version", width=12), Choice("with this version", width=12)
        self.tools = holder(row(self.old, label("→", wrap=False), self.new, margin=2))
        self.summary = label(role="muted", wrap=False)
        self.accept = button(
            "Accept",
            lambda: self.decided.emit(self.list.chosen, True),
            "Make the selected changes part of your own rules",
        )
        self.reject = button(
            "Reject",
            lambda: self.decided.emit(self.list.chosen, False),
            "Take the selected changes back. Training will not make them again",
        )
        self.accept_all = button(
            "Accept all",
            lambda: self.decided.emit(list(self.list.keys), True),
            "Make every change part of your own rules",
        )
        self.stability = button(
            "How sure?",
            self.stability_wanted.emit,
            "Revise again on resamples of the cases, and count how often each change recurs",
        )
        buttons = row(self.summary, None, self.stability, self.accept, self.reject, self.accept_all, margin=4)
        self.setLayout(
            column(
                splitter(
                    "changes", (self.canvas, 410), (holder(column(buttons, self.list, spacing=0)), 250), vertical=True
                )
            )
        )
        self.setFocusProxy(self.list)
        self._reviewable = False
        self.list.selectionModel().selectionChanged.connect(self._enable)

    def _enable(self) -> None:
        for each in (self.accept, self.reject):
            each.setEnabled(self._reviewable and bool(self.list.chosen))
        for each in (self.accept_all, self.stability):
            each.setEnabled(self._reviewable and bool(self.list.keys))

    def show_changes(
        self,
        reviewed: Sequence[Reviewed] | None,
        recurs: Mapping[str, float],
        *,
        reviewable: bool,
        trained: bool = False,
    ) -> None:
        """`reviewed` is None while the changes are being measured."""
        none = SAME if not reviewable else REVIEWED if trained else NO_CHANGES
        self.list.empty = "Measuring the changes…" if reviewed is None else none
        of = {each.change.rule.id: each for each in reviewed or ()}
        colours = {"added": theme.colours.accent, "deleted": theme.colours.error, "changed": theme.colours.muted}

        def effect(id_: str) -> str:
            cases = of[id_].effect
            return "" if cases is None else f"{cases:+,}".replace("-", "−") if cases else "0"

        fields = [
            Field("Change", lambda id_: of[id_].change.kind, colour=lambda id_: colours[of[id_].change.kind], width=7),
            Field("Rule", lambda id_: f"{id_}: {of[id_].change}"),
            Field("CF", lambda id_: of[id_].change.cfs, lambda id_: of[id_].change.rule.cf, width=13),
            Field(
                "Cases won",
                effect,
                lambda id_: of[id_].effect or 0,
                width=5,
                help="Training cases that are right with this change, less those right without it",
            ),
            Field("Reason", lambda id_: of[id_].reason),
        ]
        if recurs:
            help_ = "The share of resamples of the training cases in which this change recurs"
            fields.insert(
                4,
                Field(
                    "Recurs",
                    lambda id_: percent(recurs.get(id_, float("nan"))),
                    lambda id_: recurs.get(id_, 0),
                    width=5,
                    help=help_,
                ),
            )
        self.list.show_rows(fields, list(of))
        kinds: list[str] = [each.change.kind for each in of.values()]
        self.summary.setText(", ".join(f"{kinds.count(kind)} {kind}" for kind in colours if kind in kinds))
        self._reviewable = reviewable
        self._enable()
