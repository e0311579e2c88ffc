"""What a reader of scores should know when the rows come in batches."""

from desktopml.engine.findings import Finding, Severity
from desktopml.engine.modelling.scores.metrics import headline_metric
from desktopml.text import msg


def within_batch_findings(column: str | None, class_count: int) -> tuple[Finding, ...]:
    """Return the note that says which scores allow for the batch, or nothing without one."""
    if column is None:
        return ()
    message = msg(
        "{score} compares only rows of the same batch of “{name}”. Errors and curves are counted over all rows, so "
        "they include whatever the batch predicts.",
        score=headline_metric(class_count).name,
        name=column,
    )
    return (Finding("batch-adjusted", Severity.NOTE, message, (column,)),)
