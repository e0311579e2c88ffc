"""The column with each row's cost of a missed event."""

from desktopml.engine.tables.data.dataset import Kind
from desktopml.engine.tables.data.roles.contract import DeclaredRole
from desktopml.text import msg

MISS_COST = DeclaredRole(
    "miss-cost",
    msg("Cost of a miss from a column"),
    (Kind.NUMERIC,),
    help=msg("Each row's own cost of a miss, such as the amount of a loan. Each row then has its own threshold."),
    duty=msg("give costs"),
    shapes_fit=False,
    in_new_rows=True,
    own_control=True,
    choosing=msg("Change the costs"),
)
