"""A report as one long run of pieces, before it is cut into pages."""

from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtCore import QRectF, QSizeF

from desktopml.engine.findings import Finding
from desktopml.engine.progress import Tick
from desktopml.render.document.arrangement import GUTTER, WIDTH, Part, chart_size, parts_of, shown, slot_width
from desktopml.render.document.pieces import Fill, Ink, Picture, Piece, Style, Words, kept, spaced, stacked, text_pieces
from desktopml.render.document.tables import CAPTION, table_pieces
from desktopml.views.blocks import SEVERITIES, Findings, Heading, Paragraph, Table, Verdict
from desktopml.views.chart import Chart, Role
from desktopml.views.report.document import Report

TITLE, SECTION, HEADING = Style(28, bold=True), Style(19, bold=True, colour=Role.ACCENT), Style(15, bold=True)
PROSE, DETAIL, CODE = Style(14), Style(13, colour=Role.MUTED), Style(12, monospace=True)
FINDING = Style(13)
GAP = 16
INDENT = 16
# Room is left for a heading and a caption on the shortest paper.
TALLEST_CHART = 840


def report_pieces(report: Report, tick: Tick) -> Iterator[Piece]:
    yield from text_pieces(report.title, TITLE, WIDTH)
    yield from text_pieces(report.subtitle, DETAIL, WIDTH)
    if report.caveat:
        yield from spaced(GAP, _verdict(report.caveat))
    for place, section in enumerate(report.sections):
        underline = Piece(4, [Fill(QRectF(0, 3, WIDTH, 0.8), Role.FAINT)])
        yield from spaced(30, kept([*text_pieces(section.title, SECTION, WIDTH), underline]))
        parts = list(parts_of(section.blocks))
        for before, part, after in zip([None, *parts], parts, [*parts[1:], None], strict=False):
            tick(place, len(report.sections))
            if pieces := _pieces(part):
                pieces[-1:] = kept(pieces[-1:]) if _introduces(part, after) else pieces[-1:]
                gap = 10 if isinstance(before, Heading | None) else GAP + 6 * isinstance(part, Heading)
                yield from spaced(gap, pieces)


def _introduces(part: Part, after: Part | None) -> bool:
    if isinstance(part, Paragraph):
        return isinstance(after, Verdict) or (isinstance(after, Paragraph) and after.monospace)
    return isinstance(part, Verdict) and isinstance(after, tuple | Table)


def _pieces(part: Part) -> list[Piece]:
    match part:
        case Verdict():
            return _verdict(part)
        case Heading():
            return kept(text_pieces(part.text, HEADING, WIDTH))
        case Paragraph(monospace=True):
            return _card(text_pieces(part.text, CODE, WIDTH - 2 * INDENT, INDENT), Role.MUTED, bar=0)
        case Paragraph():
            return text_pieces(part.text, DETAIL if part.muted else PROSE, WIDTH)
        case Findings():
            return [piece for finding in part.findings for piece in spaced(7, _finding(finding))]
        case Table():
            return table_pieces(part)
        case _:
            return [_charts(part)]


def _verdict(verdict: Verdict) -> list[Piece]:
    lines = text_pieces(verdict.text, HEADING, WIDTH - 2 * INDENT, INDENT)
    for paragraph in verdict.paragraphs:
        lines += [Piece(3, []), *text_pieces(paragraph, DETAIL, WIDTH - 2 * INDENT, INDENT)]
    return _card(lines, verdict.tone, bar=4)


def _card(lines: list[Piece], tone: Role, bar: float) -> list[Piece]:
    padding = Piece(10, [])
    strips = [*kept([padding, *lines]), padding]
    # Each wash reaches under the next, or a reader would draw hairlines between them.
    reaches = [strip.height + 1 for strip in strips]
    return [
        replace(
            strip,
            inks=[Fill(QRectF(0, 0, WIDTH, reach), tone, 0.07), Fill(QRectF(0, 0, bar, reach), tone), *strip.inks],
        )
        for strip, reach in zip(strips, reaches, strict=True)
    ]


def _finding(finding: Finding) -> list[Piece]:
    name, tone = SEVERITIES[finding.severity]
    label = replace(FINDING, bold=True, colour=tone)
    indent = max(label.width(shown(each)) for each, _ in SEVERITIES.values()) + INDENT
    first, *rest = text_pieces(finding.message, FINDING, WIDTH - indent, indent)
    return [replace(first, inks=[Words(0, 0, shown(name), label), *first.inks]), *rest]


def _charts(charts: tuple[Chart, ...]) -> Piece:
    width, height = slot_width(len(charts)), 0.0
    inks: list[Ink] = []
    for place, chart in enumerate(charts):
        size, left = QSizeF(chart_size(chart, len(charts))), place * (width + GUTTER)
        scale = min(1.0, width / size.width(), TALLEST_CHART / size.height())
        size.setWidth(width / scale)
        caption, foot = CAPTION.wrap(chart.caption, width) if chart.caption else [], size.height() * scale + 4
        inks += [Picture(left, size, scale, chart), *stacked(caption, CAPTION, left, foot)]
        height = max(height, foot + len(caption) * CAPTION.line_height)
    return Piece(height, inks)
