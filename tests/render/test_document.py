import re
from dataclasses import replace

import numpy as np
import pytest
from bs4 import BeautifulSoup

from desktopml.render.document.arrangement import WIDTH
from desktopml.render.document.pages import BOTTOM, TOP, paginate, report_pdf
from desktopml.render.document.pieces import Picture, Words
from desktopml.render.document.web import report_html
from desktopml.text import msg
from desktopml.views.blocks import Cell, Heading, Paragraph, Row, Section, Table, Verdict
from desktopml.views.chart import Axis, Chart, Line
from desktopml.views.report.document import Report

pytestmark = pytest.mark.usefixtures("qapp")
MARKUP = "<script>a</script> &amp; \"b' </svg></style> url(#x) $y"


def chart(title="Chart", height=280):
    return Chart(
        title, Axis(title), Axis("y"), (Line(np.arange(3.0), np.arange(3.0), name=title),), title, height=height
    )


def report(*blocks, title="Title"):
    return Report(title, msg("{name}", name=title), None, (Section(msg("{name}", name="Section"), blocks),))


def words_by_page(pages):
    return [[ink for _, piece in sheet for ink in piece.inks if isinstance(ink, Words)] for sheet in pages.sheets]


def test_the_page_holds_users_text_as_text_and_fetches_nothing():
    table = Table(MARKUP, (MARKUP,), ((Cell(MARKUP, tip=MARKUP),),), MARKUP)
    blocks = (
        Verdict(MARKUP, MARKUP),
        Heading(MARKUP),
        Paragraph(MARKUP),
        table,
        Row((chart(MARKUP), chart("\x01\ud800"))),
    )
    content = report_html(report(*blocks, title=MARKUP)).decode()
    page = BeautifulSoup(content, "html.parser")
    assert not page.select("script, link, img, iframe, object, [src], [onload]")
    assert not re.search("https?:|@import", content)
    for selector in ("title", "h1", "h3", ".verdict strong", ".prose", "caption", "th", "td", "figcaption"):
        assert page.select_one(selector).text == MARKUP
    assert page.td["title"] == page.svg["aria-label"] == MARKUP
    assert MARKUP in [each.text.strip() for each in page.svg.select("text")]
    ids = [each["id"] for each in page.select("[id]")]
    assert len(ids) == len(set(ids))
    assert {each["clip-path"][5:-1] for each in page.select("[clip-path]")} <= set(ids)


@pytest.mark.parametrize("seed", range(6))
def test_pages_hold_everything_and_end_on_no_heading(seed):
    rng = np.random.default_rng(seed)
    makers = (
        lambda size: Paragraph("word " * 12 * size),
        lambda size: chart(height=200 + 20 * size),
        lambda size: Table("Heading", ("Heading", "Heading"), tuple(("cell", row) for row in range(size))),
        lambda size: Table(None, ("Heading",), (("tall\n" * 2 * size,),)),
    )
    blocks = [
        part for _ in range(12) for part in (Heading("Heading"), makers[rng.integers(4)](int(rng.integers(1, 70))))
    ]
    pages = paginate(report(*blocks))
    for sheet in pages.sheets:
        top, last = sheet[-1]
        assert top + last.height <= pages.size.height() - TOP - BOTTOM
        assert "Heading" not in [ink.text for ink in last.inks if isinstance(ink, Words)]
    pictures = [
        ink.chart for sheet in pages.sheets for _, piece in sheet for ink in piece.inks if isinstance(ink, Picture)
    ]
    assert pictures == [block for block in blocks if isinstance(block, Chart)]
    written = " ".join(ink.text for page in words_by_page(pages) for ink in page)
    assert written.count("word") == sum(block.text.count("word") for block in blocks if isinstance(block, Paragraph))


def test_a_long_table_repeats_its_header_and_a_wide_one_its_first_column():
    header = ("Name", *(f"measurement_{column}" for column in range(20)))
    rows = tuple((f"row {row} 🧬", *[row + 0.5] * 20) for row in range(50))
    pages = words_by_page(paginate(report(Table(None, header, rows))))
    assert len(pages) > 2
    assert all(page[0].text == "Name" for page in pages[1:])
    inks = [ink for page in pages for ink in page]
    assert sum(ink.text == "49.5" for ink in inks) == 20
    assert sum(ink.text == "row 49 🧬" for ink in inks) > 1
    assert max(ink.x + (not ink.flush_right) * ink.style.width(ink.text) for ink in inks) <= WIDTH + 1e-6


def test_a_long_list_of_data_rows_is_cut_and_says_so():
    table = Table(None, ("Row",), tuple((row,) for row in range(75)), row_ids=tuple(np.arange(75)[:, None]))
    page = BeautifulSoup(report_html(report(table)), "html.parser")
    assert len(page.select("td")) == 20
    assert "The first 20 rows" in page.figcaption.text


def test_the_pdf_has_every_page_and_draws_charts_as_vectors():
    long = replace(report(*[chart()] * 7), caveat=Verdict("Partial"))
    content = report_pdf(long)
    assert content.startswith(b"%PDF")
    assert len(re.findall(rb"/Type /Page\b", content)) == len(paginate(long).sheets) > 1
    assert b"/Subtype /Image" not in content
