"""Material Design icons, from the font that QtAwesome ships.

Importing QtAwesome would load a dozen fonts at start-up and, on Windows, copy them into the user's profile.
"""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPixmap, QPixmapCache

from desktopml.render.theme import theme
from desktopml.views.chart import Colour, Role

# Twice the largest common size, so that icons stay sharp at 200% scale.
DRAWN_PIXELS = 72


def icon(name: str, colour: Colour = Role.MUTED) -> QIcon:
    """`name` is a Material Design name, such as `folder-open-outline`."""
    found = QIcon(_glyph(name, theme().colour(colour), DRAWN_PIXELS))
    found.addPixmap(_glyph(name, theme().colour(Role.ACCENT), DRAWN_PIXELS), QIcon.Mode.Normal, QIcon.State.On)
    found.addPixmap(_glyph(name, QColor(theme().faint), DRAWN_PIXELS), QIcon.Mode.Disabled)
    return found


def icon_pixmap(name: str, colour: Colour, pixels: int) -> QPixmap:
    pixmap = _glyph(name, theme().colour(colour), 2 * theme().pixels(pixels))
    pixmap.setDevicePixelRatio(2)
    return pixmap


def _glyph(name: str, colour: QColor, pixels: int) -> QPixmap:
    key, pixmap = f"{name} {colour.rgba()} {pixels}", QPixmap()
    if not QPixmapCache.find(key, pixmap):
        pixmap = _draw(name, colour, pixels)
        QPixmapCache.insert(key, pixmap)
    return pixmap


def _draw(name: str, colour: QColor, pixels: int) -> QPixmap:
    family, codes = _icon_font()
    font = QFont(family)
    font.setPixelSize(pixels)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    pixmap = QPixmap(pixels, pixels)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setFont(font)
        painter.setPen(colour)
        painter.drawText(pixmap.rect(), Qt.AlignmentFlag.AlignCenter, chr(int(codes[name], 16)))
    return pixmap


@cache
def _icon_font() -> tuple[str, dict[str, str]]:
    package = find_spec("qtawesome")
    assert package is not None
    folder = Path(str(package.origin)).parent / "fonts"
    loaded = QFontDatabase.addApplicationFont(str(next(folder.glob("materialdesignicons6-*.ttf"))))
    codes = json.loads(next(folder.glob("materialdesignicons6-*.json")).read_bytes())
    return QFontDatabase.applicationFontFamilies(loaded)[0], codes
