"""What the earlier analyses of a target mean for the verdict of a later one."""

from desktopml.engine.findings import Finding
from desktopml.engine.modelling.study.result import StudyResult
from desktopml.project.model import Project


def look_findings(project: Project, result: StudyResult) -> tuple[Finding, ...]:
    """Return the findings that follow from the analyses that came before this result."""
    return ()
