"""Puts argparse's own words into the user's language."""

import argparse

from desktopml.text import Text, msg, tr

# The templates are argparse's, to the letter.
_WORDS: dict[str, Text] = {
    message.template: message
    for message in (
        msg("usage: "),
        msg("positional arguments"),
        msg("options"),
        msg("show this help message and exit"),
        msg("%(prog)s: error: %(message)s\n"),
        msg("argument %(argument_name)s: %(message)s"),
        msg("the following arguments are required: %s"),
        msg("unrecognized arguments: %s"),
        msg("not allowed with argument %s"),
        msg("ignored explicit argument %r"),
        msg("expected one argument"),
        msg("expected at least one argument"),
        msg("invalid %(type)s value: %(value)r"),
        msg("invalid choice: %(value)r (choose from %(choices)s)"),
    )
}


def translate_usage() -> None:
    """argparse passes its words through gettext's `_`, which would need a compiled catalogue and a locale variable."""
    vars(argparse)["_"] = _translated


def _translated(words: str) -> str:
    return tr(_WORDS.get(words, words))
