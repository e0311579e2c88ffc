"""The options with which every command reads its table."""

import argparse
from pathlib import Path

from desktopml.engine.data.reading.options import ReadOptions
from desktopml.engine.progress import Tick, no_tick
from desktopml.project.model import Project


def add_reading_options(parser: argparse.ArgumentParser, file_required: bool = True) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, nargs=None if file_required else "?")
    parser.add_argument("--sheet")
    parser.add_argument("--transpose", action="store_true")
    parser.add_argument("--where", action="append", default=[])


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    return ReadOptions(sheet=arguments.sheet, transpose=arguments.transpose)


def load_project(arguments: argparse.Namespace, tick: Tick = no_tick) -> Project:
    from desktopml.engine.data.reading.table import read_table

    reading = read_table(arguments.file, read_options(arguments), tick)
    return Project(arguments.file.name, reading.dataset, reading.dataset, origin=(str(arguments.file),))
