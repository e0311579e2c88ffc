"""The strips that a PDF page is stacked from. They hold plain values, so any thread can paint them."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF, QPainter, QTextLayout, QTextOption

from desktopml.render.document.arrangement import shown
from desktopml.render.export import paint_chart
from desktopml.render.theme import LIGHT
from desktopml.text import Text
from desktopml.views.chart import Chart, Role


@dataclass(frozen=True)
class Style:
    pixels: int = 14
    bold: bool = False
    colour: Role = Role.TEXT
    monospace: bool = False

    @property
    def line_height(self) -> float:
        return round(self.pixels * 1.45)

    def font(self) -> QFont:
        font = LIGHT.font(self.pixels, self.bold)
        if self.monospace:
            font.setFamily(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family())
            font.setStyleHint(QFont.StyleHint.Monospace)
        # Hinted widths suit one size only, and a page is drawn at many.
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        return font

    def width(self, text: str) -> float:
        return QFontMetricsF(self.font()).horizontalAdvance(text)

    def wrap(self, text: Text, width: float) -> list[str]:
        return [line for part in shown(text).expandtabs(4).split("\n") for line in self._wrap(part, width)]

    def _wrap(self, text: str, width: float) -> list[str]:
        if self.monospace:
            # Qt would end a line after the dashes of an option.
            return textwrap.wrap(text, int(width / self.width("m")), break_on_hyphens=False) or [""]
        layout, option = QTextLayout(text, self.font()), QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        # Qt counts in units of UTF-16.
        units, lines = text.encode("utf-16-le"), []
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            start = 2 * line.textStart()
            lines.append(units[start : start + 2 * line.textLength()].decode("utf-16-le").rstrip())
        layout.endLayout()
        return lines or [""]


@dataclass(frozen=True)
class Words:
    """One line. With `flush_right`, `x` is where it ends."""

    x: float
    y: float
    text: str
    style: Style
    flush_right: bool = False

    def paint(self, painter: QPainter) -> None:
        painter.setFont(self.style.font())
        painter.setPen(LIGHT.colour(self.style.colour))
        left = self.x - self.style.width(self.text) if self.flush_right else self.x
        painter.drawText(QPointF(left, self.y + self.style.line_height / 2 + 0.36 * self.style.pixels), self.text)


@dataclass(frozen=True)
class Fill:
    rect: QRectF
    colour: Role
    strength: float = 1.0

    def paint(self, painter: QPainter) -> None:
        painter.fillRect(self.rect, LIGHT.tint(self.colour, self.strength))


@dataclass(frozen=True)
class Picture:
    x: float
    size: QSizeF
    scale: float
    chart: Chart

    def paint(self, painter: QPainter) -> None:
        paint_chart(painter, QRectF(QPointF(self.x, 0), self.size * self.scale), self.chart, scale=self.scale)


Ink: TypeAlias = Words | Fill | Picture


@dataclass(frozen=True)
class Piece:
    """No page ends inside a piece."""

    height: float
    inks: Sequence[Ink]
    # The space above it, except at the top of a page.
    gap: float = 0.0
    # Whether it must share a page with the next piece.
    keep: bool = False
    # What to repeat above it when it opens a page: the header of its table.
    header: "Piece | None" = None


def stacked(lines: Sequence[str], style: Style, x: float = 0.0, y: float = 0.0, right: bool = False) -> list[Ink]:
    return [Words(x, y + place * style.line_height, line, style, right) for place, line in enumerate(lines)]


def text_pieces(text: Text, style: Style, width: float, x: float = 0.0) -> list[Piece]:
    """A piece for each line. Neither the first line nor the last is ever alone on a page."""
    lines = style.wrap(text, width)
    tied = {0, len(lines) - 2} - {len(lines) - 1}
    return [
        Piece(style.line_height, [Words(x, 0, line, style)], keep=place in tied) for place, line in enumerate(lines)
    ]


def kept(pieces: Sequence[Piece]) -> list[Piece]:
    """On one page, with whatever follows."""
    return [replace(piece, keep=True) for piece in pieces]


def spaced(gap: float, pieces: Sequence[Piece]) -> list[Piece]:
    return [replace(pieces[0], gap=gap), *pieces[1:]]
