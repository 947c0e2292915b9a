"""Pictures as SVG, PNG, PDF and animated GIF."""

import io
from collections.abc import Sequence

from PIL import Image
from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from views.theme import theme
from views.widgets.canvas import Picture

SUFFIXES = (".svg", ".png", ".pdf")
_LONGEST = 8000  # pixels


def _paint(picture: Picture, device: QPaintDevice, bounds: QRectF) -> None:
    scale = min(device.width() / bounds.width(), device.height() / bounds.height())
    with theme.printing(), QPainter(device) as painter:
        painter.fillRect(0, 0, device.width(), device.height(), QColor(theme.colours.paper))
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.translate(device.width() / 2, device.height() / 2)
        painter.scale(scale, scale)
        painter.translate(-bounds.center())
        picture.paint(painter, 1.0, bounds)


def image_of(picture: Picture, size: QSize | None = None, bounds: QRectF | None = None) -> QImage:
    bounds = bounds or picture.bounds
    size = size or (bounds.size() * min(2, _LONGEST / max(bounds.width(), bounds.height()))).toSize()
    image = QImage(size, QImage.Format.Format_RGB32)
    _paint(picture, image, bounds)
    return image


def _for_pillow(image: QImage) -> Image.Image:
    return Image.frombytes("RGB", (image.width(), image.height()), bytes(image.constBits()), "raw", "BGRX")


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
        _for_pillow(image_of(picture)).save(content, "PNG")  # Qt would hold the interpreter's lock throughout.
        return content.getvalue()
    return bytes(buffer.data().data())


def gif_bytes(frames: Sequence[tuple[QImage, int]]) -> bytes:
    """From images, each with how many milliseconds it stays."""
    images = [_for_pillow(i).quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE) for i, _ in frames]
    content = io.BytesIO()
    images[0].save(
        content, "GIF", save_all=True, append_images=images[1:], duration=[time for _, time in frames], loop=0
    )
    return content.getvalue()
