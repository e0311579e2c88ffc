"""The part that each column plays in a study, read from and written to `Columns`."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

from desktopml.engine.spec import Columns
from desktopml.engine.tables.data.dataset import Dataset, Kind

MODELLED = (Kind.NUMERIC, Kind.CATEGORICAL)


class ColumnRole(StrEnum):
    PREDICTOR = "predictor"
    TARGET = "target"
    GROUP = "group"
    IGNORED = "ignored"


def column_roles(dataset: Dataset, columns: Columns) -> list[ColumnRole]:
    """The role of each column, in table order. Identifiers, dates and free text are never predictors."""
    chosen = set(dataset.names if columns.features is None else columns.features).difference(columns.ignore)
    roles = [
        ColumnRole.PREDICTOR if kind in MODELLED and name in chosen else ColumnRole.IGNORED
        for name, kind in zip(dataset.names, dataset.kinds, strict=True)
    ]
    for name, role in ((columns.group, ColumnRole.GROUP), (columns.target, ColumnRole.TARGET)):
        if name is not None and name in dataset.positions:
            roles[dataset.positions[name]] = role
    return roles


def numeric_predictors(dataset: Dataset, columns: Columns) -> tuple[str, ...]:
    described = zip(dataset.names, dataset.kinds, column_roles(dataset, columns), strict=True)
    return tuple(name for name, kind, role in described if kind is Kind.NUMERIC and role is ColumnRole.PREDICTOR)


def possible_roles(kind: Kind) -> tuple[ColumnRole, ...]:
    return tuple(ColumnRole) if kind in MODELLED else (ColumnRole.GROUP, ColumnRole.IGNORED)


def with_role(columns: Columns, names: Sequence[str], role: ColumnRole) -> Columns:
    """Only one column can be the target or the group: the first of `names`."""
    changed = set(names)
    target = names[0] if role is ColumnRole.TARGET else None if columns.target in changed else columns.target
    group = names[0] if role is ColumnRole.GROUP else None if columns.group in changed else columns.group
    ignore = tuple(name for name in columns.ignore if name not in changed)
    features = columns.features
    if features is not None:
        features = tuple(name for name in features if name not in changed)
        features += tuple(names) if role is ColumnRole.PREDICTOR else ()
    return Columns(
        target=target,
        positive=columns.positive if target == columns.target else None,
        features=features,
        ignore=ignore + tuple(names) if role is ColumnRole.IGNORED else ignore,
        group=group,
    )


def valid_roles(columns: Columns, dataset: Dataset) -> Columns:
    """Without the roles of columns that are gone, or whose kind no longer suits them."""
    usable = {name for name, kind in zip(dataset.names, dataset.kinds, strict=True) if kind in MODELLED}
    return replace(
        columns,
        target=columns.target if columns.target in usable else None,
        features=None if columns.features is None else tuple(name for name in columns.features if name in usable),
        ignore=tuple(name for name in columns.ignore if name in dataset.positions),
        group=columns.group if columns.group in dataset.positions else None,
    )
