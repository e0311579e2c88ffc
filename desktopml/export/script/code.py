"""Lays out Python source. Users' text enters only as literals and comments."""

import json
import re
import textwrap
from collections.abc import Iterable
from itertools import groupby

from desktopml.text import Text, tr

LINE_LENGTH = 116
INDENT = " " * 4
_FULL_NAME = re.compile(r"\b(sklearn(?:\.[a-z_]+)*)\.(\w+)")


class Imports:
    """Collects the imports that code with full names, such as `sklearn.svm.SVC`, needs."""

    def __init__(self) -> None:
        self._names: set[tuple[str, str]] = set()

    def shortened(self, source: str) -> str:
        """Return the code with bare names. It must hold none of the user's text."""
        self._names.update(_FULL_NAME.findall(source))
        return _FULL_NAME.sub(r"\2", source)

    def lines(self) -> list[str]:
        by_module = groupby(sorted(self._names), lambda pair: pair[0])
        return [f"from {module} import {', '.join(name for _, name in names)}" for module, names in by_module]


def literal(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) and value.isprintable() else repr(value)


def bracketed(opening: str, items: Iterable[str], closing: str) -> str:
    """Return the items on one line if that is short, and otherwise with a line for each."""
    listed = list(items)
    line = f"{opening}{', '.join(listed)}{closing}"
    if len(line) <= LINE_LENGTH - 2 * len(INDENT) and "\n" not in line:
        return line
    return "\n".join([opening, *(textwrap.indent(f"{item},", INDENT) for item in listed), closing])


def comment(text: Text) -> str:
    printable = "".join(character if character.isprintable() else " " for character in tr(text))
    return textwrap.fill(printable, LINE_LENGTH, initial_indent="# ", subsequent_indent="# ")
