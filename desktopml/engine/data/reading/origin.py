"""Reading options as command-line words. A project keeps them, to read its table again and to show how."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from desktopml.engine.data.dataset import Kind
from desktopml.engine.data.reading.options import DECIMAL_MARKS, SEPARATORS, DateOrder, ReadOptions
from desktopml.text import UserError, msg


def origin_words(path: Path, options: ReadOptions) -> tuple[str, ...]:
    """Values follow an equals sign, so that one which starts with a dash is not taken for an option."""
    single = {
        "sheet": options.sheet,
        "separator": _name_of(options.separator, SEPARATORS),
        "decimal": _name_of(options.decimal, DECIMAL_MARKS),
        "dates": options.date_order,
        "encoding": options.encoding,
        "header-row": options.header_row,
    }
    return (
        str(path),
        *(["--transpose"] if options.transpose else []),
        *(["--keep-totals"] if options.keep_totals else []),
        *(f"--{name}={value}" for name, value in single.items() if value is not None),
        *(f"--kind={name}={kind}" for name, kind in options.kinds),
        *(f"--keep-apart={name}" for name in options.keep_apart),
    )


def origin_options(origin: Sequence[str]) -> ReadOptions:
    pairs = [word.partition("=")[::2] for word in origin[1:]]
    single = dict(pairs)
    separator, dates, header_row = (single.get(name) for name in ("--separator", "--dates", "--header-row"))
    return ReadOptions(
        sheet=single.get("--sheet"),
        transpose="--transpose" in single,
        keep_totals="--keep-totals" in single,
        separator=None if separator is None else separator_named(separator),
        decimal=DECIMAL_MARKS.get(single.get("--decimal", "")),
        date_order=next((order for order in DateOrder if order == dates), None),
        encoding=single.get("--encoding"),
        header_row=int(header_row) if header_row and header_row.isdecimal() else None,
        kinds=typed_kinds(value for name, value in pairs if name == "--kind"),
        keep_apart=tuple(value for name, value in pairs if name == "--keep-apart"),
    )


def separator_named(word: str) -> str:
    return "\t" if word == "\\t" else SEPARATORS.get(word, word)


def typed_kinds(words: Iterable[str]) -> tuple[tuple[str, Kind], ...]:
    kinds = []
    for word in words:
        name, equals, kind = word.rpartition("=")
        if not equals or kind not in list(Kind):
            raise UserError(
                msg(
                    "“{word}” does not set a kind. Write COLUMN=KIND, with one of: {kinds}.",
                    word=word,
                    kinds=tuple(Kind),
                )
            )
        kinds.append((name, Kind(kind)))
    return tuple(kinds)


def _name_of(sign: str | None, signs: dict[str, str]) -> str | None:
    return next((name for name, other in signs.items() if other == sign), sign)
