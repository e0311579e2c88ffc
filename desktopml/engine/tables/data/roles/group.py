"""The column whose rows belong together, such as those of one patient."""

from desktopml.engine.tables.data.dataset import Kind
from desktopml.engine.tables.data.roles.contract import DeclaredRole
from desktopml.text import Message, msg


def _sentence(names: tuple[str, ...], count: int) -> Message:
    return msg(
        "Samples that shared a value of “{name}” formed a group ({count} in all), and no split divided a group.",
        name=names[0],
        count=count,
    )


GROUP = DeclaredRole(
    "group",
    msg("Group"),
    tuple(Kind),
    help=msg("Rows with the same value here, such as one patient's, are always held out together."),
    duty=msg("group the rows"),
    flag="group",
    in_new_rows=True,
    private=True,
    choosing=msg("Choose the group"),
    sentence=_sentence,
)
