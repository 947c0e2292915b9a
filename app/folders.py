"""Where priorbench keeps its own files."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QStandardPaths


def data_folder() -> Path:
    folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)) / "priorbench"
    with suppress(OSError):  # Writing there then fails with its own message.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
