"""Asking for a file's name."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget


def _filters(kinds: Mapping[str, tuple[str, ...]]) -> list[str]:
    return [f"{name} ({' '.join(f'*{suffix}' for suffix in suffixes)})" for name, suffixes in kinds.items()]


def _dialog(parent: QWidget, settings: QSettings, title: str, filters: list[str]) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(settings.value("folder", "")))
    dialog.setNameFilters(filters)
    dialog.finished.connect(dialog.deleteLater)
    dialog.accepted.connect(lambda: settings.setValue("folder", str(Path(dialog.selectedFiles()[0]).parent)))
    return dialog


def ask_to_open(
    parent: QWidget,
    settings: QSettings,
    title: str,
    kinds: Mapping[str, tuple[str, ...]],
    chosen: Callable[[list[Path]], object],
) -> None:
    dialog = _dialog(parent, settings, title, [*_filters(kinds), "All files (*)"])
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.accepted.connect(lambda: chosen([Path(name) for name in dialog.selectedFiles()]))
    dialog.open()


def save_dialog(
    parent: QWidget, settings: QSettings, title: str, name: str, kinds: Mapping[str, tuple[str, ...]]
) -> QFileDialog:
    """The first suffix of the chosen kind is added to a name that has none."""
    filters = dict(zip(_filters(kinds), kinds.values(), strict=True))
    dialog = _dialog(parent, settings, title, list(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds.values()))[0])
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen][0]))
    dialog.selectFile("".join(letter for letter in name if letter.isalnum() or letter in " -_"))
    return dialog


def ask_to_save(
    parent: QWidget,
    settings: QSettings,
    title: str,
    name: str,
    kinds: Mapping[str, tuple[str, ...]],
    chosen: Callable[[Path], object],
) -> None:
    dialog = save_dialog(parent, settings, title, name, kinds)
    dialog.accepted.connect(lambda: chosen(Path(dialog.selectedFiles()[0])))
    dialog.open()
