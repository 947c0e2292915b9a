"""Drawing without a display, for the command line."""

import os
from pathlib import Path

from app.launch import NO_LIBRARIES
from model.cascade.network import Cascade
from model.errors import InputError
from model.files import write_file
from model.rapture.engine import Engine


def start_offscreen() -> None:
    try:
        from PySide6.QtGui import QGuiApplication  # noqa: PLC0415
    except ImportError as error:
        raise InputError(NO_LIBRARIES.format(error)) from None
    if QGuiApplication.instance() is None:
        # Qt's offscreen platform finds no fonts on Windows, whose own platform needs no display.
        QGuiApplication(["priorbench"] + ["-platform", "offscreen"] * (os.name != "nt"))


def render_model(model: Engine | Cascade, path: Path) -> None:
    start_offscreen()
    from views.cascade.picture import CascadePicture  # noqa: PLC0415
    from views.export import picture_bytes  # noqa: PLC0415
    from views.rules.drawing import still_picture  # noqa: PLC0415

    picture = still_picture(model) if isinstance(model, Engine) else CascadePicture(model)
    write_file(path, picture_bytes(picture, path.suffix))
