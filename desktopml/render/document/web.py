"""A report as one HTML file, which runs nothing and fetches nothing."""

import html
from string import Template
from xml.etree import ElementTree

from PySide6.QtCore import QSize

from desktopml.engine.progress import Tick, no_tick
from desktopml.paths import RESOURCES
from desktopml.render.document.arrangement import (
    GUTTER,
    UNPRINTABLE,
    WIDTH,
    Part,
    cell_text,
    chart_size,
    number_columns,
    parts_of,
    shown,
)
from desktopml.render.export import chart_svg
from desktopml.render.plot.files import MARGIN
from desktopml.render.theme import LIGHT
from desktopml.text import Text, catalog, msg
from desktopml.views.blocks import SEVERITIES, Cell, Findings, Heading, Paragraph, Table, Verdict
from desktopml.views.chart import Chart
from desktopml.views.report.document import Report

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
# A longer table may run over the end of a printed page.
UNBROKEN_ROWS = 14
# Longer cells may wrap.
SHORT_CELL = 18


def report_html(report: Report, tick: Tick = no_tick) -> bytes:
    style = Template((RESOURCES / "report.css").read_text("utf-8")).substitute(vars(LIGHT), width=WIDTH, gutter=GUTTER)
    links = (f'<a href="#part-{place}">{_text(each.title)}</a>' for place, each in enumerate(report.sections))
    lines = [
        f'<!doctype html>\n<html lang="{catalog().language}">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(report.running_title)}</title>\n<style>\n{style}</style>\n</head>\n<body>",
        f'<nav aria-label="{_text(msg("Sections"))}">{"".join(links)}</nav>\n<main>',
        f"<header><h1>{_text(report.title)}</h1><p>{_text(report.subtitle)}</p></header>",
        _verdict(report.caveat) if report.caveat else "",
    ]
    for place, section in enumerate(report.sections):
        lines.append(f'<section id="part-{place}">\n<h2>{_text(section.title)}</h2>')
        for part in parts_of(section.blocks):
            tick(place, len(report.sections))
            lines.append(_part(part, f"figure-{len(lines)}"))
        lines.append("</section>")
    return "\n".join([*lines, "</main>\n</body>\n</html>\n"]).encode()


def _text(text: Text) -> str:
    return html.escape(shown(text))


def _part(part: Part, name: str) -> str:
    match part:
        case Verdict():
            return _verdict(part)
        case Heading():
            return f"<h3>{_text(part.text)}</h3>"
        case Paragraph(monospace=True):
            return f"<pre>{_text(part.text)}</pre>"
        case Paragraph():
            return f'<p class="{"prose muted" if part.muted else "prose"}">{_text(part.text)}</p>'
        case Findings():
            marked = ((*SEVERITIES[finding.severity], finding.message) for finding in part.findings)
            items = (f'<li class="{tone}"><b>{_text(kind)}</b> {_text(text)}</li>' for kind, tone, text in marked)
            return f'<ul class="findings">{"".join(items)}</ul>'
        case Table():
            return _table(part)
        case _:
            figures = (_figure(chart, len(part), f"{name}-{place}-") for place, chart in enumerate(part))
            return f'<div class="charts">{"".join(figures)}</div>'


def _verdict(verdict: Verdict) -> str:
    detail = "".join(f"<p>{_text(each)}</p>" for each in verdict.paragraphs)
    return f'<div class="verdict {verdict.tone}"><strong>{_text(verdict.text)}</strong>{detail}</div>'


def _caption(text: Text | None) -> str:
    return f"<figcaption>{_text(text)}</figcaption>" if text else ""


def _table(table: Table) -> str:
    rows = table.cells
    numbers = number_columns(rows)
    header = "".join(
        f'<th scope="col" class="{"number" * (place in numbers)}">{_text(name)}</th>'
        for place, name in enumerate(table.header)
    )
    body = "\n".join(f"<tr>{''.join(_cell(*pair, numbers) for pair in enumerate(row))}</tr>" for row in rows)
    title = f"<caption>{_text(table.title)}</caption>" if table.title else ""
    return (
        f'<figure class="{"table long" if len(rows) > UNBROKEN_ROWS else "table"}"><div><table>{title}'
        f"<thead><tr>{header}</tr></thead>\n<tbody>{body}</tbody></table></div>{_caption(table.caption)}</figure>"
    )


def _cell(place: int, cell: Cell, numbers: set[int]) -> str:
    text = cell_text(cell)
    flags = {"number": place in numbers, "bold": cell.bold, "short": len(text) <= SHORT_CELL}
    looks = " ".join([*(look for look, wanted in flags.items() if wanted), *([cell.tone] if cell.tone else [])])
    tip = f' title="{_text(cell.tip)}"' if cell.tip else ""
    return f'<td class="{looks}"{tip}>{html.escape(text)}</td>'


def _figure(chart: Chart, count: int, prefix: str) -> str:
    size = chart_size(chart, count)
    picture = chart_svg(chart, size + QSize(2 * MARGIN, 2 * MARGIN))
    root = ElementTree.fromstring(UNPRINTABLE.sub(" ", picture.decode()))
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = dict(_inline_attribute(*pair, prefix) for pair in element.items())
    for parent in list(root.iter()):
        # Qt opens a group at every change of pen, and leaves most of them empty.
        parent[:] = [child for child in parent if len(child) or child.tag not in ("g", "title", "desc")]
    within_margin = f"{MARGIN} {MARGIN} {size.width()} {size.height()}"
    root.attrib = {"viewBox": within_margin, "role": "img", "aria-label": shown(chart.title)}
    return f"<figure>{ElementTree.tostring(root, 'unicode')}{_caption(chart.caption)}</figure>"


def _inline_attribute(name: str, value: str, prefix: str) -> tuple[str, str]:
    """All the charts of a page share one set of ids, and the reader may lack the author's font."""
    if name == "id":
        return name, prefix + value
    if name == "font-family":
        return name, f"'{value}', system-ui, sans-serif"
    return name.rpartition("}")[2], value.replace("url(#", f"url(#{prefix}")
