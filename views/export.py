"""Pictures as SVG, PNG, PDF and animated GIF."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import shiboken6
from PIL import Image
from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from views.theme import theme
from views.widgets.canvas import Picture

SUFFIXES = (".svg", ".png", ".pdf")
_LONGEST = 8000  # pixels


@contextmanager
def _painter(device: QPaintDevice) -> Iterator[QPainter]:
    painter = QPainter(device)
    try:
        yield painter
    finally:
        shiboken6.delete(painter)  # `end` would hold the interpreter's lock while it packs a PDF.


def _paint(picture: Picture, device: QPaintDevice, bounds: QRectF) -> None:
    scale = min(device.width() / bounds.width(), device.height() / bounds.height())
    with theme.printing(), _painter(device) as painter:
        painter.fillRect(0, 0, device.width(), device.height(), QColor(theme.colours.paper))
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.translate(device.width() / 2, device.height() / 2)
        painter.scale(scale, scale)
        painter.translate(-bounds.center())
        picture.paint(painter, 1.0, bounds)


def image_of(picture: Picture, size: QSize | None = None, bounds: QRectF | None = None) -> Image.Image:
    """Qt only paints. It would hold the interpreter's lock while it cleared, copied or packed so many pixels."""
    bounds = bounds or picture.bounds
    size = size or (bounds.size() * min(2, _LONGEST / max(bounds.width(), bounds.height()))).toSize()
    width, height = max(size.width(), 1), max(size.height(), 1)
    pixels = np.full((height, width, 4), 255, np.uint8)
    _paint(picture, QImage(pixels.data, width, height, QImage.Format.Format_RGBX8888), bounds)
    return Image.frombuffer("RGBX", (width, height), pixels).convert("RGB")


def picture_bytes(picture: Picture, suffix: str) -> bytes:
    buffer, size = QBuffer(), picture.bounds.size().toSize()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    if suffix.lower() == ".svg":
        svg = QSvgGenerator()
        svg.setOutputDevice(buffer)
        svg.setSize(size)
        svg.setResolution(96)
        svg.setViewBox(QRectF(0, 0, size.width(), size.height()))
        svg.setTitle("priorbench")
        svg.setDescription("")
        _paint(picture, svg, picture.bounds)
    elif suffix.lower() == ".pdf":
        pdf = QPdfWriter(buffer)
        pdf.setPageSize(QPageSize(QSizeF(size), QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
        pdf.setPageMargins(QMarginsF())
        _paint(picture, pdf, picture.bounds)
    else:
        content = io.BytesIO()
        image_of(picture).save(content, "PNG")
        return content.getvalue()
    return bytes(buffer.data().data())


def gif_bytes(frames: Sequence[tuple[Image.Image, int]]) -> bytes:
    """From images, each with how many milliseconds it stays."""
    images = [i.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE) for i, _ in frames]
    content = io.BytesIO()
    images[0].save(
        content, "GIF", save_all=True, append_images=images[1:], duration=[time for _, time in frames], loop=0
    )
    return content.getvalue()
