"""Saying which conclusion each label stands for."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QWidget

from model.words import fold
from views.widgets.parts import Choice, Slot, column, holder, label, ok_cancel, row

MOST_LABELS = 24


class LabelMapping(Slot):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.choices: dict[str, Choice] = {}

    @property
    def labels(self) -> dict[str, str]:
        return {name: str(choice.key) for name, choice in self.choices.items() if choice.key != name}

    def show_labels(
        self, labels: Sequence[str], conclusions: Sequence[str], chosen: Mapping[str, str], across: int = 4
    ) -> None:
        """Asks only where some conclusion matches no label."""
        known = set(map(fold, conclusions))
        unmatched = [each for each in labels if fold(each) not in known] if known - set(map(fold, labels)) else []
        self.choices, parts = {}, []
        for name in unmatched[:MOST_LABELS]:
            choice = self.choices[name] = Choice(
                f"The label {name} means", [(name, "(itself)"), *((each, each) for each in conclusions)]
            )
            choice.show_key(chosen.get(name, name))
            choice.chosen.connect(self.changed)
            parts.append(holder(row(label(f"“{name[:16]}” means", wrap=False), choice)))
        self.fill(
            column(*(row(*parts[start : start + across], None, spacing=14) for start in range(0, len(parts), across)))
        )


class MappingDialog(QDialog):
    def __init__(self, parent: QWidget, labels: Sequence[str], conclusions: Sequence[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Map labels")
        self.mapping = LabelMapping()
        self.mapping.show_labels(labels, conclusions, {}, 2)
        intro = label("The rules conclude none of the data's classes. Say which conclusion each label stands for.")
        self.setLayout(column(intro, self.mapping, ok_cancel(self), margin=14, spacing=10))
