"""The table of declared roles."""

from desktopml.engine.tables.data.roles.batch import BATCH
from desktopml.engine.tables.data.roles.contract import DeclaredRole
from desktopml.engine.tables.data.roles.group import GROUP
from desktopml.engine.tables.data.roles.miss_cost import MISS_COST
from desktopml.engine.tables.data.roles.order import ORDER

ROLES: dict[str, DeclaredRole] = {
    role.key: role
    for role in (
        GROUP,
        BATCH,
        ORDER,
        MISS_COST,
    )
}


def fitted_roles() -> list[DeclaredRole]:
    """Return the roles that `Columns` holds, and that therefore shape the fit."""
    return [role for role in ROLES.values() if role.shapes_fit]
