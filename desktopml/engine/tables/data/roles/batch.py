"""The column that names a batch or site: samples that share conditions, but are still samples of their own."""

from desktopml.engine.tables.data.dataset import Kind
from desktopml.engine.tables.data.roles.contract import DeclaredRole
from desktopml.text import Message, msg


def _sentence(names: tuple[str, ...], count: int) -> Message:
    return msg("The samples came from {count} batches or sites, named by “{name}”.", name=names[0], count=count)


BATCH = DeclaredRole(
    "batch",
    msg("Batch or site"),
    tuple(Kind),
    help=msg("Rows are compared only within their plate, run or hospital, so that it cannot pass for the effect."),
    duty=msg("name the batches"),
    flag="batch",
    choosing=msg("Choose the batch"),
    sentence=_sentence,
)
