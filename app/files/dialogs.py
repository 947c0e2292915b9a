"""Asking for a file's name."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QWidget

from views.widgets.parts import message

Kinds = Mapping[str, tuple[str, ...]]  # each kind of file, with its suffixes
Button = QMessageBox.StandardButton


def wait_for(dialog: QDialog) -> int:
    """Its result. `exec` would lose that of a dialog which deletes itself as it closes."""
    loop = QEventLoop()
    dialog.finished.connect(loop.exit)
    dialog.open()
    return loop.exec()


def ask(parent: QWidget, title: str, text: str, buttons: Button, default: Button) -> int:
    box = message(parent, title, text, QMessageBox.Icon.Question)
    box.setStandardButtons(buttons | Button.Cancel)
    box.setDefaultButton(default)
    return wait_for(box)


def _filters(kinds: Kinds) -> list[str]:
    return [f"{name} ({' '.join(f'*{suffix}' for suffix in suffixes)})" for name, suffixes in kinds.items()]


def _dialog(parent: QWidget, settings: QSettings, title: str, filters: list[str]) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(settings.value("folder", "")))
    dialog.setNameFilters(filters)
    dialog.finished.connect(dialog.deleteLater)
    dialog.accepted.connect(lambda: settings.setValue("folder", str(Path(dialog.selectedFiles()[0]).parent)))
    return dialog


def ask_to_open(
    parent: QWidget, settings: QSettings, title: str, kinds: Kinds, chosen: Callable[[list[Path]], object]
) -> None:
    dialog = _dialog(parent, settings, title, [*_filters(kinds), "All files (*)"])
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.accepted.connect(lambda: chosen([Path(name) for name in dialog.selectedFiles()]))
    dialog.open()


def ask_to_save(
    parent: QWidget, settings: QSettings, title: str, name: str, kinds: Kinds, chosen: Callable[[Path], object]
) -> QFileDialog:
    """A name that ends in no suffix of `kinds` gets that of the selected kind."""
    filters = dict(zip(_filters(kinds), kinds.values(), strict=True))
    dialog = _dialog(parent, settings, title, list(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds.values()))[0])
    dialog.filterSelected.connect(lambda selected: dialog.setDefaultSuffix(filters[selected][0]))
    dialog.selectFile(re.sub(r'[\\/:*?"<>|]', "", name))

    def accept() -> None:
        path = Path(dialog.selectedFiles()[0])
        if not any(path.suffix.lower() in suffixes for suffixes in kinds.values()):
            path = path.with_name(f"{path.name}.{dialog.defaultSuffix()}")  # The dialog has not asked about this name.
            question = f"{path.name} already exists. Replace it?"
            if path.exists() and ask(parent, title, question, Button.Yes, Button.Cancel) != Button.Yes:
                return
        chosen(path)

    dialog.accepted.connect(accept)
    return dialog
