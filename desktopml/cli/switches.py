"""Options that can also take back what a project has saved. One that is not typed is absent from the arguments."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from desktopml.text import Message, msg, tr

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Settings = TypeVar("Settings", bound="DataclassInstance")


def add_switch(parser: argparse._ActionsContainer, name: str, purpose: Message) -> None:
    """Adds `--name` and `--no-name`."""
    parser.add_argument(name, action=argparse.BooleanOptionalAction, default=argparse.SUPPRESS, help=tr(purpose))


def add_removable(parser: argparse._ActionsContainer, name: str, purpose: Message, **options: Any) -> None:
    """Adds `--name VALUE`, and `--no-name`, which gives None."""
    either = parser.add_mutually_exclusive_group()
    given = either.add_argument(name, default=argparse.SUPPRESS, help=tr(purpose), **options)
    either.add_argument(
        f"--no-{name.removeprefix('--')}",
        dest=given.dest,
        action="store_const",
        const=None,
        default=argparse.SUPPRESS,
        help=tr(msg("take back a project's {option}", option=name)),
    )


def with_typed(saved: Settings, arguments: argparse.Namespace, *names: str) -> Settings:
    """The saved settings, with those of these options that were typed."""
    return replace(saved, **{name: getattr(arguments, name) for name in names if name in arguments})
