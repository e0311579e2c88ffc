"""What has been done with the sealed test part, in words."""

import numpy as np

from desktopml.engine.findings import Finding, Severity
from desktopml.engine.modelling.design.sealing import sealed_ids
from desktopml.project.model import Project
from desktopml.text import Message, msg, plural


def earlier_use(project: Project) -> Message | None:
    """Return the sentence that says how many of the sealed rows a study has used, if any has."""
    if not len(studied := project.records.rows_studied(project.spec.columns.target)):
        return None
    if not (count := int(np.isin(sealed_ids(project.dataset, project.spec), studied).sum())):
        return None
    return plural(
        "An earlier study used {count} row that is now sealed, so the final test is not fully independent.",
        "An earlier study used {count} rows that are now sealed, so the final test is not fully independent.",
        count,
    )


def seal_status(project: Project) -> Message:
    if count := len(project.records.looks_at(project.spec.columns.target)):
        return plural("The test part has been opened once.", "The test part has been opened {count} times.", count)
    return msg("The test part has never been opened.")


def late_seal_findings(project: Project) -> tuple[Finding, ...]:
    return (Finding("sealed-late", Severity.WARNING, used),) if (used := earlier_use(project)) else ()
