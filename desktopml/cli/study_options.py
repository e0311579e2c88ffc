"""Command-line options that several commands share: the columns' roles, and models."""

import argparse

from desktopml.engine.spec import Columns, ModelSpec, Value
from desktopml.project.editing import with_columns
from desktopml.project.model import Project
from desktopml.text import UserError, msg, tr


def add_column_options(parser: argparse.ArgumentParser, target: bool = True) -> None:
    group = parser.add_argument_group(tr(msg("columns")))
    if target:
        group.add_argument("--target", metavar="COLUMN", help=tr(msg("the column to predict")))
        group.add_argument("--positive", metavar="CLASS", help=tr(msg("the class that counts as the event")))
        group.add_argument("--group", metavar="COLUMN", help=tr(msg("rows that share this value stay together")))
    for option, purpose in (
        ("--features", msg("use only these columns")),
        ("--ignore", msg("leave these columns out")),
    ):
        group.add_argument(option, nargs="+", action="extend", metavar="COLUMN", help=tr(purpose))


def with_typed_columns(project: Project, arguments: argparse.Namespace) -> Project:
    """With the roles that were typed, and otherwise those of the opened project."""
    typed, saved = vars(arguments), project.spec.columns
    target = typed.get("target") or saved.target
    if "target" in typed and target is None:
        raise UserError(msg("Name the column to predict with --target."))
    columns = Columns(
        target=target,
        positive=typed.get("positive") or (saved.positive if target == saved.target else None),
        features=tuple(typed.get("features") or ()) or saved.features,
        ignore=tuple(typed.get("ignore") or saved.ignore),
        group=typed.get("group") or saved.group,
    )
    return with_columns(project, columns)


def parse_model(typed: str) -> ModelSpec:
    """`KEY[:name=value,…]`, where `name=a/b/c` gives values to tune over."""
    # The table of learners loads scikit-learn, which commands without models should not wait for.
    from desktopml.engine.learners.table import LEARNERS

    key, _, rest = typed.partition(":")
    key = key.strip().lower()
    if key not in LEARNERS:
        raise UserError(msg("There is no model “{key}”. Choose one of: {keys}.", key=key, keys=tuple(LEARNERS)))
    learner = LEARNERS[key]
    spelling = {parameter.name.lower(): parameter.name for parameter in learner.parameters}
    given: dict[str, tuple[Value, ...]] = {}
    pairs = [pair for pair in rest.split(",") if pair.strip()]
    if odd := [pair for pair in pairs if "=" not in pair]:
        raise UserError(
            msg("“{pair}” in {model} is not of the form name=value. Decimals take a point.", pair=odd[0], model=typed)
        )
    for pair in pairs:
        name, _, values = map(str.strip, pair.partition("="))
        checked = tuple(learner.checked(name, value) for value in values.split("/"))
        given[spelling[name.lower()]] = checked
    return ModelSpec(
        key,
        parameters=tuple((name, values[0]) for name, values in given.items() if len(values) == 1),
        grid=tuple((name, values) for name, values in given.items() if len(values) > 1),
    )
