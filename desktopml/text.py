"""Words for the user: kept as English templates with raw arguments, and put into a language only when shown."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, reduce
from numbers import Integral, Real
from typing import TypeAlias

import polib

from desktopml.paths import RESOURCES

LANGUAGES = {"en": "English", "pt-BR": "Português (Brasil)"}
UNDEFINED = "—"
PLACEHOLDER = re.compile(r"\{(\w+)(?::(p|d|score|\+?\.\d{1,2}[fg%]))?\}")
_SWAP_MARKS = str.maketrans(",.", ".,")


@dataclass(frozen=True)
class Message:
    """A translatable template. Placeholders are `{name}` or `{name:style}`; see `Catalog.number` for the styles."""

    template: str
    arguments: tuple[tuple[str, Argument], ...] = ()
    plural_template: str | None = None

    def __str__(self) -> str:
        return tr(self)


# A plain string is the user's own text: it is shown as it is, never translated or parsed.
Text: TypeAlias = Message | str
Argument: TypeAlias = "Message | str | int | float | tuple[Argument, ...] | None"


def msg(template: str, /, **arguments: Argument) -> Message:
    """Mark a literal for translation. A tuple argument is shown as a list."""
    return Message(template, tuple(arguments.items()))


def plural(one: str, many: str, count: int, /, **arguments: Argument) -> Message:
    """Mark a literal whose wording depends on `{count}`."""
    return Message(one, (("count", int(count)), *arguments.items()), many)


def first_few(items: tuple[Argument, ...], most: int = 5) -> Argument:
    """A list argument that stays short however many items there are."""
    if len(items) <= most:
        return items
    return msg("{items} and {count} more", items=items[:most], count=len(items) - most)


def sentences(*parts: Message | None) -> Message:
    """Those that there are, as one paragraph. There must be at least one."""
    return reduce(lambda first, second: msg("{first} {second}", first=first, second=second), filter(None, parts))


def series(items: Iterable[Message]) -> Message:
    """A list of items that have commas of their own."""
    return reduce(lambda first, second: msg("{first}; {second}", first=first, second=second), items)


class UserError(Exception):
    """A fault in the input. Its message names the cause and the remedy."""

    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.message = message


class Catalog:
    """The words and number format of one language."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.decimal_comma = language == "pt-BR"
        self._forms: dict[str, tuple[str, str]] = {}
        for path in sorted((RESOURCES / "locale" / language.replace("-", "_")).glob("*.po")):
            for entry in polib.pofile(str(path), encoding="utf-8"):
                one, many = entry.msgstr_plural.values() if entry.msgid_plural else (entry.msgstr, entry.msgstr)
                self._forms[entry.msgid] = (one, many)

    def format(self, text: Text) -> str:
        if isinstance(text, str):
            return text
        arguments = dict(text.arguments)
        one, many = self._forms.get(text.template, (text.template, text.plural_template or text.template))
        template = many if text.plural_template and arguments.get("count") != 1 else one
        return PLACEHOLDER.sub(lambda found: self.value(arguments.get(found[1]), found[2] or ""), template)

    def value(self, value: Argument, style: str = "") -> str:
        if isinstance(value, Message | str):
            return self.format(value)
        if isinstance(value, tuple):
            decimals = self.decimal_comma and any(isinstance(item, float) for item in value)
            return ("; " if decimals else ", ").join(self.value(item, style) for item in value)
        return self.number(value, style)

    def number(self, value: float | None, style: str = "") -> str:
        """Styles: none (four significant digits), `.2f`, `.3g`, `.0%`, `d` (no thousands mark), `p` (a p value).

        `score` is `.2f`, with more decimals where those would pass for a perfect score or a baseline.
        """
        if not isinstance(value, Real) or math.isnan(value):
            return UNDEFINED
        return self.localised(_english_number(value, style))

    def localised(self, english: str) -> str:
        """A number that is written with a decimal point, with this language's marks."""
        return english.translate(_SWAP_MARKS) if self.decimal_comma else english


def _english_number(value: float, style: str) -> str:
    if isinstance(value, Integral) and style in ("", "d"):
        return format(value, style or ",")
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if style == "p":
        text = format(value, ".2f" if value >= 0.095 else ".2g" if value >= 1e-4 else ".1e")
        return _apart_from(value, text, (0.05,))
    if style == "score":
        return _apart_from(value, format(value, "z,.2f"), (0.0, 0.5, 1.0))
    if style == "d":
        return format(value, ".0f")
    if not style:
        style = ".0f" if 1000 <= abs(value) < 1e15 else ".4g"
    sign = "+" if style.startswith("+") else ""
    return format(value, f"{sign}z,{style.removeprefix('+')}")


def _apart_from(value: float, text: str, landmarks: tuple[float, ...]) -> str:
    """The text, or more decimals if it rounds to a landmark that the value only comes near."""
    if abs(value) > 1 or float(text) not in landmarks:
        return text
    longer = (format(value, f".{decimals}f") for decimals in range(3, 7))
    return next((each for each in longer if float(each) not in landmarks), text)


_language = "en"


@cache
def catalog_of(language: str) -> Catalog:
    return Catalog(language)


def catalog() -> Catalog:
    return catalog_of(_language)


def set_language(language: str) -> None:
    global _language
    _language = language


def tr(text: Text) -> str:
    """The text in the current language. Call it only where text is shown."""
    return catalog().format(text)
