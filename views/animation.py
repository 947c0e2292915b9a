"""A run as an animated GIF, with a caption for each event."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter

from model.progress import Progress, unwatched
from model.project.study import Frame, status
from views.export import gif_bytes, image_of
from views.frames import FramePainter
from views.theme import theme
from views.widgets.canvas import Picture, write

SIZE = QSize(860, 540)
MOST_FRAMES = 50


class _Captioned(Picture):
    bounds = QRectF(0, 0, SIZE.width(), SIZE.height())

    def __init__(self, picture: Picture, stage: QRectF, caption: str, state: str) -> None:
        self.picture, self.stage, self.caption, self.state = picture, stage, caption, state

    def paint(self, painter: QPainter, _zoom: float, _visible: QRectF) -> None:
        width, height = self.bounds.width(), self.bounds.height() - 56
        write(painter, QRectF(10, height + 2, width - 20, 26), self.caption, 16, align=Qt.AlignmentFlag.AlignHCenter)
        write(
            painter,
            QRectF(10, height + 28, width - 20, 22),
            self.state,
            13,
            theme.colours.muted,
            Qt.AlignmentFlag.AlignHCenter,
        )
        scale = min(width / self.stage.width(), height / self.stage.height())
        painter.translate(width / 2, height / 2)
        painter.scale(scale, scale)
        painter.translate(-self.stage.center())
        self.picture.paint(painter, min(scale, 1), self.stage)


def run_as_gif(frames: Sequence[Frame[Any]], progress: Progress = unwatched) -> bytes:
    eventful = [index for index, frame in enumerate(frames) if frame.state.events]
    picks = sorted(
        {
            *np.linspace(0, len(frames) - 1, MOST_FRAMES).astype(int).tolist(),
            *eventful[:: len(eventful) // MOST_FRAMES + 1],
        }
    )
    painter = FramePainter(frames[0])
    pictures = [painter.picture(frames[index]).still() for index in picks]
    stage, caption, images = QRectF(), "Before any change of structure", []
    for picture in pictures:
        stage |= picture.bounds
    for number, (index, picture) in enumerate(zip(picks, pictures, strict=True)):
        progress(number / len(picks))
        events = frames[index].state.events
        caption = events[0].text if events else caption
        image = image_of(_Captioned(picture, stage, caption, status(frames[index])), SIZE)
        images.append((image, 3000 if index == picks[-1] else 1600 if events or not index else 120))
    return gif_bytes(images)
