"""The part that each column plays in a study, read from and written to `Columns`."""

from collections.abc import Sequence
from dataclasses import replace

from desktopml.engine.spec import Columns, Decision, Roles
from desktopml.engine.tables.data.dataset import Dataset, Kind
from desktopml.engine.tables.data.roles.contract import ColumnRole, DeclaredRole
from desktopml.engine.tables.data.roles.registry import ROLES, fitted_roles
from desktopml.text import msg

MODELLED = (Kind.NUMERIC, Kind.CATEGORICAL)
PREDICTOR = ColumnRole("predictor", msg("Predictor"), MODELLED)
TARGET = ColumnRole("target", msg("Target"), MODELLED)
IGNORED = ColumnRole("ignored", msg("Ignored"), tuple(Kind))


def column_roles(dataset: Dataset, columns: Columns) -> list[ColumnRole]:
    """Return the role of each column, in table order. Identifiers, dates and free text are never predictors."""
    chosen = set(dataset.names if columns.features is None else columns.features).difference(columns.ignore)
    given: dict[str | None, ColumnRole] = {
        name: role for role in reversed(fitted_roles()) for name in role.columns(columns)
    }
    given[columns.target] = TARGET
    return [
        given.get(name, PREDICTOR if kind in MODELLED and name in chosen else IGNORED)
        for name, kind in zip(dataset.names, dataset.kinds, strict=True)
    ]


def numeric_predictors(dataset: Dataset, columns: Columns) -> tuple[str, ...]:
    described = zip(dataset.names, dataset.kinds, column_roles(dataset, columns), strict=True)
    return tuple(name for name, kind, role in described if kind is Kind.NUMERIC and role is PREDICTOR)


def reserved_columns(columns: Columns) -> tuple[str, ...]:
    """Return the target and the columns with a declared role. None is a predictor, and a studied row has them all."""
    target = () if columns.target is None else (columns.target,)
    return tuple(dict.fromkeys((*target, *(name for _, name in columns.roles))))


def possible_roles(kind: Kind, present: ColumnRole) -> list[ColumnRole]:
    """Return the roles to offer for a column. One with a control of its own is listed only while the column has it."""
    declared = (role for role in fitted_roles() if role is present or not role.own_control)
    return [role for role in (PREDICTOR, TARGET, *declared, IGNORED) if kind in role.kinds]


def with_role(columns: Columns, names: Sequence[str], role: ColumnRole) -> Columns:
    """Give these columns a role. One that only a single column can have goes to the first.

    A column may have several declared roles: a day can both group and order the rows.
    """
    changed = set(names)
    target = names[0] if role is TARGET else None if columns.target in changed else columns.target
    ignore = tuple(name for name in columns.ignore if name not in changed)
    features = columns.features
    if features is not None:
        features = tuple(name for name in features if name not in changed)
        features += tuple(names) if role is PREDICTOR else ()
    columns = replace(
        columns,
        target=target,
        positive=columns.positive if target == columns.target else None,
        features=features,
        ignore=ignore + tuple(names) if role is IGNORED else ignore,
    )
    if isinstance(role, DeclaredRole):
        return role.given_to((*role.columns(columns), *names) if role.many else names, columns)
    return replace(columns, roles=tuple((key, name) for key, name in columns.roles if name not in changed))


def valid_columns(columns: Columns, dataset: Dataset) -> Columns:
    """Return them without the roles of columns that are gone, or whose kind no longer suits them."""
    usable = {name for name, kind in zip(dataset.names, dataset.kinds, strict=True) if kind in MODELLED}
    return replace(
        columns,
        target=columns.target if columns.target in usable else None,
        features=None if columns.features is None else tuple(name for name in columns.features if name in usable),
        ignore=tuple(name for name in columns.ignore if name in dataset.positions),
        roles=valid_roles(columns, dataset),
    )


def valid_roles(holder: Columns | Decision, dataset: Dataset) -> Roles:
    return tuple(
        (key, name)
        for key, name in holder.roles
        if name in dataset.positions and dataset.kind(name) in ROLES[key].kinds
    )
