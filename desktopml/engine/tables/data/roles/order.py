"""The column that orders the rows in time. The held-out and the sealed rows are then the latest ones."""

from desktopml.engine.tables.data.dataset import Kind
from desktopml.engine.tables.data.roles.contract import DeclaredRole, numbers
from desktopml.text import msg

ORDER = DeclaredRole(
    "order",
    msg("Time"),
    (Kind.DATE, Kind.NUMERIC),
    help=msg("With a date here, the models learn from the earlier rows and are tested on the later ones."),
    duty=msg("order the rows"),
    flag="order-by",
    read=numbers,
    own_control=True,
    choosing=msg("Split by date"),
)
