"""Keeps text from being read as HTML."""

import html

from desktopml.text import Text, tr


def tip_html(text: Text) -> str:
    """Qt guesses whether a tooltip is HTML, so it always is, with the text escaped. Long ones wrap."""
    lines = tr(text).split("\n")
    space = "pre-wrap" if max(map(len, lines)) > 60 else "pre"
    return f'<p style="white-space: {space}">' + "<br>".join(map(html.escape, lines)) + "</p>"
