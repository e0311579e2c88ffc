"""Opens the window."""

import argparse
import os
import sys

from desktopml.cli.reading import add_reading_options, read_options
from desktopml.text import UserError, msg

DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_reading_options(parser, file_required=False)


def run(arguments: argparse.Namespace) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, DISPLAY_VARIABLES)):
        raise UserError(msg("There is no display for the window. See “desktopml --help” for what works without one."))
    # Qt loads only now, so that --help is quick.
    from desktopml.gui.app import run_window

    options = read_options(arguments)
    return run_window(
        arguments.lang, lambda window: arguments.file and window.opener.open_path(arguments.file, options)
    )
