"""Options that can also take back what a project has saved. One that is not typed is absent from the arguments."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar

from desktopml.engine.parameters import Parameter
from desktopml.engine.spec import AUTO
from desktopml.project.options import Setting
from desktopml.text import Message, msg, tr

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Settings = TypeVar("Settings", bound="DataclassInstance")


def add_switch(parser: argparse._ActionsContainer, name: str, purpose: Message) -> None:
    """Adds `--name` and `--no-name`."""
    parser.add_argument(name, action=argparse.BooleanOptionalAction, default=argparse.SUPPRESS, help=_help(purpose))


def add_removable(parser: argparse._ActionsContainer, name: str, purpose: Message, **options: Any) -> None:
    """Adds `--name VALUE`, and `--no-name`, which gives None."""
    either = parser.add_mutually_exclusive_group()
    given = either.add_argument(name, default=argparse.SUPPRESS, help=_help(purpose), **options)
    either.add_argument(
        f"--no-{name.removeprefix('--')}",
        dest=given.dest,
        action="store_const",
        const=None,
        default=argparse.SUPPRESS,
        help=tr(msg("take back a project's {option}", option=name)),
    )


def add_setting(parser: argparse._ActionsContainer, setting: Setting) -> None:
    """Add the setting's option, and its `--no-` form if it has one. The study judges whether a number is in range."""
    parameter, name, purpose = setting.parameter, f"--{setting.flag}", setting.summary or setting.parameter.help
    read: Callable[[str], Any] = str.lower if parameter.kind is str else parameter.kind
    metavar = setting.metavar or _metavar(parameter)
    if parameter.kind is bool:
        add_switch(parser, name, purpose)
    elif setting.removable:
        add_removable(parser, name, purpose, type=read, metavar=metavar)
    else:
        parser.add_argument(
            name,
            type=_or_automatic(read) if parameter.default is None else read,
            choices=None if metavar else list(dict(parameter.choices)),
            metavar=metavar,
            default=argparse.SUPPRESS,
            help=_help(purpose),
        )


def _metavar(parameter: Parameter) -> str | None:
    """None lets argparse list the choices and refuse any other, which would include `auto`."""
    if parameter.choices:
        return "NAME" if parameter.default is None else None
    return "SHARE" if parameter.percent else "N" if parameter.whole else "X"


def _or_automatic(read: Callable[[str], Any]) -> Callable[[str], Any]:
    # argparse gives the function's name to the kind of value, when it refuses one.
    @wraps(read, assigned=("__name__",), updated=())
    def value(word: str) -> Any:
        return None if word.lower() == AUTO else read(word)

    return value


def _help(purpose: Message) -> str:
    """A sentence of the window becomes a phrase like the other options' help. argparse would act on a percent sign."""
    words = tr(purpose)
    return (words[0].lower() + words[1:-1] if words.endswith(".") else words).replace("%", "%%")


def with_typed(saved: Settings, arguments: argparse.Namespace, *names: str) -> Settings:
    """The saved settings, with those of these options that were typed."""
    return replace(saved, **{name: getattr(arguments, name) for name in names if name in arguments})
